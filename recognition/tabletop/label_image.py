"""Instance labels for a depth image, from each pixel's height above the table and its place on it."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from recognition.arrays import CameraMatrix, Depth, Floats, Indices, Labels, Mask, Points, Vector
from recognition.geometry import back_project
from recognition.image.morphology import fill_components
from recognition.tabletop.occupancy import (
    FINEST_CELL,
    SQUARE,
    TOP_BAND,
    Binary,
    OccupancyGrid,
    close_and_fill,
    cluster_cells,
    fit_rim,
    hull,
)
from recognition.tabletop.plane import Plane

type Window = tuple[slice, slice]  # rows and columns of an image

SEED_HEIGHT = 0.0105  # metres: what is lower, like a tray or a mat, starts no object
FOOT_HEIGHT, FOOT_SIGMAS = 0.0015, 1.2  # metres, plus so many times the noise, down to which an object is grown
FOOT_MARGIN = 30  # a foot shows up to 1/30 rad outside the pixels that are above SEED_HEIGHT
MIN_HEIGHT = 0.013  # metres: an object is at least this high
MIN_HIGH_PIXELS, MIN_HIGH_SHARE = 3, 0.05  # of its pixels that must be so
MAX_HEIGHT = 0.5  # metres: nothing higher stands on the table
MAX_DEPTH = 2.5  # metres
MIN_AREA = 1.5e-4  # square metres of an object that face the camera
FRAGMENT_AREA = 7e-4  # square metres: less, in the air beside a larger object, is its half-occluded handle
FRAGMENT_REACH = 0.04  # metres
FLOOR_INSET = 0.012  # metres inside a vessel's outline, where a low pixel is its floor
FLOOR_SHARE = 0.4  # the same, as a share of its half width
FLOOR_SAMPLES = 1500  # pixels of a vessel's window that give its outline
MIN_OPENING = 0.04  # of an object's window: a smaller gap in its top is no vessel's floor
MIN_GAPS = 0.002  # of an object's window: fewer are not worth a look
DEPTH_EDGE = 0.012  # metres of depth between neighbouring pixels of different surfaces
DETAIL, DETAIL_SIGMAS = 0.003, 5  # metres, plus so many times the noise, past which the median filter is undone
MAX_CLUSTERS = 200  # the largest in the image; a room behind the table can leave thousands of specks
GRID_FOCAL = 240  # pixels: an image with a longer focal length gives no better occupancy grid
HOLE_KERNELS = np.ones((5, 5), np.uint8), np.ones((11, 11), np.uint8)  # missing depth is filled up to these sizes


@dataclass(frozen=True, eq=False)
class LabelImage:
    """An instance segmentation of what stands on the table.

    Attributes:
        depth: (h, w) metres, denoised and with small holes filled.
        camera_matrix: (3, 3) intrinsics.
        labels: (h, w) uint16; 0 for the table and the background.
        windows: The rows and columns that hold each label.
    """

    depth: Depth
    camera_matrix: CameraMatrix
    labels: Labels
    windows: dict[int, Window]

    def points(self, label: int, samples: int | None = None) -> Points:
        """(n, 3) an object's point cloud in the camera's frame: all, or from about `samples` pixels of its window."""
        rows, columns = window = self.windows[label]
        stride = max(1, int(np.sqrt(self.labels[window].size / samples))) if samples else 1
        depth = self.depth[window][::stride, ::stride]
        v, u = np.nonzero((self.labels[window][::stride, ::stride] == label) & (depth > 0))
        return back_project(columns.start + stride * u, rows.start + stride * v, depth[v, u], self.camera_matrix)


class _OrganisedCloud(NamedTuple):
    """(h, w) images of each pixel's coordinates in the table's frame, and of its depth; all in metres."""

    x: Floats
    y: Floats
    z: Floats
    depth: Depth

    def crop(self, window: Window) -> _OrganisedCloud:
        return _OrganisedCloud(self.x[window], self.y[window], self.z[window], self.depth[window])


def label_objects(
    depth: Depth, camera_matrix: CameraMatrix, plane: Plane, max_height: float = MAX_HEIGHT
) -> LabelImage:
    """Number the objects that stand on `plane`, leaving out what is more than `max_height` metres above it."""
    depth = _denoised(depth, plane.noise)
    image = LabelImage(depth, camera_matrix, np.zeros(depth.shape, np.uint16), {})
    focal = camera_matrix[0, 0]
    table_from_pixel = (plane.table_from_camera[:3, :3] @ np.linalg.inv(camera_matrix)).astype(np.float32)
    heights = _coordinate(table_from_pixel[2], depth, 0, 0) + np.float32(plane.offset)
    heights *= (depth > 0) & (depth < MAX_DEPTH) & (heights < max_height)
    raised = heights > SEED_HEIGHT
    if not raised.any():
        return image

    window = pad_window(window_of(raised), 2 + int(focal / FOOT_MARGIN))
    top, left = window[0].start, window[1].start
    x, y = (_coordinate(row, depth[window], left, top) for row in table_from_pixel[:2])
    cloud = _OrganisedCloud(x, y, heights[window], depth[window])
    labels = _cluster_pixels(cloud, focal, plane.noise)
    windows = _merge_and_filter(labels, cloud, focal)
    blocked = labels > 0
    blocked[[0, -1]] = blocked[:, [0, -1]] = True
    for label, box in windows.items():
        own, unlabelled = cloud.crop(box), labels[box] == 0
        mask = (labels[box] == label).view(np.uint8)
        mask |= _within_rim(mask, own) & unlabelled
        mask |= _floor_and_holes(mask, blocked[box], own) & unlabelled
        rows, columns = box
        in_image = np.s_[top + rows.start : top + rows.stop, left + columns.start : left + columns.stop]
        np.copyto(image.labels[in_image], label, where=mask.view(bool))
        image.windows[label] = in_image
    return image


def window_of(mask: Mask) -> Window:
    """The tightest window round a mask."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return np.s_[top : top + height, left : left + width]


