"""Gabor energy maps: the features of Mansur and Kuno's Method 2."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from recognition.arrays import Floats, Rgb
from recognition.features.intensity import normalised_intensity

ORIENTATIONS = 4
WAVELENGTHS = tuple(np.geomspace(4.0, 16.0, 8))  # px; the paper gives only their number
SIGMA_PER_WAVELENGTH = 0.56  # a bandwidth of one octave


def gabor_maps(rgb: Rgb) -> Floats:
    """(4, 120, 140) Gabor energy at 0°, 45°, 90° and 135°: the maximum over 8 scales. Each map has unit length."""
    grey = normalised_intensity(rgb)
    maps = np.max([gabor_energy(grey, wavelength, ORIENTATIONS) for wavelength in WAVELENGTHS], axis=0)
    return maps / np.maximum(np.linalg.norm(maps, axis=(1, 2), keepdims=True), 1e-6)


def gabor_energy(grey: Floats, wavelength: float, orientations: int, stride: int = 1) -> Floats:
    """(orientations, height / stride, width / stride) magnitude of complex Gabor responses, of `wavelength` px.

    The waves' directions are spread over half a turn, from x towards y. A Gabor filter with a round envelope is
    separable, so filtering is one matrix product down the columns and one along the rows.
    """
    down = _filter_matrices(grey.shape[0], wavelength, orientations, stride)[1]
    along = _filter_matrices(grey.shape[1], wavelength, orientations, stride)[0]
    return np.abs(down @ grey.astype(np.complex64) @ along.transpose(0, 2, 1))


@cache
def _filter_matrices(length: int, wavelength: float, orientations: int, stride: int) -> NDArray[np.complex64]:
    """(2, orientations, length / stride, length) the filters' x and y factors, with the borders mirrored."""
    sigma = SIGMA_PER_WAVELENGTH * wavelength
    offsets = np.arange(-np.ceil(3 * sigma), np.ceil(3 * sigma) + 1)
    angles = np.arange(orientations) * np.pi / orientations
    frequencies = np.array([np.cos(angles), np.sin(angles)])[..., None] / wavelength
    taps = np.exp(-0.5 * (offsets / sigma) ** 2 + 2j * np.pi * frequencies * offsets) / (np.sqrt(2 * np.pi) * sigma)
    pixels = np.pad(np.eye(length, dtype=np.float32), ((len(offsets) // 2,) * 2, (0, 0)), mode="symmetric")
    windows = np.lib.stride_tricks.sliding_window_view(pixels, len(offsets), axis=0)[::stride]
    return np.tensordot(taps.astype(np.complex64), windows, axes=(2, 2))
