"""The simulated wrist camera: late, noisy, and not quite where the arm file says."""

import time
from collections import deque

import numpy as np

from robot_stack.robot.protocol import Frame
from robot_stack.simulated.scene import TICK, Stage
from simulation.camera import pinhole
from simulation.kinematics import Kinematics, displaced
from simulation.sensor import Noise

QUICK, DETAILED = (320, 240), (640, 480)


class SimulatedCamera:
    """`seconds` adds up the wall time spent rendering, which a real camera does not cost."""

    def __init__(self, stage: Stage, kinematics: Kinematics) -> None:
        self._stage, self._kinematics = stage, kinematics
        sensors = stage.scene.sensors
        self._noise = Noise(sensors.depth_noise, sensors.depth_holes, sensors.colour_noise)
        directions = stage.rng.normal(size=(2, 3))
        sizes = [[sensors.hand_eye_error], [np.radians(sensors.hand_eye_error_deg)]]
        error = directions / np.linalg.norm(directions, axis=1, keepdims=True) * sizes
        self._true_mount = displaced(stage.arm.tool_from_camera, error.ravel())
        self._moments: deque[tuple[float, np.ndarray, np.ndarray, list[np.ndarray]]]
        self._moments = deque(maxlen=1 + round(sensors.delay / TICK))
        self.seconds = 0.0
        if sensors.delay:
            stage.watchers.append(self._remember)
            self._remember()

    def capture(self, detailed: bool) -> Frame:
        started, stage = time.perf_counter(), self._stage
        if not stage.scene.sensors.delay:
            self._remember()
        when, joints, true_tool, snapshot = self._moments[0]
        size = DETAILED if detailed else QUICK
        matrix = pinhole(*size)
        view = stage.world.render(snapshot, np.linalg.inv(true_tool @ self._true_mount), matrix, size)
        rgb, depth = self._noise.apply(view.rgb, view.depth, stage.rng)
        depth[depth < stage.arm.camera.nearest_depth] = 0
        self.seconds += time.perf_counter() - started
        return Frame(rgb, depth, matrix, when, joints, self._kinematics.pose(joints) @ stage.arm.tool_from_camera)

    def _remember(self) -> None:
        world = self._stage.world
        self._moments.append((world.time, world.arm.read_joints(), world.arm.tool_pose(), world.snapshot()))
