"""Carrying out a plan: take hold, check, carry, set down, check again."""

from collections.abc import Sequence

import numpy as np

from robot_stack.planning.motion import Mover
from robot_stack.planning.pick import OWN_MARGIN, Plan
from robot_stack.planning.placement import APPROACH
from robot_stack.robot.transforms import UP, shifted
from robot_stack.task.result import FetchFailedError
from robot_stack.task.world_model import Glimpse

CAREFUL = 0.35  # share of the arm's speed, next to the object
LADEN = 0.8  # share of the arm's speed, with the object in the hand
HELD_GAP = 0.0008  # metres; fingers closer than this have met each other
HELD_FORCE = 1.0  # newtons
SPOT_WITHIN = 0.05  # metres from the spot, at which the object must be seen
HEIGHT_WITHIN = (0.008, 0.06)  # metres, plus a share of the height, by which it may seem taller or shorter there


def is_holding(mover: Mover) -> bool:
    gap, force = mover.robot.fingers()
    return gap > HELD_GAP and force > HELD_FORCE


def pick_up(mover: Mover, plan: Plan) -> None:
    robot = mover.robot
    mover.follow(plan.route)
    robot.move_fingers(plan.grasp.gap)
    mover.follow([plan.grasp.pose], CAREFUL)
    robot.move_fingers(0.0)
    if not is_holding(mover):
        raise FetchFailedError("dropped", "My fingers closed on nothing.")
    mover.heights.remove(plan.points, OWN_MARGIN)
    mover.follow(plan.carry[:1], LADEN)
    _check_hold(mover)


def set_down(mover: Mover, plan: Plan) -> None:
    for pose in plan.carry[1:]:
        mover.follow([pose], LADEN)
        _check_hold(mover)
    mover.follow([plan.release], CAREFUL)
    mover.robot.move_fingers(plan.grasp.gap)
    clear = shifted(plan.release, -APPROACH * plan.release[:3, 2])
    mover.follow([clear], CAREFUL)
    mover.heights.add(plan.points + (plan.spot - plan.points.mean(axis=0)) * (1 - UP))


def check_delivered(plan: Plan, before: Glimpse, on_tray: Sequence[Glimpse]) -> None:
    """Only an object seen standing on its spot, as tall as it was, counts as delivered."""
    near = [g for g in on_tray if np.linalg.norm((g.position - plan.spot)[:2]) < SPOT_WITHIN + before.radius / 2]
    if not near:
        raise FetchFailedError("dropped", "I let go of it over the tray, but I do not see it there.", final=True)
    tolerance = HEIGHT_WITHIN[0] + HEIGHT_WITHIN[1] * before.segment.height
    if not any(abs(glimpse.segment.height - before.segment.height) < tolerance for glimpse in near):
        raise FetchFailedError("dropped", "It has fallen over on the tray.", final=True)


def let_go(mover: Mover, plan: Plan) -> None:
    """After a failure: put back whatever is in the hand, open it and draw away."""
    if is_holding(mover):
        here = mover.robot.pose()
        lifted = here[2, 3] > plan.grasp.pose[2, 3] + 0.01
        if not all(
            mover.robot.move(pose, CAREFUL * mover.arm.speed) for pose in [plan.carry[0], plan.grasp.pose] if lifted
        ):
            raise FetchFailedError("unreachable", "The arm is stuck with the object in its hand.", final=True)
    mover.robot.move_fingers(plan.grasp.gap)
    mover.back_off()


def _check_hold(mover: Mover) -> None:
    if not is_holding(mover):
        raise FetchFailedError("dropped", "It slipped from my fingers.")
