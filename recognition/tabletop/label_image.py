"""From a depth image and the table's plane to a number for each object's pixels."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from recognition.tabletop.occupancy import FINEST_CELL, SQUARE, Footprint, filled, hull, patches
from recognition.tabletop.plane import Plane, back_project
from recognition.tabletop.rims import TOP_BAND, round_top

RAISED = 0.0105  # metres: what is lower, like a tray or a mat, starts no object
LOWEST_TOP = 0.013  # metres: an object is at least this high
CEILING = 0.5  # metres: nothing higher stands on the table
FARTHEST = 2.5  # metres of depth
LEAST_AREA = 1.5e-4  # square metres of an object that face the camera
FRAGMENT_AREA = 7e-4  # square metres: less, in the air beside a larger thing, is its half-hidden handle
FRAGMENT_REACH = 0.04  # metres
FLOOR_INSET = 0.012  # metres inside a vessel's outline, where a low pixel is its floor
FLOOR_SHARE = 0.4  # the same, as a share of its half width
OPEN_MOUTH = 0.04  # of an object's window: a smaller gap in its top is no vessel's floor
LEAST_GAPS = 0.002  # of an object's window: fewer are not worth a look
STEP = 0.012  # metres of depth between neighbouring pixels of different surfaces
MOST_PATCHES = 200  # the largest in the image; a room behind the table can leave thousands of specks
VOTING_FOCAL = 240  # pixels: a finer image than this gives no better footprints
HOLE = np.ones((5, 5), np.uint8), np.ones((11, 11), np.uint8)  # missing depth is filled up to these sizes

Window = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class LabelImage:
    """What stands on the table.

    Attributes:
        depth: (h, w) with small holes filled and noise calmed.
        camera_matrix: (3, 3).
        labels: (h, w) uint16, 0 for the table and the background.
        windows: the rows and columns that hold each label.
    """

    depth: np.ndarray
    camera_matrix: np.ndarray
    labels: np.ndarray
    windows: dict[int, Window]

    def points(self, label: int, about: int | None = None) -> np.ndarray:
        """(n, 3) an object's points in the camera's frame: all, or thinned to `about` over its window."""
        rows, columns = window = self.windows[label]
        stride = max(1, int(np.sqrt(self.labels[window].size / about))) if about else 1
        depth = self.depth[window][::stride, ::stride]
        v, u = np.nonzero((self.labels[window][::stride, ::stride] == label) & (depth > 0))
        return back_project(columns.start + stride * u, rows.start + stride * v, depth[v, u], self.camera_matrix)


def measure_relief(depth: np.ndarray, camera_matrix: np.ndarray, plane: Plane, ceiling: float = CEILING) -> LabelImage:
    """Number the objects that stand on `plane` and are lower than `ceiling`."""
    depth = _cleaned(depth, plane.noise)
    relief = LabelImage(depth, camera_matrix, np.zeros(depth.shape, np.uint16), {})
    table_from_pixel = (plane.table_from_camera[:3, :3] @ np.linalg.inv(camera_matrix)).astype(np.float32)
    heights = _coordinate(table_from_pixel[2], depth, 0, 0) + np.float32(plane.offset)
    heights *= (depth > 0) & (depth < FARTHEST) & (heights < ceiling)
    left, top, width, height = cv2.boundingRect((heights > RAISED).view(np.uint8))
    if not width:
        return relief

    # The foot of an object shows a little outside what is raised.
    window = grown((slice(top, top + height), slice(left, left + width)), 2 + int(camera_matrix[0, 0] / 30))
    depth, heights, left, top = depth[window], heights[window], window[1].start, window[0].start
    x, y = (_coordinate(row, depth, left, top) for row in table_from_pixel[:2])
    voters, stride = _voters(depth, heights > RAISED, camera_matrix[0, 0])
    if not len(voters):
        return relief
    spacing = stride * float(depth.take(voters).mean()) / camera_matrix[0, 0]
    footprint = Footprint.under(x.take(voters), y.take(voters), max(FINEST_CELL, spacing))
    above = heights > min(0.0015 + 1.2 * plane.noise, RAISED)

    @cache
    def bare() -> np.ndarray:
        thinned = np.s_[::stride, ::stride]
        table = ~above[thinned] & (depth[thinned] > 0)
        return footprint.marked(x[thinned][table], y[thinned][table])

    def is_round(cells: np.ndarray) -> bool:
        own = voters[cells[footprint.cells(x.take(voters), y.take(voters))] > 0]
        return round_top(x.take(own), y.take(own), heights.take(own)) is not None

    labels = footprint.look_up(patches(footprint, bare, is_round), x, y) * above
    windows = _objects(labels, heights, depth / np.float32(camera_matrix[0, 0]), x, y)
    blocked = labels > 0
    blocked[[0, -1]] = blocked[:, [0, -1]] = True
    for label, box in windows.items():
        mask = (labels[box] == label).view(np.uint8)
        mask |= _mouth(mask, x[box], y[box], heights[box]) & (labels[box] == 0)
        mask |= _floor(mask, blocked[box], x[box], y[box], depth[box] == 0) & (labels[box] == 0)
        rows, columns = box
        placed = np.s_[top + rows.start : top + rows.stop, left + columns.start : left + columns.stop]
        np.copyto(relief.labels[placed], label, where=mask.view(bool))
        relief.windows[label] = placed
    return relief


def grown(window: Window, margin: int) -> Window:
    """A window with a margin of pixels; indexing clips its far sides."""
    rows, columns = (slice(max(side.start - margin, 0), side.stop + margin) for side in window)
    return rows, columns


def _cleaned(depth: np.ndarray, noise: float) -> np.ndarray:
    """Closing fills holes and a median calms noise; neither invents a depth across an edge."""
    depth = np.where((depth > 0) & (depth < np.inf), depth, 0).astype(np.float32, copy=False)
    for kernel in HOLE:
        if (missing := depth == 0).any():
            cv2.copyTo(cv2.morphologyEx(depth, cv2.MORPH_CLOSE, kernel), missing.view(np.uint8), depth)
    calm = cv2.medianBlur(depth, 3)
    # The median would wipe out corners, and a thin rim.
    return cv2.copyTo(depth, (cv2.absdiff(depth, calm) > 0.003 + 5 * noise).view(np.uint8), calm)


def _coordinate(row: np.ndarray, depth: np.ndarray, left: int, top: int) -> np.ndarray:
    """One coordinate of every pixel's point, given its `row` of the matrix from pixels to rays."""
    rows, columns = (np.arange(n, dtype=np.float32) + start for n, start in zip(depth.shape, (top, left), strict=True))
    return (row[0] * columns + (row[1] * rows + row[2])[:, None]) * depth


