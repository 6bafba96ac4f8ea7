"""Where an upright object would stand, at each yaw, to explain a cloud of points."""

from typing import NamedTuple

import numpy as np

from recognition.tabletop.surface_model import SurfaceModel

YAWS = 36
POINTS = 160  # of the cloud
STEPS = 5
TOLERANCE = 0.004  # metres between a point and the surface that it lies on, sensor noise included
DAMPING = np.diag([0.02, 0.02, 0.3])  # a flat face says nothing of sliding along it; the table fixes the height


class PlanarPoses(NamedTuple):
    """Poses on the table: (n,) `yaws` in radians and (n, 3) `shifts` in metres."""

    yaws: np.ndarray
    shifts: np.ndarray

    def take(self, chosen: np.ndarray | list[int]) -> PlanarPoses:
        return PlanarPoses(self.yaws[chosen], self.shifts[chosen])

    @property
    def rotations(self) -> np.ndarray:
        """(n, 3, 3) `table_from_object`."""
        cos, sin, zero = np.cos(self.yaws), np.sin(self.yaws), np.zeros_like(self.yaws)
        return np.stack([cos, -sin, zero, sin, cos, zero, zero, zero, zero + 1], -1, dtype=np.float32).reshape(-1, 3, 3)


def stances(surface: SurfaceModel, cloud: np.ndarray, eye: np.ndarray) -> PlanarPoses:
    """The best place at each of `YAWS` yaws, for a shuffled (n, 3) cloud seen from `eye`, in the table's frame."""
    yaws = np.linspace(0, 2 * np.pi, YAWS, endpoint=False)
    rotations = PlanarPoses(yaws, np.zeros((YAWS, 3))).rotations
    middle = cloud.mean(axis=0)
    toward = (eye - middle) / np.linalg.norm(eye - middle)
    shown = np.maximum((toward @ rotations) @ surface.normals[:1000].T, 0) + 1e-6
    shown_middle = shown @ surface.points[:1000] / shown.sum(axis=1, keepdims=True)
    shifts = (middle - np.einsum("kij,kj->ki", rotations, shown_middle)) * [1, 1, 0]
    for _ in range(STEPS):
        gaps, normals = _gaps(surface, cloud[:POINTS], PlanarPoses(yaws, shifts))
        weights = 1 / (1 + np.einsum("kni,kni->kn", gaps, gaps) / (2 * TOLERANCE) ** 2)
        weighted = (normals * (weights / weights.sum(axis=1, keepdims=True))[..., None]).transpose(0, 2, 1)
        pull = weighted @ np.einsum("kni,kni->kn", gaps, normals)[..., None]
        shifts += (rotations @ np.linalg.solve(weighted @ normals + DAMPING, pull))[..., 0]
        shifts[:, 2] = np.clip(shifts[:, 2], -TOLERANCE, TOLERANCE)
    return PlanarPoses(yaws, shifts)


def explained(surface: SurfaceModel, cloud: np.ndarray, poses: PlanarPoses) -> np.ndarray:
    """(n,) share of the cloud that lies on the surface in each pose."""
    gaps, _ = _gaps(surface, cloud, poses)
    return (np.einsum("kni,kni->kn", gaps, gaps) < TOLERANCE**2 + surface.spacing**2).mean(axis=1)


def _gaps(surface: SurfaceModel, cloud: np.ndarray, poses: PlanarPoses) -> tuple[np.ndarray, np.ndarray]:
    """From the nearest surface point to each point of the cloud, and the normal there, in the object's frame."""
    local = (cloud - poses.shifts[:, None]).astype(np.float32) @ poses.rotations
    nearest = surface.nearest(local)
    return local - surface.points[nearest], surface.normals[nearest]
