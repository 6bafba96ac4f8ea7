"""Point-to-plane ICP of an upright object's point cloud to a segment's, from many initial yaws at once."""

from typing import NamedTuple

import numpy as np

from recognition.arrays import Floats, Indices, Matrix, Points, Vector
from recognition.tabletop.surface_model import SurfaceModel

YAWS = 36
POINTS = 160  # of the segment's cloud
MODEL_POINTS = 1000  # of the model's, which give the initial translation
ITERATIONS = 5
TOLERANCE = 0.004  # metres between a point and the surface that it lies on, sensor noise included
DAMPING = np.diag([0.02, 0.02, 0.3])  # a flat face says nothing of sliding along it; the table fixes the height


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
