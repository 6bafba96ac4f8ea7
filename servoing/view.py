"""One frame with its object's mask."""

from typing import NamedTuple

import cv2
import numpy as np

from servoing.arrays import CameraMatrix, Depth, Mask, Rgb

MIN_PIXELS = 40  # a smaller mask holds no shape
MIN_DEPTH_SHARE = 0.3  # of the mask that needs depth for depth to be used; glass and shiny metal give less
MAX_DEPTH = 20.0  # metres; depth beyond it was given in millimetres


class View(NamedTuple):
    """RGB uint8 (h, w, 3), a bool mask (h, w), the 3x3 camera matrix, and depth in metres (0 unknown) or None."""

    rgb: Rgb
    mask: Mask
    camera_matrix: CameraMatrix
    depth: Depth | None = None


def object_view(rgb: Rgb, mask: Mask | None, camera_matrix: CameraMatrix, depth: Depth | None = None) -> View | None:
    """The frame checked and cropped to its mask's box, or None if the mask is all but empty.

    The view has no depth if too little of the mask has any.
    """
    rgb, camera_matrix = np.asarray(rgb), np.asarray(camera_matrix, float)
    if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8:
        raise ValueError(f"The image must be RGB uint8 of shape (height, width, 3), not {rgb.dtype} {rgb.shape}.")
    if camera_matrix.shape != (3, 3) or not np.isfinite(camera_matrix).all() or (camera_matrix.diagonal() <= 0).any():
        raise ValueError("The camera matrix must be 3x3: [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with fx and fy > 0.")
    for name, image in (("mask", mask), ("depth image", depth)):
        if image is not None and np.shape(image) != rgb.shape[:2]:
            raise ValueError(f"The {name} has shape {np.shape(image)} but the image has {rgb.shape[:2]}. Align them.")
    if mask is None:
        return None
    mask = np.ascontiguousarray(mask, bool)
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    box = np.s_[top : top + height, left : left + width]
    if np.count_nonzero(mask[box]) < MIN_PIXELS:
        return None
    shifted = camera_matrix - np.array([[0, 0, left], [0, 0, top], [0, 0, 0]])
    if depth is not None:
        depth = _checked_depth(np.asarray(depth)[box], mask[box])
    return View(rgb[box], mask[box], shifted, depth)


def _checked_depth(depth: np.ndarray, mask: Mask) -> Depth | None:
    known = np.isfinite(depth) & (depth > 0)
    near = known & (depth < MAX_DEPTH)
    is_all_too_far = (known & mask).any() and not (near & mask).any()
    if depth.dtype.kind != "f" or is_all_too_far:
        raise ValueError("Depth must be floating-point metres. For millimetres, pass depth / 1000.")
    if np.count_nonzero(near & mask) < max(MIN_PIXELS, MIN_DEPTH_SHARE * np.count_nonzero(mask)):
        return None
    return np.where(near, depth, 0).astype(np.float32, copy=False)


def resized(
    image: np.ndarray, camera_matrix: CameraMatrix, factor: float, interpolation: int
) -> tuple[np.ndarray, CameraMatrix]:
    """An image at about `factor` times its size, and its camera matrix. `interpolation` is one of OpenCV's."""
    height, width = image.shape[:2]
    size = max(round(width * factor), 1), max(round(height * factor), 1)
    x, y = size[0] / width, size[1] / height
    zoom = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
    return cv2.resize(image, size, interpolation=interpolation), zoom @ camera_matrix
