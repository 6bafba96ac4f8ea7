"""The safety layer between the task and any `Robot`: no motion without a live camera, and no wait without a bound."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from threading import Event

import numpy as np

from recognition.arrays import Points, Pose, Vector
from robot_stack.robot.camera_monitor import CameraMonitor, checked
from robot_stack.robot.faults import RobotFaultError, StopRequestedError
from robot_stack.robot.protocol import Fingers, Frame, Robot
from robot_stack.robot.self_filter import FilteredFrame, SelfFilter, pixel_grid
from robot_stack.robot.transforms import (
    METRES_PER_RADIAN,
    displacement,
    rays_to_height,
    rotation_about,
    shifted,
    transformed,
)
from robot_stack.robot.twists import base_twist

BLIND_TRAVEL = 0.021  # metres that the tool may move on one frame
FRAME_INTERVAL = 0.2  # seconds of motion after which a frame is due, however slow the arm
FRAME_TIMEOUT = 1.0  # seconds without a usable frame that end the run
POLL = 1 / 60  # seconds between requests for a frame
COASTING = 0.07  # seconds for which a motion goes on while a frame is awaited; two periods at 30 Hz
LEAST_DEPTH_SHARE = 0.02  # of the pixels; with fewer the camera measures nothing
TABLE_RANGE = 1.5  # metres within which any depth camera measures a table
TABLE_IN_VIEW = 0.25  # share of the image, from which the table is in plain view
NEAR_SLACK = 0.1  # metres beyond the camera's nearest depth, within which it may still fail on a table
FOLLOWING_WINDOW = (0.25, 0.01)  # seconds and metres commanded, over which the arm's motion is compared with them
LEAST_FOLLOWING = 0.2  # share of the commanded motion that the arm must make


class Supervisor:
    """Passes commands on to a robot, and raises `RobotFaultError` when it misbehaves.

    Poses are in the table frame: the base frame, levelled and raised so that the table, as measured, lies where the
    arm file says. The two are the same until `level` is called.
    """

    def __init__(self, robot: Robot, stop: Event | None = None) -> None:
        self.arm = robot.arm
        self.self_filter = SelfFilter(self.arm)
        self.base_from_table: Pose = np.eye(4)
        self._table_from_base: Pose = np.eye(4)
        self._robot, self._stop = robot, stop or Event()
        self._monitor = CameraMonitor()
        self._twist: Vector = np.zeros(6)
        self._framed_at: tuple[float, Vector] | None = None  # time and tool position when the last frame came
        self._window: tuple[float, Pose, Vector] | None = None  # start time, start pose and commanded motion

    @property
    def is_moving(self) -> bool:
        return bool(self._twist.any())

    def level(self, table_from_base: Pose) -> None:
        self._table_from_base, self.base_from_table = table_from_base, np.linalg.inv(table_from_base)
        self._framed_at = self._window = None

    def now(self) -> float:
        with _driver("the clock"):
            return self._robot.now()

    def pose(self) -> Pose:
        with _driver("reading the arm's pose"):
            pose = self._table_from_base @ self._robot.pose()
        if not np.isfinite(pose).all():
            raise RobotFaultError("The arm's pose is not a number.")
        return pose

    def fingers(self) -> Fingers:
        """A force that is not reported reads 0."""
        with _driver("reading the gripper"):
            gap, force = self._robot.fingers()
            return Fingers(float(np.nan_to_num(gap)), float(np.nan_to_num(force or 0.0)))

    def frame(self, detailed: bool = False, after: float = -np.inf) -> FilteredFrame:
        """The next frame that is fit to move by, captured no earlier than `after`. The arm halts while none comes."""
        asked = self.now()
        for _ in range(round(2 * FRAME_TIMEOUT / POLL)):  # bounded even if the robot's clock stands still
            self._heed_stop()
            with _driver("the camera"):
                frame = checked(self._robot.frame(detailed))
            frame = replace(frame, base_from_camera=self._table_from_base @ frame.base_from_camera)
            complaint = self._depth_complaint(frame) or self._monitor.complaint(frame, self.now())
            if complaint is None and frame.time >= after - 1e-6:
                self._framed_at = self.now(), self.pose()[:3, 3]
                return self.self_filter.apply(frame)
            waited = self.now() - asked
            if waited > FRAME_TIMEOUT:
                break
            if waited < COASTING and self.is_moving and not self.needs_frame(self._twist, POLL):
                self.send_twist(self._twist, POLL)
            else:
                self.wait(POLL if complaint else max(POLL, after - frame.time))
        raise RobotFaultError(complaint or "The camera gives no frame of the present.")

    def frame_at_rest(self, detailed: bool = False) -> FilteredFrame:
        """A frame captured after the arm came to rest."""
        if self.is_moving:
            self.stop()
        return self.frame(detailed, after=self.now())

    def needs_frame(self, twist: Vector, dt: float) -> bool:
        """Whether the camera must be consulted before the arm may move at a twist for `dt` seconds."""
        if self._framed_at is None:
            return True
        then, place = self._framed_at
        pose = self.pose()
        ahead = pose[:3, 3] + dt * base_twist(twist, pose, self.arm.tool_from_camera)[:3]
        return bool(self.now() - then > FRAME_INTERVAL or np.linalg.norm(ahead - place) > BLIND_TRAVEL)

    def can_follow(self, path: Sequence[Pose], is_clear: Callable[[Points], bool]) -> bool:
        with _driver("the arm's path check"):
            return self._robot.can_follow(
                [self.base_from_table @ pose for pose in path],
                lambda points: is_clear(transformed(self._table_from_base, np.asarray(points))),
            )

    def send_twist(self, twist: Vector, dt: float) -> bool:
        """False at a joint limit or a singularity. If the arm stops for any other reason, that is a fault."""
        self._heed_stop()
        pose = self.pose()
        velocity = base_twist(twist, pose, self.arm.tool_from_camera)
        self._check_following(pose, dt * velocity)
        self._twist = twist
        with _driver("the arm"):
            if self._robot.send_twist(twist, dt) or not twist.any():
                return True
        self.stop()
        if self.can_follow([_a_little_further(self.pose(), velocity)], lambda _: True):
            raise RobotFaultError("The arm has stopped within its limits: a collision, or a protective stop.")
        return False

    def wait(self, seconds: float) -> None:
        """Hold the arm still."""
        self.send_twist(np.zeros(6), seconds)
        self._window = None

    def move(self, table_from_tool: Pose, speed: float) -> None:
        """A move that the driver makes with nobody looking, so only for the last few millimetres."""
        self._heed_stop()
        self.stop()
        with _driver("the arm"):
            arrived = self._robot.move(self.base_from_table @ table_from_tool, speed)
        if not arrived:
            raise RobotFaultError("The arm has stopped short: a collision, or a protective stop.")

    def move_fingers(self, gap: float) -> None:
        self._heed_stop()
        with _driver("the gripper"):
            self._robot.move_fingers(gap)

    def stop(self) -> None:
        self._twist, self._window = np.zeros(6), None
        with _driver("stopping the arm"):
            self._robot.stop()

    def _heed_stop(self) -> None:
        if self._stop.is_set():
            raise StopRequestedError

    def _check_following(self, pose: Pose, motion: Vector) -> None:
        """Compare the arm's measured motion with what it was told, as some stops go unreported."""
        now = self.now()
        started, start, commanded = self._window or (now, pose, np.zeros(6))
        weights = np.repeat([1.0, METRES_PER_RADIAN], 3)
        if now - started > FOLLOWING_WINDOW[0] and np.linalg.norm(commanded) > FOLLOWING_WINDOW[1]:
            if (weights * displacement(start, pose)) @ commanded < LEAST_FOLLOWING * (commanded @ commanded):
                raise RobotFaultError("The arm does not move as it is told: it is blocked, stopped or wrongly driven.")
            started, start, commanded = now, pose, np.zeros(6)
        self._window = started, start, commanded + weights * motion

    def _depth_complaint(self, frame: Frame) -> str | None:
        """No depth is a fault if the table is in plain view; not if the camera looks up, or an object covers it."""
        rows, columns = pixel_grid(frame)
        if np.mean(frame.depth[rows, columns] > 0) > LEAST_DEPTH_SHARE:
            return None
        points, depths = rays_to_height(frame, columns[:, ::5], rows[::5], self.arm.table.z)
        in_range = (depths > self.arm.camera.nearest_depth + NEAR_SLACK) & (depths < TABLE_RANGE)
        in_view = ~self.self_filter.hides(frame, points[in_range])
        return "The camera measures no depth." if np.count_nonzero(in_view) > TABLE_IN_VIEW * len(points) else None


def _a_little_further(pose: Pose, velocity: Vector) -> Pose:
    """The pose after a centimetre more of a tool velocity."""
    motion = 0.01 * velocity / max(np.linalg.norm(velocity[:3]), METRES_PER_RADIAN * np.linalg.norm(velocity[3:]))
    return shifted(rotation_about(motion[3:], pose[:3, 3]) @ pose, motion[:3])


@contextmanager
def _driver(part: str) -> Iterator[None]:
    """Whatever a driver raises is a fault of that part."""
    try:
        yield
    except RobotFaultError:
        raise
    except Exception as error:
        raise RobotFaultError(f"An error came from {part}: {type(error).__name__}: {error}") from error
