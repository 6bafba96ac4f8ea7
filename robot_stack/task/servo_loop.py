"""The servo loop: a frame, the object's mask in it, one step of the controller, one twist."""

from dataclasses import replace

import cv2
import numpy as np

from recognition.tracking.tracker import Tracker
from robot_stack.planning.motion import MotionPlanner
from robot_stack.robot.description import Arm
from robot_stack.robot.transforms import angle_between
from robot_stack.task.result import FetchFailedError
from robot_stack.task.watching import Watcher
from robot_stack.task.world_model import Observation, table_in
from servoing.control import NO_OBJECT, STALLED, UNFAMILIAR, Controller, Limits, capped
from servoing.poses import moved

DT = 1 / 30  # seconds a step
SERVO_SECONDS = 8.0  # at most, at a speed of BRISK or more
BRISK = 0.25  # m/s
TURN_RADIUS = 0.3  # metres; the turn rate is limited to the arm's speed at this radius
PATIENCE = 12  # steps in a row in which the controller, or the arm, cannot go on
LOOK_AHEAD = 0.15  # seconds of each twist that must be clear
GOALS_TRIED = 6


class UnfamiliarError(FetchFailedError):
    """The controller sees the object, but does not take it for one of its category."""


def limits_of(arm: Arm) -> Limits:
    """What a controller may ask of the arm."""
    usual = Limits()
    return replace(usual, speed=min(usual.speed, arm.speed), turn_rate=min(usual.turn_rate, arm.speed / TURN_RADIUS))


def align(
    motion: MotionPlanner, controller: Controller, observation: Observation, label: str, watcher: Watcher
) -> np.ndarray:
    """Servo from where `observation` was seen to a goal. Returns `base_from_object`, taking the goal as reached."""
    robot = motion.robot
    controller.reset(_reachable_goal(motion, controller, observation))
    frame = robot.frame()
    mask = cv2.resize(
        observation.segment.mask.view(np.uint8), frame.depth.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT
    )
    tracker = Tracker(mask.view(bool), frame.rgb, frame.depth, frame.camera_matrix, table_in(frame, motion.arm))
    previous, stuck = frame, 0
    deadline = robot.now() + SERVO_SECONDS * max(1.0, BRISK / motion.arm.speed)
    try:
        while robot.now() < deadline:
            camera_motion = np.linalg.inv(frame.base_from_camera) @ previous.base_from_camera
            mask = tracker.update(frame.rgb, frame.depth, frame.camera_matrix, camera_motion)
            step = controller.step(frame.rgb, mask, frame.camera_matrix, frame.depth, dt=DT)
            watcher.servoed(frame, mask, label, step)
            if step.done:
                return frame.base_from_camera @ controller.goal
            free = _send(motion, step.twist)
            stuck = stuck + 1 if not free or not np.any(step.twist) else 0
            if stuck > PATIENCE:
                raise _why_stuck(step.reason, free)
            previous, frame = frame, robot.frame()
    finally:
        robot.stop()
    raise FetchFailedError("timeout", "The servo did not arrive in time.")


def _reachable_goal(motion: MotionPlanner, controller: Controller, observation: Observation) -> np.ndarray:
    """Of the ring of goals, the nearest that the arm can reach with room for the hand."""
    frame = observation.frame
    estimate = controller.estimate(frame.rgb, observation.segment.mask, frame.camera_matrix, frame.depth)
    if estimate is None:
        return controller.goal
    here = motion.robot.pose()
    for goal in sorted(controller.goals, key=lambda goal: angle_between(goal, estimate))[:GOALS_TRIED]:
        tool = motion.tool_for(frame.base_from_camera @ estimate @ np.linalg.inv(goal))
        if motion.hand_clears([here, tool], motion.arm.gripper.opening) and motion.arm_follows([tool]):
            return goal
    raise FetchFailedError("unreachable", "The arm can reach none of the poses from which I could take hold of it.")


def _send(motion: MotionPlanner, twist: np.ndarray) -> bool:
    """Send the twist, within the arm's speed; or wait and return False if the hand would hit something."""
    twist = capped(twist, motion.arm.speed, motion.arm.speed / TURN_RADIUS)
    camera = motion.robot.pose() @ motion.arm.tool_from_camera
    ahead = motion.tool_for(camera @ np.linalg.inv(moved(np.eye(4), twist, LOOK_AHEAD)))
    clear = motion.hand_clears([ahead, ahead], motion.arm.gripper.opening)
    return motion.robot.send_twist(twist * clear, DT) and clear


def _why_stuck(reason: str, free: bool) -> FetchFailedError:
    if not free:
        return FetchFailedError("unreachable", "The servo led to the edge of the arm's reach, or towards an obstacle.")
    if reason in (UNFAMILIAR, STALLED):
        return UnfamiliarError("lost", "From close up it looks unlike anything that my servo has learned.")
    if reason == NO_OBJECT:
        return FetchFailedError("lost", "I lost sight of it.")
    return FetchFailedError("timeout", "The servo stood still without arriving.")
