"""Principal orientation glyphs (Pandya et al., section IV-A): HOG reduced to one stroke a cell, its strongest edge."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from servoing.arrays import FloatImage, Floats, Mask, Matrix, Rgb
from servoing.histograms import orientation_votes

BINS = 9
FULL_STROKE = 0.45  # contrast of a straight edge through a cell that draws a stroke at three quarters of full strength
TEXTURE_SHARE = 0.5  # of the grey range; the rest keeps the outline whatever the colour
NEIGHBOUR_WEIGHT = 0.8  # of the two adjacent bins' votes, so that an edge between two bins still wins
STROKE_HALF_WIDTH = 1.25  # pixels


class Pog(NamedTuple):
    """For each of (rows, columns) cells, the bin with most votes, and their strength from 0 to 255."""

    bins: NDArray[np.uint8]
    strengths: NDArray[np.uint8]


def segmented(rgb: Rgb, mask: Mask) -> FloatImage:
    """The object's grey levels, float32 up to 1, on black."""
    grey = cv2.cvtColor(np.ascontiguousarray(rgb), cv2.COLOR_RGB2GRAY).astype(np.float32)
    return (1 - TEXTURE_SHARE + grey * np.float32(TEXTURE_SHARE / 255)) * np.asarray(mask, bool)


def image_gradient(image: FloatImage) -> tuple[FloatImage, FloatImage]:
    """The gradient's magnitude per pixel, and its direction in radians from 0 to 2 pi."""
    return cv2.cartToPolar(cv2.Sobel(image, -1, 1, 0, scale=1 / 8), cv2.Sobel(image, -1, 0, 1, scale=1 / 8))


def pog(grey: FloatImage, cell: int = 16) -> Pog:
    """The POG of a float32 image, in cells `cell` pixels wide.

    As in HOG, a pixel shares its vote among the nearest bins and cells.
    """
    magnitudes, angles = image_gradient(grey)
    rows, columns = (_cell_weights(size, cell) for size in grey.shape)
    votes = rows @ orientation_votes(angles / np.pi, magnitudes, BINS) @ columns.T
    smoothed = votes + (np.roll(votes, 1, axis=0) + np.roll(votes, -1, axis=0)) * NEIGHBOUR_WEIGHT
    strengths = np.tanh(smoothed.max(axis=0) / (FULL_STROKE * cell))
    return Pog(smoothed.argmax(axis=0).astype(np.uint8), np.round(255 * strengths).astype(np.uint8))


def glyph_image(features: Pog, cell: int = 16) -> FloatImage:
    """(rows * cell, columns * cell) the strokes drawn, float32 from 0 to 1."""
    rows, columns = features.bins.shape
    strengths = features.strengths / np.float32(255)
    strokes = _strokes(cell)[features.bins] * strengths[..., None, None]
    return strokes.transpose(0, 2, 1, 3).reshape(rows * cell, columns * cell)


def glyph_picture(rgb: Rgb, mask: Mask, cell: int = 8) -> NDArray[np.uint8]:
    """(h, w) the glyph image of a frame's object, as grey levels, to look at."""
    height, width = np.shape(mask)
    glyphs = glyph_image(pog(segmented(rgb, mask), cell), cell)
    return np.round(255 * glyphs[:height, :width]).astype(np.uint8)


def shrink_and_blur(image: FloatImage, shrink: int, sigma: float) -> FloatImage:
    """The image `shrink` times smaller, under a Gaussian of `sigma` of its original pixels."""
    small = cv2.resize(image, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (0, 0), sigma / shrink)


@cache
def _cell_weights(size: int, cell: int) -> Matrix:
    """(cells, size) bilinear weight of each pixel in each cell, along one axis."""
    centres = np.arange(0, size, cell) + (cell - 1) / 2
    distances = np.abs(np.arange(size) - centres[:, None])
    return np.maximum(1 - distances / cell, 0).astype(np.float32)


@cache
def _strokes(cell: int) -> Floats:
    """(BINS, cell, cell): a line through the middle, across each bin's gradient."""
    y, x = np.indices((cell, cell)) - (cell - 1) / 2
    angles = np.arange(BINS)[:, None, None] * np.pi / BINS
    across = x * np.cos(angles) + y * np.sin(angles)
    line = np.clip(STROKE_HALF_WIDTH - abs(across), 0, 1)
    disc = np.clip(cell / 2 + 0.5 - np.hypot(x, y), 0, 1)
    return (line * disc).astype(np.float32)
