"""Carrying out planned moves with the camera watching, and mapping what it sees."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from recognition.arrays import Pose
from robot_stack.planning.calibration import PlaneView, estimate_error
from robot_stack.planning.change_detection import Novelty, find_novelty
from robot_stack.planning.motion import MotionPlanner
from robot_stack.planning.occupancy import OccupancyMap
from robot_stack.planning.straight_move import StraightMove
from robot_stack.planning.surfaces import REMEASURED_WITHIN, Support, measure_surroundings, measure_table
from robot_stack.robot.faults import RobotFaultError
from robot_stack.robot.self_filter import OWN_MARGIN, UNDESCRIBED, FilteredFrame
from robot_stack.robot.supervisor import BLIND_TRAVEL, Supervisor
from robot_stack.robot.transforms import between, swept

DT = 1 / 30  # seconds a twist
FASTEST = 0.95 * BLIND_TRAVEL / DT  # m/s at which a 30 Hz camera still keeps up
PASSED = 0.005  # metres from a waypoint at which the next leg begins
LAST_STRETCH = 0.008  # metres that are left to the driver's own move, which ends exactly and at rest
MAX_OFF_LINE = 0.03  # metres
SLOWEST_SHARE = 0.1  # of its speed; a move that takes longer than at that, and 3 s, is stuck
HIGH = 0.35  # metres above the table; what a moving camera sees there cannot be the table, misplaced
INTRUDER_MARGIN = 0.08  # metres from the hand's path within which something that has moved in stops the arm
OBSTACLE_MARGIN = 0.003  # the same, for something that may always have been there, unseen
INTRUDER_PATIENCE = 1.0  # seconds for it to go away
SWEEP_STRIDE = 0.03  # metres between the poses at which new points are tested
MOST_NOVEL_POINTS = 300
TRAVEL_LIMIT = 60.0  # metres at full speed; the time for that bounds one object's fetch...
WAIT_LIMIT = 60.0  # ...with these seconds for looking and servoing
FEWEST_VIEWS = 2  # of the table, for the calibration to be judged


class ObstructedError(Exception):
    """A planned move cannot go on, for a joint limit or for something that was not seen before."""


class Executor:
    """Moves a robot along what `planner` finds. A frame is checked for every 2 cm of the way."""

    def __init__(self, robot: Supervisor, speed: float | None = None) -> None:
        """`speed` in m/s is by default the arm's."""
        self.robot, self.arm, self._speed = robot, robot.arm, speed or robot.arm.speed
        self.planner = MotionPlanner(robot)
        self.plane_views: list[PlaneView] = []
        self._is_level = False
        self._undescribed: list[bool] = []  # whether each look showed more of the hand than the arm file has
        self.restart_clock()

    @property
    def occupancy(self) -> OccupancyMap:
        return self.planner.occupancy

    def restart_clock(self) -> None:
        """Allow the time for one object. Past it, `follow` raises `TimeoutError`."""
        self._deadline = self.robot.now() + TRAVEL_LIMIT / self._speed + WAIT_LIMIT

    def level(self, table: Support) -> None:
        """Work from now on in the frame in which this table lies as the arm file says. The map starts afresh."""
        self.robot.level(table.levelling(self.arm.table))
        self.planner, self._is_level = MotionPlanner(self.robot), True

    def look(self) -> FilteredFrame:
        """A detailed frame, captured at rest and entered in the map."""
        frame = self.robot.frame_at_rest(detailed=True)
        self.record(frame)
        return frame

    def record(self, frame: FilteredFrame) -> None:
        """Enter a frame that was captured at rest in the map, and among the views that test the calibration."""
        table = measure_table(frame, self.arm, REMEASURED_WITHIN)
        surface = table or measure_surroundings(frame, self.arm, REMEASURED_WITHIN)
        if surface and self._is_level:
            self.plane_views.append(PlaneView(frame.base_from_camera, surface, is_table=table is not None))
        self._undescribed.append(self.robot.self_filter.sees_undescribed(frame, OWN_MARGIN))
        self.occupancy.update(frame, table)
        self.occupancy.visit(self.planner.own_points())

    def check_calibration(self) -> None:
        """Raise if the views so far show the hand-eye transform or the depth scale to be too far off to grasp by."""
        if len(self.plane_views) >= FEWEST_VIEWS:
            error = estimate_error(self.plane_views)
            if complaint := " ".join(filter(None, [error.scale_complaint, error.hand_eye_complaint])):
                raise RobotFaultError(complaint)
        if len(self._undescribed) >= FEWEST_VIEWS and all(self._undescribed):
            raise RobotFaultError(UNDESCRIBED)

    def go(self, goal: Pose, then: Sequence[Pose] = ()) -> bool:
        """Take a route to `goal`, as `MotionPlanner.route` finds it. Returns whether the tool got there."""
        route = self.planner.route(goal, then)
        if route is None:
            return False
        try:
            self.follow(route)
        except ObstructedError:
            return False
        return True

    def back_off(self) -> None:
        """Draw the hand back, as far as the arm allows."""
        if (away := self.planner.retreat()) is not None:
            try:
                self.follow([away], 0.5)
            except ObstructedError:
                self.robot.stop()

    def follow(
        self,
        route: Sequence[Pose],
        speed_share: float = 1.0,
        then: Sequence[Pose] = (),
        inspect: Callable[[FilteredFrame], None] | None = None,
    ) -> None:
        """Go through each pose, and come to rest at the last.

        Args:
            speed_share: of the arm's speed.
            then: where the tool will go afterwards, which must stay clear too.
            inspect: is shown each frame first, and may raise.
        """
        robot, speed = self.robot, min(speed_share * self._speed, FASTEST)
        if robot.now() > self._deadline and robot.self_filter.load is None:
            raise TimeoutError
        for index, goal in enumerate(route):
            near_enough = LAST_STRETCH if index == len(route) - 1 else PASSED
            move, from_rest = StraightMove(robot.pose(), goal, speed), True
            deadline = robot.now() + 3 + move.remaining / (SLOWEST_SHARE * speed)
            while move.remaining > near_enough:
                twist = move.camera_twist(self.arm.tool_from_camera, DT, from_rest)
                if robot.needs_frame(twist, DT):
                    was_moving, frame = robot.is_moving, robot.frame()
                    if inspect:
                        inspect(frame)
                    self.watch(frame, [*route[index:], *then])
                    if was_moving and not robot.is_moving:
                        move.update(robot.pose())
                        from_rest = True
                        continue
                if not robot.send_twist(twist, DT):
                    raise ObstructedError("The arm is at the edge of its reach.")
                move.update(robot.pose())
                from_rest = False
                if move.off_line > MAX_OFF_LINE or robot.now() > deadline:
                    raise RobotFaultError("The arm does not keep to the path that it is given.")
        robot.move(route[-1], speed)

    def watch(self, frame: FilteredFrame, ahead: Sequence[Pose]) -> None:
        """Stop if a frame shows something new by the path ahead, and go on only if it turns out to be clear."""
        novelty = find_novelty(frame, self.occupancy)
        if not novelty:
            return
        if self._by_path(novelty, ahead, INTRUDER_MARGIN):
            novelty = self._look_at_rest(ahead)
            if self._by_path(novelty, ahead, OBSTACLE_MARGIN):
                raise ObstructedError("Something that I had not seen is in the way.")
        elif novelty.where(novelty.points[:, 2] > self.arm.table.z + HIGH):
            self.occupancy.update(frame, above=HIGH)
        else:
            return
        if self.occupancy.has_overhead and not self._clears_overhead(ahead):
            self.robot.stop()
            raise ObstructedError("Something overhead is in the way.")

    def _look_at_rest(self, ahead: Sequence[Pose]) -> Novelty:
        """A moving camera misplaces things, so judge from rest. Waits a little for an intruder to leave."""
        deadline = self.robot.now() + INTRUDER_PATIENCE
        while True:
            frame = self.robot.frame_at_rest()
            novelty = find_novelty(frame, self.occupancy)
            if not self._by_path(novelty.where(self.occupancy.was_free(novelty.points)), ahead, INTRUDER_MARGIN):
                self.occupancy.update(frame, measure_table(frame, self.arm, REMEASURED_WITHIN))
                return novelty
            if self.robot.now() > deadline:
                raise RobotFaultError("Something has come into the arm's way, such as a hand.")
            self.robot.wait(INTRUDER_PATIENCE / 5)

    def _by_path(self, novelty: Novelty, ahead: Sequence[Pose], margin: float) -> bool:
        """Whether more than noise of it lies within `margin` of the hand or its load, on their way."""
        thinning = len(novelty.points) // MOST_NOVEL_POINTS + 1
        novelty = Novelty(novelty.points[::thinning], novelty.areas[::thinning] * thinning)
        poses = np.concatenate([between(*leg, SWEEP_STRIDE) for leg in pairwise([self.robot.pose(), *ahead])])
        in_tool = swept(np.linalg.inv(poses), novelty.points)
        return bool(novelty.where(self.robot.self_filter.touches(in_tool, margin).any(axis=0)))

    def _clears_overhead(self, ahead: Sequence[Pose]) -> bool:
        self.occupancy.visit(self.planner.own_points())
        load = self.robot.self_filter.load
        hand_clears = self.planner.clears_overhead([self.robot.pose(), *ahead], load.points if load else None)
        return hand_clears and self.robot.can_follow(ahead, self.occupancy.clears_overhead)
