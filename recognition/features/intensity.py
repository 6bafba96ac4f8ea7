"""Normalised grey levels: the features of Mansur and Kuno's Method 3."""

import cv2
import numpy as np
from numpy.typing import NDArray

PAPER_SIZE = (140, 120)  # width and height, px
FLAT = 1e-3  # of full scale: a picture with less contrast is not stretched any further


def resized(image: NDArray, size: tuple[int, int]) -> NDArray:
    """The image at (width, height), without aliasing."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        half = (image.shape[1] // 2, image.shape[0] // 2)
        image = cv2.resize(image, half, interpolation=cv2.INTER_LINEAR)
    shrinks = image.shape[1] >= size[0] and image.shape[0] >= size[1]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def normalised_intensity(rgb: NDArray, size: tuple[int, int] = PAPER_SIZE) -> NDArray:
    """(height, width) grey levels of zero mean and unit variance, whatever the lighting."""
    grey = cv2.cvtColor(resized(rgb, size), cv2.COLOR_RGB2GRAY).astype(np.float32) / 255
    return (grey - grey.mean()) / max(float(grey.std()), FLAT)


def shrunk(image: NDArray, side: int) -> NDArray:
    """The image with its longer side at most `side` px."""
    factor = side / max(image.shape[:2])
    if factor >= 1:
        return image
    return resized(image, (max(round(image.shape[1] * factor), 1), max(round(image.shape[0] * factor), 1)))
