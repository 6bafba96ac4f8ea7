"""Carrying out a plan: take hold, check, carry, set down, check again."""

from collections.abc import Sequence

import numpy as np

from recognition.arrays import Pose
from robot_stack.planning.execution import Executor, ObstructedError
from robot_stack.planning.pick import FINGER_MARGIN, Plan
from robot_stack.planning.placement import RIM_SAG
from robot_stack.robot.protocol import Fingers
from robot_stack.robot.self_filter import FilteredFrame
from robot_stack.robot.transforms import UP, shifted, transformed
from robot_stack.task.appearance import Reprojection
from robot_stack.task.holding import EMPTY, GAP_TOLERANCE, GONE, Hold, judge_hold, open_fingers
from robot_stack.task.result import FetchFailedError
from robot_stack.task.world_model import Observation

CAREFUL = 0.35  # share of the arm's speed, next to the object
LADEN = 0.8  # share of the arm's speed, with the object in the hand
CAREFUL_HEIGHT = 0.09  # metres; from well above this, only so much of the way down to the tray is slow
LOAD_SWAY = 0.012  # metres by which an object may shift as the fingers close, or swing in them
DISTURBED = 0.25  # metres within which an object that was missed or dropped may have come to rest
SPOT_WITHIN = 0.05  # metres from the spot, at which the object must be seen
HEIGHT_WITHIN = (0.008, 0.06)  # metres, plus a share of the height, by which it may seem taller or shorter there


