"""Camera poses about an object: goals, their twins under a symmetry, motion and error.

A symmetry is the smallest turn about the object's +Z, in degrees, that leaves its shape alike: 0 for a round
object, 180 for a box, 360 for one that looks different from every side.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import expm

ROUND = 0
ASYMMETRIC = 360
RING_STEP_DEG = 30
GOAL_DISTANCE = 0.30  # metres: a wine bottle still fits the view
GOAL_ELEVATION_DEG = 62.0  # high enough to see most handles from every side


class PoseError(NamedTuple):
    """Metres between the translations, degrees between the rotations, metres between the cameras."""

    translation: float
    rotation_deg: float
    camera_position: float


def pose_of(rotation: np.ndarray, translation: ArrayLike) -> np.ndarray:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation, translation
    return pose


def rotation_by(rotation_vector: ArrayLike) -> np.ndarray:
    """3x3 from axis times radians. OpenCV's is many times quicker than scipy's for a single rotation."""
    return cv2.Rodrigues(np.asarray(rotation_vector, float))[0]


def rotation_vector(rotation: np.ndarray) -> np.ndarray:
    return cv2.Rodrigues(rotation)[0].ravel()


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(float(np.sqrt(vector @ vector)), 1e-12)


def frame_at(origin: np.ndarray, z_axis: np.ndarray, towards_x: np.ndarray) -> np.ndarray:
    """The frame with that +Z whose +X is as near to `towards_x` as it can be."""
    z = unit(z_axis)
    x = unit(towards_x - (towards_x @ z) * z)
    y = z[[1, 2, 0]] * x[[2, 0, 1]] - z[[2, 0, 1]] * x[[1, 2, 0]]
    return pose_of(np.array([x, y, z]).T, origin)


def turned(camera_from_object: np.ndarray, angle: float) -> np.ndarray:
    """The object turned about its own +Z, in radians."""
    return camera_from_object @ pose_of(rotation_by([0, 0, angle]), 0)


def orbit_pose(distance: float, elevation_deg: float, azimuth_deg: float = 0.0, roll_deg: float = 0.0) -> np.ndarray:
    """`camera_from_object` of a camera that looks at the origin; at azimuth 0 it is on the object's +X side."""
    sin, cos = np.sin(np.radians(elevation_deg)), np.cos(np.radians(elevation_deg))
    upright = np.array([[0, 1, 0], [sin, 0, -cos], [-cos, 0, -sin]])
    rolled = rotation_by([0, 0, -np.radians(roll_deg)]) @ upright
    return turned(pose_of(rolled, [0, 0, distance]), -np.radians(azimuth_deg))


def default_goal() -> np.ndarray:
    return orbit_pose(GOAL_DISTANCE, GOAL_ELEVATION_DEG)


def goal_ring(goal: np.ndarray, step_deg: int = RING_STEP_DEG) -> list[np.ndarray]:
    """The goal, and its copies as the camera goes round the object's vertical axis."""
    return [turned(goal, -np.radians(azimuth)) for azimuth in range(0, 360, step_deg)]


def checked_pose(pose: ArrayLike) -> np.ndarray:
    """A goal as a 4x4 array, or a ValueError."""
    matrix = np.array(pose, float)
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all():
        raise ValueError(f"A goal is a 4x4 camera_from_object of finite numbers, not an array of {matrix.shape}.")
    rotation = matrix[:3, :3]
    rigid = np.allclose(rotation.T @ rotation, np.eye(3), atol=0.01) and np.linalg.det(rotation) > 0
    if not rigid or not np.allclose(matrix[3], [0, 0, 0, 1]):
        raise ValueError("The goal is not a rigid pose: it needs a rotation at the top left and a last row of 0 0 0 1.")
    if matrix[2, 3] <= 0:
        raise ValueError("The goal puts the object behind the camera. Give camera_from_object, with z forward.")
    return pose_of(rotation_by(rotation_vector(rotation)), matrix[:3, 3])


def checked_motion(current_from_previous: ArrayLike) -> np.ndarray:
    """A camera's motion between two frames as a 4x4 array, or a ValueError."""
    matrix = np.array(current_from_previous, float)
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all():
        raise ValueError(f"A motion is a 4x4 current_from_previous of finite numbers, not an array of {matrix.shape}.")
    return matrix


def turn_towards(pose: np.ndarray, goal: np.ndarray) -> float:
    """Radians to turn the object about its +Z to bring its rotation nearest to the goal's."""
    relative = pose[:3, :3].T @ goal[:3, :3]
    return float(np.arctan2(relative[1, 0] - relative[0, 1], relative[0, 0] + relative[1, 1]))


def nearest_twin(pose: np.ndarray, goal: np.ndarray, symmetry_deg: int) -> np.ndarray:
    """Of the poses that show the same shape as `pose`, the one nearest to the goal."""
    turn, period = turn_towards(pose, goal), np.radians(symmetry_deg)
    return turned(pose, turn if symmetry_deg == ROUND else period * round(turn / period))


def pose_error(pose: np.ndarray, goal: np.ndarray, symmetry_deg: int = ASYMMETRIC) -> PoseError:
    """How far `camera_from_object` is from the goal, less any turn that the shape cannot show."""
    twin = nearest_twin(pose, goal, symmetry_deg)
    rotation, goal_rotation = twin[:3, :3], goal[:3, :3]
    return PoseError(
        float(np.linalg.norm(twin[:3, 3] - goal[:3, 3])),
        float(np.degrees(np.linalg.norm(rotation_vector(goal_rotation @ rotation.T)))),
        float(np.linalg.norm(rotation.T @ twin[:3, 3] - goal_rotation.T @ goal[:3, 3])),
    )


def offset(pose: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """(6,) shift and rotation that the object lacks, in the camera's frame.

    The turn about its vertical is kept apart from the tilt, so that the camera goes round the object and not over it.
    """
    turn = turn_towards(pose, goal)
    tilt = rotation_vector(goal[:3, :3] @ turned(pose, turn)[:3, :3].T)
    return np.concatenate([goal[:3, 3] - pose[:3, 3], tilt + turn * pose[:3, 2]])


def rescaled(pose: np.ndarray, factor: float) -> np.ndarray:
    """The pose from which an object `factor` times as large gives the same image."""
    return pose_of(pose[:3, :3], pose[:3, 3] * factor)


def displaced(pose: np.ndarray, rotation: ArrayLike, shift: ArrayLike) -> np.ndarray:
    """The object rotated about its origin by a rotation vector, then shifted, both in the camera's frame."""
    return pose_of(rotation_by(rotation) @ pose[:3, :3], pose[:3, 3] + shift)


def twist_at(point: np.ndarray, twist: np.ndarray) -> np.ndarray:
    """The same motion, with the linear velocity of a point in the camera's frame in place of the camera's own."""
    return np.concatenate([twist[:3] + np.cross(twist[3:], point), twist[3:]])


def moved(camera_from_object: np.ndarray, twist: np.ndarray, dt: float) -> np.ndarray:
    """The pose after the camera has followed a twist, given in its own frame, for `dt` seconds."""
    vx, vy, vz, wx, wy, wz = -dt * np.asarray(twist, float)
    return expm(np.array([[0, -wz, wy, vx], [wz, 0, -wx, vy], [-wy, wx, 0, vz], [0, 0, 0, 0]])) @ camera_from_object
