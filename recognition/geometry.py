"""A view of one object from a known pose, from which its looks and size are learned."""

from typing import NamedTuple

import numpy as np


class PosedView(NamedTuple):
    """Colour, mask and depth of one object, with the camera that took them."""

    rgb: np.ndarray
    mask: np.ndarray
    depth: np.ndarray
    camera_matrix: np.ndarray
    camera_from_object: np.ndarray
