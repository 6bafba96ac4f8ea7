"""Pinhole cameras: x right, y down, z forward, with pixel centres at whole coordinates."""

import numpy as np
from numpy.typing import ArrayLike


def pinhole(width: int, height: int, vertical_field_deg: float = 55.0) -> np.ndarray:
    """The 3x3 camera matrix."""
    focal = height / 2 / np.tan(np.radians(vertical_field_deg) / 2)
    return np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])


def look_at(eye: ArrayLike, target: ArrayLike) -> np.ndarray:
    """`camera_from_world` of an upright camera; the world's +Z is up. Straight down, +X is up in the image."""
    forward = np.subtract(target, eye, dtype=float)
    forward /= np.linalg.norm(forward)
    right = np.cross(forward, [0, 0, 1] if abs(forward[2]) < 1 - 1e-9 else [1, 0, 0])
    right /= np.linalg.norm(right)
    camera_from_world = np.eye(4)
    camera_from_world[:3, :3] = right, np.cross(forward, right), forward
    camera_from_world[:3, 3] = -camera_from_world[:3, :3] @ np.asarray(eye)
    return camera_from_world
