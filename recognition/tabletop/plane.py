"""Finding the table's plane in a depth image, by RANSAC and least squares."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from recognition.arrays import CameraMatrix, Depth, Floats, Matrix, Points, Pose, Vector, check_depth
from recognition.geometry import back_project

SAMPLES = 1000  # pixels that a plane is fitted to
HYPOTHESES = 96
GUIDED_HYPOTHESES = 16  # when the plane is roughly known
INLIER_DISTANCE = 0.008  # metres either side
FREE_BELOW = 0.4  # metres: a table has nothing this close below it, as the face of a box has
MIN_IMAGE_SHARE = 0.08  # of the image that a table covers
MIN_INLIERS = 12
MAX_TILT_DEG = 25  # from the expected plane
DECISIVE_SHARE = 0.6  # of the votes: an expected plane that has so many needs no search
REFITS = 3
INLIER_SIGMAS = 2.8  # the inlier band of a refit, in standard deviations of the residuals
MIN_BAND = 0.001  # metres: depth is often rounded to this


@dataclass(frozen=True, eq=False)
class Plane:
    """A table top in the camera's frame.

    Attributes:
        normal: (3,) unit vector pointing up.
        offset: The camera's height above the plane, in metres.
        noise: Standard deviation of the table's measured height, in metres.
    """

    normal: Vector
    offset: float
    noise: float = 0.0015

    def height(self, points: Floats) -> Floats:
        """(...) metres above the plane, of (..., 3) points in the camera's frame."""
        return points @ self.normal + self.offset

    @cached_property
    def table_from_camera(self) -> Pose:
        """Into a frame on the table below the camera: z up, and x to the image's right."""
        x, y, z = self.normal
        is_on_its_side = abs(x) >= 0.999  # the image's right is then straight up or down
        away = np.array([0, 0, 1.0]) if is_on_its_side else np.array([0, z, -y]) / np.hypot(y, z)
        right = [z * away[1] - y * away[2], x * away[2], -x * away[1]]
        return np.array([[*right, 0], [*away, 0], [x, y, z, self.offset], [0, 0, 0, 1]])

    def moved(self, new_from_old: Pose) -> Plane:
        """The same plane, seen from a camera that has moved."""
        normal = new_from_old[:3, :3] @ self.normal
        return Plane(normal, float(self.offset - normal @ new_from_old[:3, 3]), self.noise)


def find_table(depth: Depth, camera_matrix: CameraMatrix, expected: Plane | None = None) -> Plane | None:
    """The plane that objects stand on; None if no plane covers enough of the image.

    Near points count for more, so that a table's corner wins over the floor or a wall behind it.

    Args:
        depth: (h, w) metres; 0 where unknown.
        camera_matrix: (3, 3) intrinsics.
        expected: If given, only planes within `MAX_TILT_DEG` of it are considered.
    """
    check_depth(depth)
    stride = max(1, round(np.sqrt(depth.size / SAMPLES)))
    first = stride // 2
    grid = depth[first::stride, first::stride]
    rows, columns = np.nonzero((grid > 0) & np.isfinite(grid))
    min_inliers = max(MIN_IMAGE_SHARE * grid.size, MIN_INLIERS)
    if len(rows) < min_inliers:
        return None
    points = back_project(first + columns * stride, first + rows * stride, grid[rows, columns], camera_matrix)
    weights = points[:, 2] ** -2
    if expected is not None:
        heights = expected.height(points)
        if weights[abs(heights) < INLIER_DISTANCE].sum() > DECISIVE_SHARE * weights.sum():
            return _refit(points, heights, min_inliers)
    planes = _hypotheses(points, expected)
    if not len(planes):
        return None
    heights = planes[:, :3] @ points.T + planes[:, 3:]
    on_plane = abs(heights) < INLIER_DISTANCE
    just_below = (heights < -2 * INLIER_DISTANCE) & (heights > -FREE_BELOW)
    votes = on_plane.view(np.int8) - just_below.view(np.int8)
    best = np.argmax(votes.astype(np.float32) @ weights)
    return _refit(points, heights[best], min_inliers)


def _hypotheses(points: Points, expected: Plane | None) -> Matrix:
    """(m, 4) normals and offsets of planes through triples of points, facing the camera."""
    count = HYPOTHESES if expected is None else GUIDED_HYPOTHESES
    nearest_first = np.argsort(points[:, 2])
    ranks = (_minimal_samples()[:, :count] * len(points)).astype(int)
    a, b, c = points[nearest_first[ranks]]
    normals = np.cross(b - a, c - a)
    lengths = np.linalg.norm(normals, axis=1)
    proper = lengths > 1e-6  # the others are collinear
    planes = np.column_stack([normals, -(normals * a).sum(axis=1)])[proper] / lengths[proper, None]
    planes *= np.copysign(1, planes[:, 3:])
    if expected is None:
        return planes
    aligned = planes[:, :3] @ expected.normal > np.cos(np.radians(MAX_TILT_DEG))
    return np.vstack([[*expected.normal, expected.offset], planes[aligned]], dtype=np.float32)


@cache
def _minimal_samples() -> Matrix:
    """(3, HYPOTHESES) ranks in depth, 0 to 1. Half keep to a range of depths, as a small table does."""
    rng = np.random.default_rng(0)
    spans = np.where(np.arange(HYPOTHESES) % 2, 1, rng.uniform(0.1, 0.5, HYPOTHESES))
    starts = (1 - spans) * rng.random(HYPOTHESES) ** 2
    return starts + spans * rng.random((3, HYPOTHESES))


def _refit(points: Points, heights: Vector, min_inliers: float) -> Plane | None:
    """Total least squares on the inliers, in a band that narrows to the noise."""
    band = INLIER_DISTANCE
    for _ in range(REFITS):
        inliers = points[abs(heights) < band]
        if len(inliers) < min_inliers:
            return None
        centre = inliers.mean(axis=0, dtype=float)
        centred = inliers - centre
        variances, axes = np.linalg.eigh(centred.T @ centred)
        normal = axes[:, 0] * -np.copysign(1, axes[:, 0] @ centre)
        noise = float(np.sqrt(max(variances[0], 0) / len(inliers)))
        heights = (points - centre) @ normal
        band = max(INLIER_SIGMAS * noise, MIN_BAND)
    return Plane(normal, float(-normal @ centre), noise)
