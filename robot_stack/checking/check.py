"""The set-up check: the arm moves slowly through a few views, and each part gets a finding in plain words."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from recognition.arrays import Pose
from robot_stack.checking.alignment import misalignment
from robot_stack.checking.reach import reachable_share
from robot_stack.planning.calibration import estimate_error
from robot_stack.planning.execution import Executor, ObstructedError
from robot_stack.planning.surfaces import Support, measure_table
from robot_stack.robot.description import Surface
from robot_stack.robot.faults import RobotFaultError
from robot_stack.robot.protocol import Robot
from robot_stack.robot.self_filter import UNDESCRIBED, FilteredFrame
from robot_stack.robot.supervisor import Supervisor
from robot_stack.robot.transforms import (
    UP,
    angle_between,
    azimuth,
    rotation_about,
    shifted,
    transformed,
    viewpoint,
)
from robot_stack.task import holding, preflight
from robot_stack.task.result import FetchFailedError

SLOW = 0.1  # m/s, or the arm's own speed if that is less
TIMED_FRAMES = 8
LEAST_RATE, MOST_DELAY = 10.0, 0.25  # Hz and seconds, beyond which the servo is not stable
MOST_LAG = 0.04  # seconds between a picture and the pose that comes with it
SAME_POSE = (0.003, np.radians(0.5))  # metres and radians
MOST_MISALIGNMENT = 0.007  # metres of baseline
WORTH_NOTING = (0.01, 1.0)  # metres and degrees by which a surface differs from the arm file
ON_HAND = 0.012  # metres from the gripper as the arm file describes it
DIP = 0.08  # metres that the camera moves down and up, to measure the lag
# Views of the table's middle, which together determine the hand-eye error: degrees of turn, elevation and roll.
CALIBRATION_VIEWS = ((0, 88, 0), (-35, 60, 40), (0, 55, 0), (35, 60, -40), (35, 75, 40), (-35, 75, -40), (0, 45, 0))
CALIBRATION_DISTANCES = (0.58, 0.44)  # metres; the views take turns at which is tried first
FEWEST_VIEWS = 4
LEAST_REACH = 0.5  # share of an area

type Status = Literal["ok", "note", "fault"]


class Finding(NamedTuple):
    """What one test found. A "note" is worth knowing, and does not stop a fetch; a "fault" does."""

    topic: str
    status: Status
    text: str


def check(robot: Robot) -> Iterator[Finding]:
    """Test a robot's set-up, yielding each finding as it is made. It ends early at a fault that forbids moving on."""
    return SetupCheck(Supervisor(robot)).run()


