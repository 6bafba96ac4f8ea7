"""Principal orientation glyphs (Pandya et al., section IV-A): one stroke a cell, along its strongest edge."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from servoing.histograms import orientation_votes

BINS = 9
FULL_STROKE = 0.45  # contrast of a straight edge through a cell that draws a stroke at three quarters of full strength
INSIDE = 0.5  # share of the grey range that is left to texture; the rest keeps the outline whatever the colour


class Pog(NamedTuple):
    """For each of (rows, columns) cells, the bin with most votes, and their strength from 0 to 255; both uint8."""

    bins: np.ndarray
    strengths: np.ndarray


def segmented(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The object's grey levels, float32 up to 1, on black."""
    grey = cv2.cvtColor(np.ascontiguousarray(rgb), cv2.COLOR_RGB2GRAY).astype(np.float32)
    return (1 - INSIDE + grey * np.float32(INSIDE / 255)) * np.asarray(mask, bool)


def pog(grey: np.ndarray, cell: int = 16) -> Pog:
    """The POG of a float32 image. As in HOG, a pixel shares its vote among the nearest bins and cells."""
    slopes, angles = cv2.cartToPolar(cv2.Sobel(grey, -1, 1, 0, scale=1 / 8), cv2.Sobel(grey, -1, 0, 1, scale=1 / 8))
    rows, columns = (_cell_shares(size, cell) for size in grey.shape)
    votes = rows @ orientation_votes(angles / np.pi, slopes, BINS) @ columns.T
    around = votes + (np.roll(votes, 1, axis=0) + np.roll(votes, -1, axis=0)) * 0.8
    strengths = np.tanh(around.max(axis=0) / (FULL_STROKE * cell))
    return Pog(around.argmax(axis=0).astype(np.uint8), np.round(255 * strengths).astype(np.uint8))


def glyph_image(features: Pog, cell: int = 16) -> np.ndarray:
    """The strokes drawn `cell` pixels wide, float32 from 0 to 1."""
    rows, columns = features.bins.shape
    strokes = _strokes(cell)[features.bins] * (features.strengths / np.float32(255))[..., None, None]
    return strokes.transpose(0, 2, 1, 3).reshape(rows * cell, columns * cell)


def glyph_picture(rgb: np.ndarray, mask: np.ndarray, cell: int = 8) -> np.ndarray:
    """The glyph image of a frame's object, as grey uint8 of the frame's size, to look at."""
    height, width = np.shape(mask)
    return np.round(255 * glyph_image(pog(segmented(rgb, mask), cell), cell)[:height, :width]).astype(np.uint8)


@cache
def _cell_shares(size: int, cell: int) -> np.ndarray:
    middles = np.arange(0, size, cell) + (cell - 1) / 2
    return np.maximum(1 - np.abs(np.arange(size) - middles[:, None]) / cell, 0).astype(np.float32)


@cache
def _strokes(cell: int) -> np.ndarray:
    """(BINS, cell, cell): a line through the middle, across each bin's gradient."""
    y, x = np.indices((cell, cell)) - (cell - 1) / 2
    angles = np.arange(BINS)[:, None, None] * np.pi / BINS
    across = np.abs(x * np.cos(angles) + y * np.sin(angles))
    return (np.clip(1.25 - across, 0, 1) * np.clip(cell / 2 + 0.5 - np.hypot(x, y), 0, 1)).astype(np.float32)
