"""Carrying out a plan: take hold, check, carry, set down, check again."""

from collections.abc import Sequence

import numpy as np

from robot_stack.planning.motion import MotionPlanner
from robot_stack.planning.pick import OWN_MARGIN, Plan
from robot_stack.planning.placement import APPROACH
from robot_stack.robot.transforms import UP, shifted
from robot_stack.task.result import FetchFailedError
from robot_stack.task.world_model import Observation

CAREFUL = 0.35  # share of the arm's speed, next to the object
LADEN = 0.8  # share of the arm's speed, with the object in the hand
HELD_GAP = 0.0008  # metres; fingers closer than this have met each other
HELD_FORCE = 1.0  # newtons
SPOT_WITHIN = 0.05  # metres from the spot, at which the object must be seen
HEIGHT_WITHIN = (0.008, 0.06)  # metres, plus a share of the height, by which it may seem taller or shorter there


def is_holding(motion: MotionPlanner) -> bool:
    gap, force = motion.robot.fingers()
    return gap > HELD_GAP and force > HELD_FORCE


def pick_up(motion: MotionPlanner, plan: Plan) -> None:
    robot = motion.robot
    motion.follow(plan.route)
    robot.move_fingers(plan.grasp.gap)
    motion.follow([plan.grasp.pose], CAREFUL)
    robot.move_fingers(0.0)
    if not is_holding(motion):
        raise FetchFailedError("dropped", "My fingers closed on nothing.")
    motion.heights.remove(plan.points, OWN_MARGIN)
    motion.follow(plan.carry[:1], LADEN)
    _check_hold(motion)


def set_down(motion: MotionPlanner, plan: Plan) -> None:
    for pose in plan.carry[1:]:
        motion.follow([pose], LADEN)
        _check_hold(motion)
    motion.follow([plan.release], CAREFUL)
    motion.robot.move_fingers(plan.grasp.gap)
    clear = shifted(plan.release, -APPROACH * plan.release[:3, 2])
    motion.follow([clear], CAREFUL)
    motion.heights.add(plan.points + (plan.spot - plan.points.mean(axis=0)) * (1 - UP))


def check_delivered(plan: Plan, before: Observation, on_tray: Sequence[Observation]) -> None:
    """Only an object seen standing on its spot, as tall as it was, counts as delivered."""
    near = [g for g in on_tray if np.linalg.norm((g.position - plan.spot)[:2]) < SPOT_WITHIN + before.radius / 2]
    if not near:
        raise FetchFailedError("dropped", "I let go of it over the tray, but I do not see it there.", final=True)
    tolerance = HEIGHT_WITHIN[0] + HEIGHT_WITHIN[1] * before.segment.height
    if not any(abs(observation.segment.height - before.segment.height) < tolerance for observation in near):
        raise FetchFailedError("dropped", "It has fallen over on the tray.", final=True)


def let_go(motion: MotionPlanner, plan: Plan) -> None:
    """After a failure: put back whatever is in the hand, open it and draw away."""
    if is_holding(motion):
        here = motion.robot.pose()
        lifted = here[2, 3] > plan.grasp.pose[2, 3] + 0.01
        if not all(
            motion.robot.move(pose, CAREFUL * motion.arm.speed) for pose in [plan.carry[0], plan.grasp.pose] if lifted
        ):
            raise FetchFailedError("unreachable", "The arm is stuck with the object in its hand.", final=True)
    motion.robot.move_fingers(plan.grasp.gap)
    motion.back_off()


def _check_hold(motion: MotionPlanner) -> None:
    if not is_holding(motion):
        raise FetchFailedError("dropped", "It slipped from my fingers.")
