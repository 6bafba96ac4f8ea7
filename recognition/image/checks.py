"""Checks of images that callers pass in."""

import numpy as np
from numpy.typing import NDArray


def check_picture(rgb: NDArray) -> None:
    """Raise ValueError unless this is an RGB image."""
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
        raise ValueError(f"A picture must be (height, width, 3) uint8 RGB, not {rgb.shape} {rgb.dtype}.")
