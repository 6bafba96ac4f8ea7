"""A global 3-D shape descriptor of a table segment: its size, its silhouettes and histograms of its surface normals.

Every feature is taken about the vertical, which the table gives, so none depends on the object's yaw more than it
must. The gains and bin ranges scale the blocks so that a distance of about 1 is a clear difference of shape. Stored
models depend on every number here.
"""

import cv2
import numpy as np

from recognition.arrays import CameraMatrix, Indices, Matrix, Points, Vector
from recognition.geometry import back_project, transform
from recognition.tabletop.plane import Plane
from recognition.tabletop.segments import Segment

SHAPE_LENGTH = 211
SPACING = 0.0025  # metres between the surface samples, where the image is that fine
MAX_SAMPLES = 3000
NORMAL_SIGMA = 0.0045  # metres over which tangents are smoothed
MIN_NORMAL_SIGMA = 0.7  # samples
DEPTH_JUMP = 0.02  # metres of depth between two samples that are not on one surface
MIN_HEIGHT = 0.01  # metres
UPPER_LEVEL = 0.8  # of the height: the part above it is seen all round
SLICES = 6
TRIM = 0.01  # share of the samples at either end of an extent that count as noise
RADIUS_QUANTILE = 0.9  # of the distances from the axis: the body's radius, without a handle
HEIGHT_MAP_CELLS = 10  # a side
WALL_PRIOR = 5  # samples' worth of weight, which fades out the wall histogram of an object with hardly any wall
SIZE_GAIN, WIDTH_GAIN, HEIGHT_MAP_GAIN, HARMONIC_GAINS = 2.5, 1.5, 0.7, (3, 4, 3, 3)
_ANGLES = np.linspace(0, np.pi, 24, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32)


def shape_descriptor(segment: Segment, camera_matrix: CameraMatrix, plane: Plane) -> Vector:
    """(SHAPE_LENGTH,) the descriptor of a segment that stands on `plane`."""
    points, normals = _oriented_points(segment, camera_matrix, plane)
    level = points[:, 2] / max(segment.height, MIN_HEIGHT)
    axis = plane.table_from_camera[:2] @ np.append(segment.position, 1)
    elevation = np.arctan2(plane.offset - segment.height / 2, np.hypot(*axis))

    # Caliper widths in every direction, of the whole and of the upper part.
    along = points[:, :2] @ _DIRECTIONS
    low, high = _extent(along)
    upper_low, upper_high = _extent(along[level >= min(UPPER_LEVEL, float(level.max()))])
    widths = high - low + SPACING
    upper_widths = upper_high - upper_low + SPACING
    rectangle_axes = _min_area_rectangle(widths)
    sides = widths[rectangle_axes]
    in_rectangle = (along[:, rectangle_axes] - (low + high)[rectangle_axes] / 2) / (sides / 2)

    # Cylindrical coordinates about the object's axis.
    offsets = points[:, :2] - axis.astype(np.float32)
    radii = np.hypot(*offsets.T) + 1e-6
    relative_radii = radii / np.quantile(radii, RADIUS_QUANTILE)
    outward = (normals[:, :2] * offsets).sum(axis=1) / radii
    inclination = np.arcsin(normals[:, 2].clip(-1, 1))
    by_level = _soft_bins(level, 0.1, 1, 5)

    size = SIZE_GAIN * np.log([segment.height, *sides, upper_widths.max(), upper_widths.min()])
    viewpoint = np.array([2 * elevation, segment.cut, segment.hidden]) / 2
    spin_image = _joint_histogram(_soft_bins(relative_radii, 0, 1.4, 8), _soft_bins(level, 0, 1, 8))
    slopes = _joint_histogram(_soft_bins(inclination, -0.5, np.pi / 2, 6), by_level)
    concavity = _joint_histogram(_soft_bins(outward, -1, 1, 5), by_level)
    return np.concatenate(
        [
            size,
            viewpoint,
            _slice_widths(points, level, axis),
            _width_harmonics(widths),
            _width_harmonics(upper_widths),
            _height_map(in_rectangle, level),
            spin_image,
            slopes,
            concavity,
            _wall_histogram(normals, in_rectangle, _ANGLES[rectangle_axes[0]]),
        ]
    )


