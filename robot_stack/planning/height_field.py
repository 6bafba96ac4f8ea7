"""A fine top-down grid of heights, for clearances of a few millimetres between things that stand."""

import cv2
import numpy as np

from recognition.arrays import Floats, Points, Vector

CELL = 0.004  # metres
BORDER = 0.05  # metres kept round the points of `HeightField.of`


class HeightField:
    """The height of the highest point over each cell, with all that lies beneath it taken as solid."""

    def __init__(self, low: Vector, high: Vector, points: Points, base: float) -> None:
        """Covers x and y from corner `low` to corner `high`. Cells without a point are at height `base`."""
        self._low = low[:2]
        self._heights = np.full(np.ceil((high - low)[:2] / CELL).astype(int) + 1, base, np.float32)
        np.maximum.at(self._heights, self._cells(points), points[:, 2].astype(np.float32))
        self._heights[[0, -1]] = self._heights[:, [0, -1]] = base  # the border stands for all beyond it
        self._dilated: dict[int, np.ndarray] = {}

    @classmethod
    def of(cls, points: Points, base: float) -> HeightField:
        return cls(points.min(axis=0) - BORDER, points.max(axis=0) + BORDER, points, base)

    def highest(self, points: Floats, within: float) -> Floats:
        """The greatest height within so many metres of each of (..., 2 or more) points."""
        radius = round(within / CELL)
        if radius not in self._dilated:
            disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))
            self._dilated[radius] = cv2.dilate(self._heights, disc)
        return self._dilated[radius][self._cells(points)]

    def _cells(self, points: Floats) -> tuple[np.ndarray, np.ndarray]:
        cells = np.clip((points[..., :2] - self._low) / CELL, 0, np.subtract(self._heights.shape, 1)).astype(int)
        return cells[..., 0], cells[..., 1]
