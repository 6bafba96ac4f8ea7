"""Where to put the camera: over the table, over the tray, and close to one object. Poses are `base_from_camera`."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import dist

import numpy as np

from recognition.arrays import Pose, Vector
from robot_stack.planning.height_field import CELL
from robot_stack.planning.occupancy import OccupancyMap
from robot_stack.robot.description import Arm, Surface
from robot_stack.robot.transforms import UP, azimuth, heading, shifted, viewpoint

OVERVIEW_DISTANCES = (0.68, 0.6, 0.52, 0.44)  # metres; the farthest that the arm can take
OVERVIEW_TURNS_DEG = (0, 35, -35)  # from the middle, the right and the left
OVERVIEW_SWAY = 0.25  # metres that the aim moves to the camera's side, for each radian of turn
OUTLOOK_AHEAD = 0.42  # metres past the middle of the search area
OUTLOOK_ELEVATIONS_DEG = (46, 54)
CLOSE_DISTANCES = (0.39, 0.33)  # metres from the object's top
CLOSE_ELEVATIONS_DEG = (54, 70)  # the steeper view sees over a neighbour
CLOSE_TURNS_DEG = (0, 30, -30, 60, -60, 90, -90, 125, -125, 180)
NEW_SIDE_DEG = 55  # from every earlier close view
CLOSE_RANGE_ROOM = 0.1  # metres beyond the camera's nearest depth
# What a close view is worth, in radians of turn: for being fully occluded, for a degree steeper, for a metre farther.
OCCLUSION_COST, ELEVATION_COST, DISTANCE_GAIN = 6.0, 0.03, 10.0
SURVEY_RADII = ((0.3, 0.38), (0.2, 0.12))  # metres from the base's axis; the second pair if something hangs close
SURVEY_HEIGHTS = (0.5, 0.62, 0.74)  # metres above the table
SURVEY_ELEVATIONS_DEG = (20, 30)  # below the horizon; the frame's top edge is then about level
SURVEY_HALF_FIELD_DEG = 25  # that the camera sees to either side of where it is aimed, with some to spare
SURVEY_STEP_DEG = 55


def surveys(arm: Arm, eye: Vector, radii: Sequence[float]) -> Iterator[list[Pose]]:
    """Ways to pan across the space above the table and then the tray, from near the base, to see what hangs there.

    Those nearest to the camera's present position `eye` come first.
    """
    ahead = azimuth(arm.table.centre)
    corners = [np.array([x, y]) for x in arm.table.x for y in arm.table.y]
    *bearings, tray = np.angle(np.exp(1j * (np.array([*map(azimuth, [*corners, arm.tray.centre])]) - ahead)))
    half_field = np.radians(SURVEY_HALF_FIELD_DEG)
    first = min(bearings) + half_field if tray > 0 else max(bearings) - half_field
    facings = ahead + np.linspace(first, tray, int(abs(tray - first) / np.radians(SURVEY_STEP_DEG)) + 2)
    here = np.linalg.norm(eye[:2]), eye[2] - arm.table.z
    places = sorted(product(radii, SURVEY_HEIGHTS), key=lambda place: dist(place, here))
    for elevation, (radius, height) in product(SURVEY_ELEVATIONS_DEG, places):
        yield [
            viewpoint(radius * heading(facing) + (arm.table.z + height) * UP, 0, elevation, facing)
            for facing in facings
        ]


def overviews(arm: Arm) -> list[list[Pose]]:
    """Three views of the search area, each with steeper and nearer alternatives."""
    return [_over(arm.table, (64, 77), np.radians(turn)) for turn in OVERVIEW_TURNS_DEG]


def outlooks(arm: Arm) -> list[Pose]:
    """Views past the search area, of what can be seen but perhaps not reached."""
    ahead = OUTLOOK_AHEAD * heading(azimuth(arm.table.centre))
    return [shifted(view, ahead) for view in _over(arm.table, OUTLOOK_ELEVATIONS_DEG, 0.0)]


def tray_views(arm: Arm) -> list[Pose]:
    """Steep views of the tray, the farthest first."""
    return _over(arm.tray, (74, 88), 0.0)[2:]


def close_views(
    arm: Arm, occupancy: OccupancyMap, top: Vector, radius: float, seen_from: Sequence[float]
) -> Iterator[tuple[Pose, float]]:
    """Views of one object from new sides, with their headings: the unoccluded and the easy to reach first."""
    height = top[2] - arm.table.z
    aim = top - 0.25 * height * UP
    views = []
    for turn, elevation, distance in product(np.radians(CLOSE_TURNS_DEG), CLOSE_ELEVATIONS_DEG, CLOSE_DISTANCES):
        facing = azimuth(top) + turn
        if all(np.cos(facing - side) < np.cos(np.radians(NEW_SIDE_DEG)) for side in seen_from):
            distance = max(distance, arm.camera.nearest_depth + CLOSE_RANGE_ROOM)
            pose = viewpoint(aim, distance + 0.2 * height, elevation, facing)
            occlusion = _occlusion(occupancy, pose[:3, 3], top, radius, facing)
            cost = abs(turn) + OCCLUSION_COST * occlusion + ELEVATION_COST * elevation - DISTANCE_GAIN * distance
            views.append((cost, pose, facing))
    return ((pose, facing) for _, pose, facing in sorted(views, key=lambda view: view[0]))


def _over(area: Surface, elevations_deg: Sequence[float], turn: float) -> list[Pose]:
    facing = azimuth(area.centre)
    aim = np.array([*area.centre, area.z + 0.05]) + OVERVIEW_SWAY * turn * heading(facing - np.pi / 2)
    return [viewpoint(aim, *place, facing + turn) for place in product(OVERVIEW_DISTANCES, elevations_deg)]


def _occlusion(occupancy: OccupancyMap, eye: Vector, top: Vector, radius: float, facing: float) -> float:
    """The share of some lines of sight to the object that pass through something else."""
    across, down = radius * heading(facing + np.pi / 2), (occupancy.floor(top) - top[2]) * UP
    ends = np.array([top + side * across + share * down for side in (-0.7, 0, 0.7) for share in (0, 0.4, 0.8)])
    rays = np.linspace(ends, eye, 40)
    foreign = np.linalg.norm((rays - top)[..., :2], axis=-1) > radius + 0.02
    return float((foreign & (rays[..., 2] < occupancy.highest(rays, CELL))).any(axis=0).mean())
