"""Normalised grey levels: the features of Mansur and Kuno's Method 3."""

import cv2
import numpy as np

from recognition.arrays import Floats, Rgb
from recognition.image.resize import resize

PAPER_SIZE = (140, 120)  # width and height, px
FLAT = 1e-3  # of full scale: an image with less contrast is not stretched any further


def normalised_intensity(rgb: Rgb, size: tuple[int, int] = PAPER_SIZE) -> Floats:
    """(h, w) grey levels of zero mean and unit variance, of the image resized to `size`, which is (w, h)."""
    grey = cv2.cvtColor(resize(rgb, size), cv2.COLOR_RGB2GRAY).astype(np.float32) / 255
    return (grey - grey.mean()) / max(float(grey.std()), FLAT)
