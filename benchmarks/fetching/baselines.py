"""Fetches with a part taken away, to show what that part does."""

from typing import Any

import numpy as np

from robot_stack import Library, Robot, fetch
from robot_stack.language.understanding import understand
from robot_stack.planning.motion import MotionPlanner
from robot_stack.planning.pick import plan_pick
from robot_stack.task import pick_and_place
from robot_stack.task.result import FetchFailedError, Result
from robot_stack.task.search import Search
from robot_stack.task.watching import Watcher


class ScaledTwists:
    """A robot that multiplies every twist that it is sent."""

    def __init__(self, robot: Robot, factor: float) -> None:
        self._robot, self._factor = robot, factor

    def __getattr__(self, name: str) -> Any:
        return getattr(self._robot, name)

    def send_twist(self, twist: np.ndarray, dt: float) -> bool:
        return self._robot.send_twist(self._factor * twist, dt)


def fetch_with_scaled_twists(factor: float, command: str, robot: Robot, library: Library, law: str) -> Result:
    return fetch(command, ScaledTwists(robot, factor), library, law=law)


def look_once_then_move(command: str, robot: Robot, library: Library, law: str) -> Result:
    """The same search, pose estimate and grasp planner, but no look after the approach has begun."""
    request, motion = understand(command, library.vocabulary()), MotionPlanner(robot)
    try:
        search = Search(motion, library, request, Watcher())
        search.begin()
        observation = search.find(request).observations[-1]
        frame, controller = observation.frame, library.controller(request.known, law)
        estimate = controller.estimate(frame.rgb, observation.segment.mask, frame.camera_matrix, frame.depth)
        if estimate is None:
            return Result(request, "lost")
        plan = plan_pick(motion, frame.base_from_camera @ estimate, observation, [])
        robot.send_twist(np.full(6, 1e-6), 1 / 30)  # a scene times its push from the first twist
        pick_and_place.pick_up(motion, plan)
        pick_and_place.set_down(motion, plan)
        pick_and_place.check_delivered(plan, observation, search.look_at_tray())
    except FetchFailedError as failure:
        return Result(request, failure.outcome, failure.reason)
    return Result(request, "delivered")
