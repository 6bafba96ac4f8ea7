"""Ways to carry a held object, upright, from where it stands to a free spot on the tray."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise, product
from typing import NamedTuple

import cv2
import numpy as np

from recognition.arrays import Points, Pose, Vector
from robot_stack.planning.grasps import Grasp
from robot_stack.planning.motion import MotionPlanner
from robot_stack.robot.protocol import Frame
from robot_stack.robot.self_filter import Hull, SelfFilter
from robot_stack.robot.transforms import (
    UP,
    azimuth,
    between,
    heading,
    pixel_points,
    project,
    rotation_about,
    shifted,
    tilt_of,
    transformed,
    turned,
)

APPROACH = 0.07  # metres of the straight move to a grasp, and away from one
BESIDE, ABOVE = 0.02, 0.04  # metres between the carried object and what it passes
RIM_SAG = 0.03  # metres by which the far side of an object held at its rim may droop
SIDESTEP, SIDESTEP_DEG = 0.16, 105  # metres, and degrees from straight outwards, to get round a tall neighbour
EXTRA_LIFTS = (0.0, 0.08, 0.16, 0.24)  # metres, until the hand clears too
SET_DOWN_GAP = 0.003  # metres above the tray at which the fingers let go
TRAY_EDGE = 0.02  # metres kept clear of the tray's lip
TRAY_NEIGHBOUR = 0.01  # metres kept clear of what already stands on it
TRAY_BARE = 0.015  # metres; a spot with nothing higher is free
TRAY_TURNS_DEG = (0, 45, -45, 90, -90, 22, -22, 68, -68)
MIRRORED = 0.07  # metres from the axis; a handle or a toe beyond has no twin
SPOTS_TRIED = 3
SPOT_IN_VIEW = 0.6  # share of the spot that the camera must see past the load
LOOKOUT_DEPTHS = (0.2, 0.3, 0.42)  # metres from the camera to the spot
LOOKOUTS_TRIED = 6


class NoRoomOnTrayError(Exception):
    """No spot on the tray takes the object and the hand."""


class _Waypoint(NamedTuple):
    middle: Vector  # of the object's footprint
    turn: float  # radians about the vertical, since it was picked up


@dataclass(frozen=True, eq=False)
class Delivery:
    """The tool's poses from the grasp to the tray.

    Attributes:
        carry: up, across, and over the spot.
        release: where the fingers open.
        spot: where the middle of the object's footprint will be.
    """

    carry: list[Pose]
    release: Pose
    spot: Vector

    @property
    def retreat(self) -> Pose:
        return approach_to(self.release)


def approach_to(pose: Pose) -> Pose:
    """The pose from which the tool goes straight along its fingers to this one."""
    return shifted(pose, -APPROACH * pose[:3, 2])


def outline_of(points: Points, axis: Vector, table_z: float) -> Points:
    """Points on the table round an object's footprint. What its top hides is taken to mirror what is seen."""
    body = points[np.linalg.norm(points[:, :2] - axis, axis=1) < MIRRORED, :2]
    flat = np.concatenate([points[:, :2], 2 * axis - body]).astype(np.float32)
    corners = cv2.convexHull(flat)[:, 0]
    edges = np.linspace(corners, np.roll(corners, 1, axis=0), 3, endpoint=False).reshape(-1, 2)
    return np.column_stack([edges, np.full(len(edges), table_z)])


def deliveries(planner: MotionPlanner, grasp: Grasp, outline: Points, load: Hull) -> Iterator[Delivery]:
    """Ways that are clear for the hand and for its `load`, which is in the tool frame."""
    middle = (outline.min(axis=0) + outline.max(axis=0)) / 2
    places = list(islice(_tray_places(planner, grasp, outline, middle), SPOTS_TRIED))
    if not places:
        raise NoRoomOnTrayError
    clearance = ABOVE + RIM_SAG if grasp.style == "rim" else ABOVE
    for end, release, spot in places:
        for waypoints in _ways(planner, middle, end):
            level = [shifted(turned(grasp.pose, turn, middle), place - middle) for place, turn in waypoints]
            tops = [_highest_beneath(planner, outline - middle, *leg) for leg in pairwise(waypoints)]
            lifts = np.maximum([tops[0], *tops], [*tops, tops[-1]]) + clearance - middle[2]
            for extra in EXTRA_LIFTS:
                carry = [shifted(pose, (lift + extra) * UP) for pose, lift in zip(level, lifts, strict=True)]
                if planner.hand_clears(carry, grasp.gap):
                    if planner.clears_overhead([grasp.pose, *carry, release, approach_to(release)], load.points):
                        yield Delivery(carry, release, spot)
                    break


