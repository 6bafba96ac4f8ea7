"""Concave collision shapes: pybullet collides a moving mesh as its hull, so each is split into convex pieces."""

import hashlib
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from scipy.spatial import ConvexHull

from simulation.bullet import Client, pybullet, quiet
from simulation.shape import Shape

CONVEX_WITHIN = 0.008  # metres; a mesh with no deeper dent collides as its hull
VOXELS = 100_000
HULL_DIRECTIONS = 300  # a hull keeps its farthest vertex in each of these
FOOT = 0.002  # metres; vertices this near the bottom are levelled, so that a scan stands without rocking


def convex_parts(shape: Shape) -> tuple[np.ndarray, ...]:
    """The shape's own parts, else its hull if it is convex, else V-HACD's pieces, which are cached on disk."""
    if shape.parts:
        return shape.parts
    hull = _outermost(shape.vertices)
    planes = ConvexHull(hull, qhull_options="QJ").equations
    centres = shape.vertices[shape.faces[:: len(shape.faces) // 2000 + 1]].mean(axis=1)
    dent = -(centres @ planes[:, :3].T + planes[:, 3]).max(axis=1).min()
    parts = [hull] if dent < CONVEX_WITHIN else _decomposed(shape)
    # Voxels overshoot the mesh.
    parts = [np.clip(part, *shape.bounds) for part in parts]
    for part in parts:
        part[part[:, 2] < shape.bounds[0, 2] + FOOT, 2] = shape.bounds[0, 2]
    return tuple(parts)


def add_collision_shape(client: Client, parts: Sequence[np.ndarray]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "parts.obj"
        _write_obj(path, [(part, ConvexHull(part, qhull_options="QJ").simplices) for part in parts])
        return client.createCollisionShape(client.GEOM_MESH, fileName=str(path))


def _outermost(vertices: np.ndarray) -> np.ndarray:
    hull = vertices[ConvexHull(vertices, qhull_options="QJ").vertices]
    directions = np.random.default_rng(0).normal(size=(3, HULL_DIRECTIONS))
    return hull[np.unique((hull @ directions).argmax(axis=0))]


def _decomposed(shape: Shape) -> list[np.ndarray]:
    digest = hashlib.sha256(shape.vertices.tobytes() + shape.faces.tobytes() + str(VOXELS).encode()).hexdigest()
    cached = user_cache_path("robot-stack", ensure_exists=True) / f"convex-{digest[:32]}.obj"
    if not cached.exists():
        with tempfile.TemporaryDirectory(dir=cached.parent) as folder, quiet():
            mesh, pieces, log = (Path(folder) / name for name in ("mesh.obj", "pieces.obj", "log.txt"))
            _write_obj(mesh, [(shape.vertices, shape.faces)])
            pybullet.vhacd(str(mesh), str(pieces), str(log), resolution=VOXELS, maxNumVerticesPerCH=32)
            pieces.replace(cached)
    groups = cached.read_text().split("o ")[1:]
    return [np.array([line.split()[1:] for line in group.splitlines() if line[:2] == "v "], float) for group in groups]


def _write_obj(path: Path, meshes: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
    first = 1
    with path.open("w") as file:
        for index, (vertices, faces) in enumerate(meshes):
            file.write(f"o part{index}\n")
            np.savetxt(file, vertices, "v %.6f %.6f %.6f")
            np.savetxt(file, faces + first, "f %d %d %d")
            first += len(vertices)
