"""A straight move of the tool as a stream of twists, so that the robot can look while it moves."""

import numpy as np

from recognition.arrays import Pose, Vector
from robot_stack.robot.transforms import METRES_PER_RADIAN, displacement

ACCELERATION = 2.5  # m/s²
ARRIVAL_GAIN = 12.0  # 1/s; the speed is at most this times the distance left, which damps a lagging arm
CROSS_TRACK_GAIN = 5.0  # 1/s
_WEIGHTS = np.repeat([1.0, METRES_PER_RADIAN], 3)


class StraightMove:
    """Path following on the measured pose: a trapezoidal speed along the line, and a proportional law across it.

    Distances are metres, with turns weighed by `METRES_PER_RADIAN`.

    Attributes:
        remaining: the distance to the goal along the line, at the last `update`.
        off_line: the distance from the line then.
    """

    def __init__(self, start: Pose, goal: Pose, speed: float) -> None:
        self._start, self._speed, self._pace = start, speed, 0.0
        self._line = _WEIGHTS * displacement(start, goal)
        self._length = max(float(np.linalg.norm(self._line.reshape(2, 3), axis=1).max()), 1e-9)
        self.update(start)

    def update(self, pose: Pose) -> None:
        """Take the tool's measured pose."""
        gone = _WEIGHTS * displacement(self._start, pose)
        share = float(gone @ self._line) / max(float(self._line @ self._line), 1e-18)
        self._pose, self._aside = pose, gone - max(share, 0.0) * self._line
        self.remaining = (1 - share) * self._length
        self.off_line = float(np.linalg.norm(self._aside))

    def camera_twist(self, tool_from_camera: Pose, dt: float, from_rest: bool) -> Vector:
        """The twist for the next `dt` seconds."""
        braking = min(np.sqrt(2 * ACCELERATION * self.remaining), ARRIVAL_GAIN * self.remaining)
        self._pace = min(self._speed, (0.0 if from_rest else self._pace) + ACCELERATION * dt, braking)
        velocity = self._pace * self._line / self._length - CROSS_TRACK_GAIN * self._aside
        velocity /= max(1.0, np.linalg.norm(velocity.reshape(2, 3), axis=1).max() / self._speed)
        linear, angular = (velocity / _WEIGHTS).reshape(2, 3)
        camera = self._pose @ tool_from_camera
        linear = linear + np.cross(angular, camera[:3, 3] - self._pose[:3, 3])
        return (np.array([linear, angular]) @ camera[:3, :3]).ravel()
