"""Resizing without aliasing. Stored models depend on these exact pixels."""

import cv2
from numpy.typing import NDArray


def resize(image: NDArray, size: tuple[int, int]) -> NDArray:
    """The (h, w) or (h, w, channels) image at `size`, which is (width, height) in px."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:  # halving is the quick way down
        half = (image.shape[1] // 2, image.shape[0] // 2)
        image = cv2.resize(image, half, interpolation=cv2.INTER_LINEAR)
    shrinks = image.shape[1] >= size[0] and image.shape[0] >= size[1]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def shrink(image: NDArray, side: int) -> NDArray:
    """The image with its longer side at most `side` px. One that is small enough is returned as it is."""
    factor = side / max(image.shape[:2])
    if factor >= 1:
        return image
    return resize(image, (max(round(image.shape[1] * factor), 1), max(round(image.shape[0] * factor), 1)))