def _voters(depth: np.ndarray, raised: np.ndarray, focal: float) -> tuple[np.ndarray, int]:
    """Flat indices of the pixels that mark out footprints, and the stride to which they are thinned.

    Near edges are all kept, as a rim may be one pixel wide. The pixels that a depth camera strews
    between a near and a far surface are left out, as they would bridge two objects.
    """
    stride = max(1, round(focal / VOTING_FOCAL))
    chosen = cv2.dilate(depth, SQUARE) - depth > STEP
    between = chosen & (depth - cv2.erode(depth, SQUARE) > STEP)
    chosen[::stride, ::stride] = True
    return np.flatnonzero(chosen & raised & ~between), stride


def _objects(
    labels: np.ndarray, heights: np.ndarray, pitch: np.ndarray, x: np.ndarray, y: np.ndarray
) -> dict[int, Window]:
    """The window of each label that is an object. Fragments are renumbered, in place, as their owners.

    `pitch` is the width of each pixel in metres, and `x` and `y` its place on the table.
    """
    windows: dict[int, Window] = {}
    bins = int(labels.max()) + 1
    counts = cv2.calcHist([labels], [0], None, [bins], [0, bins]).ravel()
    counts[0] = 0
    if np.count_nonzero(counts) > MOST_PATCHES:
        counts[np.argsort(-counts)[MOST_PATCHES:]] = 0
        labels *= (counts > 0)[labels]
    for label in np.argsort(-counts)[: np.count_nonzero(counts)].tolist():
        mask = labels == label
        box = _window_of(mask)
        own = heights[box][mask[box]]
        area = len(own) * cv2.mean(pitch[box], mask[box].view(np.uint8))[0] ** 2
        around = grown(box, 2)
        owner = _other_half(labels, x, y, heights, label, box, windows) if area > LEAST_AREA else 0
        if not owner and area < FRAGMENT_AREA and own.min() > RAISED:
            owner = _owner(labels[around], x[around], y[around], label, windows)
        if owner:
            labels[mask] = owner
            windows[owner] = _window_of(labels == owner)
        elif area < LEAST_AREA or np.count_nonzero(own > LOWEST_TOP) < max(3, 0.05 * len(own)):
            labels[box] *= ~mask[box]
        else:
            windows[label] = box
    return windows


