"""Choosing a pinch, a spot on the tray and a way between them, all before the object is touched."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, product

import cv2
import numpy as np

from robot_stack.task.geometry import UP, angle_between, azimuth, heading, shifted, surface_points, transformed, turned
from robot_stack.task.grasps import Grasp, Pinches
from robot_stack.task.motion import Mover
from robot_stack.task.outcomes import FetchFailedError
from robot_stack.task.sightings import Glimpse

APPROACH = 0.07  # metres of the last, straight move down to the pinch
FINGER_MARGIN = 0.004  # metres between the hand and a neighbour at the pinch
OWN_MARGIN = 0.016  # metres around an object within which the map's heights are taken to be its own
CARRY_MARGIN = 0.025  # metres between the carried object and what it passes
RIM_SAG = 0.03  # metres by which the far side of an object held at its rim may droop
SET_DOWN_GAP = 0.002  # metres above the tray at which the fingers let go
TRAY_EDGE = 0.02  # metres kept clear of the tray's lip
TRAY_TURNS_DEG = (0, 45, -45, 90, -90)
MAX_POINTS = 6000  # of the object; more do not sharpen a pinch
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


def plan_pick(mover: Mover, base_from_object: np.ndarray, glimpse: Glimpse, avoid: list[Grasp]) -> Plan:
    """The best pinch that has room and can be carried through. `avoid` holds pinches that have failed."""
    gripper, here = mover.arm.gripper, mover.robot.pose()
    points = surface_points(glimpse.frame, glimpse.segment.mask)
    points = points[np.linalg.norm((points - glimpse.position)[:, :2], axis=1) < 2 * glimpse.radius + 0.02]
    points = points[:: len(points) // MAX_POINTS + 1]
    pinches = Pinches(points, gripper, mover.arm.table.z)
    grasps = pinches.about(base_from_object)
    for axis in () if grasps else pinches.other_axes(base_from_object):
        grasps += pinches.about(axis)
    if not grasps and gripper.opening - 0.002 < pinches.narrowest < np.inf:
        widths = f"{pinches.narrowest * 1000:.0f} mm across, and my hand opens to {gripper.opening * 1000:.0f} mm"
        raise FetchFailedError("too_wide", f"It is {widths}.")

    def cost(grasp: Grasp) -> float:
        repeats = sum(grasp.style == old.style and angle_between(grasp.pose, old.pose) < 0.5 for old in avoid)
        return grasp.penalty + angle_between(here, grasp.pose) + 3 * repeats

    outline = _outline(points, base_from_object[:2, 3])
    mover.heights.remove(points, OWN_MARGIN)
    try:
        roomy = (g for g in sorted(grasps, key=cost) if mover.hand_clears([_before(g), g.pose], g.gap, FINGER_MARGIN))
        for grasp in islice(_unlike_each_other(roomy), MAX_TRIES):
            route = mover.route(_before(grasp), then=[grasp.pose])
            for carry, release, spot in _deliveries(mover, grasp, outline) if route else ():
                if route and mover.arm_follows([*route, grasp.pose, *carry, release]):
                    return Plan(route, grasp, carry, release, points, spot)
    finally:
        mover.heights.add(points)
    raise FetchFailedError("unreachable", "I found no way to take hold of it and carry it without hitting something.")


def _before(grasp: Grasp) -> np.ndarray:
    return shifted(grasp.pose, -APPROACH * grasp.pose[:3, 2])


def _unlike_each_other(grasps: Iterator[Grasp]) -> Iterator[Grasp]:
    """Where the arm cannot make one pinch, it cannot make its near twin."""
    tried: list[Grasp] = []
    for grasp in grasps:
        if not any(old.style == grasp.style and angle_between(old.pose, grasp.pose) < 0.3 for old in tried):
            tried.append(grasp)
            yield grasp


def _outline(points: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """(n, 3) corners of the footprint. The hidden side is taken to mirror the seen one."""
    flat = np.concatenate([points[:, :2], 2 * axis - points[:, :2]]).astype(np.float32)
    corners = cv2.convexHull(flat)[:, 0]
    return np.column_stack([corners, np.zeros(len(corners))])


def _deliveries(
    mover: Mover, grasp: Grasp, outline: np.ndarray
) -> Iterator[tuple[list[np.ndarray], np.ndarray, np.ndarray]]:
    """Clear ways to carry the object: the poses on the way, the pose to let go at, and the spot."""
    arm = mover.arm
    middle = (outline.min(axis=0) + outline.max(axis=0)) / 2
    radius = float(np.linalg.norm(outline - middle, axis=1).max())
    sag = RIM_SAG * (grasp.style == "rim")
    places = list(islice(_tray_places(mover, grasp, outline, middle, radius), 3))
    if not places:
        raise FetchFailedError("unreachable", "There is no room for it on the tray.")
    for (spot, turn), inwards in product(places, (False, True)):
        stops = [(middle, 0.0), (spot, turn)]
        if inwards:  # nothing stands near the base, so a tall object can be carried low there
            near = np.linalg.norm(arm.table.centre) - arm.table.size.min() / 2
            stops[1:1] = [(near * heading(azimuth(middle)), 0.0), (near * heading(azimuth(spot)), turn)]
        level = [shifted(turned(grasp.pose, angle, middle), place - middle) for place, angle in stops]
        track = np.concatenate([np.linspace(a, b, 40) for (a, _), (b, _) in pairwise(stops)])
        lift = mover.heights.highest(track, radius + CARRY_MARGIN).max() - arm.table.z + CARRY_MARGIN + sag + 0.02
        release = shifted(level[-1], (arm.tray.z - arm.table.z + SET_DOWN_GAP) * UP)
        for extra in (0.0, 0.08, 0.16, 0.24):
            carry = [shifted(pose, (lift + extra) * UP) for pose in level]
            if mover.hand_clears(carry, grasp.gap):
                yield carry, release, spot
                break


def _tray_places(
    mover: Mover, grasp: Grasp, outline: np.ndarray, middle: np.ndarray, radius: float
) -> Iterator[tuple[np.ndarray, float]]:
    """Free spots, each with the turn that the object makes on the way. The tray fills from a corner."""
    tray = mover.arm.tray
    shares = np.array(list(product(np.linspace(-0.5, 0.5, 9), repeat=2)))
    spots = np.column_stack([tray.centre + shares * tray.size, np.zeros(len(shares))])
    spots = spots[mover.heights.highest(spots, radius + 0.01) < tray.z + 0.015]
    spots = spots[np.argsort(np.linalg.norm(spots - middle, axis=1))]
    for extra in np.radians(TRAY_TURNS_DEG):
        for spot in spots:
            turn = azimuth(spot) - azimuth(middle) + extra
            motion = shifted(turned(np.eye(4), turn, middle), spot - middle)
            release = shifted(motion @ grasp.pose, (tray.z - mover.arm.table.z) * UP)
            fits = tray.holds(transformed(motion, outline), -TRAY_EDGE).all()
            if fits and mover.hand_clears([shifted(release, APPROACH * UP), release], grasp.gap):
                yield spot, turn
                break
