"""Shapes made of blocks: slabs and the tray."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from simulation.shape import Shape

TRAY_COLOUR = (58, 84, 110)
TRAY_LIP = (0.008, 0.006)  # metres wide, and high above the tray's floor
_QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
_BLOCK_FACES = _QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def slab(low: ArrayLike, high: ArrayLike, texture: np.ndarray) -> Shape:
    """A block between two corners, with the texture stretched over its top."""
    corners = _corners(low, high)
    return Shape(corners, _BLOCK_FACES, _corners((0, 1, 0), (1, 0, 0))[:, :2], texture, (corners,))


def tray(size: tuple[float, float], floor: float) -> Shape:
    """A tray with a low lip, centred on the origin and lying on z = 0; `floor` is its floor's thickness."""
    (x, y), (lip, rise) = np.divide(size, 2), TRAY_LIP
    blocks = [_corners((-x, -y, 0), (x, y, floor))]
    for (x0, y0), (x1, y1) in (((-x, -y), (lip - x, y)), ((-x, -y), (x, lip - y))):
        side = _corners((x0, y0, floor), (x1, y1, floor + rise))
        blocks += [side, side * (-1, -1, 1)]
    vertices = np.concatenate(blocks)
    faces = np.concatenate([_BLOCK_FACES + 8 * index for index in range(len(blocks))])
    return Shape(vertices, faces, np.zeros((len(vertices), 2)), np.array([[TRAY_COLOUR]], np.uint8), tuple(blocks))


def _corners(low: ArrayLike, high: ArrayLike) -> np.ndarray:
    return np.array(list(product(*np.array([low, high], float).T)))