class SetupCheck:
    """The tests in order. Those that need no motion come first."""

    def __init__(self, robot: Supervisor) -> None:
        self._robot, self._arm = robot, robot.arm
        self._executor = Executor(robot, min(SLOW, robot.arm.speed))
        self._looks: list[FilteredFrame] = []

    def run(self) -> Iterator[Finding]:
        tests: dict[str, Callable[[], tuple[Status, str]]] = {
            "camera": self._camera,
            "frame rate": self._frame_rate,
            "delay": self._delay,
            "gripper": self._gripper,
            "fingers in view": self._fingers_in_view,
            "table": self._table,
            "synchronisation": self._synchronisation,
            "tray": self._tray,
            "hand-eye": self._hand_eye,
            "depth scale": self._depth_scale,
            "alignment": self._alignment,
            "reach": self._reach,
        }
        try:
            for topic, test in tests.items():
                try:
                    yield Finding(topic, *test())
                except (RobotFaultError, FetchFailedError, ObstructedError) as error:
                    yield Finding(topic, "fault", f"{error} The rest was not checked.")
                    return
        finally:
            with suppress(RobotFaultError):
                self._robot.stop()

    def _camera(self) -> tuple[Status, str]:
        frame = self._first = preflight.wake_camera(self._executor)
        expected = self._robot.pose() @ self._arm.tool_from_camera
        apart = np.linalg.norm((frame.base_from_camera - expected)[:3, 3])
        if apart > SAME_POSE[0] or angle_between(frame.base_from_camera, expected) > SAME_POSE[1]:
            raise RobotFaultError("A frame's base_from_camera is not the tool's pose times the arm file's `camera`.")
        (height, width), measured = frame.depth.shape, np.mean(frame.raw_depth > 0)
        return (
            "ok",
            f"{width}×{height}, on the robot's clock; {measured:.0%} of the pixels have depth, in metres.",
        )

    def _frame_rate(self) -> tuple[Status, str]:
        stamps, self._delays = [], []
        for _ in range(TIMED_FRAMES):
            stamps.append(self._robot.frame().time)
            self._delays.append(self._robot.now() - stamps[-1])
        rate = 1 / np.median(np.diff(stamps))
        if rate < LEAST_RATE:
            return "fault", f"The frame rate is {rate:.1f} Hz, and the servo needs {LEAST_RATE:.0f} Hz."
        return "ok", f"{rate:.0f} Hz or more."

    def _delay(self) -> tuple[Status, str]:
        delay = float(np.median(self._delays))
        text = f"Frames arrive with a delay of {delay * 1000:.0f} ms."
        return (
            ("ok", text) if delay <= MOST_DELAY else ("fault", f"{text} The servo allows {MOST_DELAY * 1000:.0f} ms.")
        )

    def _gripper(self) -> tuple[Status, str]:
        robot, opening = self._robot, self._arm.gripper.opening
        robot.move_fingers(0.0)
        shut = robot.fingers()
        if shut.gap > holding.EMPTY:
            raise RobotFaultError(
                f"The gripper closes only to {shut.gap * 1000:.1f} mm: it is stuck, holds something, or misreads its "
                f"gap, which must be under {holding.EMPTY * 1000} mm when it is empty."
            )
        holding.open_fingers(robot, opening)
        text = f"It closes to {shut.gap * 1000:.1f} mm and opens to {robot.fingers().gap * 1000:.0f} mm."
        if shut.force <= holding.PRESSING:
            return "note", f"{text} It reports no force, so a hold is judged by its gap and the camera."
        return "ok", f"{text} It presses with {shut.force:.0f} N."

    def _fingers_in_view(self) -> tuple[Status, str]:
        frame = self._robot.frame_at_rest()
        if self._robot.self_filter.sees_undescribed(frame, ON_HAND):
            return "fault", UNDESCRIBED
        if frame.own.any():
            return "ok", f"The gripper covers {frame.own.mean():.0%} of the image, and is masked out."
        return "ok", "The camera measures no part of the gripper."

    def _table(self) -> tuple[Status, str]:
        table = preflight.level_on_table(self._executor, self._first)
        self._looks.append(self._executor.look())
        return _against_file(table, self._arm.table, "table")

    def _synchronisation(self) -> tuple[Status, str]:
        """If a picture is older than its pose, the table seems to rise as the camera rises, and sink as it sinks."""
        executor, here = self._executor, self._robot.pose()
        below = shifted(here, -DIP * UP)
        if not (
            executor.planner.hand_clears([here, below], self._arm.gripper.opening)
            and executor.planner.arm_follows([below])
        ):
            return "note", "The arm had no room to test whether each frame carries the pose of its capture."
        samples = []

        def note_table(frame: FilteredFrame) -> None:
            if table := measure_table(frame, self._arm):
                samples.append((frame.time, frame.base_from_camera[2, 3], table.height_at(self._arm.table.centre)))

        for goal in (below, here):
            executor.follow([goal], inspect=note_table)
        if len(samples) < FEWEST_VIEWS:
            return (
                "note",
                "The table was not seen well enough to test whether each frame carries the pose of its capture.",
            )
        times, heights, table_heights = np.array(samples, float).T
        lag = float(np.polyfit(np.gradient(heights, times), table_heights, 1)[0])
        if abs(lag) > MOST_LAG:
            raise RobotFaultError(
                f"Pictures lag their poses by {lag * 1000:.0f} ms. Give each frame the time and pose of its capture."
            )
        return "ok", "Each frame carries the pose of its capture."

    def _tray(self) -> tuple[Status, str]:
        preflight.look_overhead(self._executor)
        self._looks.append(preflight.look_at_tray(self._executor))
        tray, to_base = self._executor.occupancy.tray, self._robot.base_from_table
        return _against_file(
            Support(transformed(to_base, tray.point), to_base[:3, :3] @ tray.normal), self._arm.tray, "tray"
        )

    def _hand_eye(self) -> tuple[Status, str]:
        for index, angles in enumerate(CALIBRATION_VIEWS):
            distances = CALIBRATION_DISTANCES[:: -1 if index % 2 else 1]
            views = [self._view(distance, *angles, share) for share, distance in product((1.0, 0.5), distances)]
            if preflight.go_to_any(self._executor, views):
                self._looks.append(self._executor.look())
        views_made = len(self._executor.plane_views)
        if views_made < FEWEST_VIEWS:
            raise RobotFaultError(f"The arm could reach only {views_made} views of the table, too few to test it by.")
        error = self._error = estimate_error(self._executor.plane_views)
        if error.hand_eye_complaint:
            return "fault", error.hand_eye_complaint
        return (
            "ok",
            f"{views_made} views show an error of {error.rotation_deg:.1f}° and {error.translation * 1000:.0f} mm.",
        )

    def _view(self, distance: float, turn_deg: float, elevation_deg: float, roll_deg: float, share: float) -> Pose:
        """One of the calibration views, with `share` of its departure from straight down."""
        table = self._arm.table
        facing = azimuth(table.centre) + share * np.radians(turn_deg)
        distance = max(distance, 1.5 * self._arm.camera.nearest_depth)
        view = viewpoint(np.array([*table.centre, table.z]), distance, 90 - share * (90 - elevation_deg), facing)
        return rotation_about(share * np.radians(roll_deg) * view[:3, 2], view[:3, 3]) @ view

    def _depth_scale(self) -> tuple[Status, str]:
        if self._error.scale_complaint:
            return "fault", self._error.scale_complaint
        return "ok", f"Against the arm's motion, depth shows an error of {abs(self._error.depth_scale):.1%}."

    def _alignment(self) -> tuple[Status, str]:
        baseline = misalignment(self._looks)
        if baseline is None:
            return "note", "Too few edges were seen to test the depth's alignment. Stand a few things on the table."
        if baseline > MOST_MISALIGNMENT:
            return "fault", f"Depth is not aligned with the colour: it is seen from {baseline * 1000:.0f} mm aside."
        return "ok", "The edges of depth and colour coincide."

    def _reach(self) -> tuple[Status, str]:
        table, tray = (reachable_share(self._executor.planner, area) for area in (self._arm.table, self._arm.tray))
        text = f"The hand can reach {table:.0%} of the table's search area, and {tray:.0%} of the tray."
        if min(table, tray) < LEAST_REACH:
            return "fault", f"{text} Move them nearer, or mend `table` and `tray` in the arm file."
        return "ok" if min(table, tray) == 1 else "note", text


def _against_file(measured: Support, declared: Surface, name: str) -> tuple[Status, str]:
    height = float(measured.height_at(declared.centre))
    text = f"The {name} is at z = {height:z.3f} m (declared: {declared.z:.3f}), and tilts by {measured.tilt_deg:.1f}°."
    if abs(height - declared.z) > WORTH_NOTING[0] or measured.tilt_deg > WORTH_NOTING[1]:
        return "note", f"{text} A fetch goes by what it measures."
    return "ok", text
