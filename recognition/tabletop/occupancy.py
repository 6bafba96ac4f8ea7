"""Clustering points into objects on a top-down occupancy grid, and splitting clusters that touch.

From above, a cup's rim, walls, floor and handle are one connected component, and an object that occludes another
in the image stands clear of it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.arrays import Floats, Indices, Labels, Mask, Matrix, Vector
from recognition.image.morphology import fill_components

type Binary = NDArray[np.uint8]  # (h, w) 0 or 1: a mask as OpenCV takes it

FINEST_CELL = 0.003  # metres
BORDER = 4  # empty cells round a grid
CORE_SHARE = 0.75  # of the greatest inset, from which cells count towards the middle
NECK_LEVELS = (0.007, 0.011, 0.015, 0.019, 0.023, 0.027, 0.032)  # metres: half widths at which necks are looked for
MIN_BODY = 0.019  # metres: half width of the thinnest object that is split off; a handle is thinner
BODY_TO_NECK = 1.2  # least ratio of their widths
OCCLUDED_REACH = 0.025  # metres by which an object may go on behind what is seen of it
SQUARE = np.ones((3, 3), np.uint8)

TOP_BAND = 0.008  # metres below its highest points: an object's rim, lid or cap
RIM_QUANTILE = 0.98  # of the points' heights; what is higher is noise
SECTORS = 24
MIN_SECTORS = 16  # in which the outline must follow the circle; a handle or a neighbour may take the rest
RIM_TOLERANCE, RIM_TOLERANCE_SHARE = 0.002, 0.03  # metres, and share of the radius, by which it may stray
CIRCLE_REFITS = 5


@dataclass(frozen=True, eq=False)
class OccupancyGrid:
    """A grid on the table: `corner` is the (x, y) of its first cell, and `cell` their size, in metres."""

    occupied: Binary
    corner: Vector
    cell: float

    @classmethod
    def under(cls, x: Vector, y: Vector, cell: float) -> Self:
        """The footprint of (n,) points, with the gaps between them closed and rings filled."""
        corner = (np.floor(np.array([x.min(), y.min()]) / cell) - BORDER) * cell
        columns = ((x - corner[0]) / cell + 0.5).astype(np.intp)
        rows = ((y - corner[1]) / cell + 0.5).astype(np.intp)
        occupied = np.zeros((rows.max() + 1 + BORDER, columns.max() + 1 + BORDER), np.uint8)
        occupied[rows, columns] = 1
        return cls(close_and_fill(occupied), corner, cell)

    def inset(self) -> Matrix:
        """The distance transform: metres from each cell to the nearest free one."""
        return cv2.distanceTransform(self.occupied, cv2.DIST_L2, 5) * self.cell

    def middle(self) -> Vector:
        """(x, y) of the middle of the widest part, which a handle does not shift."""
        inset = self.inset()
        core = np.argwhere(inset >= CORE_SHARE * inset.max())
        return self.corner + self.cell * core.mean(axis=0)[::-1]

    def rasterise(self, x: Vector, y: Vector) -> Binary:
        """A grid like this one, with 1 in the cells under (n,) points."""
        grid = np.zeros_like(self.occupied)
        grid[self.cells(x, y)] = 1
        return grid

    def cells(self, x: Vector, y: Vector) -> tuple[Indices, Indices]:
        """The row and column under each of (n,) points; the border takes what is off the grid."""
        cells = ((np.array([x, y]).T - self.corner) / self.cell + 0.5).astype(np.intp)
        columns, rows = cells.clip(0, np.subtract(self.occupied.shape[::-1], 1)).T
        return rows, columns

    def look_up(self, grid: np.ndarray, x: Floats, y: Floats) -> np.ndarray:
        """The value of `grid` under each pixel of the (h, w) float32 images `x` and `y`; 0 off the grid."""
        per_metre = float(1 / self.cell)
        columns = (x - float(self.corner[0])) * per_metre
        rows = (y - float(self.corner[1])) * per_metre
        return cv2.remap(grid, columns, rows, cv2.INTER_NEAREST)


class Circle(NamedTuple):
    """On the table, in metres."""

    x: float
    y: float
    radius: float

    def residuals(self, x: Floats, y: Floats) -> Floats:
        """How far outside it each point is, in units of what a round rim may stray."""
        tolerance = RIM_TOLERANCE + RIM_TOLERANCE_SHARE * self.radius
        return (np.hypot(x - self.x, y - self.y) - self.radius) / tolerance


def hull(mask: Binary) -> Binary:
    """The convex hull of a mask that is not empty, from its contours alone, which is quick enough to track with."""
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.fillConvexPoly(np.zeros_like(mask), cv2.convexHull(np.concatenate(outlines)), 1)


def close_and_fill(mask: Binary) -> Binary:
    """A morphological closing that also fills every hole which the dilation encloses."""
    return cv2.erode(fill_components(cv2.dilate(mask, SQUARE)).view(np.uint8), SQUARE)


def fit_rim(x: Vector, y: Vector, z: Vector) -> Circle | None:
    """The outline of the top of (n,) points in the table's frame, if it is one level circle.

    Such a rim or lid marks out exactly one cup, bowl, can or bottle. The fit is Kåsa's, iteratively reweighted,
    to the outermost point of each sector.
    """
    if len(z) < MIN_SECTORS:
        return None
    top = z > np.quantile(z, RIM_QUANTILE) - TOP_BAND
    x, y = x[top].astype(float), y[top].astype(float)
    offsets = x - (x.min() + x.max()) / 2 + 1j * (y - (y.min() + y.max()) / 2)
    farthest_first = np.argsort(-abs(offsets))
    sectors = (np.angle(offsets[farthest_first]) * SECTORS / (2 * np.pi) % SECTORS).astype(int)
    outermost = farthest_first[np.unique(sectors, return_index=True)[1]]
    if len(outermost) < MIN_SECTORS:
        return None
    x, y = x[outermost], y[outermost]
    weights: Vector = np.ones(len(outermost))
    design = np.column_stack([2 * x, 2 * y, weights])
    for _ in range(CIRCLE_REFITS):
        cx, cy, constant = np.linalg.lstsq(design * weights[:, None], (x * x + y * y) * weights)[0]
        circle = Circle(cx, cy, np.sqrt(max(constant + cx * cx + cy * cy, 0)))
        residuals = abs(circle.residuals(x, y))
        weights = 1 / (1 + residuals**2)
    return circle if np.count_nonzero(residuals < 1) >= MIN_SECTORS else None


def cluster_cells(grid: OccupancyGrid, free: Callable[[], Binary], has_rim: Callable[[Binary], bool]) -> Labels:
    """A uint16 grid that numbers each object's cells, and a margin round them, from 1.

    Objects that touch make one connected component with a neck, and are split there. As a boot's own shaft occludes
    its instep, a neck counts only where the table is seen beside it, or if it sets off something with a round top.

    Args:
        grid: The footprint of everything above the table.
        free: Gives the cells in which the table is seen.
        has_rim: Whether what stands on some cells has a round top.
    """
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(
        cv2.dilate(grid.occupied, SQUARE), connectivity=4, ltype=cv2.CV_16U
    )
    inset = grid.inset()
    pending = [(label, np.s_[y : y + h, x : x + w]) for label, (x, y, w, h, _) in enumerate(boxes)][1:]
    while pending:
        label, window = pending.pop()
        component = labels[window] == label
        if max(component.shape) * grid.cell < 4 * MIN_BODY:  # too short for two bodies
            continue
        parts = _split_at_necks(inset[window], component)
        if parts and not any(has_rim(_pasted(part, window, labels.shape)) for part in parts):
            completed = _with_occluded_cells(grid.occupied[window] & component, free()[window], grid.cell)
            parts = _split_at_necks(replace(grid, occupied=completed).inset(), component)
        for part in parts:
            labels[window][part] = count
            pending.append((count, window))
            count += 1
    return labels


def _pasted(part: Mask, window: tuple[slice, slice], shape: tuple[int, ...]) -> Binary:
    grid = np.zeros(shape, np.uint8)
    grid[window] = part
    return grid


def _with_occluded_cells(occupied: Binary, free: Binary, cell: float) -> Binary:
    """A footprint, with the cells near it and within its convex hull in which the table is not seen."""
    unseen = hull(occupied) > cv2.dilate(free, SQUARE)
    near = cv2.distanceTransform(1 - occupied, cv2.DIST_L2, 3) * cell < OCCLUDED_REACH
    return occupied | (unseen & near)


def _split_at_necks(inset: Matrix, component: Mask) -> list[Mask]:
    """The parts of a component; none if it has no neck. A cell goes to the body whose edge is nearest."""
    bodies = _bodies(inset * component)
    if not bodies:
        return []
    distances = [cv2.distanceTransform((~body).view(np.uint8), cv2.DIST_L2, 5) for body in bodies]
    nearest = np.argmin(distances, axis=0)
    return [component & (nearest == index) for index in range(len(bodies))]


def _bodies(inset: Matrix) -> list[Mask]:
    """The wide parts into which an erosion breaks a component; none if there is only one."""
    widest = inset.max()
    for level in NECK_LEVELS:
        wide = max(MIN_BODY, BODY_TO_NECK * level)
        if wide > widest:
            break
        count, cores = cv2.connectedComponents((inset > level).view(np.uint8))
        if count > 2 and len(kept := np.unique(cores[inset >= wide])) > 1:
            return [cores == core for core in kept]
    return []
