"""The sRGB transfer function (IEC 61966-2-1), between stored values and linear light."""

import numpy as np
from numpy.typing import NDArray

from recognition.arrays import Floats


def decode_srgb(signal: Floats) -> Floats:
    """Linear light from sRGB values, both from 0 to 1, of any shape."""
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def encode_srgb(light: Floats) -> NDArray[np.uint8]:
    """8-bit sRGB from linear light of any shape, clipped to 0 to 1."""
    light = np.clip(light, 0, 1)
    signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.rint(255 * signal).astype(np.uint8)
