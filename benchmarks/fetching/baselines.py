"""Fetches with a part taken away, to show what that part does."""

from typing import Any

import numpy as np

from robot_stack import Library, Robot, fetch
from robot_stack.language.understanding import understand
from robot_stack.planning.motion import Mover
from robot_stack.planning.pick import plan_pick
from robot_stack.task import pick_and_place as handling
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
    request, mover = understand(command, library.vocabulary()), Mover(robot)
    try:
        search = Search(mover, library, request, Watcher())
        search.begin()
        glimpse = search.find(request).glimpses[-1]
        frame, controller = glimpse.frame, library.controller(request.known, law)
        estimate = controller.estimate(frame.rgb, glimpse.segment.mask, frame.camera_matrix, frame.depth)
        if estimate is None:
            return Result(request, "lost")
        plan = plan_pick(mover, frame.base_from_camera @ estimate, glimpse, [])
        robot.send_twist(np.full(6, 1e-6), 1 / 30)  # a scene times its push from the first twist
        handling.pick_up(mover, plan)
        handling.set_down(mover, plan)
        handling.check_delivered(plan, glimpse, search.look_at_tray())
    except FetchFailedError as failure:
        return Result(request, failure.outcome, failure.reason)
    return Result(request, "delivered")
