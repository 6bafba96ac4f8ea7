"""A scene set up in pybullet. It holds the truth, which only scoring and the sensors may read."""

import os
import sys
import time
from collections.abc import Callable

import numpy as np

from robot_stack.errors import InputError
from robot_stack.files.scenes import Scene
from robot_stack.files.urdf import load_urdf
from robot_stack.robot.description import Arm
from robot_stack.robot.transforms import transformed
from robot_stack.simulated.faults import FaultInjector, obstacles_of
from robot_stack.simulated.placement import Meshes, lay_out
from simulation.bullet import STOCK_MODELS
from simulation.camera import look_at, pinhole
from simulation.furniture import tray
from simulation.kinematics import ArmModel
from simulation.rendering import Light
from simulation.table import Table
from simulation.world import STEP, Body, World

TICK = 1 / 60  # seconds between commands to the motors
SETTLING = (0.15, 3.0)  # least and most seconds for the objects to come to rest
AT_REST = 0.002  # m/s
PUSH_SPEED = 0.12  # m/s
CLOSE_VIEW = (0.44, 0.06)  # metres to an object's top, along the optical axis and beside it
OUTSIDE_CAMERA = look_at([1.6, 0.45, 0.95], [0.3, 0.1, 0.32])


class Stage:
    """`filmed` lets it be seen from outside; `gui` opens pybullet's window and runs no faster than real time."""

    def __init__(self, scene: Scene, arm: Arm, meshes: Meshes, filmed: bool, gui: bool) -> None:
        if gui and sys.platform == "linux" and not os.environ.get("DISPLAY"):
            raise InputError("--gui needs a display, and DISPLAY is not set. Use --report DIR to see a run instead.")
        self.scene, self.arm, self._gui = scene, arm, gui
        self.model = _arm_model(arm)
        [self.rng] = np.random.default_rng(scene.seed).spawn(1)
        table = Table(scene.table, scene.seed)
        self.bodies, self._push_heading = lay_out(scene, arm, meshes)
        tray_pose = np.eye(4)
        tray_pose[:2, 3] = arm.tray.centre
        furniture = Body(tray((arm.tray.size[0], arm.tray.size[1]), arm.tray.z), tray_pose, mass=0)
        lamp, level = scene.light, scene.light.brightness
        red, green, blue = np.divide(lamp.colour, 255)
        self.light = Light(lamp.direction, (red, green, blue), Light.ambient * level, Light.diffuse * level)
        offsets = np.radians(scene.sensors.joint_offset_deg) * self.rng.choice([-1, 1], len(self.model.home))
        obstacles = obstacles_of(scene)
        self.world = World([*self.bodies, furniture, *obstacles], self.model, table, self.light, offsets, filmed, gui)
        self.faults = FaultInjector(scene, arm, self.world, self.bodies)
        self.touched_obstacle = False
        self._obstacles = range(self.world.count - len(obstacles), self.world.count)
        self.watchers: list[Callable[[], None]] = []
        self._pushed = scene.push is None
        self._shown = time.monotonic()
        self.settle()
        self.start = self.world.snapshot()
        self.faults.begin("start")

    def tick(self, joints: np.ndarray) -> None:
        """Drive the arm towards `joints` for one tick."""
        self.world.arm.drive(joints, TICK)
        self._push()
        self.world.step(round(TICK / STEP))
        self.touched_obstacle |= any(self.world.is_near_arm(index, 0.0) for index in self._obstacles)
        self.faults.tick()
        for watcher in self.watchers:
            watcher()
        if self._gui:
            time.sleep(max(0.0, self._shown + TICK - time.monotonic()))
            self._shown = time.monotonic()

    def settle(self) -> None:
        """Hold the arm still until the objects are too."""
        joints, start, still = self.world.arm.read_joints(), self.world.time, self.world.time
        while self.world.time < min(still + SETTLING[0], start + SETTLING[1]):
            self.tick(joints)
            if any(self.world.speed(index) > AT_REST for index in range(len(self.bodies))):
                still = self.world.time

    def is_close_view(self, world_from_camera: np.ndarray) -> bool:
        """Whether a camera is aimed at an object from nearby, as it is when a servo begins."""
        tops = np.array([self.world.pose(index)[:3, 3] for index in range(len(self.bodies))]).reshape(-1, 3)
        x, y, z = transformed(np.linalg.inv(world_from_camera), tops).T
        return bool(np.any((z > 0) & (z < CLOSE_VIEW[0]) & (np.hypot(x, y) < CLOSE_VIEW[1])))

    def outside_view(self, size: tuple[int, int]) -> np.ndarray:
        return self.world.render_outside(OUTSIDE_CAMERA, pinhole(*size, 42), size)

    def _push(self) -> None:
        push = self.scene.push
        if push is None or self._pushed or self.faults.since("servo") < push.after:
            return
        index = self.scene.ids.index(push.id)
        pushed = (self.world.pose(index) - self.start[index])[:2, 3] @ self._push_heading
        self._pushed = pushed >= push.by or self.faults.since("servo") > push.after + 2 * push.by / PUSH_SPEED
        speed = 0.0 if self._pushed else PUSH_SPEED
        self.world.slide(index, (speed * self._push_heading).tolist())


def _arm_model(arm: Arm) -> ArmModel:
    if arm.simulation is None:
        raise InputError(f'The file of "{arm.name}" has no simulation key. For a real arm, use --robot MODULE:FACTORY.')
    settings = arm.simulation
    urdf = STOCK_MODELS / settings.urdf
    if not urdf.is_file():
        raise InputError(f'simulation.urdf: "{settings.urdf}" is neither beside the arm file nor in pybullet_data.')
    if arm.table.z != 0 or arm.tray.z <= 0:
        raise InputError("A simulated arm stands on its table: table.z must be 0, and tray.z above it.")
    if settings.finger_closed == settings.finger_open or 0 in settings.finger_joints.values():
        raise InputError("simulation: finger_closed and finger_open must differ, and no finger joint's ratio be 0.")
    home = {joint: np.radians(angle) for joint, angle in settings.home_deg.items()}
    return ArmModel(
        load_urdf(urdf, home, settings.finger_joints),
        home,
        settings.tool_link,
        settings.tool.matrix,
        settings.finger_joints,
        (settings.finger_closed, settings.finger_open),
        arm.gripper.opening,
        settings.grip_force,
    )