class PickAndPlace:
    """One try at one plan, for the object of `observation`."""

    def __init__(self, executor: Executor, plan: Plan, observation: Observation) -> None:
        self._executor, self._robot, self._plan, self._observation = executor, executor.robot, plan, observation
        self._self_filter = executor.robot.self_filter
        self._at_grasp = Fingers(0.0, 0.0)
        self._way_back: list[Pose] = []  # the poses passed with the object in the hand

    def pick_up(self) -> None:
        """Descend, close the fingers and lift, making sure all the way that it is still the object chosen."""
        executor, robot, plan = self._executor, self._robot, self._plan
        grasp = plan.grasp
        executor.occupancy.remove(plan.hull)
        self._self_filter.target = plan.hull
        executor.follow(plan.route, then=[grasp.pose], inspect=self._check_in_place)
        open_fingers(robot, grasp.gap)
        gap = robot.fingers().gap
        if gap > grasp.gap + GAP_TOLERANCE and not executor.planner.hand_clears(
            [robot.pose(), grasp.pose], gap, FINGER_MARGIN
        ):
            raise ObstructedError("My fingers are too far open to pass its neighbour.")
        executor.follow([grasp.pose], CAREFUL, inspect=self._check_in_place)

        robot.move_fingers(0.0)
        self._at_grasp = robot.fingers()
        if self._at_grasp.gap > max(gap - EMPTY, grasp.width + GAP_TOLERANCE):
            raise FetchFailedError("dropped", "My fingers did not close on it.")
        self._self_filter.load = plan.hull.moved(np.linalg.inv(grasp.pose))
        self._self_filter.load_sway = LOAD_SWAY + RIM_SAG if grasp.style == "rim" else LOAD_SWAY
        self._way_back = [grasp.pose]
        self._carry_to(plan.delivery.carry[0], then=[])
        self._self_filter.target = None

    def set_down(self) -> None:
        """Carry it to the tray, let go and draw back."""
        executor, plan = self._executor, self._plan
        carry, release = plan.delivery.carry[1:], plan.delivery.release
        hover = carry[-1]
        height = hover[2, 3] - release[2, 3]
        if height > 2 * CAREFUL_HEIGHT:
            carry = [*carry, shifted(hover, (CAREFUL_HEIGHT - height) * UP)]
        poses = [*carry, release]
        for index, pose in enumerate(poses[:-1]):
            self._carry_to(pose, then=poses[index + 1 :])
        executor.follow(poses[-1:], CAREFUL)
        self._let_go(plan.displacement)
        executor.follow([plan.delivery.retreat], CAREFUL)
        self._leave(plan.displacement)

    def check_delivered(self, on_tray: Sequence[Observation]) -> None:
        """Only an object seen standing on its spot, as tall as it was and looking as it did, counts as delivered."""
        before = self._observation
        expected = transformed(self._plan.displacement, before.position)
        reach = SPOT_WITHIN + before.radius / 2
        near = [each for each in on_tray if np.linalg.norm((each.position - expected)[:2]) < reach]
        if not near:
            raise FetchFailedError("dropped", "I let go of it over the tray, but I do not see it there.", final=True)
        tolerance = HEIGHT_WITHIN[0] + HEIGHT_WITHIN[1] * before.segment.height
        standing = [each for each in near if abs(each.segment.height - before.segment.height) < tolerance]
        if not standing:
            raise FetchFailedError("dropped", "What is on the tray has fallen over, or is another thing.", final=True)
        if all(each.differs_from(before, self._plan.displacement) for each in standing):
            raise FetchFailedError("lost", "What stands on the tray is not the one that I chose.", final=True)

    def give_up(self) -> None:
        """After a failure: put back whatever is in the hand, and draw away. The fingers never open aloft on it."""
        executor = self._executor
        if self._way_back:
            try:
                executor.follow(self._way_back[:0:-1] or [self._robot.pose()], LADEN)
                executor.follow(self._way_back[:1], CAREFUL)
            except ObstructedError as error:
                raise FetchFailedError("unreachable", f"I cannot put it back. {error}", final=True) from error
        if self._way_back or self._at_grasp.gap > 0:
            self._let_go(np.eye(4))
        for place in (self._plan.grasp.pose, self._robot.pose()):
            executor.occupancy.forget_free(place[:3, 3], DISTURBED)
        executor.back_off()
        self._leave(np.eye(4))

    def _carry_to(self, pose: Pose, then: Sequence[Pose]) -> None:
        self._executor.follow([pose], LADEN, then, inspect=self._heed_fingers)
        self._way_back.append(pose)
        frame = self._robot.frame()
        self._check_hold(frame)
        if self._in_hand(frame).looks_different:
            raise FetchFailedError("lost", "What I picked up is not the one that I chose.")

    def _heed_fingers(self, frame: FilteredFrame) -> None:
        if self._robot.fingers().gap < EMPTY < self._at_grasp.gap:
            self._check_hold(frame)

    def _check_hold(self, frame: FilteredFrame) -> None:
        hold = judge_hold(self._at_grasp, self._robot.fingers(), self._in_hand(frame))
        if hold is Hold.HELD:
            return
        self._robot.stop()
        self._way_back, self._self_filter.load = [], None
        reason = "It slipped from my fingers." if self._at_grasp.gap > EMPTY else "My fingers closed on nothing."
        self._at_grasp = Fingers(0.0, 0.0)
        raise FetchFailedError("dropped", reason, final=hold is Hold.UNKNOWN)

    def _in_hand(self, frame: FilteredFrame) -> Reprojection:
        tool = self._executor.planner.tool_for(frame.base_from_camera)
        carried = self._observation.appearance.moved(tool @ np.linalg.inv(self._plan.grasp.pose))
        return carried.compare(frame, self._robot.arm.camera.nearest_depth)

    def _check_in_place(self, frame: FilteredFrame) -> None:
        seen = self._observation.appearance.compare(frame, self._robot.arm.camera.nearest_depth)
        if seen.looks_different or (seen.missing_share or 0.0) > GONE:
            self._robot.stop()
            raise FetchFailedError("lost", "It was moved, or something else took its place.")

    def _let_go(self, displacement: Pose) -> None:
        held, gap = self._robot.fingers().gap, self._plan.grasp.gap
        open_fingers(self._robot, gap, least=min(held + EMPTY, gap - EMPTY))
        self._way_back, self._at_grasp = [], Fingers(0.0, 0.0)
        self._self_filter.load, self._self_filter.target = None, self._plan.hull.moved(displacement)

    def _leave(self, displacement: Pose) -> None:
        """The object is an obstacle again."""
        self._self_filter.target = None
        self._executor.occupancy.add(transformed(displacement, self._plan.target.points))
