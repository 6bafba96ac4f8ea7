"""The coloured surface of one object, gathered from views of known pose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from scipy import ndimage

from recognition.geometry import PosedView

POINTS_ACROSS = 80  # along the diagonal of the object's box: 2 mm apart on a can
GRID_MARGIN = 4  # cells around the object in which the nearest point is tabulated


@dataclass(frozen=True, eq=False)
class SurfaceModel:
    """Points in shuffled order, in a frame with z = 0 under the object, so that any prefix covers it evenly.

    Attributes:
        points: (n, 3) metres.
        normals: (n, 3) outward.
        colours: (n, 3) uint8.
    """

    points: np.ndarray
    normals: np.ndarray
    colours: np.ndarray

    @classmethod
    def learn(cls, views: Sequence[PosedView]) -> Self:
        """Average what the views show of each small cell of the surface."""
        samples = np.concatenate([_samples(view) for view in views])
        points, normals = samples[:, :3], samples[:, 3:6]
        low = points.min(axis=0)
        cells = ((points - low) / _spacing(points)).astype(np.int64)
        # The two sides of a thin wall share a cell, and are kept apart by the way that they face.
        axis = np.abs(normals).argmax(axis=1)
        side = normals[np.arange(len(normals)), axis] > 0
        _, cell, counts = np.unique(
            cells @ np.array([1 << 20, 1 << 11, 1 << 1]) + side, return_inverse=True, return_counts=True
        )
        means = np.column_stack([np.bincount(cell, column) for column in samples.T]) / counts[:, None]
        means = np.random.default_rng(0).permutation(means).astype(np.float32)
        means[:, :3] -= [*(low + points.max(axis=0))[:2] / 2, low[2]]
        return cls(means[:, :3].copy(), _unit(means[:, 3:6]), means[:, 6:].round().astype(np.uint8))

    @cached_property
    def spacing(self) -> float:
        """Metres between neighbouring points."""
        return _spacing(self.points)

    @cached_property
    def height(self) -> float:
        return float(self.points[:, 2].max())

    @property
    def diagonal(self) -> float:
        """Of the box around the object, in metres."""
        return self.spacing * POINTS_ACROSS

    def nearest(self, points: np.ndarray) -> np.ndarray:
        """The index of the surface point nearest to each of (..., 3) points."""
        low, table = self._nearest_table
        cells = ((points - low) / self.spacing).astype(np.intp)
        return table.ravel()[np.ravel_multi_index(tuple(np.moveaxis(cells, -1, 0)), table.shape, mode="clip")]

    @cached_property
    def _nearest_table(self) -> tuple[np.ndarray, np.ndarray]:
        low = self.points.min(axis=0) - GRID_MARGIN * self.spacing
        cells = ((self.points - low) / self.spacing).astype(np.intp)
        table = np.full(cells.max(axis=0) + GRID_MARGIN + 1, -1, np.int32)
        table[tuple(cells.T)] = np.arange(len(cells))
        filled = ndimage.distance_transform_edt(table < 0, return_distances=False, return_indices=True)
        return low, table[tuple(filled)]

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {"points": self.points, "normals": self.normals, "colours": self.colours}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(arrays["points"], arrays["normals"], arrays["colours"])


def _samples(view: PosedView) -> np.ndarray:
    """(n, 9) position, normal and colour of a view's pixels, in the object's frame."""
    rows, columns = np.indices(view.depth.shape, np.float32)
    rays = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(view.camera_matrix).T.astype(np.float32)
    cloud = rays * view.depth[..., None]
    inner = cv2.erode(view.mask.astype(np.uint8), np.ones((3, 3)), borderValue=0) > 0
    row, column = (index[::2] for index in np.nonzero(inner))
    points = cloud[row, column]
    down, across = cloud[row + 1, column] - cloud[row - 1, column], cloud[row, column + 1] - cloud[row, column - 1]
    normals = _unit(np.cross(down, across))
    facing = np.einsum("ni,ni->n", normals, _unit(points)) < -0.25  # others straddle an edge in depth
    rotation, shift = view.camera_from_object[:3, :3], view.camera_from_object[:3, 3]
    return np.column_stack([(points - shift) @ rotation, normals @ rotation, view.rgb[row, column]])[facing]


def _spacing(points: np.ndarray) -> float:
    return float(np.linalg.norm(np.ptp(points, axis=0))) / POINTS_ACROSS


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
