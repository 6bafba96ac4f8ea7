"""Checks on the arrays that users pass in, with messages that name the conversion."""

import numpy as np
from numpy.typing import ArrayLike

from recognition.arrays import CameraMatrix, Depth, Rgb
from robot_stack.errors import InputError
from robot_stack.files.units import MAX_MEDIAN_DEPTH, is_too_far


def checked_rgb(rgb: ArrayLike) -> Rgb:
    """`rgb` as a contiguous (h, w, 3) uint8 array."""
    image = np.asarray(rgb)
    if image.ndim != 3 or image.shape[2] != 3 or not image.size:
        raise InputError(
            f"rgb must have shape (height, width, 3), not {image.shape}. Read a file with "
            "robot_stack.read_picture(path); convert grey or RGBA with cv2.cvtColor."
        )
    if image.dtype != np.uint8:
        raise InputError(f"rgb must be uint8, not {image.dtype}. For 0 to 1, use (rgb * 255).round().astype(np.uint8).")
    return np.ascontiguousarray(image)


def checked_depth(depth: ArrayLike, shape: tuple[int, ...]) -> Depth:
    """(h, w) float32 metres with 0 where unknown, for a colour image of `shape`."""
    values = np.asarray(depth)
    conversion = "For millimetres, pass depth.astype(np.float32) / 1000."
    if values.dtype.kind != "f":
        raise InputError(f"depth must be float metres, not {values.dtype}. {conversion}")
    if values.shape != shape[:2]:
        raise InputError(
            f"depth has shape {values.shape} and the colour image {shape[:2]}. Align depth to the colour camera."
        )
    metres = np.where(np.isfinite(values) & (values > 0), values, 0).astype(np.float32, copy=False)
    if is_too_far(metres):
        raise InputError(f"depth must be in metres, but most of it is over {MAX_MEDIAN_DEPTH:g}. {conversion}")
    return metres


def checked_camera_matrix(camera_matrix: ArrayLike) -> CameraMatrix:
    """`camera_matrix` as (3, 3) pinhole intrinsics in pixels."""
    matrix = np.asarray(camera_matrix, float)
    if not (
        matrix.shape == (3, 3)
        and np.isfinite(matrix).all()
        and min(matrix[0, 0], matrix[1, 1]) > 0
        and np.allclose(matrix[2], (0, 0, 1))
    ):
        raise InputError(
            "camera_matrix must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], in pixels. "
            "For a ROS CameraInfo, pass np.reshape(info.k, (3, 3))."
        )
    return matrix
