"""The servo loop: a frame, the object's mask in it, one step of the controller, one twist."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from recognition.arrays import Pose, Vector
from recognition.tracking.tracker import Tracker
from robot_stack.planning.execution import DT, INTRUDER_MARGIN, Executor, ObstructedError
from robot_stack.planning.motion import MotionPlanner
from robot_stack.robot.description import Arm
from robot_stack.robot.self_filter import FilteredFrame
from robot_stack.robot.transforms import UP, angle_between, shifted
from robot_stack.task.result import FetchFailedError
from robot_stack.task.watching import Watcher
from robot_stack.task.world_model import Observation
from servoing.control import NO_OBJECT, STALLED, UNFAMILIAR, Controller, Limits, capped
from servoing.poses import moved

SERVO_SECONDS = 8.0  # at most, at a speed of BRISK or more
BRISK = 0.25  # m/s
TURN_RADIUS = 0.3  # metres; the turn rate is limited to the arm's speed at this radius
FRAME_PERIODS = (0.005, 0.25)  # seconds; the least and the most between frames that a controller is told of
PATIENCE = 12  # steps in a row in which the controller, or the arm, cannot go on
LOOK_AHEAD = 0.15  # seconds of each twist that must be clear
OVER_TOP = INTRUDER_MARGIN + 0.02  # metres; the object itself may be pushed about beneath what is watched
GOALS_TRIED = 6
LAST_STEPS = 5  # that name the law


class UnfamiliarError(FetchFailedError):
    """The controller sees the object, but does not take it for one of its category."""


class Arrival(NamedTuple):
    """The object's pose, taking the goal as reached, and the law that drove most of the last steps in motion."""

    base_from_object: Pose
    law: str


def limits_of(arm: Arm) -> Limits:
    """What a controller may ask of the arm."""
    usual = Limits()
    return replace(usual, speed=min(usual.speed, arm.speed), turn_rate=min(usual.turn_rate, arm.speed / TURN_RADIUS))


def align(
    executor: Executor, controller: Controller, observation: Observation, label: str, watcher: Watcher
) -> Arrival:
    """Servo from where `observation` was made to the nearest goal that the arm can reach."""
    robot, arm = executor.robot, executor.arm
    controller.reset(_reachable_goal(executor.planner, controller, observation))
    frame = previous = robot.frame()
    size = frame.depth.shape[::-1]
    mask = cv2.resize(observation.segment.mask.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT).view(bool)
    table = executor.occupancy.table.seen_from(frame.base_from_camera)
    tracker = Tracker(mask, frame.rgb, frame.depth, frame.camera_matrix, table)
    stuck = 0
    laws: list[str] = []
    deadline = robot.now() + SERVO_SECONDS * max(1.0, BRISK / arm.speed)
    try:
        while robot.now() < deadline:
            camera_motion = np.linalg.inv(frame.base_from_camera) @ previous.base_from_camera
            dt = DT if frame is previous else float(np.clip(frame.time - previous.time, *FRAME_PERIODS))
            mask = tracker.update(frame.rgb, frame.depth, frame.camera_matrix, camera_motion)
            controller.moved(camera_motion)
            step = controller.step(frame.rgb, mask, frame.camera_matrix, frame.depth, dt=dt)
            watcher.servoed(frame, mask, label, step)
            if step.twist.any() or not laws:
                laws = [*laws[1 - LAST_STEPS :], step.law or "own"]
            if step.done:
                return Arrival(frame.base_from_camera @ controller.goal, max(reversed(laws), key=laws.count))
            twist = capped(step.twist, arm.speed, arm.speed / TURN_RADIUS)
            free = _send(executor, twist, frame, observation.position)
            stuck = 0 if free and twist.any() else stuck + 1
            if stuck > PATIENCE:
                raise _why_stuck(step.reason, free)
            previous, frame = frame, robot.frame()
    finally:
        robot.stop()
    raise FetchFailedError("timeout", "The servo did not arrive in time.")


def _reachable_goal(planner: MotionPlanner, controller: Controller, observation: Observation) -> Pose:
    """Of the ring of goals, the nearest that the arm can reach with room for the hand."""
    frame = observation.frame
    estimate = controller.estimate(frame.rgb, observation.segment.mask, frame.camera_matrix, frame.depth)
    if estimate is None:
        return controller.goal
    here = planner.robot.pose()
    for goal in sorted(controller.goals, key=lambda goal: angle_between(goal, estimate))[:GOALS_TRIED]:
        tool = planner.tool_for(frame.base_from_camera @ estimate @ np.linalg.inv(goal))
        if planner.hand_clears([here, tool], planner.arm.gripper.opening) and planner.arm_follows([tool]):
            return goal
    raise FetchFailedError("unreachable", "The arm can reach none of the poses from which I could take hold of it.")


def _send(executor: Executor, twist: Vector, frame: FilteredFrame, top: Vector) -> bool:
    """Send the twist; or wait and return False if the arm would hit something. The space over `top` is watched too."""
    robot, planner = executor.robot, executor.planner
    camera = robot.pose() @ robot.arm.tool_from_camera
    ahead = planner.tool_for(camera @ np.linalg.inv(moved(np.eye(4), twist, LOOK_AHEAD)))
    try:
        executor.watch(frame, [ahead, shifted(ahead, top + OVER_TOP * UP - ahead[:3, 3])])
        clear = planner.hand_clears([ahead, ahead], robot.arm.gripper.opening)
    except ObstructedError:
        clear = False
    if clear and planner.occupancy.has_overhead:
        clear = robot.can_follow([ahead], planner.occupancy.clears_overhead)
    if not clear:
        robot.wait(DT)
    return clear and robot.send_twist(twist, DT)


def _why_stuck(reason: str, free: bool) -> FetchFailedError:
    if not free:
        return FetchFailedError("unreachable", "The servo led to the edge of the arm's reach, or towards an obstacle.")
    if reason in (UNFAMILIAR, STALLED):
        return UnfamiliarError("lost", "From close up it looks unlike anything that my servo has learned.")
    if reason == NO_OBJECT:
        return FetchFailedError("lost", "I lost sight of it.")
    return FetchFailedError("timeout", "The servo stood still without arriving.")
