"""Point-to-plane ICP of an upright object's point cloud to a segment's, from many initial yaws at once."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from recognition.arrays import Floats, Indices, Matrix, Points, Vector
from recognition.tabletop.surface_model import SurfaceModel, group_means

YAWS = 36
POINTS = 160  # of the segment's cloud
MODEL_POINTS = 1000  # of the model's, which give the initial translation
ITERATIONS = 5
TOLERANCE = 0.004  # metres between a point and the surface that it lies on, sensor noise included
DAMPING = np.diag([0.02, 0.02, 0.3])  # a flat face says nothing of sliding along it; the table fixes the height

FINE_POINTS, FINE_MODEL_POINTS = 1000, 12000
FINE_ITERATIONS = 6
# Holds x, y, z, yaw and the two stretches, each in metres at the rim, where the points leave them free.
FINE_PRIOR = np.diag([0.1, 0.1, 30, 0.1, 5, 5]) * 1e-3
RESIDUAL_VOXEL = 0.012  # metres: the errors within one are averaged, which takes out the sensor's noise
RESIDUAL_QUANTILE = 0.75  # of those averages; the rest may be flying pixels


class PlanarPoses(NamedTuple):
    """Poses on the table: (n,) `yaws` in radians and (n, 3) `translations` in metres."""

    yaws: Vector
    translations: Matrix

    def take(self, chosen: Indices | list[int]) -> PlanarPoses:
        """The chosen poses."""
        return PlanarPoses(self.yaws[chosen], self.translations[chosen])

    @property
    def rotations(self) -> Floats:
        """(n, 3, 3) `table_from_object`."""
        cos, sin, zero = np.cos(self.yaws), np.sin(self.yaws), np.zeros_like(self.yaws)
        return np.stack([cos, -sin, zero, sin, cos, zero, zero, zero, zero + 1], -1, dtype=np.float32).reshape(-1, 3, 3)


class Deviation(NamedTuple):
    """How a segment differs from a model, in metres.

    Attributes:
        radius: By which it is wider, on each side.
        height: By which it is taller.
        residual: The distance from the model, once that is stretched by both, within which most of it lies.
    """

    radius: float
    height: float
    residual: float


def register(surface: SurfaceModel, cloud: Points, eye: Vector) -> PlanarPoses:
    """The translation that best fits the model to the cloud at each of `YAWS` yaws, with Cauchy weights.

    Args:
        surface: The model.
        cloud: (n, 3) metres in the table's frame, in shuffled order.
        eye: (3,) the camera's position in that frame.
    """
    poses = _initial_poses(surface, cloud, eye)
    rotations = poses.rotations
    for _ in range(ITERATIONS):
        errors, normals = _correspondences(surface, cloud[:POINTS], poses)
        weights = 1 / (1 + np.vecdot(errors, errors) / (2 * TOLERANCE) ** 2)
        weights /= weights.sum(axis=1, keepdims=True)
        weighted_normals = (normals * weights[..., None]).mT
        gradient = weighted_normals @ np.vecdot(errors, normals)[..., None]
        step = np.linalg.solve(weighted_normals @ normals + DAMPING, gradient)
        translations = poses.translations + (rotations @ step)[..., 0]
        translations[:, 2] = np.clip(translations[:, 2], -TOLERANCE, TOLERANCE)
        poses = PlanarPoses(poses.yaws, translations)
    return poses


def inlier_shares(surface: SurfaceModel, cloud: Points, poses: PlanarPoses) -> Vector:
    """(n,) share of the cloud that lies on the model in each pose."""
    errors, _ = _correspondences(surface, cloud, poses)
    return (np.vecdot(errors, errors) < TOLERANCE**2 + surface.spacing**2).mean(axis=1)


def measure_deviation(surface: SurfaceModel, cloud: Points, eye: Vector, pose: PlanarPoses) -> Deviation:
    """Refine one pose by ICP with two more unknowns, a horizontal and a vertical stretch. See `register`."""
    rotation, translation = pose.rotations[0], pose.translations[0]
    points, normals = surface.points[:FINE_MODEL_POINTS], surface.normals[:FINE_MODEL_POINTS]
    # Only the side of a thin wall that faces the camera may be matched.
    facing = np.vecdot((eye - translation) @ rotation - points, normals) > 0
    points, normals = points[facing], normals[facing]
    if not len(points):
        return Deviation(0.0, 0.0, np.inf)
    tree = KDTree(points, balanced_tree=False)
    radius = max(float(np.ptp(surface.points[:, :2], axis=0).min()) / 2, TOLERANCE)
    local = (cloud[:FINE_POINTS] - translation) @ rotation
    deviation = np.zeros(6)
    for _ in range(FINE_ITERATIONS):
        distances, nearest = tree.query(local)
        normal = normals[nearest]
        errors = np.vecdot(local - points[nearest], normal)
        (x, y, z), (nx, ny, nz) = local.T, normal.T
        turn, widen, heighten = (x * ny - y * nx) / radius, (x * nx + y * ny) / radius, z * nz / surface.height
        jacobian = np.column_stack([normal, turn, widen, heighten])
        weights = 1 / (1 + (distances / TOLERANCE) ** 2)
        weighted = jacobian.T * (weights / weights.sum())
        step = np.linalg.solve(weighted @ jacobian + FINE_PRIOR, weighted @ errors - FINE_PRIOR @ deviation)
        stretch = 1 + step[[4, 4, 5]] / [radius, radius, surface.height]
        local = (local - step[:3]) @ Rotation.from_euler("z", step[3] / radius).as_matrix() / stretch
        deviation += step
    _, nearest = tree.query(local)
    errors = np.vecdot(local - points[nearest], normals[nearest])
    voxel_errors, voxel = group_means(errors[:, None], np.floor(local / RESIDUAL_VOXEL) @ [1 << 20, 1 << 10, 1])
    residual = np.quantile(abs(voxel_errors[voxel]), RESIDUAL_QUANTILE)
    return Deviation(float(deviation[4]), float(deviation[5]), float(residual))


def _initial_poses(surface: SurfaceModel, cloud: Points, eye: Vector) -> PlanarPoses:
    """At each yaw, the centroid of the model's side that faces the camera is put on the cloud's."""
    yaws = np.linspace(0, 2 * np.pi, YAWS, endpoint=False)
    rotations = PlanarPoses(yaws, np.zeros((YAWS, 3))).rotations
    centroid = cloud.mean(axis=0)
    toward_eye = (eye - centroid) / np.linalg.norm(eye - centroid)
    visibility = np.maximum((toward_eye @ rotations) @ surface.normals[:MODEL_POINTS].T, 0) + 1e-6
    visible_centroids = visibility @ surface.points[:MODEL_POINTS] / visibility.sum(axis=1, keepdims=True)
    translations = centroid - np.matvec(rotations, visible_centroids)
    translations[:, 2] = 0
    return PlanarPoses(yaws, translations)


def _correspondences(surface: SurfaceModel, cloud: Points, poses: PlanarPoses) -> tuple[Floats, Floats]:
    """(poses, n, 3) from the nearest model point to each point of the cloud, and its normal, in the object's frame."""
    local = (cloud - poses.translations[:, None]).astype(np.float32) @ poses.rotations
    nearest = surface.nearest(local)
    return local - surface.points[nearest], surface.normals[nearest]
