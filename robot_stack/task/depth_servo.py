"""Position-based visual servoing on the centroid of an object's top, for one that has no learned servo."""

import numpy as np

from recognition.arrays import Vector
from recognition.geometry import back_project
from recognition.tabletop import Plane, find_table
from servoing.arrays import CameraMatrix, Depth, Mask, Pose, Rgb
from servoing.control import ARRIVED, NO_OBJECT, Limits, Step, stable_gain
from servoing.poses import ROUND, frame_at, goal_ring, nearest_equivalent, orbit_pose, pose_error, rotation_vector

LAW = "depth"
GAIN = 4.0  # 1/s
DISTANCE = 0.3  # metres, unless the camera cannot measure so near
ELEVATION_DEG = 70
ARRIVED_WITHIN = (0.006, 3.0)  # metres and degrees
TOP_BAND = 0.02  # metres; seen from above, this much of an object shows on every side
MIN_PIXELS = 20


class DepthApproach:
    """A controller like the learned ones. It takes every object as round, so the camera keeps its side."""

    DEPTH_ROOM = 0.04  # metres by which a goal must lie beyond the camera's nearest depth
    symmetry_deg = seen_symmetry_deg = ROUND

    def __init__(self, nearest_depth: float, table: Plane, limits: Limits) -> None:
        """`table` is roughly where that is in the first frame; from close up, a box's face could pass for it."""
        self._table, self._limits = table, limits
        self.goal = orbit_pose(max(DISTANCE, nearest_depth + 2 * self.DEPTH_ROOM), ELEVATION_DEG)
        self.goals = goal_ring(self.goal)
        self._twist: Vector = np.zeros(6)

    def reset(self, goal: Pose | None = None) -> None:
        self.goal = self.goal if goal is None else goal
        self._twist = np.zeros(6)

    def moved(self, current_from_previous: Pose) -> None:
        """Take the camera's measured motion, which says where to expect the table."""
        self._table = self._table.moved(current_from_previous)

    def estimate(self, rgb: Rgb, mask: Mask, camera_matrix: CameraMatrix, depth: Depth | None = None) -> Pose | None:
        """`camera_from_object`, at the middle of the object's top and facing the camera; None if it is not seen."""
        if depth is None or np.count_nonzero(seen := mask & (depth > 0)) < MIN_PIXELS:
            return None
        if (plane := find_table(depth.astype(np.float32, copy=False), camera_matrix, self._table)) is None:
            return None
        self._table = plane
        rows, columns = np.nonzero(seen)
        points = back_project(columns, rows, depth[seen], camera_matrix)
        heights = plane.height(points)
        top = np.percentile(heights, 98)
        upper = heights > top - TOP_BAND
        middle = points[upper].mean(axis=0) + (top - heights[upper].mean()) * plane.normal
        return frame_at(middle, plane.normal, -middle)

    def step(
        self,
        rgb: Rgb,
        mask: Mask,
        camera_matrix: CameraMatrix,
        depth: Depth | None = None,
        dt: float = 1 / 30,
    ) -> Step:
        """A proportional law on the pose error."""
        last, self._twist = self._twist, np.zeros(6)
        pose = self.estimate(rgb, mask, camera_matrix, depth)
        if pose is None:
            return Step(self._twist, reason=NO_OBJECT, law=LAW)
        pose = nearest_equivalent(pose, self.goal, ROUND)
        score = float(np.max(np.divide(pose_error(pose, self.goal)[:2], ARRIVED_WITHIN))) - 1
        if score <= 0:
            return Step(self._twist, True, score, ARRIVED, pose, LAW)
        turn = rotation_vector(pose[:3, :3] @ self.goal[:3, :3].T)
        place, goal_place = pose[:3, 3], self.goal[:3, 3]
        shift = place - goal_place + np.cross(place, turn)
        self._twist = self._limits.next_twist(last, stable_gain(GAIN, dt) * np.concatenate([shift, turn]), dt)
        return Step(self._twist, score=score, camera_from_object=pose, law=LAW)
