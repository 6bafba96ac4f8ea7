"""Camera poses about an object: goals, equivalent poses under a symmetry, motion and error.

A pose is a 4x4 `camera_from_object` unless it is named otherwise. Yaw is rotation about the object's +Z. A symmetry is
the smallest yaw, in degrees, that leaves the shape alike: 0 for a round object, 180 for a box, 360 for one that looks
different from every side.

What the control loop calls works on plain matrices: for one rotation, OpenCV is many times quicker than scipy.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import expm

from servoing.arrays import Matrix, Pose, Twist, Vector

ROUND = 0
ASYMMETRIC = 360
RING_STEP_DEG = 30
GOAL_DISTANCE = 0.30  # metres: a wine bottle still fits the view
GOAL_ELEVATION_DEG = 62.0  # high enough to see most handles from every side
ORTHONORMAL_WITHIN = 0.01  # admits a rotation that was typed to two or three decimals


class PoseError(NamedTuple):
    """Metres between the translations, degrees between the rotations, metres between the cameras."""

    translation: float
    rotation_deg: float
    camera_position: float


def pose_of(rotation: Matrix, translation: ArrayLike) -> Pose:
    """The 4x4 transform of a 3x3 rotation and a (3,) translation."""
    pose = np.eye(4)
    pose[:3, :3] = rotation
    pose[:3, 3] = translation
    return pose


def rotation_by(rotation_vector: ArrayLike) -> Matrix:
    """The 3x3 matrix of a (3,) axis times radians."""
    return cv2.Rodrigues(np.asarray(rotation_vector, float))[0]


def rotation_vector(rotation: Matrix) -> Vector:
    """The (3,) axis times radians of a 3x3 matrix."""
    return cv2.Rodrigues(rotation)[0].ravel()


def unit(vector: Vector) -> Vector:
    """The vector at length 1; zero stays zero."""
    return vector / max(float(np.sqrt(vector @ vector)), 1e-12)


def frame_at(origin: Vector, z_axis: Vector, towards_x: Vector) -> Pose:
    """The frame with that origin and +Z whose +X is as near to `towards_x` as it can be. All are (3,)."""
    z = unit(z_axis)
    x = unit(towards_x - (towards_x @ z) * z)
    y = z[[1, 2, 0]] * x[[2, 0, 1]] - z[[2, 0, 1]] * x[[1, 2, 0]]  # np.cross, without its overhead
    return pose_of(np.array([x, y, z]).T, origin)


def turned(camera_from_object: Pose, angle: float) -> Pose:
    """The object yawed by an angle in radians."""
    return camera_from_object @ pose_of(rotation_by([0, 0, angle]), 0)


def orbit_pose(distance: float, elevation_deg: float, azimuth_deg: float = 0.0, roll_deg: float = 0.0) -> Pose:
    """The pose of a camera that looks at the origin from `distance` metres; at azimuth 0 it is on the +X side."""
    from scipy.spatial.transform import RigidTransform, Rotation  # slow to import, and no controller needs it

    rotation = Rotation.from_euler("ZXZ", [-roll_deg, 90 + elevation_deg, -90 - azimuth_deg], degrees=True)
    return RigidTransform.from_components([0, 0, distance], rotation).as_matrix()


def default_goal() -> Pose:
    """The goal of the built-in categories."""
    return orbit_pose(GOAL_DISTANCE, GOAL_ELEVATION_DEG)


def goal_ring(goal: Pose, step_deg: int = RING_STEP_DEG) -> list[Pose]:
    """The goal, and its copies as the camera goes round the object's vertical axis."""
    return [turned(goal, -np.radians(azimuth)) for azimuth in range(0, 360, step_deg)]


def checked_pose(pose: ArrayLike) -> Pose:
    """A goal as a 4x4 array with an exact rotation, or a ValueError."""
    matrix = _checked_rigid(pose, "goal", "camera_from_object")
    if matrix[2, 3] <= 0:
        raise ValueError("The goal puts the object behind the camera. Give camera_from_object, with z forward.")
    return pose_of(rotation_by(rotation_vector(matrix[:3, :3])), matrix[:3, 3])


def checked_motion(current_from_previous: ArrayLike) -> Pose:
    """A camera's motion between two frames as a 4x4 array, or a ValueError."""
    return _checked_rigid(current_from_previous, "motion", "current_from_previous")