def pad_window(window: Window, margin: int) -> Window:
    """A window with a margin of pixels; indexing clips its far sides."""
    rows, columns = (slice(max(side.start - margin, 0), side.stop + margin) for side in window)
    return rows, columns


def _denoised(depth: Depth, noise: float) -> Depth:
    """Closing fills holes and a median filter lessens noise; neither invents a depth across an edge."""
    depth = np.where((depth > 0) & (depth < np.inf), depth, 0).astype(np.float32, copy=False)
    for kernel in HOLE_KERNELS:
        if (missing := depth == 0).any():
            cv2.copyTo(cv2.morphologyEx(depth, cv2.MORPH_CLOSE, kernel), missing.view(np.uint8), depth)
    median = cv2.medianBlur(depth, 3)
    is_detail = cv2.absdiff(depth, median) > DETAIL + DETAIL_SIGMAS * noise  # a corner, or a thin rim
    return cv2.copyTo(depth, is_detail.view(np.uint8), median)


def _coordinate(row: Vector, depth: Depth, left: int, top: int) -> Floats:
    """One coordinate of every pixel's point, given its `row` of the matrix from pixels to rays.

    The tracker runs this on every frame, where the whole back-projection would cost three times as much.
    """
    rows = np.arange(depth.shape[0], dtype=np.float32) + top
    columns = np.arange(depth.shape[1], dtype=np.float32) + left
    return (row[0] * columns + (row[1] * rows + row[2])[:, None]) * depth


def _cluster_pixels(cloud: _OrganisedCloud, focal: float, noise: float) -> Labels:
    """Each pixel above the table takes the label of the occupancy grid's cell under it."""
    x, y, z, depth = cloud
    stride = max(1, round(focal / GRID_FOCAL))
    seeds = _seed_pixels(depth, z > SEED_HEIGHT, stride)
    if not len(seeds):
        return np.zeros(depth.shape, np.uint16)
    spacing = stride * float(depth.take(seeds).mean()) / focal
    grid = OccupancyGrid.under(x.take(seeds), y.take(seeds), max(FINEST_CELL, spacing))
    above = z > min(FOOT_HEIGHT + FOOT_SIGMAS * noise, SEED_HEIGHT)

    @cache
    def free() -> Binary:
        thinned = cloud.crop(np.s_[::stride, ::stride])
        on_table = ~above[::stride, ::stride] & (thinned.depth > 0)
        return grid.rasterise(thinned.x[on_table], thinned.y[on_table])

    def has_rim(cells: Binary) -> bool:
        own = seeds[cells[grid.cells(x.take(seeds), y.take(seeds))] > 0]
        return fit_rim(x.take(own), y.take(own), z.take(own)) is not None

    return grid.look_up(cluster_cells(grid, free, has_rim), x, y) * above


def _seed_pixels(depth: Depth, raised: Mask, stride: int) -> Indices:
    """Flat indices of the raised pixels that fill the occupancy grid, thinned to `stride`.

    Near edges are all kept, as a rim may be one pixel wide. Flying pixels, which a depth camera strews between a near
    and a far surface, are left out, as they would bridge two objects.
    """
    chosen = cv2.dilate(depth, SQUARE) - depth > DEPTH_EDGE
    flying = chosen & (depth - cv2.erode(depth, SQUARE) > DEPTH_EDGE)
    chosen[::stride, ::stride] = True
    return np.flatnonzero(chosen & raised & ~flying)


