"""What is in the way: the height of everything seen, with all that lies beneath taken as solid."""

import cv2
import numpy as np

from robot_stack.robot.description import Arm
from robot_stack.robot.protocol import Frame
from robot_stack.robot.transforms import surface_points, transformed

CELL = 0.004  # metres
SURROUNDINGS = 0.4  # metres mapped beyond the table's search area and the tray
FLAT = 0.012  # metres; lower points are the table, seen through noise and calibration error
SEEN_THROUGH = 0.02  # metres; a remembered point is gone once the camera measures this far behind it
MAPPED_PIXELS = 320  # across a frame


class HeightMap:
    """A grid of heights in the base frame, from `low` to `high`, that starts as the bare table."""

    def __init__(self, low: np.ndarray, high: np.ndarray, table_z: float) -> None:
        self._low, self.table_z = low[:2], table_z
        self._heights = np.full(np.ceil((high - low)[:2] / CELL).astype(int) + 1, table_z, np.float32)
        self._swollen: dict[int, np.ndarray] = {}

    @classmethod
    def around(cls, arm: Arm) -> HeightMap:
        corners = np.array([[area.x[i], area.y[i]] for area in (arm.table, arm.tray) for i in (0, 1)])
        return cls(corners.min(axis=0) - SURROUNDINGS, corners.max(axis=0) + SURROUNDINGS, arm.table.z)

    @classmethod
    def of(cls, points: np.ndarray, table_z: float) -> HeightMap:
        heights = cls(points.min(axis=0) - 0.05, points.max(axis=0) + 0.05, table_z)
        heights.add(points)
        return heights

    def update(self, frame: Frame) -> None:
        """Forget what the frame sees through, and add what it shows."""
        cells = np.argwhere(self._heights > self.table_z)
        tops = np.column_stack([self._low + (cells + 0.5) * CELL, self._heights[tuple(cells.T)]])
        seen = transformed(np.linalg.inv(frame.base_from_camera), tops) @ frame.camera_matrix.T
        pixels = np.rint(seen[:, :2] / np.maximum(seen[:, 2:], 1e-3)).astype(int)
        inside = ((pixels >= 0) & (pixels < frame.depth.shape[::-1])).all(axis=1) & (seen[:, 2] > 0)
        gone = frame.depth[pixels[inside, 1], pixels[inside, 0]] > seen[inside, 2] + SEEN_THROUGH
        self._heights[tuple(cells[inside][gone].T)] = self.table_z
        points = surface_points(frame, stride=max(1, frame.depth.shape[1] // MAPPED_PIXELS))
        self.add(points[points[:, 2] > self.table_z + FLAT])

    def add(self, points: np.ndarray) -> None:
        np.maximum.at(self._heights, self._cells(points), points[:, 2].astype(np.float32))
        self._heights[[0, -1]] = self._heights[:, [0, -1]] = self.table_z  # the border stands for all beyond it
        self._swollen.clear()

    def remove(self, points: np.ndarray, margin: float) -> None:
        """Clear the convex footprint of an object, and `margin` around it."""
        footprint = np.zeros(self._heights.shape, np.uint8)
        hull = cv2.convexHull(np.column_stack(self._cells(points)[::-1]).astype(np.int32))
        cv2.fillConvexPoly(footprint, hull, 1)
        self._heights[cv2.dilate(footprint, _disc(round(margin / CELL))) > 0] = self.table_z
        self._swollen.clear()

    def highest(self, points: np.ndarray, within: float) -> np.ndarray:
        """The greatest height near each of (..., 2 or more) points."""
        radius = round(within / CELL)
        if radius not in self._swollen:
            self._swollen[radius] = cv2.dilate(self._heights, _disc(radius))
        return self._swollen[radius][self._cells(points)]

    def clears(self, points: np.ndarray, margin: float) -> bool:
        """Whether all of (..., 3) points pass everything by `margin`; they may come down to the table itself."""
        beneath = self.highest(points, margin)
        return bool(np.all(points[..., 2] > np.where(beneath > self.table_z + 1e-6, beneath + margin, beneath)))

    def _cells(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cells = np.clip((points[..., :2] - self._low) / CELL, 0, np.subtract(self._heights.shape, 1)).astype(int)
        return cells[..., 0], cells[..., 1]


def _disc(radius: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))
