"""The cascade's features where there is depth: of the object's point cloud and its surface normals.

Stored models depend on every number here. Lengths in the features are in spreads: the cloud's root-mean-square
distance from the frame's Z axis.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from servoing.arrays import Depth, Matrix, Pose, Vector
from servoing.histograms import soft_bins
from servoing.poses import frame_at
from servoing.view import MIN_PIXELS, View

POINTS = 1200  # about as many are sampled from the mask
SAME_SURFACE = 0.005  # metres between neighbours that the bilateral filter smooths together
OUTLIER_DISTANCE = 3.5  # times the median distance from the centre at which a point is background
HISTOGRAM_REACH = 2.2  # spreads sideways, and mean drops downwards
THICK_SLICE, THIN_SLICE = 0.5, 0.15  # spreads below the top
OUTLINE_DEPTH = 1.2  # mean drops below the top
SECTORS = 12  # of the outline
PROTRUSION = 1.08  # times the median sector's radius beyond which a point juts out, as a handle's do
RIDGE = 0.003  # of the small least-squares fits
AXIS_RESIDUAL_SCALE = 0.2  # spreads, of the Cauchy weights in the fit of the axis
LEVEL_NORMAL, WALL_NORMAL = 0.85, 0.3  # a normal's z above which it is on a top, and below which on a wall
_FINE_BINS = 13
_COARSE_FROM_FINE = soft_bins(np.arange(_FINE_BINS, dtype=np.float32), 0, _FINE_BINS - 1, 7)
_DIRECTIONS = np.array([[np.cos(a), np.sin(a)] for a in np.arange(8) * np.pi / 4], np.float32)


@dataclass(frozen=True, eq=False)
class ObjectCloud:
    """The object's point cloud: (3, n) points in metres and (3, n) unit normals, in the camera's frame."""

    points: Matrix
    normals: Matrix

    @classmethod
    def from_view(cls, view: View) -> ObjectCloud | None:
        """The mask's depth subsampled, smoothed and back-projected, less outliers. None without enough depth."""
        if view.depth is None:
            return None
        stride = max(np.sqrt(np.count_nonzero(view.mask) / POINTS), 1)
        rows, columns = (_sample_grid(size, stride) for size in view.mask.shape)
        depth = view.depth[rows][:, columns] * view.mask[rows][:, columns]
        known = depth > 0
        if np.count_nonzero(known) < MIN_PIXELS:
            return None
        depth = cv2.bilateralFilter(np.ascontiguousarray(depth), 5, SAME_SURFACE, 1.5)

        (fx, _, cx), (_, fy, cy), _ = view.camera_matrix
        row, column = np.nonzero(known)
        x = ((columns - cx) / fx)[column]
        y = ((rows - cy) / fy)[row]
        z = depth[known]
        points = np.array([x * z, y * z, z], np.float32)

        filled = _fill_borders(depth, known)
        slope_x = cv2.Sobel(filled, -1, 1, 0, scale=fx / stride / 8)[known]
        slope_y = cv2.Sobel(filled, -1, 0, 1, scale=fy / stride / 8)[known]
        normals = np.array([slope_x, slope_y, -(z + x * slope_x + y * slope_y)], np.float32)
        normals /= np.sqrt(np.square(normals).sum(axis=0)) + 1e-12

        kept = _inliers(points)
        return cls(points.compress(kept, axis=1), normals.compress(kept, axis=1))

    def initial_frame(self) -> Pose:
        """At the centroid, with +Z towards the camera and +X down the image."""
        return frame_towards_camera(self.points)

    def features(self, frame: Pose) -> tuple[Vector, float]:
        """Features of the cloud as it lies in a `camera_from_frame`, and its spread there in metres."""
        rotation = frame[:3, :3].T.astype(np.float32)
        origin = frame[:3, 3:].astype(np.float32)
        points = rotation @ (self.points - origin)
        normals = rotation @ self.normals
        spread = spread_of(points)
        points /= spread

        rank = len(points[2]) - 1 - len(points[2]) // 100  # the 99th percentile
        top = float(np.partition(points[2], rank)[rank])
        points[2] -= top
        drop = max(-float(points[2].mean()), 0.05)
        distance = float(np.linalg.norm(origin))
        line_of_sight = (rotation @ origin).ravel() / distance

        layout = np.array([np.log(spread), top, np.log(drop), np.log(distance), *line_of_sight])
        shape = [_rim(points), _outline(points, drop), _axis_residuals(points, normals)]
        return np.concatenate([layout, *shape, *_histograms(points, normals, drop)], dtype=np.float32), spread

    @staticmethod
    def encode_origin(frame: Pose, spread: float, origin: Vector) -> Vector:
        """The object's (3,) origin in the camera's frame, as the regression target: in `frame`, in spreads."""
        return (origin - frame[:3, 3]) @ frame[:3, :3] / spread

    @staticmethod
    def decode_origin(frame: Pose, spread: float, code: Vector) -> Vector:
        """The inverse of `encode_origin`."""
        return frame[:3, 3] + frame[:3, :3] @ code * spread


def frame_towards_camera(points: Matrix) -> Pose:
    """The frame at the mean of (3, n) points, with +Z towards the camera and +X down the image."""
    centre = points.mean(axis=1, dtype=float)
    return frame_at(centre, -centre, np.array([0.0, 1, 0]))


