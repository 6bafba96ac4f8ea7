"""The Robot protocol over the simulator."""

from collections.abc import Callable, Sequence

import numpy as np

from robot_stack.files.scenes import Scene
from robot_stack.robot.description import Arm, read_arm
from robot_stack.robot.protocol import Fingers, Frame
from robot_stack.robot.twists import base_twist
from robot_stack.simulated.placement import Meshes
from robot_stack.simulated.scene import TICK, Stage
from robot_stack.simulated.wrist_camera import SimulatedCamera
from simulation.kinematics import Kinematics, difference, displaced

METRES_PER_RADIAN = 0.25  # weighs a turn against a shift: at 0.6 m/s the tool turns at up to 2.4 rad/s
ACCELERATION = 2.5  # m/s²
JOINT_SPEED_SHARE = 0.9  # of each joint's limit
PLANNING_STRIDE = 0.04  # metres between the poses checked along a path
BLOCKED_BY = 0.04  # radians by which a joint lags when something holds the arm back
SQUEEZE = 0.005  # metres past closed that the fingers aim for, so that they press on the thinnest wall
FINGER_SECONDS = 2.0  # at most, for the fingers to come to rest


class SimulatedRobot:
    """An arm in pybullet, moved by its joint motors alone. By default, the Panda before one of each category."""

    def __init__(
        self,
        scene: Scene | None = None,
        arm: Arm | None = None,
        *,
        meshes: Meshes | None = None,
        filmed: bool = False,
        gui: bool = False,
    ) -> None:
        arm = arm or read_arm()
        self.arm = arm.model_copy(update={"speed": arm.simulation.speed}) if arm.simulation else arm
        self.stage = Stage(scene or Scene(), self.arm, meshes or {}, filmed, gui)
        self._motors = self.stage.world.arm
        self._kinematics = Kinematics(self.stage.model)
        self.camera = SimulatedCamera(self.stage, self._kinematics)
        self._joints = self._motors.read_joints()  # where the motors are told to be

    def now(self) -> float:
        return self.stage.world.time

    def frame(self, detailed: bool = False) -> Frame:
        return self.camera.capture(detailed)

    def pose(self) -> np.ndarray:
        return self._kinematics.pose(self._motors.read_joints())

    def can_follow(self, path: Sequence[np.ndarray], is_clear: Callable[[np.ndarray], bool]) -> bool:
        joints, start, postures = self._joints, self._kinematics.pose(self._joints), []
        for end in path:
            motion = difference(start, end)
            strides = int(_length(motion) / PLANNING_STRIDE) + 1
            for share in np.arange(1, strides + 1) / strides:
                dt = _length(motion) / strides / self.arm.speed
                reached = self._kinematics.reach(joints, displaced(start, share * motion), dt)
                if reached is None:
                    return False
                postures.append(joints := reached)
            start = end
        return all(is_clear(self._kinematics.surface(posture)) for posture in reversed(postures))

    def move(self, base_from_tool: np.ndarray, speed: float) -> bool:
        start = self._kinematics.pose(self._joints)
        motion = difference(start, base_from_tool)
        length, gone, pace = _length(motion), 0.0, 0.0
        while length - gone > 1e-4:
            pace = min(speed, self.arm.speed, pace + ACCELERATION * TICK, np.sqrt(2 * ACCELERATION * (length - gone)))
            stride = min(pace * TICK, length - gone)
            share = self._go_towards(displaced(start, (gone + stride) / length * motion), stride / self.arm.speed)
            if not share:
                return False
            gone, pace = gone + share * stride, share * pace
        self.stage.tick(self._joints)
        return True

    def send_twist(self, twist: np.ndarray, dt: float) -> bool:
        if np.any(twist):
            self.stage.servo_has_begun()
        free = True
        for _ in range(max(1, round(dt / TICK))):
            pose = self._kinematics.pose(self._joints)
            motion = base_twist(twist, pose, self.arm.tool_from_camera) * TICK
            motion /= max(1.0, _length(motion) / (self.arm.speed * TICK))
            free &= self._go_towards(displaced(pose, motion), _length(motion) / self.arm.speed) > 0
        return free

    def move_fingers(self, gap: float) -> None:
        self._motors.aim_fingers(min(gap, self.arm.gripper.opening) if gap > 0 else -SQUEEZE)
        gaps = [self.fingers().gap]
        while len(gaps) * TICK < FINGER_SECONDS and (len(gaps) < 6 or np.ptp(gaps[-6:]) > 2e-4):
            self.stage.tick(self._joints)
            gaps.append(self.fingers().gap)

    def fingers(self) -> Fingers:
        return Fingers(*self._motors.read_fingers())

    def stop(self) -> None:
        self._joints = self._motors.read_joints()
        self.stage.tick(self._joints)

    def close(self) -> None:
        self.stage.world.close()
        self._kinematics.close()

    def __enter__(self) -> SimulatedRobot:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _go_towards(self, base_from_tool: np.ndarray, dt: float) -> float:
        """One tick towards a nearby pose. Returns the share of the way that the joints' limits allowed."""
        kinematics = self._kinematics
        wanted = kinematics.advance(self._joints, difference(kinematics.pose(self._joints), base_from_tool), dt)
        if wanted is None or np.abs(self._motors.read_joints() - self._joints).max() > BLOCKED_BY:
            self.stop()
            return 0.0
        step = wanted - self._joints
        share = 1 / max(1.0, np.max(np.abs(step) / (JOINT_SPEED_SHARE * kinematics.speeds * TICK)))
        self._joints = self._joints + share * step
        self.stage.tick(self._joints)
        return float(share)


def _length(motion: np.ndarray) -> float:
    return float(max(np.linalg.norm(motion[:3]), METRES_PER_RADIAN * np.linalg.norm(motion[3:])))
