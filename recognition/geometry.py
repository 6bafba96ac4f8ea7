"""The pinhole camera model and rigid transforms of point clouds."""

from typing import NamedTuple

import numpy as np

from recognition.arrays import CameraMatrix, Depth, Floats, Indices, Mask, Pixels, Points, Pose, Rgb

NEAR_PLANE = 0.01  # metres; a point nearer than this, or behind the camera, is projected as if it were here


class PosedView(NamedTuple):
    """Colour, mask and depth of one object, with the camera that took them."""

    rgb: Rgb
    mask: Mask
    depth: Depth
    camera_matrix: CameraMatrix
    camera_from_object: Pose


def back_project(columns: Floats | Indices, rows: Floats | Indices, depths: Floats, matrix: CameraMatrix) -> Points:
    """(n, 3) float32 points in the camera's frame, of (n,) pixel coordinates and their depths in metres."""
    (fx, _, cx), (_, fy, cy) = matrix[:2]
    return np.array([(columns - cx) / fx * depths, (rows - cy) / fy * depths, depths], np.float32).T


def project(points: Points, matrix: CameraMatrix) -> Pixels:
    """(n, 2) pixel coordinates of points in the camera's frame."""
    return points @ matrix[:2].T / np.maximum(points[:, 2:], NEAR_PLANE)


def transform(a_from_b: Pose, points: Points) -> Points:
    """(n, 3) points given in frame b, in frame a."""
    return points @ a_from_b[:3, :3].T + a_from_b[:3, 3]


def crop_matrix(matrix: CameraMatrix, left: int, top: int) -> CameraMatrix:
    """The intrinsics of a crop whose first pixel is at (`left`, `top`)."""
    return matrix - np.array([[0, 0, left], [0, 0, top], [0, 0, 0]])
