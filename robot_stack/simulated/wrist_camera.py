"""The simulated wrist camera: late, noisy, not quite where the arm file says, and with the fingers in view."""

import time
from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recognition.arrays import Pose, Vector
from robot_stack.robot.protocol import Frame
from robot_stack.simulated.scene import TICK, Stage
from simulation.camera import pinhole
from simulation.hand_view import HandView, overlay
from simulation.kinematics import Kinematics, displaced
from simulation.sensor import Noise
from simulation.studio import Render

QUICK, DETAILED = (320, 240), (640, 480)  # width and height
FINGER_STEP = 0.002  # metres of gap for which one drawing of the hand serves
OTHER_CLOCK = 1.8e9  # seconds; as between Unix time and a clock that starts at boot
UNALIGNED_BY = 0.025  # metres between the colour and depth cameras, when depth is left unaligned


class _Capture(NamedTuple):
    time: float
    joints: Vector
    true_tool: Pose
    bodies: list[Pose]


class SimulatedCamera:
    """`seconds` adds up the wall time spent rendering, which a real camera does not cost."""

    def __init__(self, stage: Stage, kinematics: Kinematics) -> None:
        self._stage, self._kinematics = stage, kinematics
        sensors = self._sensors = stage.scene.sensors
        self._noise = Noise(sensors.depth_noise, sensors.depth_holes, sensors.colour_noise)
        directions = stage.rng.normal(size=(2, 3))
        sizes = np.array([[sensors.hand_eye_error], [np.radians(sensors.hand_eye_error_deg)]])
        error = directions / np.linalg.norm(directions, axis=1, keepdims=True) * sizes
        self._true_mount = displaced(stage.arm.tool_from_camera, error.ravel())
        self._hand = HandView(stage.world.arm.hand_vertices(), stage.light)
        self._hand_drawings: dict[tuple[int, int], tuple[int, Render]] = {}
        self._captures: deque[_Capture] = deque(maxlen=1 + round(sensors.delay / TICK))
        self._last: dict[bool, Frame] = {}
        self.seconds = 0.0
        if sensors.delay:
            stage.watchers.append(self._remember)
            self._remember()

    def capture(self, detailed: bool) -> Frame:
        """The newest frame, as the faults that have set in leave it."""
        started, faults = time.perf_counter(), self._stage.faults.active
        last = self._last.get(detailed)
        frozen = faults & {"frozen_camera", "frozen_picture"}
        rate = self._sensors.frame_rate
        if not self._sensors.delay:
            self._remember()
        if last and (frozen or (rate and self._captures[0].time - last.time < 1 / rate - 1e-6)):
            frame = last
        else:
            frame = self._last[detailed] = self._render(DETAILED if detailed else QUICK)
        if faults & {"frozen_picture", "stamped_on_arrival"}:
            world = self._stage.world
            frame = replace(frame, time=world.time, base_from_camera=self._camera_pose(world.arm.read_joints()))
        if "other_clock" in faults:
            frame = replace(frame, time=frame.time + OTHER_CLOCK)
        if "no_depth" in faults:
            frame = replace(frame, depth=np.zeros_like(frame.depth))
        self.seconds += time.perf_counter() - started
        return frame

    def close(self) -> None:
        self._hand.close()

    def _render(self, size: tuple[int, int]) -> Frame:
        stage, capture, matrix = self._stage, self._captures[0], pinhole(*size)
        camera_from_world = np.linalg.inv(capture.true_tool @ self._true_mount)
        view = stage.world.render(capture.bodies, camera_from_world, matrix, size)
        if "unaligned_depth" in stage.faults.active:
            camera_from_world[0, 3] += UNALIGNED_BY
            view = replace(view, depth=stage.world.render(capture.bodies, camera_from_world, matrix, size).depth)
        overlay(view, self._hand_drawing(size))
        rgb, depth = self._noise.apply(view.rgb, view.depth, stage.rng)
        depth[depth < stage.arm.camera.nearest_depth] = 0
        depth *= self._sensors.depth_scale
        return Frame(rgb, depth, matrix, capture.time, capture.joints, self._camera_pose(capture.joints))

    def _hand_drawing(self, size: tuple[int, int]) -> Render:
        """The hand moves with the camera, so it is drawn again only when the fingers have moved."""
        arm = self._stage.world.arm
        gap = round(arm.read_fingers()[0] / FINGER_STEP)
        if size not in self._hand_drawings or self._hand_drawings[size][0] != gap:
            camera_from_world = np.linalg.inv(arm.tool_pose() @ self._true_mount)
            poses = [camera_from_world @ pose for pose in arm.hand_poses()]
            self._hand_drawings[size] = gap, self._hand.render(poses, pinhole(*size), size)
        return self._hand_drawings[size][1]

    def _camera_pose(self, joints: Vector) -> Pose:
        return self._kinematics.pose(joints) @ self._stage.arm.tool_from_camera

    def _remember(self) -> None:
        world = self._stage.world
        self._captures.append(_Capture(world.time, world.arm.read_joints(), world.arm.tool_pose(), world.snapshot()))