def _window_of(mask: np.ndarray) -> Window:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return np.s_[top : top + height, left : left + width]


def _other_half(
    labels: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    heights: np.ndarray,
    label: int,
    box: Window,
    known: dict[int, Window],
) -> int:
    """The known object with which a patch makes one round rim, or 0.

    A thin wall shows no pixel where it is seen edge on, which parts a vessel's near side from its far side.
    """
    top = heights[box][labels[box] == label].max()
    for other, window in known.items():
        sides = list(zip(grown(box, 2), window, strict=True))
        if any(a.start >= b.stop or b.start >= a.stop for a, b in sides):
            continue
        both = tuple(slice(min(a.start, b.start), max(a.stop, b.stop)) for a, b in sides)
        halves = labels[both] == other, labels[both] == label
        if abs(heights[both][halves[0]].max() - top) > TOP_BAND:
            continue
        upper = (halves[0] | halves[1]) & (heights[both] > top - 2 * TOP_BAND)
        rim = round_top(x[both][upper], y[both][upper], heights[both][upper])
        if rim and all(np.median(rim.beyond(x[both][half], y[both][half])) < 1 for half in halves):
            return other
    return 0


def _owner(labels: np.ndarray, x: np.ndarray, y: np.ndarray, label: int, known: dict[int, Window]) -> int:
    """The nearest known object that touches a fragment in the image and is close on the table, or 0."""
    fragment = labels == label
    touching = cv2.dilate(fragment.view(np.uint8), SQUARE, iterations=2).view(bool) & np.isin(labels, list(known))
    if not touching.any():
        return 0
    distances = np.hypot(x[touching] - x[fragment].mean(), y[touching] - y[fragment].mean())
    return int(labels[touching][distances.argmin()]) if distances.min() < FRAGMENT_REACH else 0


def _mouth(mask: np.ndarray, x: np.ndarray, y: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """What is seen through a round rim, which belongs to its vessel even if the rim is too thin to show all round."""
    top = mask.view(bool) & (heights > cv2.minMaxLoc(heights, mask)[1] - TOP_BAND)
    if np.count_nonzero(hull(top.view(np.uint8)) > filled(mask)) > OPEN_MOUTH * mask.size and (
        rim := round_top(x[top], y[top], heights[top])
    ):
        return hull((top & (rim.beyond(x, y) < 1)).view(np.uint8))
    return np.zeros_like(mask)


def _floor(mask: np.ndarray, blocked: np.ndarray, x: np.ndarray, y: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    """The gaps in a mask that belong to it: missing depth, and a vessel's floor, which is as low as the table.

    The table seen through a handle is a gap too, but it lies outside the ground that the object surrounds.
    `blocked` marks the pixels past which the object may go on unseen.
    """
    walls = mask | (blocked & hull(mask).view(bool))
    gaps = cv2.erode(filled(cv2.dilate(walls, SQUARE)), SQUARE) > walls
    if np.count_nonzero(gaps) < LEAST_GAPS * gaps.size:
        return gaps & unknown
    stride = max(1, int(np.sqrt(mask.size / 1500)))
    own = np.zeros(mask.shape, bool)
    own[::stride, ::stride] = mask[::stride, ::stride]
    if not own.any():
        return gaps & unknown
    ground = Footprint.under(x[own], y[own], FINEST_CELL)
    ground = replace(ground, covered=hull(ground.covered))
    inset = ground.inset()
    inner = gaps & (ground.look_up(inset, x, y) > max(FLOOR_INSET, FLOOR_SHARE * inset.max()))
    count, pieces = cv2.connectedComponents(gaps.view(np.uint8))
    is_floor = np.bincount(pieces[inner], minlength=count) > 0
    return gaps & (unknown | is_floor[pieces])
