"""The Robot protocol over the simulator."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from robot_stack.files.scenes import Scene
from robot_stack.robot.description import Arm, read_arm
from robot_stack.robot.protocol import Fingers, Frame
from robot_stack.robot.transforms import METRES_PER_RADIAN, azimuth, heading, rotation_about, transformed
from robot_stack.robot.twists import base_twist
from robot_stack.simulated.placement import Meshes
from robot_stack.simulated.scene import TICK, Stage
from robot_stack.simulated.wrist_camera import SimulatedCamera
from simulation.kinematics import Kinematics, difference, displaced

ACCELERATION = 2.5  # m/s²
JOINT_SPEED_SHARE = 0.9  # of each joint's limit
PLANNING_STRIDE = 0.04  # metres between the poses checked along a path
MAX_SWING = 0.85 * np.pi  # radians of the base joint from home; more takes the arm round behind its base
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
        arm, scene = arm or read_arm(), scene or Scene()
        arm = arm.model_copy(update={"speed": arm.simulation.speed}) if arm.simulation else arm
        self.stage = Stage(scene, arm, meshes or {}, filmed, gui)
        self.arm, self._base_from_world = _as_described(arm, scene)
        self._world_from_base = np.linalg.inv(self._base_from_world)
        self._faults = self.stage.faults
        self._motors = self.stage.world.arm
        self._kinematics = Kinematics(self.stage.model)
        self.camera = SimulatedCamera(self.stage, self._kinematics)
        self._joints = self._motors.read_joints()  # where the motors are told to be

    def now(self) -> float:
        return self.stage.world.time

    def frame(self, detailed: bool = False) -> Frame:
        if detailed and self.stage.is_close_view(self._motors.tool_pose() @ self.arm.tool_from_camera):
            self._faults.begin("servo")
        frame = self.camera.capture(detailed)
        return replace(frame, base_from_camera=self._base_from_world @ frame.base_from_camera)

    def pose(self) -> np.ndarray:
        return self._base_from_world @ self._kinematics.pose(self._motors.read_joints())

    def can_follow(self, path: Sequence[np.ndarray], is_clear: Callable[[np.ndarray], bool]) -> bool:
        joints, start, postures = self._joints, self._kinematics.pose(self._joints), []
        for end in self._world_from_base @ np.reshape(path, (-1, 4, 4)):
            motion = difference(start, end)
            strides = int(_length(motion) / PLANNING_STRIDE) + 1
            for share in np.arange(1, strides + 1) / strides:
                dt = _length(motion) / strides / self.arm.speed
                reached = self._kinematics.reach(joints, displaced(start, share * motion), dt)
                if reached is None or abs(reached[0] - self._kinematics.home[0]) > MAX_SWING:
                    return False
                postures.append(joints := reached)
            start = end
        surfaces = (self._kinematics.surface(posture) for posture in reversed(postures))
        return all(is_clear(transformed(self._base_from_world, points)) for points in surfaces)

    def move(self, base_from_tool: np.ndarray, speed: float) -> bool:
        start = self._kinematics.pose(self._joints)
        motion = difference(start, self._world_from_base @ base_from_tool)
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
        free = True
        for _ in range(max(1, round(dt / TICK))):
            pose = self._kinematics.pose(self._joints)
            motion = base_twist(twist, pose, self.arm.tool_from_camera) * TICK
            motion /= max(1.0, _length(motion) / (self.arm.speed * TICK))
            free &= self._go_towards(displaced(pose, motion), _length(motion) / self.arm.speed) > 0
        return free

    def move_fingers(self, gap: float) -> None:
        if "stuck_gripper" not in self._faults.active:
            self._motors.aim_fingers(min(gap, self.arm.gripper.opening) if gap > 0 else -SQUEEZE)
        gaps = [self.fingers().gap]
        while len(gaps) * TICK < FINGER_SECONDS and (len(gaps) < 6 or np.ptp(gaps[-6:]) > 2e-4):
            self.stage.tick(self._joints)
            gaps.append(self.fingers().gap)
        if self._faults.since("servo") >= 0:
            self._faults.begin("grasp" if gap > 0 else "carry")

    def fingers(self) -> Fingers:
        gap, force = self._motors.read_fingers()
        return Fingers(
            max(gap, self.stage.scene.sensors.empty_gap), 0.0 if "no_force" in self._faults.active else force
        )

    def stop(self) -> None:
        self._joints = self._motors.read_joints()
        self.stage.tick(self._joints)

    def close(self) -> None:
        self.stage.world.close()
        self.camera.close()
        self._kinematics.close()

    def __enter__(self) -> SimulatedRobot:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _go_towards(self, base_from_tool: np.ndarray, dt: float) -> float:
        """One tick towards a nearby pose. Returns the share of the way that the joints' limits allowed."""
        kinematics = self._kinematics
        wanted = kinematics.advance(self._joints, difference(kinematics.pose(self._joints), base_from_tool), dt)
        blocked = np.abs(self._motors.read_joints() - self._joints).max() > BLOCKED_BY
        if wanted is None or blocked or "protective_stop" in self._faults.active:
            self.stop()
            return 0.0
        step = wanted - self._joints
        share = 1 / max(1.0, np.max(np.abs(step) / (JOINT_SPEED_SHARE * kinematics.speeds * TICK)))
        self._joints = self._joints + share * step
        self.stage.tick(self._joints)
        return float(share)


def _as_described(arm: Arm, scene: Scene) -> tuple[Arm, np.ndarray]:
    """The arm file as a lab might have measured it, and `base_from_world`, which tilts the table about its middle."""
    error = scene.misplaced
    table = arm.table.model_copy(update={"z": arm.table.z - error.table})
    tray = arm.tray.model_copy(update={"z": arm.tray.z - error.tray})
    axis = heading(azimuth(arm.table.centre) + np.random.default_rng(scene.seed).uniform(0, 2 * np.pi))
    tilt = rotation_about(np.radians(error.tilt_deg) * axis, np.array([*arm.table.centre, 0]))
    return arm.model_copy(update={"table": table, "tray": tray}), tilt


def _length(motion: np.ndarray) -> float:
    return float(max(np.linalg.norm(motion[:3]), METRES_PER_RADIAN * np.linalg.norm(motion[3:])))
