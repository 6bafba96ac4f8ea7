"""The 3-D occupancy map: what is occupied, what is free and what has not been seen.

Occupied space is kept as a point cloud, and free space as a voxel grid. Unseen space is solid beneath whatever stands
on the table, and wherever the nearest seen voxel belongs to something overhead, such as a wall cupboard.
"""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from recognition.arrays import Floats, Points, Pose
from robot_stack.planning.height_field import CELL, HeightField
from robot_stack.planning.surfaces import Support
from robot_stack.robot.description import Arm
from robot_stack.robot.protocol import Frame
from robot_stack.robot.self_filter import OBJECT_MARGIN, Hull, nearest_around
from robot_stack.robot.transforms import point_cloud, project, transformed

VOXEL = 0.025  # metres
SURROUNDINGS = 0.4  # metres mapped beyond the base, the search area and the tray
CEILING = 1.2  # metres mapped above the table
FLAT = 0.012  # metres; lower points are the table or tray, seen through noise and calibration error
SEEN_THROUGH = 0.012  # metres; a remembered point is gone once the camera measures this far behind it
MAPPED_PIXELS = 320  # across a frame
FREE_WINDOW = 1 / 16  # of a frame's width: about a voxel from 0.3 m. All of it must measure past a free voxel
TALLEST = 0.5  # metres; what is higher does not stand on the table
ROOM_BENEATH = 4  # free voxels under a point that make it overhead
OVERHEAD_REACH = 0.3  # metres of unseen space that something overhead is taken to fill
OVERHEAD_MARGIN = 2  # voxels; wide, as a robot gives only some points of each link
KEEP_OUT_MARGIN = 0.025  # metres; covers what lies between those points, and between the poses checked
NOTHING = -1e3  # the height of a cell in which nothing stands


class _Obstacles(NamedTuple):
    standing: HeightField
    overhead_seen: np.ndarray | None  # voxels
    overhead_blocked: np.ndarray | None