def spread_of(points: Matrix) -> float:
    """The root-mean-square distance of (2 or 3, n) points from the Z axis."""
    return float(np.sqrt(np.square(points[:2]).mean() * 2)) + 1e-6


def _sample_grid(size: int, stride: float) -> np.ndarray:
    return np.arange((stride - 1) / 2, size - 0.5, stride).round().astype(int)


def _fill_borders(depth: Depth, known: np.ndarray) -> Depth:
    """Unknown pixels take their known neighbours' mean, so that the slopes at the edges are the surface's."""
    known_share = cv2.blur(known.astype(np.float32), (3, 3))
    neighbours = cv2.blur(depth, (3, 3)) / np.maximum(known_share, 1e-6)
    return np.where(known, depth, neighbours)


def _inliers(points: Matrix) -> np.ndarray:
    middle = points.shape[1] // 2  # a partition is quicker than np.median
    centre = np.partition(points, middle, axis=1)[:, middle, None]
    squared = np.square(points - centre).sum(axis=0)
    return squared <= OUTLIER_DISTANCE**2 * np.partition(squared, middle)[middle]


def _histograms(points: Matrix, normals: Matrix, drop: float) -> list[Vector]:
    """Histograms of normals in the cells of the top, front and side views, and finer top views of where points are."""
    count = points.shape[1]
    fine_x, fine_y = (soft_bins(values, -HISTOGRAM_REACH, HISTOGRAM_REACH, _FINE_BINS) for values in points[:2])
    coarse = np.array([_COARSE_FROM_FINE @ fine_x, _COARSE_FROM_FINE @ fine_y])
    levels = soft_bins(points[2], -HISTOGRAM_REACH * drop, 0, 5)
    directions = np.square(np.maximum(np.concatenate([normals, -normals[:2]]), 0))  # +x, +y, +z, -x, -y

    top_normals = (directions[:, None] * coarse[0]).reshape(-1, count) @ coarse[1].T
    side_normals = (directions[:, None] * levels).reshape(-1, count) @ coarse.reshape(-1, count).T
    occupancy = fine_x @ fine_y.T
    rim_occupancy = (fine_x * levels[-1]) @ fine_y.T
    histograms = top_normals, side_normals, occupancy, rim_occupancy
    return [np.sqrt(cells.ravel() * (40 / count) + 0.002) for cells in histograms]  # the Hellinger map


def _rim(points: Matrix) -> Vector:
    """For a thin and a thick slice at the top: its share of the points, moments, best plane and circle, and extent."""
    top = points.compress(points[2] > -THICK_SLICE, axis=1)
    x, y, z = top
    is_thin = z > -THIN_SLICE
    terms = np.array([x, y, np.ones_like(x), 4 * z, (x * x + y * y) / 2])
    sums = np.array([terms[:3] * is_thin, terms[:3]]) @ terms.T
    shares = sums[:, 2, 2] / points.shape[1]
    moments = sums / sums[:, 2:, 2:3]
    fits = np.linalg.solve(moments[..., :3] + RIDGE * np.eye(3), moments[..., 3:])
    reach = _DIRECTIONS @ top[:2]
    extents = reach.compress(is_thin, axis=1).max(axis=1), reach.max(axis=1)
    return np.concatenate([shares, moments[:, :2, :3].ravel(), np.tanh(fits).ravel(), *extents])


def _outline(points: Matrix, drop: float) -> Vector:
    """The upper part's highest and outermost point in each sector, and the angular harmonics of what juts out."""
    x, y, z = points.compress(points[2] > -OUTLINE_DEPTH * drop, axis=1)
    azimuths = np.arctan2(y, x)
    radii = np.sqrt(x * x + y * y)
    sectors = ((azimuths + np.pi) * (SECTORS / 2.0001 / np.pi)).astype(np.intp)
    highest = np.full(SECTORS, -3, np.float32)
    outermost = np.zeros(SECTORS, np.float32)
    np.maximum.at(highest, sectors, z)
    np.maximum.at(outermost, sectors, radii)

    excess = radii - PROTRUSION * np.sort(outermost)[SECTORS // 2]
    juts = excess > 0
    phases = np.exp(np.outer([0, 1j, 2j, 4j], azimuths[juts]))
    harmonics = phases @ excess[juts] / (excess[juts].sum() + 0.3)
    return np.concatenate([np.tanh(3 * highest), np.minimum(outermost, 3), harmonics.view(float)])


def _axis_residuals(points: Matrix, normals: Matrix) -> Vector:
    """Robust least-squares steps to an axis that all normals meet, to level tops, and to square walls."""
    x, y, z = points
    nx, ny, nz = normals
    terms = np.array([ny, -nx, z * ny - y * nz, x * nz - z * nx, x * ny - y * nx])
    weighted = terms[:4] / (1 + np.square(terms[4] / AXIS_RESIDUAL_SCALE))
    moments = weighted @ terms.T / len(x)
    axis = np.linalg.solve(moments[:, :4] + RIDGE * np.eye(4), moments[:, 4])

    on_top = np.maximum(nz - LEVEL_NORMAL, 0)
    tops = normals[:2] @ on_top / (on_top.sum() + 1)
    on_wall = np.maximum(WALL_NORMAL - np.abs(nz), 0)
    walls = np.array([nx * nz, ny * nz, nx * ny * (nx * nx - ny * ny)]) @ on_wall / (on_wall.sum() + 1)
    return np.tanh(4 * np.concatenate([axis, tops, 2 * walls]))
