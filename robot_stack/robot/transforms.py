"""Rigid transforms and points in the robot's base frame. Poses are 4x4, lengths metres and angles radians."""

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from recognition.arrays import Floats, Mask, Points, Pose, Vector
from robot_stack.robot.protocol import Frame

UP = np.array([0.0, 0.0, 1.0])
HAND_RADIUS = 0.1  # metres from the tool's origin to the hand's far corners, about
METRES_PER_RADIAN = 0.25  # weighs a turn against a shift: at 0.6 m/s the tool turns at up to 2.4 rad/s


def transformed(a_from_b: Pose, points: Floats) -> Floats:
    """(..., 3) points of frame b, in frame a."""
    return points @ a_from_b[:3, :3].T + a_from_b[:3, 3]


def swept(poses: Floats, points: Points) -> Floats:
    """(m, n, 3): where n points of a body are at each of its (m, 4, 4) poses."""
    return points @ poses[:, :3, :3].transpose(0, 2, 1) + poses[:, None, :3, 3]


def shifted(pose: Pose, by: ArrayLike) -> Pose:
    """The pose translated by a vector of its parent frame."""
    moved = pose.copy()
    moved[:3, 3] += np.asarray(by)
    return moved


def rotation_about(rotation_vector: Vector, point: Vector) -> Pose:
    """The transform that rotates about an axis through `point`."""
    rotation = np.eye(4)
    rotation[:3, :3] = cv2.Rodrigues(rotation_vector)[0]
    return shifted(rotation, point - rotation[:3, :3] @ point)


def turned(pose: Pose, angle: float, about: Vector) -> Pose:
    """The pose after a turn about the vertical through a point."""
    return rotation_about(angle * UP, about) @ pose


def tilt_of(normal: Vector) -> Vector:
    """The rotation vector that takes the vertical to a unit normal."""
    return Rotation.align_vectors(normal, UP)[0].as_rotvec()


def displacement(start: Pose, end: Pose) -> Vector:
    """(6,) translation and rotation vector, in the parent frame's axes, that take one pose to another."""
    rotation = Rotation.from_matrix(end[:3, :3] @ start[:3, :3].T, assume_valid=True)
    return np.concatenate([end[:3, 3] - start[:3, 3], rotation.as_rotvec()])


def angle_between(a: Pose, b: Pose) -> float:
    """Of the rotation from one pose to another."""
    return float(np.arccos(np.clip((np.sum(a[:3, :3] * b[:3, :3]) - 1) / 2, -1, 1)))


def azimuth(point: Vector) -> float:
    """The bearing of a point from the base, anticlockwise from x."""
    return float(np.arctan2(point[1], point[0]))


def heading(angle: float) -> Vector:
    """The level unit vector of a bearing."""
    return np.array([np.cos(angle), np.sin(angle), 0.0])


def viewpoint(target: Vector, distance: float, elevation_deg: float, facing: float) -> Pose:
    """`base_from_camera` of an upright camera that looks down at `target`, along the heading `facing`."""
    elevation = np.radians(elevation_deg)
    forward, right = np.cos(elevation) * heading(facing) - np.sin(elevation) * UP, heading(facing - np.pi / 2)
    pose = np.eye(4)
    pose[:3] = np.column_stack([right, np.cross(forward, right), forward, target - distance * forward])
    return pose


def between(start: Pose, end: Pose, stride: float) -> Floats:
    """(n, 4, 4) poses along the straight move, `start` apart; the hand's far corners move about `stride` each."""
    shift, turn = displacement(start, end).reshape(2, 3)
    count = int((np.linalg.norm(shift) + HAND_RADIUS * np.linalg.norm(turn)) / stride) + 1
    shares = np.arange(1, count + 1)[:, None] / count
    poses = np.tile(start, (count, 1, 1))
    poses[:, :3, :3] = Rotation.from_rotvec(shares * turn).as_matrix() @ start[:3, :3]
    poses[:, :3, 3] += shares * shift
    return poses


def point_cloud(frame: Frame, mask: Mask | None = None, stride: int = 1) -> Points:
    """The points that a frame measured within the mask, in the base frame, with the depth noise filtered."""
    depth = cv2.medianBlur(frame.depth, 5)[::stride, ::stride]
    known = depth > 0
    rows, columns = np.nonzero(known if mask is None else known & mask[::stride, ::stride])
    return pixel_points(frame, columns * stride, rows * stride, depth[rows, columns])


def pixel_points(frame: Frame, columns: Floats, rows: Floats, depths: Floats) -> Floats:
    """(..., 3) points of the base frame that lie at these depths behind these pixels."""
    (fx, _, cx), (_, fy, cy) = frame.camera_matrix[:2]
    in_camera = np.stack([(columns - cx) / fx * depths, (rows - cy) / fy * depths, depths], axis=-1)
    return transformed(frame.base_from_camera, in_camera)


def rays_to_height(frame: Frame, columns: Floats, rows: Floats, z: float) -> tuple[Points, Vector]:
    """Where the rays of some pixels meet the level plane at height `z`, and at what depths; very far if they miss."""
    eye = frame.base_from_camera[:3, 3]
    rays = pixel_points(frame, columns, rows, np.ones(np.broadcast(rows, columns).shape)).reshape(-1, 3) - eye
    depths = (eye[2] - z) / np.maximum(-rays[:, 2], 1e-6)
    return eye + rays * depths[:, None], depths


def project(frame: Frame, points: Points) -> tuple[np.ndarray, np.ndarray, Vector]:
    """The indices of the points that fall within a frame, their (2, n) rows and columns, and their depths."""
    image_from_base = frame.camera_matrix @ np.linalg.inv(frame.base_from_camera)[:3]
    x, y, z = image_from_base[:, :3].astype(points.dtype) @ points.T + image_from_base[:, 3:].astype(points.dtype)
    height, width = frame.depth.shape
    inside = np.flatnonzero((z > 0) & (x >= 0) & (x < (width - 1) * z) & (y >= 0) & (y < (height - 1) * z))
    depths = z[inside]
    return inside, np.rint([y[inside] / depths, x[inside] / depths]).astype(int), depths
