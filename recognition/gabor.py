"""Gabor energy maps: the features of Mansur and Kuno's Method 2."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.intensity import normalised_intensity

ORIENTATIONS = 4
WAVELENGTHS = tuple(np.geomspace(4.0, 16.0, 8))  # px; the paper gives only their number
SIGMA_PER_WAVELENGTH = 0.56  # a bandwidth of one octave
BORDER = 20  # px of mirrored image on each side, so that the FFT does not wrap edges around


def gabor_maps(rgb: NDArray) -> NDArray:
    """(4, 120, 140) Gabor energy at 0°, 45°, 90° and 135°: the maximum over 8 scales.

    Each map has unit length. An angle is that of the wave's direction, from x towards y.
    """
    grey = np.pad(normalised_intensity(rgb), BORDER, mode="symmetric")
    spectrum = cv2.dft(grey, flags=cv2.DFT_COMPLEX_OUTPUT)
    maps = np.zeros((ORIENTATIONS, *grey.shape), np.float32)
    for strongest, filters in zip(maps, _bank(grey.shape), strict=True):
        for response in filters:
            wave = cv2.idft(spectrum * response, flags=cv2.DFT_SCALE).view(np.complex64)[..., 0]
            np.maximum(strongest, np.abs(wave), out=strongest)
    maps = maps[:, BORDER:-BORDER, BORDER:-BORDER]
    return maps / np.maximum(np.linalg.norm(maps, axis=(1, 2), keepdims=True), 1e-6)


def frequency_response(
    fx: NDArray, fy: NDArray, wavelength: float, angle: float, sigma_per_wavelength: float
) -> NDArray:
    """Gain of a complex Gabor filter at frequencies in cycles a pixel: a Gaussian off centre."""
    offset = (fx - np.cos(angle) / wavelength) ** 2 + (fy - np.sin(angle) / wavelength) ** 2
    return np.exp(-2 * (np.pi * sigma_per_wavelength * wavelength) ** 2 * offset)


@cache
def _bank(shape: tuple[int, int]) -> NDArray:
    """(orientations, scales, height, width, 2) gains, repeated for real and imaginary parts."""
    fx, fy = np.meshgrid(np.fft.fftfreq(shape[1]), np.fft.fftfreq(shape[0]))
    gains = [
        [frequency_response(fx, fy, length, angle, SIGMA_PER_WAVELENGTH) for length in WAVELENGTHS]
        for angle in np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS
    ]
    return np.repeat(np.array(gains, np.float32)[..., None], 2, axis=-1)