def _oriented_points(segment: Segment, camera_matrix: CameraMatrix, plane: Plane) -> tuple[Points, Matrix]:
    """(n, 3) evenly thinned points and their unit normals, in the table's frame."""
    pixel_width = float(segment.position[2] + segment.height / 3) / camera_matrix[0, 0]
    stride = max(1, round(SPACING / pixel_width), int(np.sqrt(len(segment.points) / MAX_SAMPLES)))
    if not segment.depth[::stride, ::stride].any():
        stride = 1
    spacing = stride * pixel_width
    depth = np.pad(segment.depth[::stride, ::stride], 1)
    rows, columns = stride * (np.indices(depth.shape, np.float32).reshape(2, -1) - 1)
    cloud = back_project(columns + segment.box[0], rows + segment.box[1], depth.ravel(), camera_matrix)
    cloud = cloud.reshape(*depth.shape, 3)
    seen = depth[1:-1, 1:-1] > 0
    tangents = []
    for after, before in ((np.s_[2:, 1:-1], np.s_[:-2, 1:-1]), (np.s_[1:-1, 2:], np.s_[1:-1, :-2])):
        smooth = (abs(depth[after] - depth[before]) < DEPTH_JUMP + 4 * spacing) & seen
        differences = (cloud[after] - cloud[before]) * smooth[..., None]
        tangents.append(cv2.GaussianBlur(differences, (0, 0), max(NORMAL_SIGMA / spacing, MIN_NORMAL_SIGMA))[seen])
    normals = np.cross(*tangents)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    table_from_camera = plane.table_from_camera.astype(np.float32)
    return transform(table_from_camera, cloud[1:-1, 1:-1][seen]), normals @ table_from_camera[:3, :3].T


def _extent(along: Matrix) -> Matrix:
    """(2, k) the least and greatest of each column, outliers apart."""
    ordered = np.sort(along.T)
    skipped = int(TRIM * len(along))
    return ordered[:, [skipped, -1 - skipped]].T


def _min_area_rectangle(widths: Vector) -> Indices:
    """Which directions are the long and the short side of the tightest rectangle."""
    right_angle = len(widths) // 2
    first = int((widths[:right_angle] * widths[right_angle:]).argmin())
    second = first + right_angle
    return np.array([first, second] if widths[first] > widths[second] else [second, first])


def _slice_widths(points: Points, level: Vector, axis: Vector) -> Vector:
    """The width across the line of sight of each horizontal slice, relative to the widest."""
    across = (points[:, 0] * axis[1] - points[:, 1] * axis[0]) / max(float(np.hypot(*axis)), 1e-6)
    slices = np.minimum((level * SLICES).astype(int), SLICES - 1)
    widths = [np.ptp(across[slices == index]) if (slices == index).any() else 0 for index in range(SLICES)]
    return WIDTH_GAIN * np.array(widths) / max(*widths, SPACING)


def _width_harmonics(widths: Vector) -> Vector:
    """Fourier magnitudes of width against direction: none for a disc, the first for an oval, others for corners."""
    harmonics = abs(np.fft.rfft(widths / widths.mean()))[1:5] / len(widths)
    return np.sqrt(harmonics) * HARMONIC_GAINS


def _soft_bins(values: Vector, low: float, high: float, count: int) -> Matrix:
    """(n, count) each value's share in its two nearest bins."""
    position = ((values - low) * ((count - 1) / (high - low))).clip(0, count - 1).astype(np.float32)
    return np.maximum(1 - abs(position[:, None] - np.arange(count, dtype=np.float32)), 0)


def _joint_histogram(first: Matrix, second: Matrix) -> Vector:
    """The Hellinger embedding (square root) of the joint histogram of two soft binnings, with norm 2."""
    return 2 * np.sqrt(first.T @ second / len(first)).ravel()


def _height_map(in_rectangle: Matrix, level: Vector) -> Vector:
    """Heights seen from above, over the object's rectangle folded in four: the maximum and mean of the quarters."""
    cells, half = HEIGHT_MAP_CELLS, HEIGHT_MAP_CELLS // 2
    columns, rows = ((in_rectangle.T + 1) * cells / 2).clip(0, cells - 1).astype(int)
    heights = np.zeros((cells, cells), np.float32)
    np.maximum.at(heights, (rows, columns), level.clip(0, 1).astype(np.float32))
    quarters = np.array([heights, heights[::-1], heights[:, ::-1], heights[::-1, ::-1]])[:, :half, :half]
    return HEIGHT_MAP_GAIN * np.r_[quarters.max(axis=0).ravel(), quarters.mean(axis=0).ravel()]


def _wall_histogram(normals: Matrix, in_rectangle: Matrix, heading: float) -> Vector:
    """Which way the walls face against the rectangle's sides, and how near to its corners they stand."""
    steepness = np.hypot(normals[:, 0], normals[:, 1]) ** 4
    azimuth = np.arctan2(normals[:, 1], normals[:, 0])
    off_long_side = abs((azimuth - heading + np.pi / 2) % np.pi - np.pi / 2)
    facing = _soft_bins(np.minimum(off_long_side, np.pi / 2 - off_long_side), 0, np.pi / 4, 4)
    corner = _soft_bins(np.hypot(*in_rectangle.T), 0.6, 1.4, 5)
    return 2 * np.sqrt((facing.T * steepness) @ corner / (steepness.sum() + WALL_PRIOR)).ravel()
