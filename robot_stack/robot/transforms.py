"""Poses and points in the robot's base frame."""

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from robot_stack.robot.protocol import Frame

UP = np.array([0.0, 0.0, 1.0])


def transformed(a_from_b: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ a_from_b[:3, :3].T + a_from_b[:3, 3]


def shifted(pose: np.ndarray, by: ArrayLike) -> np.ndarray:
    moved = pose.copy()
    moved[:3, 3] += by
    return moved


def turned(pose: np.ndarray, angle: float, about: np.ndarray) -> np.ndarray:
    """The pose after a turn about the vertical through a point."""
    turn = np.eye(4)
    turn[:3, :3] = Rotation.from_rotvec(angle * UP).as_matrix()
    return shifted(turn @ shifted(pose, -about), about)


def angle_between(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.arccos(np.clip((np.sum(a[:3, :3] * b[:3, :3]) - 1) / 2, -1, 1)))


def azimuth(point: np.ndarray) -> float:
    return float(np.arctan2(point[1], point[0]))


def heading(angle: float) -> np.ndarray:
    return np.array([np.cos(angle), np.sin(angle), 0.0])


def viewpoint(target: np.ndarray, distance: float, elevation_deg: float, facing: float) -> np.ndarray:
    """`base_from_camera` of an upright camera that looks down at `target`, along the heading `facing`."""
    elevation = np.radians(elevation_deg)
    forward, right = np.cos(elevation) * heading(facing) - np.sin(elevation) * UP, heading(facing - np.pi / 2)
    pose = np.eye(4)
    pose[:3] = np.column_stack([right, np.cross(forward, right), forward, target - distance * forward])
    return pose


def between(start: np.ndarray, end: np.ndarray, stride: float) -> np.ndarray:
    """(n, 4, 4) poses along the straight move, `start` apart; the tool's far corners move about `stride` each."""
    turn = Rotation.from_matrix(end[:3, :3] @ start[:3, :3].T).as_rotvec()
    shift = end[:3, 3] - start[:3, 3]
    count = int((np.linalg.norm(shift) + 0.1 * np.linalg.norm(turn)) / stride) + 1
    shares = np.arange(1, count + 1)[:, None] / count
    poses = np.tile(start, (count, 1, 1))
    poses[:, :3, :3] = Rotation.from_rotvec(shares * turn).as_matrix() @ start[:3, :3]
    poses[:, :3, 3] += shares * shift
    return poses


def surface_points(frame: Frame, mask: np.ndarray | None = None, stride: int = 1) -> np.ndarray:
    """(n, 3) points that the frame measured, within the mask, with the depth noise filtered."""
    depth = cv2.medianBlur(frame.depth, 5)[::stride, ::stride]
    known = depth > 0
    rows, columns = np.nonzero(known if mask is None else known & mask[::stride, ::stride])
    rays = np.column_stack([columns * stride, rows * stride, np.ones(len(rows))]) @ np.linalg.inv(frame.camera_matrix).T
    return transformed(frame.base_from_camera, rays * depth[rows, columns, None])
