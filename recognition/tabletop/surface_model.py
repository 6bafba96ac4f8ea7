"""The coloured point cloud of one object, fused from RGB-D views of known pose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from recognition.arrays import Floats, Indices, Matrix, Points, Vector
from recognition.geometry import PosedView, back_project

POINTS_ACROSS = 80  # along the diagonal of the object's box: 2 mm apart on a can
GRID_MARGIN = 4  # voxels around the object in which the nearest point is tabulated
MIN_FACING = 0.25  # cosine to the line of sight, below which a normal straddles a depth edge


@dataclass(frozen=True, eq=False)
class SurfaceModel:
    """Points in a frame with z = 0 under the object. They are shuffled, so that any prefix covers it evenly.

    Attributes:
        points: (n, 3) metres.
        normals: (n, 3) outward unit vectors.
        colours: (n, 3) uint8.
    """

    points: Points
    normals: Matrix
    colours: NDArray[np.uint8]

    @classmethod
    def learn(cls, views: Sequence[PosedView]) -> Self:
        """Fuse the views' point clouds by voxel-grid downsampling."""
        samples = np.concatenate([_samples(view) for view in views])
        points, normals = samples[:, :3], samples[:, 3:6]
        low, high = points.min(axis=0), points.max(axis=0)
        voxels = ((points - low) / _spacing(points)).astype(np.int64)
        # The two sides of a thin wall share a voxel, and are kept apart by the way that they face.
        side = normals[np.arange(len(normals)), np.abs(normals).argmax(axis=1)] > 0
        keys = voxels @ np.array([1 << 20, 1 << 11, 1 << 1]) + side
        means, _ = group_means(samples, keys)
        means = np.random.default_rng(0).permutation(means).astype(np.float32)
        means[:, :3] -= [*(low + high)[:2] / 2, low[2]]
        return cls(means[:, :3].copy(), _unit(means[:, 3:6]), means[:, 6:].round().astype(np.uint8))

    @cached_property
    def spacing(self) -> float:
        """Metres between neighbouring points."""
        return _spacing(self.points)

    @cached_property
    def height(self) -> float:
        """In metres."""
        return float(self.points[:, 2].max())

    @property
    def diagonal(self) -> float:
        """Of the box around the object, in metres."""
        return self.spacing * POINTS_ACROSS

    def nearest(self, points: Floats) -> Indices:
        """(...) index of the model's point nearest to each of (..., 3) points, to within a voxel."""
        low, table = self._nearest_table
        voxels = ((points - low) / self.spacing).astype(np.intp)
        return table.ravel()[np.ravel_multi_index(np.unstack(voxels, axis=-1), table.shape, mode="clip")]

    @cached_property
    def _nearest_table(self) -> tuple[Vector, Indices]:
        """The corner of a voxel grid, and the nearest point to each voxel: far quicker to ask than a k-d tree."""
        low = self.points.min(axis=0) - GRID_MARGIN * self.spacing
        voxels = ((self.points - low) / self.spacing).astype(np.intp)
        table = np.full(voxels.max(axis=0) + GRID_MARGIN + 1, -1, np.int32)
        table[tuple(voxels.T)] = np.arange(len(voxels))
        nearest_voxel = ndimage.distance_transform_edt(table < 0, return_distances=False, return_indices=True)
        return low, table[tuple(nearest_voxel)]

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The stored form. Its keys are part of the library's format."""
        return {"points": self.points, "normals": self.normals, "colours": self.colours}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """The inverse of `to_arrays`."""
        return cls(arrays["points"], arrays["normals"], arrays["colours"])


def group_means(values: Matrix, keys: np.ndarray) -> tuple[Matrix, Indices]:
    """The (k, d) mean of the (n, d) rows that share each distinct key, and the (n,) group of each row."""
    _, group, counts = np.unique(keys, return_inverse=True, return_counts=True)
    sums = np.column_stack([np.bincount(group, column) for column in values.T])
    return sums / counts[:, None], group


def _samples(view: PosedView) -> Matrix:
    """(n, 9) position, normal and colour of every other pixel of a view, in the object's frame."""
    interior = cv2.erode(view.mask.astype(np.uint8), np.ones((3, 3)), borderValue=0)
    rows, columns = (index[::2] for index in np.nonzero(interior))

    def points_at(down: int, right: int) -> Points:
        return back_project(columns + right, rows + down, view.depth[rows + down, columns + right], view.camera_matrix)

    points = points_at(0, 0)
    normals = _unit(np.cross(points_at(1, 0) - points_at(-1, 0), points_at(0, 1) - points_at(0, -1)))
    facing = -np.vecdot(normals, _unit(points)) > MIN_FACING
    rotation, translation = view.camera_from_object[:3, :3], view.camera_from_object[:3, 3]
    return np.column_stack([(points - translation) @ rotation, normals @ rotation, view.rgb[rows, columns]])[facing]


def _spacing(points: Points) -> float:
    return float(np.linalg.norm(np.ptp(points, axis=0))) / POINTS_ACROSS


def _unit(vectors: Matrix) -> Matrix:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
