"""Choosing a pinch, a spot on the tray and a way between them, all before the object is touched."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from robot_stack.planning.grasps import TABLE_GAP, Grasp, GraspSampler
from robot_stack.planning.motion import MotionPlanner
from robot_stack.planning.placement import APPROACH, deliveries, outline_of
from robot_stack.robot.transforms import angle_between, shifted, surface_points
from robot_stack.task.result import FetchFailedError
from robot_stack.task.world_model import Observation

FINGER_MARGIN = 0.004  # metres between the hand and a neighbour at the pinch
OWN_MARGIN = 0.016  # metres around an object within which the map's heights are taken to be its own
MAX_POINTS = 6000  # of the object; more do not sharpen a pinch
SAME_PLACE = 0.03  # metres between two pinches
MAX_TRIES = 16  # pinches whose whole path is checked


@dataclass(frozen=True, eq=False)
class Plan:
    """Tool poses, in order. `points` are the object's as it stands, and `spot` is where its middle will go."""

    route: list[np.ndarray]
    grasp: Grasp
    carry: list[np.ndarray]
    release: np.ndarray
    points: np.ndarray
    spot: np.ndarray


def plan_pick(
    motion: MotionPlanner, base_from_object: np.ndarray, observation: Observation, avoid: list[Grasp]
) -> Plan:
    """The best pinch that has room and can be carried through. `avoid` holds pinches that have failed."""
    gripper, here = motion.arm.gripper, motion.robot.pose()
    points = surface_points(observation.frame, observation.segment.mask)
    points = points[np.linalg.norm((points - observation.position)[:, :2], axis=1) < 2 * observation.radius + 0.02]
    points = points[:: len(points) // MAX_POINTS + 1]
    pinches = GraspSampler(points, gripper, motion.arm.table.z)
    grasps = pinches.about(base_from_object)
    for axis in () if grasps else pinches.other_axes(base_from_object):
        grasps += pinches.about(axis)
    if not grasps and gripper.opening - 0.002 < pinches.narrowest < np.inf:
        widths = f"{pinches.narrowest * 1000:.0f} mm across, and my hand opens to {gripper.opening * 1000:.0f} mm"
        raise FetchFailedError("too_wide", f"It is {widths}.")

    def cost(grasp: Grasp) -> float:
        repeats = sum(_alike(old, grasp, 0.5) for old in avoid)
        return grasp.penalty + angle_between(here, grasp.pose) + 3 * repeats

    # A mask may take in some table, as through a handle, which would make the object seem too large for the tray.
    outline = outline_of(points[points[:, 2] > motion.arm.table.z + TABLE_GAP], base_from_object[:2, 3])
    motion.heights.remove(points, OWN_MARGIN)
    try:
        plan = _first_plan(motion, sorted(grasps, key=cost), points, outline) or _first_plan(
            motion, sorted(pinches.awkward(base_from_object), key=cost), points, outline
        )
    finally:
        motion.heights.add(points)
    if plan is None and not motion.arm.table.holds(observation.position, 0.05):
        raise FetchFailedError("unreachable", "It is out of my reach.")
    if plan is None:
        raise FetchFailedError("unreachable", "I found no way to hold it and carry it without hitting something.")
    return plan


def _first_plan(motion: MotionPlanner, grasps: list[Grasp], points: np.ndarray, outline: np.ndarray) -> Plan | None:
    roomy = (grasp for grasp in grasps if motion.hand_clears([_before(grasp), grasp.pose], grasp.gap, FINGER_MARGIN))
    for grasp in islice(_unlike_each_other(roomy), MAX_TRIES):
        if route := motion.route(_before(grasp), then=[grasp.pose]):
            for carry, release, spot in deliveries(motion, grasp, outline):
                if motion.arm_follows([*route, grasp.pose, *carry, release]):
                    return Plan(route, grasp, carry, release, points, spot)
    return None


def _before(grasp: Grasp) -> np.ndarray:
    return shifted(grasp.pose, -APPROACH * grasp.pose[:3, 2])


def _unlike_each_other(grasps: Iterator[Grasp]) -> Iterator[Grasp]:
    """Where the arm cannot make one pinch, it cannot make its near twin."""
    tried: list[Grasp] = []
    for grasp in grasps:
        if not any(_alike(old, grasp, 0.3) for old in tried):
            tried.append(grasp)
            yield grasp


def _alike(one: Grasp, other: Grasp, radians: float) -> bool:
    near = np.linalg.norm((one.pose - other.pose)[:2, 3]) < SAME_PLACE
    return bool(near and one.style == other.style and angle_between(one.pose, other.pose) < radians)