def with_lookout(planner: MotionPlanner, delivery: Delivery, load: Hull, gap: float, like: Frame) -> Iterator[Delivery]:
    """The delivery if its carry shows the camera the spot, and else versions with a pose that does.

    The load hides what lies straight beneath it, so a hand laid there would go unseen. `like` gives the intrinsics.
    """
    arm, (*_, before, hover) = planner.arm, delivery.carry
    self_filter = SelfFilter(arm)
    self_filter.load = load
    footprint = transformed(delivery.release, load.points)[:: len(load.points) // 20 + 1]
    footprint[:, 2] = delivery.spot[2] + TRAY_BARE
    footprint = np.concatenate([footprint, (footprint + footprint.mean(axis=0)) / 2])

    def shows_spot(pose: Pose) -> bool:
        frame = replace(like, base_from_camera=pose @ arm.tool_from_camera)
        inside, _, depths = project(frame, footprint)
        measurable = footprint[inside[depths > arm.camera.nearest_depth]]
        return bool(np.count_nonzero(~self_filter.hides(frame, measurable)) > SPOT_IN_VIEW * len(footprint))

    if any(map(shows_spot, between(before, hover, 2 * BESIDE)[::-1])):
        yield delivery
        return
    frame = replace(like, base_from_camera=hover @ arm.tool_from_camera)
    height, width = like.depth.shape
    aims = np.array(list(product(np.linspace(0.2, 0.8, 3) * width, np.linspace(0.2, 0.8, 3) * height, LOOKOUT_DEPTHS)))
    shifts = footprint.mean(axis=0) - pixel_points(frame, *aims.T)
    shifts[:, 2] = np.maximum(shifts[:, 2], max(before[2, 3] - hover[2, 3], 0.0))
    detours = np.linalg.norm(shifts, axis=1) + np.linalg.norm((hover - before)[:3, 3] + shifts, axis=1)
    lookouts = filter(shows_spot, (shifted(hover, shift) for shift in shifts[np.argsort(detours)]))
    for lookout in islice(lookouts, LOOKOUTS_TRIED):
        if planner.hand_clears([before, lookout, hover], gap) and planner.load_clears([before, lookout, hover], load):
            yield replace(delivery, carry=[*delivery.carry[:-1], lookout, hover])


def _ways(planner: MotionPlanner, middle: Vector, end: _Waypoint) -> Iterator[list[_Waypoint]]:
    """Straight; by way of the base, where nothing stands and a tall object can be carried low; and aside first."""

    def near_base(place: Vector, turn: float) -> _Waypoint:
        return _Waypoint(planner.arm.table.near_edge * heading(azimuth(place)) + middle[2] * UP, turn)

    start = _Waypoint(middle, 0.0)
    yield [start, end]
    yield [start, near_base(*start), near_base(*end), end]
    for side in (1, -1):
        aside = _Waypoint(middle + side * SIDESTEP * heading(azimuth(middle) + np.radians(SIDESTEP_DEG)), 0.0)
        yield [start, aside, near_base(*aside), near_base(*end), end]


def _highest_beneath(planner: MotionPlanner, offsets: Points, start: _Waypoint, end: _Waypoint) -> float:
    """The height of the tallest thing that an outline, given about its middle, passes on one leg."""
    places, angles = np.linspace(start.middle, end.middle, 40), np.linspace(start.turn, end.turn, 40)
    outlines = np.outer(np.exp(1j * angles), offsets[:, 0] + 1j * offsets[:, 1])
    points = np.stack([outlines.real, outlines.imag], axis=-1) + places[:, None, :2]
    return float(planner.occupancy.highest(points, BESIDE).max())


def _tray_places(
    planner: MotionPlanner, grasp: Grasp, outline: Points, middle: Vector
) -> Iterator[tuple[_Waypoint, Pose, Vector]]:
    """Free spots, the nearest first: the last waypoint, the pose to let go at, and the spot on the tray's floor."""
    tray, occupancy = planner.arm.tray, planner.occupancy
    radius = np.linalg.norm(outline - middle, axis=1).max()
    places = tray.centre + np.array(list(product(np.linspace(-0.5, 0.5, 9), repeat=2))) * tray.size
    spots = np.column_stack([places, occupancy.tray.height_at(places)])
    spots = spots[occupancy.highest(spots, radius + TRAY_NEIGHBOUR) < spots[:, 2] + TRAY_BARE]
    spots = spots[np.argsort(np.linalg.norm(spots - middle, axis=1))]
    tilt = tilt_of(occupancy.tray.normal)
    for extra in np.radians(TRAY_TURNS_DEG):
        for spot in spots:
            turn = azimuth(spot) - azimuth(middle) + extra
            to_spot = rotation_about(tilt, spot) @ shifted(turned(np.eye(4), turn, middle), spot - middle)
            release = shifted(to_spot @ grasp.pose, SET_DOWN_GAP * UP)
            fits = tray.holds(transformed(to_spot, outline), -TRAY_EDGE).all()
            if fits and planner.hand_clears([shifted(release, APPROACH * UP), release], grasp.gap):
                yield _Waypoint(np.array([*spot[:2], middle[2]]), turn), release, spot
                break
