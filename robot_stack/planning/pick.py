"""Choosing a grasp, a spot on the tray and a way between them, all before the object is touched."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np

from recognition.arrays import Points, Pose
from robot_stack.planning.grasps import TABLE_GAP, TIGHTEST, Grasp, GraspSampler
from robot_stack.planning.motion import MotionPlanner
from robot_stack.planning.placement import (
    Delivery,
    NoRoomOnTrayError,
    approach_to,
    deliveries,
    outline_of,
    with_lookout,
)
from robot_stack.robot.protocol import Frame
from robot_stack.robot.self_filter import Hull
from robot_stack.robot.transforms import UP, angle_between

FINGER_MARGIN = 0.004  # metres between the hand and a neighbour at the grasp
REACH_MARGIN = 0.05  # metres beyond the search area, past which a failure to plan is put down to reach
SAME_PLACE = 0.03  # metres between two grasps
SAME_TURN, FAILED_TURN = 0.3, 0.5  # radians within which a grasp is like one that was tried, or that failed
FAILED_PENALTY = 3.0  # radians of wrist turn that it is worth to avoid such a grasp
MAX_TRIES = 16  # grasps whose whole path is checked


class NoPlanError(Exception):
    """The object cannot be taken to the tray. The message says why."""

    def __init__(self, outcome: Literal["unreachable", "too_wide"], reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome


@dataclass(frozen=True, eq=False)
class Target:
    """An object to pick up, in the table frame.

    Attributes:
        points: its point cloud.
        base_from_object: its pose, as the servo leaves it.
        table_z: the height of the table beneath it, measured in the same frame as the points.
        frame: that frame.
    """

    points: Points
    base_from_object: Pose
    table_z: float
    frame: Frame


@dataclass(frozen=True, eq=False)
class Plan:
    """A whole pick and place.

    Attributes:
        route: the tool's poses up to the start of the grasp.
        hull: of the object, as it stands.
        sees_spot: whether the camera gets to see the spot on the tray past the load.
    """

    target: Target
    hull: Hull
    route: list[Pose]
    grasp: Grasp
    delivery: Delivery
    sees_spot: bool

    @property
    def displacement(self) -> Pose:
        """The rigid motion that takes the object from where it stands to the tray."""
        return self.delivery.release @ np.linalg.inv(self.grasp.pose)


def plan_pick(planner: MotionPlanner, target: Target, avoid: list[Grasp]) -> Plan:
    """The best grasp that has room and can be carried through. `avoid` holds grasps that have failed."""
    arm, here, pose = planner.arm, planner.robot.pose(), target.base_from_object
    sampler = GraspSampler(target.points, arm.gripper, max(target.table_z, arm.table.z))
    grasps = sampler.about(pose) or [grasp for axis in sampler.other_axes(pose) for grasp in sampler.about(axis)]
    if not grasps and arm.gripper.opening - TIGHTEST < sampler.narrowest < np.inf:
        widths = f"{sampler.narrowest * 1000:.0f} mm across, and my hand opens to {arm.gripper.opening * 1000:.0f} mm"
        raise NoPlanError("too_wide", f"It is {widths}.")

    def cost(grasp: Grasp) -> float:
        repeats = sum(_alike(old, grasp, FAILED_TURN) for old in avoid)
        return grasp.penalty + angle_between(here, grasp.pose) + FAILED_PENALTY * repeats

    # A mask may take in some table, as through a handle, which would make the object seem too large for the tray.
    raised = target.points[target.points[:, 2] > target.table_z + TABLE_GAP]
    outline = outline_of(raised, pose[:2, 3], target.table_z)
    levels = np.linspace(0, raised[:, 2].max() - target.table_z, 4)
    hull = Hull.around(np.concatenate([outline + level * UP for level in levels]))
    removed = planner.occupancy.remove(hull)
    try:
        plan = _first_plan(planner, sorted(grasps, key=cost), target, outline, hull)
        plan = plan or _first_plan(planner, sorted(sampler.awkward(pose), key=cost), target, outline, hull)
    except NoRoomOnTrayError:
        raise NoPlanError("unreachable", "There is no room for it on the tray.") from None
    finally:
        planner.occupancy.add(removed)
    if plan is None and not arm.table.holds(pose[:3, 3], REACH_MARGIN):
        raise NoPlanError("unreachable", "It is out of my reach.")
    if plan is None:
        raise NoPlanError("unreachable", "I found no way to hold it and carry it without hitting something.")
    return plan


def _first_plan(
    planner: MotionPlanner, grasps: list[Grasp], target: Target, outline: Points, hull: Hull
) -> Plan | None:
    def has_room(grasp: Grasp) -> bool:
        return planner.hand_clears([approach_to(grasp.pose), grasp.pose], grasp.gap, FINGER_MARGIN)

    for grasp in islice(_unlike_each_other(filter(has_room, grasps)), MAX_TRIES):
        route = planner.route(approach_to(grasp.pose), then=[grasp.pose])
        if route is None:
            continue
        load, picking = hull.moved(np.linalg.inv(grasp.pose)), [*route, grasp.pose]
        for delivery in deliveries(planner, grasp, outline, load):
            if not _arm_delivers(planner, picking, delivery):
                continue
            for watched in with_lookout(planner, delivery, load, grasp.gap, target.frame):
                if watched is delivery or _arm_delivers(planner, picking, watched):
                    return Plan(target, hull, route, grasp, watched, sees_spot=True)
            return Plan(target, hull, route, grasp, delivery, sees_spot=False)
    return None


def _arm_delivers(planner: MotionPlanner, picking: list[Pose], delivery: Delivery) -> bool:
    return planner.arm_follows([*picking, *delivery.carry, delivery.release, delivery.retreat])


def _unlike_each_other(grasps: Iterator[Grasp]) -> Iterator[Grasp]:
    """Where the arm cannot make one grasp, it cannot make its near twin."""
    tried: list[Grasp] = []
    for grasp in grasps:
        if not any(_alike(old, grasp, SAME_TURN) for old in tried):
            tried.append(grasp)
            yield grasp


def _alike(one: Grasp, other: Grasp, radians: float) -> bool:
    near = np.linalg.norm((one.pose - other.pose)[:2, 3]) < SAME_PLACE
    return bool(near and one.style == other.style and angle_between(one.pose, other.pose) < radians)