def _checked_rigid(pose: ArrayLike, noun: str, frames: str) -> Pose:
    matrix = np.array(pose, float)
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all():
        raise ValueError(f"A {noun} is a 4x4 {frames} of finite numbers, not an array of {matrix.shape}.")
    rotation = matrix[:3, :3]
    is_orthonormal = np.allclose(rotation.T @ rotation, np.eye(3), atol=ORTHONORMAL_WITHIN)
    if not (is_orthonormal and np.linalg.det(rotation) > 0 and np.allclose(matrix[3], [0, 0, 0, 1])):
        raise ValueError(
            f"The {noun} is not a rigid pose: it needs a rotation at the top left and a last row of 0 0 0 1."
        )
    return matrix


def yaw_towards(pose: Pose, goal: Pose) -> float:
    """Radians to yaw the object to bring its rotation nearest to the goal's."""
    relative = pose[:3, :3].T @ goal[:3, :3]
    return float(np.arctan2(relative[1, 0] - relative[0, 1], relative[0, 0] + relative[1, 1]))


def nearest_equivalent(pose: Pose, goal: Pose, symmetry_deg: int) -> Pose:
    """Of the poses that are equivalent to `pose` under the symmetry, the one nearest to the goal."""
    yaw = yaw_towards(pose, goal)
    if symmetry_deg == ROUND:
        return turned(pose, yaw)
    period = np.radians(symmetry_deg)
    return turned(pose, period * round(yaw / period))


def pose_error(pose: Pose, goal: Pose, symmetry_deg: int = ASYMMETRIC) -> PoseError:
    """How far the pose is from the goal, less any yaw that the shape cannot show."""
    nearest = nearest_equivalent(pose, goal, symmetry_deg)
    rotation, translation = nearest[:3, :3], nearest[:3, 3]
    goal_rotation, goal_translation = goal[:3, :3], goal[:3, 3]
    angle = np.linalg.norm(rotation_vector(goal_rotation @ rotation.T))
    camera_shift = rotation.T @ translation - goal_rotation.T @ goal_translation
    return PoseError(
        translation=float(np.linalg.norm(translation - goal_translation)),
        rotation_deg=float(np.degrees(angle)),
        camera_position=float(np.linalg.norm(camera_shift)),
    )


def is_within(pose: Pose, goal: Pose, metres: float, degrees: float, symmetry_deg: int = ASYMMETRIC) -> bool:
    """Whether `pose_error` is under both bounds."""
    error = pose_error(pose, goal, symmetry_deg)
    return error.translation < metres and error.rotation_deg < degrees


def error_vector(pose: Pose, goal: Pose) -> Vector:
    """(6,) translation (m) and rotation vector (rad) that take the object to the goal, in the camera's frame.

    Yaw is kept apart from tilt, so that the camera goes round the object and not over it.
    """
    yaw = yaw_towards(pose, goal)
    tilt = rotation_vector(goal[:3, :3] @ turned(pose, yaw)[:3, :3].T)
    return np.concatenate([goal[:3, 3] - pose[:3, 3], tilt + yaw * pose[:3, 2]])


def rescaled(pose: Pose, factor: float) -> Pose:
    """The pose from which an object `factor` times as large gives the same image."""
    return pose_of(pose[:3, :3], pose[:3, 3] * factor)


def displaced(pose: Pose, rotation: ArrayLike, shift: ArrayLike) -> Pose:
    """The object rotated about its origin by a rotation vector, then shifted in metres, both in the camera's frame."""
    return pose_of(rotation_by(rotation) @ pose[:3, :3], pose[:3, 3] + np.asarray(shift))


def twist_at(point: Vector, twist: Twist) -> Twist:
    """The same motion, with the linear velocity of a (3,) point in the camera's frame in place of the camera's own."""
    linear, angular = twist[:3], twist[3:]
    velocity = linear + np.cross(angular, point)
    return np.concatenate([velocity, angular])


def moved(camera_from_object: Pose, twist: Twist, dt: float) -> Pose:
    """The pose after the camera has followed a twist, given in its own frame, for `dt` seconds."""
    vx, vy, vz, wx, wy, wz = -dt * np.asarray(twist, float)
    generator = np.array([[0, -wz, wy, vx], [wz, 0, -wx, vy], [-wy, wx, 0, vz], [0, 0, 0, 0]])
    return expm(generator) @ camera_from_object