class OccupancyMap:
    """The robot's surroundings in the table frame. It starts as the bare table and tray, with nothing seen."""

    def __init__(self, arm: Arm, base_from_table: Pose | None = None) -> None:
        self._arm = arm
        self._base_from_table = np.eye(4) if base_from_table is None else base_from_table
        self.table, self.tray = Support.declared(arm.table), Support.declared(arm.tray)
        corners = np.array([(0, 0), *((area.x[i], area.y[i]) for area in (arm.table, arm.tray) for i in (0, 1))])
        self._low = np.array([*corners.min(axis=0) - SURROUNDINGS, min(arm.table.z, arm.tray.z)])
        self._high = np.array([*corners.max(axis=0) + SURROUNDINGS, arm.table.z + CEILING])
        self._points: Points = np.empty((0, 3), np.float32)
        self._free = np.zeros(np.ceil((self._high - self._low) / VOXEL).astype(int), bool)
        self._visited = np.zeros_like(self._free)
        self._centres = (self._low + (np.indices(self._free.shape).reshape(3, -1).T + 0.5) * VOXEL).astype(np.float32)

    def update(self, frame: Frame, table: Support | None = None, above: float = FLAT) -> None:
        """Clear what a frame sees through, and add what it shows more than `above` metres over the table or tray.

        `table` is the plane as this frame measures it, which calibration error may put a little off the map's.
        """
        depth = _without_holes(frame.depth)
        inside, pixels, depths = project(frame, self._points)
        measured = depth[*pixels]
        gone = inside[measured > depths + SEEN_THROUGH]
        self._points = np.delete(self._points, gone, axis=0)

        nearest = nearest_around(depth, int(FREE_WINDOW * depth.shape[1]))
        inside, pixels, depths = project(frame, self._centres)
        self._free.flat[inside[(depth[*pixels] > 0) & (nearest[*pixels] > depths + VOXEL)]] = True

        points = point_cloud(frame, stride=max(1, depth.shape[1] // MAPPED_PIXELS))
        points = points[points[:, 2] > self.floor(points) + above]
        self.add(points if table is None else points[np.abs(points[:, 2] - table.height_at(points)) > FLAT])

    def set_tray(self, tray: Support) -> None:
        """Take the tray's floor as measured. What had been seen of it is then no obstacle."""
        self.tray = tray
        self._keep(self._points[:, 2] > self.floor(self._points) + FLAT)

    def add(self, points: Points) -> None:
        """Mark points as occupied. Beneath those that were free, something may have come that cannot be seen."""
        points = points[self.covers(points)]
        arrived = np.zeros_like(self._free)
        arrived[self._voxels(points[points[:, 2] < self._arm.table.z + TALLEST])] = True
        self._free &= ~np.logical_or.accumulate((arrived & self._free)[..., ::-1], axis=2)[..., ::-1]
        points = np.concatenate([self._points, points], dtype=np.float32)
        cells = ((points - self._low) / CELL).astype(np.int64)
        self._points = points
        self._keep(np.unique((cells[:, 0] << 40) + (cells[:, 1] << 20) + cells[:, 2], return_index=True)[1])
        self._free[self._voxels(self._points)] = False

    def remove(self, hull: Hull) -> Points:
        """Take an object out of the map, and return the points that stood for it."""
        own = hull.contains(self._points, OBJECT_MARGIN)
        removed = self._points[own]
        self._keep(~own)
        return removed

    def forget_free(self, place: Floats, radius: float) -> None:
        """The robot may itself have moved something near a place, so what was free there is unseen again."""
        self._free.flat[np.linalg.norm(self._centres[:, :2] - place[:2], axis=1) < radius] = False

    def visit(self, points: Points) -> None:
        """The robot itself is at these points, so they are free, however near they are to something."""
        self._visited[self._voxels(points)] = True
        if self._obstacles.overhead_blocked is not None:
            del self._obstacles

    def covers(self, points: Floats) -> np.ndarray:
        """Which of (..., 3) points lie within the mapped space."""
        return ((points > self._low) & (points < self._high)).all(axis=-1)

    def floor(self, points: Floats) -> Floats:
        """The height of the table, or of the tray, beneath each of (..., 2 or more) points."""
        return np.where(self._arm.tray.holds(points), self.tray.height_at(points), self._arm.table.z)

    def highest(self, points: Floats, within: float) -> Floats:
        """The top of what stands within so many metres of each point; the floor if nothing does."""
        return np.maximum(self._obstacles.standing.highest(points, within), self.floor(points))

    def was_free(self, points: Points) -> np.ndarray:
        """Which points lie in space that has been seen to be empty."""
        return self._free[self._voxels(points)]

    def is_seen_overhead(self, points: Points) -> np.ndarray:
        """Which points lie on or next to something overhead that is already mapped."""
        seen = self._obstacles.overhead_seen
        return np.zeros(len(points), bool) if seen is None else seen[self._voxels(points)]

    @property
    def has_overhead(self) -> bool:
        """Whether `clears_overhead` has anything to check."""
        return bool(self._arm.keep_out) or self._obstacles.overhead_blocked is not None

    def clears(self, points: Floats, margin: float) -> bool:
        """Whether all of (..., 3) points pass everything by `margin`; they may come down to the floor itself."""
        beneath = np.maximum(self._obstacles.standing.highest(points, margin) + margin, self.floor(points))
        return bool(np.all(points[..., 2] > beneath)) and self.clears_overhead(points)

    def clears_overhead(self, points: Floats) -> bool:
        """Whether all of (..., 3) points miss what is overhead, and the arm file's `keep_out` boxes."""
        blocked = self._obstacles.overhead_blocked
        if blocked is not None and blocked[self._voxels(points)].any():
            return False
        return not self.is_kept_out(points)

    def is_kept_out(self, points: Floats) -> bool:
        """Whether any of (..., 3) points is in or by a `keep_out` box."""
        if not self._arm.keep_out:
            return False
        in_base = transformed(self._base_from_table, points)
        return any(box.contains(in_base, KEEP_OUT_MARGIN).any() for box in self._arm.keep_out)

    @cached_property
    def _obstacles(self) -> _Obstacles:
        """The occupied points, parted into what stands and what is overhead, each with the unseen space it fills."""
        voxels = self._voxels(self._points)
        room_beneath = np.cumsum(self._free, axis=2, dtype=np.uint8)[voxels]
        overhead = (room_beneath >= ROOM_BENEATH) | (self._points[:, 2] > self._arm.table.z + TALLEST)
        standing = HeightField(self._low, self._high, self._points[~overhead], NOTHING)
        if not overhead.any():
            return _Obstacles(standing, None, None)
        seen, hanging = self._free | self._visited, np.zeros_like(self._free)
        seen[voxels] = True
        hanging[self._voxels(self._points[overhead])] = True
        distance, nearest = ndimage.distance_transform_edt(~seen, sampling=VOXEL, return_indices=True)
        solid = hanging[*nearest] & (distance < OVERHEAD_REACH)
        blocked = ndimage.maximum_filter(solid, 2 * OVERHEAD_MARGIN + 1) & (hanging | ~self._visited)
        return _Obstacles(standing, ndimage.maximum_filter(hanging, 3), blocked)

    def _keep(self, which: np.ndarray) -> None:
        self._points = self._points[which]
        vars(self).pop("_obstacles", None)

    def _voxels(self, points: Floats) -> tuple[np.ndarray, ...]:
        voxels = np.clip((points - self._low) / VOXEL, 0, np.subtract(self._free.shape, 1)).astype(int)
        return tuple(np.moveaxis(voxels, -1, 0))


def _without_holes(depth: np.ndarray) -> np.ndarray:
    """Small holes take the depth round them; else they would keep for ever the points that fall on them."""
    return np.where(depth > 0, depth, cv2.morphologyEx(depth, cv2.MORPH_CLOSE, np.ones((11, 11), np.uint8)))
