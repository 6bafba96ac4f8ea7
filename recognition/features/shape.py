"""The form of a table segment: its size in metres, its plan, its profile and the way its surfaces face.

Every feature is taken about the vertical, which the table gives, so none depends on the object's
yaw more than it must. They are scaled so that a difference of about 1 is a plain one.
"""

import cv2
import numpy as np

from recognition.tabletop.plane import Plane, back_project
from recognition.tabletop.segments import Segment

PITCH = 0.0025  # metres between the surface samples, where the image is that fine
MOST_SAMPLES = 3000
NORMAL_BLUR = 0.0045  # metres
JUMP = 0.02  # metres of depth between two samples that are not on one surface
SLICES = 6
TRIM = 0.01  # share of the samples at either end of an extent that count as noise
_ANGLES = np.linspace(0, np.pi, 24, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32)


def form_features(segment: Segment, camera_matrix: np.ndarray, plane: Plane) -> dict[str, np.ndarray]:
    """Named vectors of fixed lengths."""
    points, normals = _surface(segment, camera_matrix, plane)
    x, y, z = points.T
    level = z / max(segment.height, 0.01)
    middle = plane.table_from_camera[:2] @ np.append(segment.position, 1)
    elevation = np.arctan2(plane.offset - segment.height / 2, np.hypot(*middle))

    # Widths in every direction, of the whole and of the upper part, which is seen all round.
    along = points[:, :2] @ _DIRECTIONS
    upper = level >= min(0.8, level.max())
    (low, high), (upper_low, upper_high) = _extent(along), _extent(along[upper])
    widths, upper_widths = high - low + PITCH, upper_high - upper_low + PITCH
    axes = _rectangle_axes(widths)
    sides = widths[axes]
    plan = (along[:, axes] - (low + high)[axes] / 2) / (sides / 2)

    offsets = points[:, :2] - middle.astype(np.float32)
    radii = np.hypot(*offsets.T) + 1e-6
    across = (x * middle[1] - y * middle[0]) / max(float(np.hypot(*middle)), 1e-6)
    slices = np.minimum((level * SLICES).astype(int), SLICES - 1)
    slice_widths = [np.ptp(across[slices == i]) if (slices == i).any() else 0 for i in range(SLICES)]
    by_level = _soft_bins(level, 0.1, 1, 5)
    outward = (normals[:, :2] * offsets).sum(axis=1) / radii
    return {
        "size": 2.5 * np.log([segment.height, *sides, upper_widths.max(), upper_widths.min()]),
        "view": np.array([2 * elevation, segment.cut, segment.hidden]) / 2,
        "widths": 1.5 * np.array(slice_widths) / max(*slice_widths, PITCH),
        "outline": np.r_[_roundness(widths), _roundness(upper_widths)],
        "plan": _plan(plan, level),
        "profile": _shares(_soft_bins(radii / np.quantile(radii, 0.9), 0, 1.4, 8), _soft_bins(level, 0, 1, 8)),
        "slopes": _shares(_soft_bins(np.arcsin(normals[:, 2].clip(-1, 1)), -0.5, np.pi / 2, 6), by_level),
        "hollow": _shares(_soft_bins(outward, -1, 1, 5), by_level),
        "facets": _facets(normals, plan, _ANGLES[axes[0]]),
    }


