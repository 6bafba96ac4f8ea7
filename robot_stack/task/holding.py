"""Whether the hand holds something, from the fingers' gap, the camera and force. No one of them is trusted alone."""

from enum import Enum, auto

import numpy as np

from robot_stack.planning.execution import Executor
from robot_stack.robot.faults import RobotFaultError
from robot_stack.robot.protocol import Fingers
from robot_stack.robot.self_filter import FEWEST_PIXELS, FilteredFrame, pixel_grid
from robot_stack.robot.supervisor import Supervisor
from robot_stack.robot.transforms import pixel_points
from robot_stack.task.appearance import Reprojection

SHUT = 0.0008  # metres; fingers closer than this have met each other
EMPTY = 0.0025  # metres that an empty hand may read, as a Franka's reads 1.6 mm. A thin rim may read less
PRESSING = 1.0  # newtons
GAP_TOLERANCE = 0.008  # metres by which open fingers may differ from the gap asked for
IN_HAND, GONE = 0.3, 0.7  # shares of the object's points that the camera sees through
AT_THE_FINGERS = 0.06  # metres from the fingertips


class Hold(Enum):
    HELD = auto()
    LOST = auto()  # two signals say so, and the fingers may open
    UNKNOWN = auto()  # the gap says lost, and nothing bears it out


def judge_hold(at_grasp: Fingers, now: Fingers, seen: Reprojection) -> Hold:
    """Compare the fingers with how they read when they closed, and the camera's view with the object in the hand."""
    missing = seen.missing_share
    if missing is not None and missing < IN_HAND:
        return Hold.HELD
    if missing is not None and missing > GONE:
        force_gone = at_grasp.force > PRESSING >= now.force
        return Hold.LOST if now.gap < EMPTY or force_gone else Hold.HELD
    closed_further = now.gap < EMPTY and now.gap < at_grasp.gap - SHUT
    return Hold.UNKNOWN if now.gap < SHUT or closed_further else Hold.HELD


def is_empty(robot: Supervisor, frame: FilteredFrame) -> bool:
    """Before a fetch. Half-open fingers that report no force are closed, which harms nothing that they hold."""
    gap, force = robot.fingers()
    if gap > EMPTY and force > PRESSING:
        return False
    if gap > robot.arm.gripper.opening - EMPTY:
        return True
    if gap > EMPTY:
        robot.move_fingers(0.0)
    return robot.fingers().gap <= EMPTY and not _is_at_fingers(robot, frame)


def open_fingers(robot: Supervisor, gap: float, least: float | None = None) -> None:
    """Raises unless they then read at least `least` metres, by default nearly `gap`."""
    robot.move_fingers(gap)
    reading = robot.fingers().gap
    if reading < (gap - GAP_TOLERANCE if least is None else least):
        raise RobotFaultError(
            f"The gripper does not open: it reads {reading * 1000:.0f} mm, and was asked for {gap * 1000:.0f} mm."
        )


def clear_the_view(executor: Executor) -> None:
    """Open an empty hand fully, if it has room, which takes the fingers to the edges of the image."""
    robot, opening = executor.robot, executor.arm.gripper.opening
    if robot.fingers().gap < opening - GAP_TOLERANCE and executor.planner.hand_clears([robot.pose()] * 2, opening):
        open_fingers(robot, opening)


def _is_at_fingers(robot: Supervisor, frame: FilteredFrame) -> bool:
    rows, columns = pixel_grid(frame)
    points = pixel_points(frame, columns, rows, frame.coarse_depth)[frame.coarse_depth > 0]
    distances = np.linalg.norm(points - robot.pose()[:3, 3], axis=1)
    return bool(np.count_nonzero(distances < AT_THE_FINGERS) > FEWEST_PIXELS)