def _merge_and_filter(labels: Labels, cloud: _OrganisedCloud, focal: float) -> dict[int, Window]:
    """The window of each label that is an object. In place, fragments take their object's label and specks get 0."""
    bins = int(labels.max()) + 1
    counts = cv2.calcHist([labels], [0], None, [bins], [0, bins]).ravel()
    counts[0] = 0
    if np.count_nonzero(counts) > MAX_CLUSTERS:
        counts[np.argsort(-counts)[MAX_CLUSTERS:]] = 0
        labels *= (counts > 0)[labels]
    largest_first = np.argsort(-counts)[: np.count_nonzero(counts)].tolist()
    windows: dict[int, Window] = {}
    for label in largest_first:
        mask = labels == label
        box = window_of(mask)
        heights = cloud.z[box][mask[box]]
        pixel_width = cv2.mean(cloud.depth[box], mask[box].view(np.uint8))[0] / focal
        area = len(heights) * pixel_width**2
        owner = _other_half(labels, cloud, label, box, windows) if area > MIN_AREA else 0
        if not owner and area < FRAGMENT_AREA and heights.min() > SEED_HEIGHT:
            around = pad_window(box, 2)
            owner = _nearest_touching(labels[around], cloud.crop(around), label, windows)
        is_high = np.count_nonzero(heights > MIN_HEIGHT) >= max(MIN_HIGH_PIXELS, MIN_HIGH_SHARE * len(heights))
        if owner:
            labels[mask] = owner
            windows[owner] = window_of(labels == owner)
        elif area >= MIN_AREA and is_high:
            windows[label] = box
        else:
            labels[box] *= ~mask[box]
    return windows


def _other_half(labels: Labels, cloud: _OrganisedCloud, label: int, box: Window, known: dict[int, Window]) -> int:
    """The known object with which a cluster makes one round rim, or 0.

    A thin wall shows no pixel where it is seen edge on, which parts a vessel's near side from its far side.
    """
    top = cloud.z[box][labels[box] == label].max()
    for other, window in known.items():
        sides = list(zip(pad_window(box, 2), window, strict=True))
        if any(a.start >= b.stop or b.start >= a.stop for a, b in sides):
            continue
        rows, columns = (slice(min(a.start, b.start), max(a.stop, b.stop)) for a, b in sides)
        x, y, z, _ = cloud.crop((rows, columns))
        halves = labels[rows, columns] == other, labels[rows, columns] == label
        if abs(z[halves[0]].max() - top) > TOP_BAND:
            continue
        upper = (halves[0] | halves[1]) & (z > top - 2 * TOP_BAND)
        rim = fit_rim(x[upper], y[upper], z[upper])
        if rim and all(np.median(rim.residuals(x[half], y[half])) < 1 for half in halves):
            return other
    return 0


def _nearest_touching(labels: Labels, cloud: _OrganisedCloud, label: int, known: dict[int, Window]) -> int:
    """The nearest known object that touches a fragment in the image and is close on the table, or 0."""
    fragment = labels == label
    touching = cv2.dilate(fragment.view(np.uint8), SQUARE, iterations=2).view(bool) & np.isin(labels, list(known))
    if not touching.any():
        return 0
    distances = np.hypot(cloud.x[touching] - cloud.x[fragment].mean(), cloud.y[touching] - cloud.y[fragment].mean())
    return int(labels[touching][distances.argmin()]) if distances.min() < FRAGMENT_REACH else 0


def _within_rim(mask: Binary, cloud: _OrganisedCloud) -> Binary:
    """What is seen through a round rim, which belongs to its vessel even if the rim is too thin to show all round."""
    x, y, z, _ = cloud
    highest = cv2.minMaxLoc(z, mask)[1]
    top = mask.view(bool) & (z > highest - TOP_BAND)
    opening = hull(top.view(np.uint8)) > fill_components(mask)
    if np.count_nonzero(opening) > MIN_OPENING * mask.size and (rim := fit_rim(x[top], y[top], z[top])):
        on_rim = top & (rim.residuals(x, y) < 1)
        return hull(on_rim.view(np.uint8))
    return np.zeros_like(mask)


def _floor_and_holes(mask: Binary, blocked: Mask, cloud: _OrganisedCloud) -> Mask:
    """The gaps in a mask that belong to it: missing depth, and a vessel's floor, which is as low as the table.

    The table seen through a handle is a gap too, but it lies outside the footprint that the object surrounds.
    `blocked` marks the pixels past which the object may go on unseen.
    """
    walls = mask | (blocked & hull(mask).view(bool))
    gaps = close_and_fill(walls) > walls
    holes = gaps & (cloud.depth == 0)
    if np.count_nonzero(gaps) < MIN_GAPS * gaps.size:
        return holes
    stride = max(1, int(np.sqrt(mask.size / FLOOR_SAMPLES)))
    sampled = np.zeros(mask.shape, bool)
    sampled[::stride, ::stride] = mask[::stride, ::stride]
    if not sampled.any():
        return holes
    footprint = OccupancyGrid.under(cloud.x[sampled], cloud.y[sampled], FINEST_CELL)
    footprint = replace(footprint, occupied=hull(footprint.occupied))
    inset = footprint.inset()
    well_inside = footprint.look_up(inset, cloud.x, cloud.y) > max(FLOOR_INSET, FLOOR_SHARE * inset.max())
    count, pieces = cv2.connectedComponents(gaps.view(np.uint8))
    is_floor = np.bincount(pieces[gaps & well_inside], minlength=count) > 0
    return holes | (gaps & is_floor[pieces])
