"""Turn the servo's camera twist into the twist that an arm's controller takes.

A twist is (vx, vy, vz, wx, wy, wz), in metres and radians a second. Poses are 4x4.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[np.float64]


def tool_twist(camera_twist: ArrayLike, tool_from_camera: ArrayLike) -> Array:
    """Twist of the tool's origin, in the tool's axes, that gives the camera `camera_twist`.

    Args:
        camera_twist: (6,) twist of the camera in its own frame, as the servo gives it.
        tool_from_camera: (4, 4) hand-eye transform.
    """
    pose = _pose(tool_from_camera, "tool_from_camera")
    linear, angular = _rotated(camera_twist, pose)
    return np.concatenate([linear + np.cross(pose[:3, 3], angular), angular])


def base_twist(camera_twist: ArrayLike, base_from_tool: ArrayLike, tool_from_camera: ArrayLike) -> Array:
    """The same motion in the base's axes: what a geometric Jacobian or `speedl` takes.

    The linear part is the velocity of the tool's origin.

    Args:
        camera_twist: (6,) twist of the camera in its own frame.
        base_from_tool: (4, 4) pose of the tool when the frame was taken.
        tool_from_camera: (4, 4) hand-eye transform.
    """
    twist = tool_twist(camera_twist, tool_from_camera)
    return _rotated(twist, _pose(base_from_tool, "base_from_tool")).ravel()


def _rotated(twist: ArrayLike, pose: Array) -> Array:
    """(2, 3) linear and angular parts of `twist`, turned by the rotation of `pose`."""
    parts = np.asarray(twist, dtype=float)
    if parts.shape != (6,):
        raise ValueError(f"A twist is (vx, vy, vz, wx, wy, wz); this has shape {parts.shape}.")
    return parts.reshape(2, 3) @ pose[:3, :3].T


def _pose(pose: ArrayLike, name: str) -> Array:
    matrix = np.asarray(pose, dtype=float)
    if matrix.shape != (4, 4):
        raise ValueError(f"{name} must be a 4x4 pose; this has shape {matrix.shape}.")
    return matrix
