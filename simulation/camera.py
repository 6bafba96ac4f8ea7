"""Pinhole cameras: x right, y down, z forward, with pixel centres at whole coordinates."""

import numpy as np
from numpy.typing import ArrayLike

from simulation.arrays import CameraMatrix, Pose


def pinhole(width: int, height: int, vertical_field_deg: float = 55.0) -> CameraMatrix:
    """The 3x3 camera matrix of an image of that size in pixels."""
    focal = height / 2 / np.tan(np.radians(vertical_field_deg) / 2)
    return np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])


def look_at(eye: ArrayLike, target: ArrayLike) -> Pose:
    """4x4 `camera_from_world` of an upright camera at `eye` that looks at `target`, both (3,) metres.

    The world's +Z is up. Straight down, +X is up in the image.
    """
    position = np.asarray(eye, float)
    aim = np.asarray(target, float)
    forward = aim - position
    forward /= np.linalg.norm(forward)
    is_vertical = abs(forward[2]) >= 1 - 1e-9
    right = np.cross(forward, [1, 0, 0] if is_vertical else [0, 0, 1])
    right /= np.linalg.norm(right)
    camera_from_world = np.eye(4)
    camera_from_world[:3, :3] = right, np.cross(forward, right), forward
    camera_from_world[:3, 3] = -camera_from_world[:3, :3] @ position
    return camera_from_world
