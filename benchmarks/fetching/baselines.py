"""Fetches with a part taken away, to show what that part does."""

from typing import Any
from unittest.mock import patch

import numpy as np

from robot_stack import Library, Robot, Watcher, fetch
from robot_stack.planning.execution import Executor
from robot_stack.planning.surfaces import Support
from robot_stack.task.depth_servo import DepthApproach
from robot_stack.task.fetch import FetchTask
from robot_stack.task.result import FetchFailedError, Result
from robot_stack.task.search import Search
from robot_stack.task.servo_loop import Arrival, limits_of
from robot_stack.task.world_model import Observation, TrackedObject
from servoing.control import Controller


class ScaledTwists(Watcher):
    """A robot that multiplies every twist of the servo."""

    def __init__(self, robot: Robot, factor: float) -> None:
        self._robot, self._factor, self._servoing = robot, factor, False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._robot, name)

    def servoed(self, *_: object) -> None:
        self._servoing = True

    def send_twist(self, twist: np.ndarray, dt: float) -> bool:
        servoing, self._servoing = self._servoing, False
        return self._robot.send_twist(self._factor * twist if servoing else twist, dt)


def fetch_with_scaled_twists(factor: float, command: str, robot: Robot, library: Library, law: str) -> Result:
    spoiled = ScaledTwists(robot, factor)
    return fetch(command, spoiled, library, law=law, watcher=spoiled)


def fetch_by_depth(command: str, robot: Robot, library: Library, law: str) -> Result:
    """As if no object had a servo."""

    def depth_approach(task: FetchTask, search: Search, track: TrackedObject, label: str) -> DepthApproach:
        table = Support.declared(robot.arm.table).seen_from(track.observations[-1].frame.base_from_camera)
        return DepthApproach(robot.arm.camera.nearest_depth, table, limits_of(robot.arm))

    with patch.object(FetchTask, "_controller", depth_approach):
        return fetch(command, robot, library, law=law)


def look_once_then_move(command: str, robot: Robot, library: Library, law: str) -> Result:
    """The same task, but with one pose estimate and a straight move to the goal in place of the servo loop."""

    def move_to_goal(executor: Executor, controller: Controller, observation: Observation, *_: object) -> Arrival:
        frame = observation.frame
        estimate = controller.estimate(frame.rgb, observation.segment.mask, frame.camera_matrix, frame.depth)
        if estimate is None:
            raise FetchFailedError("lost", "There was no estimate of its pose.")
        base_from_object = frame.base_from_camera @ estimate
        goal = min(controller.goals, key=lambda goal: np.linalg.norm(goal - estimate))
        executor.go(executor.planner.tool_for(base_from_object @ np.linalg.inv(goal)))
        return Arrival(base_from_object, "open loop")

    with patch("robot_stack.task.fetch.align", move_to_goal):
        return fetch(command, robot, library, law=law)
