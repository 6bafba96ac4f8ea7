"""Where to put the camera: over the table, over the tray, and close to one object. Poses are `base_from_camera`."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from robot_stack.planning.occupancy import HeightMap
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


def overviews(arm: Arm) -> list[list[np.ndarray]]:
    """Three views of the search area, each with steeper and nearer alternatives."""
    return [_over(arm.table, (64, 77), np.radians(turn)) for turn in OVERVIEW_TURNS_DEG]


def outlooks(arm: Arm) -> list[np.ndarray]:
    """Views past the search area, of what can be seen but perhaps not reached."""
    ahead = OUTLOOK_AHEAD * heading(azimuth(arm.table.centre))
    return [shifted(view, ahead) for view in _over(arm.table, OUTLOOK_ELEVATIONS_DEG, 0.0)]


def tray_views(arm: Arm) -> list[np.ndarray]:
    return _over(arm.tray, (74, 88), 0.0)[2:]


def close_views(
    arm: Arm, heights: HeightMap, top: np.ndarray, radius: float, seen_from: Sequence[float]
) -> Iterator[tuple[np.ndarray, float]]:
    """Views of one object from new sides, with their headings: the unhindered and the easy to reach first."""
    height = top[2] - arm.table.z
    aim = top - 0.25 * height * UP
    views = []
    for turn, elevation, distance in product(np.radians(CLOSE_TURNS_DEG), CLOSE_ELEVATIONS_DEG, CLOSE_DISTANCES):
        facing = azimuth(top) + turn
        if all(np.cos(facing - side) < np.cos(np.radians(NEW_SIDE_DEG)) for side in seen_from):
            distance = max(distance, arm.camera.nearest_depth + 0.1)
            pose = viewpoint(aim, distance + 0.2 * height, elevation, facing)
            hindrance = _hindrance(heights, pose[:3, 3], top, radius, facing)
            views.append((abs(turn) + 6 * hindrance + 0.03 * elevation - 10 * distance, pose, facing))
    return ((pose, facing) for _, pose, facing in sorted(views, key=lambda view: view[0]))


def _over(area: Surface, elevations_deg: Sequence[float], turn: float) -> list[np.ndarray]:
    facing = azimuth(area.centre)
    aim = np.array([*area.centre, area.z + 0.05]) + OVERVIEW_SWAY * turn * heading(facing - np.pi / 2)
    return [viewpoint(aim, *place, facing + turn) for place in product(OVERVIEW_DISTANCES, elevations_deg)]


def _hindrance(heights: HeightMap, eye: np.ndarray, top: np.ndarray, radius: float, facing: float) -> float:
    """The share of some lines of sight to the object that pass through something else."""
    across, down = radius * heading(facing + np.pi / 2), (heights.table_z - top[2]) * UP
    ends = np.array([top + side * across + share * down for side in (-0.7, 0, 0.7) for share in (0, 0.4, 0.8)])
    rays = np.linspace(ends, eye, 40)
    foreign = np.linalg.norm((rays - top)[..., :2], axis=-1) > radius + 0.02
    return float((foreign & (rays[..., 2] < heights.highest(rays, 0.004))).any(axis=0).mean())
