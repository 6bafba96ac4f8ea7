"""Finding the table's plane in a depth image."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

SAMPLES = 1000  # pixels that a plane is fitted to
HYPOTHESES = 96
ON_PLANE = 0.008  # metres either side
BENEATH = 0.4  # metres: a table has nothing this close below it, as the face of a box has
LEAST_SHARE = 0.08  # of the image that a table covers
MOST_TURN_DEG = 25  # of a followed plane between two frames


@dataclass(frozen=True, eq=False)
class Plane:
    """A table top in the camera's frame.

    Attributes:
        normal: (3,) unit vector pointing up.
        offset: the camera's height above the plane, in metres.
        noise: standard deviation of the table's measured height, in metres.
    """

    normal: np.ndarray
    offset: float
    noise: float = 0.0015

    def height(self, points: np.ndarray) -> np.ndarray:
        """Of (..., 3) points in the camera's frame."""
        return points @ self.normal + self.offset

    @cached_property
    def table_from_camera(self) -> np.ndarray:
        """A frame on the table below the camera: z up, and x to the image's right."""
        x, y, z = self.normal
        away = np.array([0, z, -y]) / np.hypot(y, z) if abs(x) < 0.999 else np.array([0, 0, 1.0])
        right = [y * -away[2] + z * away[1], x * away[2], -x * away[1]]
        return np.array([[*right, 0], [*away, 0], [x, y, z, self.offset], [0, 0, 0, 1]])

    def moved(self, new_from_old: np.ndarray) -> Plane:
        """The same plane, seen from a camera that has moved."""
        normal = new_from_old[:3, :3] @ self.normal
        return Plane(normal, float(self.offset - normal @ new_from_old[:3, 3]), self.noise)


def back_project(columns: np.ndarray, rows: np.ndarray, depths: np.ndarray, camera_matrix: np.ndarray) -> np.ndarray:
    """(n, 3) points in the camera's frame."""
    (fx, _, cx), (_, fy, cy) = camera_matrix[:2]
    return np.array([(columns - cx) / fx * depths, (rows - cy) / fy * depths, depths], np.float32).T


def check_depth(depth: np.ndarray) -> None:
    """Refuse what is not an image of metres."""
    if depth.ndim != 2:
        raise ValueError(f"Depth must have the shape (height, width), not {depth.shape}.")
    if depth.dtype.kind != "f":
        raise ValueError(
            f"Depth must be float metres, not {depth.dtype}. For millimetres, pass depth.astype(np.float32) / 1000."
        )


def find_table(depth: np.ndarray, camera_matrix: np.ndarray, expected: Plane | None = None) -> Plane | None:
    """The plane that things stand on, by RANSAC; None if no plane covers enough of the image.

    Near points count for more, so that a table's corner wins over the floor or a wall behind it.
    With `expected`, only planes that face much the same way are considered.
    """
    check_depth(depth)
    stride = max(1, round(np.sqrt(depth.size / SAMPLES)))
    grid = depth[stride // 2 :: stride, stride // 2 :: stride]
    rows, columns = np.nonzero((grid > 0) & np.isfinite(grid))
    least = max(LEAST_SHARE * grid.size, 12)
    if len(rows) < least:
        return None
    points = back_project(
        columns * stride + stride // 2, rows * stride + stride // 2, grid[rows, columns], camera_matrix
    )
    planes = _hypotheses(points, expected)
    if not len(planes):
        return None
    heights = planes[:, :3] @ points.T + planes[:, 3:]
    votes = (abs(heights) < ON_PLANE).view(np.int8) - ((heights < -2 * ON_PLANE) & (heights > -BENEATH)).view(np.int8)
    best = np.argmax(votes.astype(np.float32) @ points[:, 2] ** -2)
    return _refined(points, heights[best], least)


def _hypotheses(points: np.ndarray, expected: Plane | None) -> np.ndarray:
    """(m, 4) normals and offsets of planes through triples of points, facing the camera."""
    count = HYPOTHESES if expected is None else HYPOTHESES // 6
    nearest_first = np.argsort(points[:, 2])
    a, b, c = points[nearest_first[(_triples()[:, :count] * len(points)).astype(int)]]
    normals = np.cross(b - a, c - a)
    lengths = np.linalg.norm(normals, axis=1)
    planes = np.column_stack([normals, -(normals * a).sum(axis=1)])[lengths > 1e-6] / lengths[lengths > 1e-6, None]
    planes *= np.copysign(1, planes[:, 3:])
    if expected is None:
        return planes
    alike = planes[:, :3] @ expected.normal > np.cos(np.radians(MOST_TURN_DEG))
    return np.vstack([[*expected.normal, expected.offset], planes[alike]], dtype=np.float32)


@cache
def _triples() -> np.ndarray:
    """(3, HYPOTHESES) ranks in depth, 0 to 1. Half keep to a range of depths, as a small table does."""
    rng = np.random.default_rng(0)
    spans = np.where(np.arange(HYPOTHESES) % 2, 1, rng.uniform(0.1, 0.5, HYPOTHESES))
    return (1 - spans) * rng.random(HYPOTHESES) ** 2 + spans * rng.random((3, HYPOTHESES))


def _refined(points: np.ndarray, heights: np.ndarray, least: float) -> Plane | None:
    """Least squares on the inliers, in a band that narrows to the noise."""
    band = ON_PLANE
    for _ in range(3):
        inliers = points[abs(heights) < band]
        if len(inliers) < least:
            return None
        centre = inliers.mean(axis=0, dtype=float)
        spread = inliers - centre
        variances, axes = np.linalg.eigh(spread.T @ spread)
        normal = axes[:, 0] * -np.copysign(1, axes[:, 0] @ centre)
        noise = float(np.sqrt(max(variances[0], 0) / len(inliers)))
        heights, band = (points - centre) @ normal, max(2.8 * noise, 0.001)
    return Plane(normal, float(-normal @ centre), noise)