def _surface(segment: Segment, camera_matrix: np.ndarray, plane: Plane) -> tuple[np.ndarray, np.ndarray]:
    """(n, 3) evenly thinned points and their normals, in the table's frame."""
    pitch = float(segment.position[2] + segment.height / 3) / camera_matrix[0, 0]
    stride = max(1, round(PITCH / pitch), int(np.sqrt(len(segment.points) / MOST_SAMPLES)))
    if not segment.depth[::stride, ::stride].any():
        stride = 1
    depth = np.pad(segment.depth[::stride, ::stride], 1)
    rows, columns = stride * (np.indices(depth.shape, np.float32).reshape(2, -1) - 1)
    grid = back_project(columns + segment.box[0], rows + segment.box[1], depth.ravel(), camera_matrix)
    grid = grid.reshape(*depth.shape, 3)
    seen = depth[1:-1, 1:-1] > 0
    tangents = []
    for after, before in ((np.s_[2:, 1:-1], np.s_[:-2, 1:-1]), (np.s_[1:-1, 2:], np.s_[1:-1, :-2])):
        smooth = (abs(depth[after] - depth[before]) < JUMP + 4 * stride * pitch) & seen
        steps = (grid[after] - grid[before]) * smooth[..., None]
        tangents.append(cv2.GaussianBlur(steps, (0, 0), max(NORMAL_BLUR / (stride * pitch), 0.7))[seen])
    normals = np.cross(*tangents)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    rotation, origin = np.split(plane.table_from_camera[:3].astype(np.float32), [3], axis=1)
    return grid[1:-1, 1:-1][seen] @ rotation.T + origin.T, normals @ rotation.T


def _extent(along: np.ndarray) -> np.ndarray:
    """(2, k) the least and greatest of each column, noise apart."""
    ordered = np.sort(along.T)
    skipped = int(TRIM * len(along))
    return ordered[:, [skipped, -1 - skipped]].T


def _rectangle_axes(widths: np.ndarray) -> np.ndarray:
    """Which directions are the long and the short side of the tightest rectangle."""
    quarter = len(widths) // 2
    first = int((widths[:quarter] * widths[quarter:]).argmin())
    return np.array([first, first + quarter] if widths[first] > widths[first + quarter] else [first + quarter, first])


def _roundness(widths: np.ndarray) -> np.ndarray:
    """Harmonics of width against direction: none for a disc, the first for an oval, higher ones for corners."""
    harmonics = abs(np.fft.rfft(widths / widths.mean()))[1:5] / len(widths)
    return np.sqrt(harmonics) * [3, 4, 3, 3]


def _soft_bins(values: np.ndarray, low: float, high: float, count: int) -> np.ndarray:
    """(n, count) each value's share in its two nearest bins."""
    position = ((values - low) * ((count - 1) / (high - low))).clip(0, count - 1).astype(np.float32)
    return np.maximum(1 - abs(position[:, None] - np.arange(count, dtype=np.float32)), 0)


def _shares(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The square root of a joint histogram, which has length 2."""
    return 2 * np.sqrt(first.T @ second / len(first)).ravel()


def _plan(plan: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Heights seen from above, over the object's rectangle folded in four, and how unlike its quarters are."""
    cells = 10
    columns, rows = ((plan.T + 1) * cells / 2).clip(0, cells - 1).astype(int)
    heights = np.zeros((cells, cells), np.float32)
    np.maximum.at(heights, (rows, columns), level.clip(0, 1).astype(np.float32))
    quarters = np.array([heights, heights[::-1], heights[:, ::-1], heights[::-1, ::-1]])[:, : cells // 2, : cells // 2]
    return np.r_[quarters.max(axis=0).ravel() * 0.7, quarters.mean(axis=0).ravel() * 0.7]


def _facets(normals: np.ndarray, plan: np.ndarray, heading: float) -> np.ndarray:
    """Which way the walls face against the rectangle's sides, and where in it they stand."""
    steep = np.hypot(normals[:, 0], normals[:, 1]) ** 4
    turn = abs((np.arctan2(normals[:, 1], normals[:, 0]) - heading + np.pi / 2) % np.pi - np.pi / 2)
    facing = _soft_bins(np.minimum(turn, np.pi / 2 - turn), 0, np.pi / 4, 4)
    corner = _soft_bins(np.hypot(*plan.T), 0.6, 1.4, 5)
    return 2 * np.sqrt((facing.T * steep) @ corner / (steep.sum() + 5)).ravel()
