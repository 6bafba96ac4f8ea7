"""Grouping points into objects by the ground that they cover, seen from straight above.

From above, a cup's rim, walls, floor and handle are one patch, and an object that hides another
in the image stands clear of it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

FINEST_CELL = 0.003  # metres
BORDER = 4  # empty cells round a grid
NECK_LEVELS = (0.007, 0.011, 0.015, 0.019, 0.023, 0.027, 0.032)  # metres: half widths at which necks are looked for
LEAST_BODY = 0.019  # metres: half width of the thinnest thing that is split off; a handle is thinner
BODY_TO_NECK = 1.2
HIDDEN_REACH = 0.025  # metres by which an object may go on behind what is seen of it
SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Footprint:
    """A grid on the table: `corner` is the (x, y) of its first cell, and `cell` their size in metres."""

    covered: np.ndarray
    corner: np.ndarray
    cell: float

    @classmethod
    def under(cls, x: np.ndarray, y: np.ndarray, cell: float) -> Footprint:
        """The ground under some points, with the gaps between them closed and rings filled."""
        corner = (np.floor(np.array([x.min(), y.min()]) / cell) - BORDER) * cell
        columns, rows = (((v - low) / cell + 0.5).astype(np.intp) for v, low in zip((x, y), corner, strict=True))
        covered = np.zeros((rows.max() + 1 + BORDER, columns.max() + 1 + BORDER), np.uint8)
        covered[rows, columns] = 1
        return cls(cv2.erode(filled(cv2.dilate(covered, SQUARE)), SQUARE), corner, cell)

    def inset(self) -> np.ndarray:
        """How far each cell is from the edge of what is covered, in metres."""
        return cv2.distanceTransform(self.covered, cv2.DIST_L2, 5) * self.cell

    def middle(self) -> np.ndarray:
        """(x, y) of the middle of the widest part, which a handle does not shift."""
        inset = self.inset()
        return self.corner + self.cell * np.argwhere(inset >= 0.75 * inset.max()).mean(axis=0)[::-1]

    def marked(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """A grid like this one, with 1 in the cells under some points."""
        grid = np.zeros_like(self.covered)
        grid[self.cells(x, y)] = 1
        return grid

    def cells(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The row and column under each of some points; the border takes what is off the grid."""
        cells = ((np.array([x, y]).T - self.corner) / self.cell + 0.5).astype(np.intp)
        columns, rows = cells.clip(0, np.subtract(self.covered.shape[::-1], 1)).T
        return rows, columns

    def look_up(self, grid: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The value of `grid` under each pixel of the float32 images `x` and `y`; 0 off the grid."""
        columns, rows = ((v - float(low)) * float(1 / self.cell) for v, low in zip((x, y), self.corner, strict=True))
        return cv2.remap(grid, columns, rows, cv2.INTER_NEAREST)


def filled(mask: np.ndarray) -> np.ndarray:
    """A uint8 mask with what it encloses."""
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(mask.copy(), outlines, -1, 1, cv2.FILLED)


def hull(mask: np.ndarray) -> np.ndarray:
    """The convex hull of a uint8 mask that is not empty."""
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.fillConvexPoly(np.zeros_like(mask), cv2.convexHull(np.concatenate(outlines)), 1)


def patches(footprint: Footprint, bare: Callable[[], np.ndarray], is_round: Callable[[np.ndarray], bool]) -> np.ndarray:
    """A uint16 grid that numbers each object's cells, and a margin round them, from 1.

    Objects that touch make one patch with a neck, and are parted there. As a boot's own shaft hides its instep,
    a neck counts only where the table is seen beside it, or if it sets off something with a round top.

    Args:
        bare: gives the grid of cells where the table is seen.
        is_round: whether what stands on the true cells of a grid has a round top.
    """
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(
        cv2.dilate(footprint.covered, SQUARE), connectivity=4, ltype=cv2.CV_16U
    )
    inset = footprint.inset()
    pending = [(label, np.s_[y : y + h, x : x + w]) for label, (x, y, w, h, _) in enumerate(boxes)][1:]
    while pending:
        label, window = pending.pop()
        patch = labels[window] == label
        if max(patch.shape) * footprint.cell < 4 * LEAST_BODY:
            continue
        if not (parts := _parts(inset[window], patch)):
            continue
        if not any(is_round(_placed(part, window, labels.shape)) for part in parts):
            covered = footprint.covered[window] & patch
            unseen = hull(covered) > cv2.dilate(bare()[window], SQUARE)
            near = cv2.distanceTransform(1 - covered, cv2.DIST_L2, 3) * footprint.cell < HIDDEN_REACH
            parts = _parts(replace(footprint, covered=covered | (unseen & near)).inset(), patch)
        for part in parts:
            labels[window][part] = count
            pending.append((count, window))
            count += 1
    return labels


def _placed(part: np.ndarray, window: tuple[slice, slice], shape: tuple[int, ...]) -> np.ndarray:
    grid = np.zeros(shape, np.uint8)
    grid[window] = part
    return grid


def _parts(inset: np.ndarray, patch: np.ndarray) -> list[np.ndarray]:
    """A patch cut at its necks; nothing if it has none. A cell goes to the body whose edge is nearest."""
    bodies = _bodies(inset * patch)
    distances = [cv2.distanceTransform((~body).view(np.uint8), cv2.DIST_L2, 5) for body in bodies]
    return [patch & (np.argmin(distances, axis=0) == index) for index in range(len(bodies))]


def _bodies(inset: np.ndarray) -> list[np.ndarray]:
    """Masks of the wide parts that a neck joins; none if there is only one."""
    widest = inset.max()
    for level in NECK_LEVELS:
        wide = max(LEAST_BODY, BODY_TO_NECK * level)
        if wide > widest:
            break
        count, cores = cv2.connectedComponents((inset > level).view(np.uint8))
        if count > 2 and len(kept := np.unique(cores[inset >= wide])) > 1:
            return [cores == core for core in kept]
    return []
