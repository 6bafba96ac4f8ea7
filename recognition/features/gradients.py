"""HOG-like channels of gradient orientation, colour channels, and their spatial pooling."""

from functools import lru_cache

import cv2
import numpy as np

from recognition.arrays import Floats, Matrix, Rgb, Vector

FAINT_EDGE = 5.0  # grey levels across two pixels; weaker edges are not amplified any further


def edge_channels(rgb: Rgb, bins: int, *, signed: bool, reach: int) -> Floats:
    """(bins, height, width) edge strength by direction, relative to that within `reach` px.

    Each pixel takes its strongest colour's gradient, and shares it between the two nearest bins. Signed bins tell
    dark-to-light from light-to-dark and cover a whole turn; the others cover half.
    """
    dx, dy = (cv2.split(cv2.Sobel(rgb, cv2.CV_32F, *order, ksize=1)) for order in ((1, 0), (0, 1)))
    gx, gy = dx[0], dy[0]
    energy = gx * gx + gy * gy
    for x, y in zip(dx[1:], dy[1:], strict=True):
        other = x * x + y * y
        stronger = (other > energy).view(np.uint8)
        cv2.copyTo(x, stronger, gx)
        cv2.copyTo(y, stronger, gy)
        np.maximum(energy, other, out=energy)
    local_energy = cv2.blur(cv2.blur(energy, (reach + 1, reach + 1)), (reach + 1, reach + 1))
    strength = (np.sqrt(energy) / (np.sqrt(np.abs(local_energy)) + FAINT_EDGE)).ravel()
    position = cv2.phase(gx, gy).ravel() * np.float32(bins / (2 * np.pi if signed else np.pi))
    below = np.floor(position)
    upper_share = strength * (position - below)

    rows = np.arange(2 * bins + 2) % bins * energy.size
    lower, pixels = below.astype(np.intp), np.arange(energy.size)
    channels = np.zeros(bins * energy.size, np.float32)
    channels[rows[lower] + pixels] = strength - upper_share
    channels[rows[lower + 1] + pixels] = upper_share
    return channels.reshape(bins, *energy.shape)


def rebinned(channels: Floats, bins: int, *, signed: bool) -> Floats:
    """(bins, h, w) from (more bins, h, w) signed edge channels."""
    position = np.arange(len(channels), dtype=np.float32) / len(channels) * bins * (1 if signed else 2)
    apart = np.abs((position - np.arange(bins, dtype=np.float32)[:, None] + bins / 2) % bins - bins / 2)
    return np.tensordot(np.maximum(1 - apart, 0), channels, axes=1)


def lab_channels(rgb: Rgb) -> Floats:
    """(3, height, width) lightness, green to red and blue to yellow, each within ±1."""
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab).transpose(2, 0, 1).astype(np.float32) / 128 - 1


def pooled(channels: Floats, cells: int) -> Floats:
    """(..., cells, cells) Gaussian-weighted means of (..., h, w) channels, which change smoothly as an edge moves."""
    return cell_weights(channels.shape[-2], cells) @ channels @ cell_weights(channels.shape[-1], cells).T


@lru_cache(maxsize=512)
def cell_weights(length: int, cells: int) -> Matrix:
    """(cells, length) each cell's weights along one side; σ is half a cell."""
    apart = (np.arange(length) + 0.5) * cells / length - (np.arange(cells) + 0.5)[:, None]
    weights = np.exp(-2 * apart**2) * (np.abs(apart) < 3)  # denormal floats would slow every product
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def unit(values: Floats) -> Vector:
    """The values as one vector of length 1, or 0 if all are 0."""
    return values.ravel() / (np.linalg.norm(values) + np.float32(1e-6))
