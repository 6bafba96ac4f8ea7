"""Concave collision shapes: pybullet collides a moving mesh as its hull, so each is split into convex pieces."""

import hashlib
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from scipy.spatial import ConvexHull, KDTree

from simulation.bullet import Client, pybullet, quiet
from simulation.shape import Shape

SNUG = 0.0025  # metres between most of a layer's hull and the surface
DEEPEST_DENT = 0.01  # metres that a layer's hull may bridge
THINNEST_LAYER = 0.008  # metres
VOXELS = 100_000
GRID = 2000  # steps across a shape, to which it is rounded before it is split
OFF_TIES = 1e-3  # of a step, so that a vertex halfway between two rounds alike at every scale
HULL_DIRECTIONS = 300  # a hull keeps its farthest vertex in each of these
FOOT = 0.002  # metres; vertices this near the bottom are levelled, so that a scan stands without rocking


def convex_parts(shape: Shape) -> tuple[np.ndarray, ...]:
    """The shape's own parts; else a stack of convex layers, as suits a bottle; else V-HACD's pieces."""
    if shape.parts:
        return shape.parts
    surface = KDTree(_scattered(shape.vertices[shape.faces], 20_000))
    parts = _layers(shape, surface, *shape.bounds[:, 2]) or _decomposed(shape)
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


def _layers(shape: Shape, surface: KDTree, low: float, high: float) -> list[np.ndarray] | None:
    """Hulls of level slices, halved until they follow the surface; None for a hollow or a handle."""
    points = shape.between(low, high)
    if len(points) < 4:
        return None
    hull = _outermost(points)
    skin = hull[ConvexHull(hull, qhull_options="QJ").simplices]
    is_cut = np.isclose(skin[..., 2], low).all(axis=1) | np.isclose(skin[..., 2], high).all(axis=1) & (high < 0)
    if is_cut.all():
        return None
    dents = surface.query(_scattered(skin[~is_cut], 200))[0]
    if np.percentile(dents, 90) < SNUG or high - low < 2 * THINNEST_LAYER:
        return [hull] if dents.max() < DEEPEST_DENT else None
    upper = _layers(shape, surface, (low + high) / 2, high)
    lower = upper and _layers(shape, surface, low, (low + high) / 2)
    return upper + lower if upper and lower else None


def _outermost(vertices: np.ndarray) -> np.ndarray:
    hull = vertices[ConvexHull(vertices, qhull_options="QJ").vertices]
    directions = np.random.default_rng(0).normal(size=(3, HULL_DIRECTIONS))
    return hull[np.unique((hull @ directions).argmax(axis=0))]


def _scattered(triangles: np.ndarray, count: int) -> np.ndarray:
    """Points spread evenly over (n, 3, 3) triangles."""
    rng = np.random.default_rng(0)
    areas = np.linalg.norm(np.cross(*np.diff(triangles, axis=1).transpose(1, 0, 2)), axis=1)
    chosen = triangles[rng.choice(len(areas), count, p=areas / areas.sum())]
    return np.einsum("ij,ijk->ik", rng.dirichlet(np.ones(3), count), chosen)


def _decomposed(shape: Shape) -> list[np.ndarray]:
    """Takes seconds, so the pieces are kept on disk, at one size for every scale of the shape."""
    unit = np.abs(shape.vertices).max() / GRID
    vertices = np.rint(shape.vertices / unit + OFF_TIES).astype(np.int64)
    digest = hashlib.sha256(vertices.tobytes() + shape.faces.tobytes() + str(VOXELS).encode()).hexdigest()
    cached = user_cache_path("robot-stack", ensure_exists=True) / f"convex-{digest[:32]}.obj"
    if not cached.exists():
        with tempfile.TemporaryDirectory(dir=cached.parent) as folder, quiet():
            mesh, pieces, log = (Path(folder) / name for name in ("mesh.obj", "pieces.obj", "log.txt"))
            _write_obj(mesh, [(vertices / GRID, shape.faces)])
            pybullet.vhacd(str(mesh), str(pieces), str(log), resolution=VOXELS, maxNumVerticesPerCH=32)
            pieces.replace(cached)
    groups = cached.read_text().split("o ")[1:]
    corners = ([line.split()[1:] for line in group.splitlines() if line[:2] == "v "] for group in groups)
    return [np.array(piece, float) * GRID * unit for piece in corners]


def _write_obj(path: Path, meshes: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
    first = 1
    with path.open("w") as file:
        for index, (vertices, faces) in enumerate(meshes):
            file.write(f"o part{index}\n")
            np.savetxt(file, vertices, "v %.6f %.6f %.6f")
            np.savetxt(file, faces + first, "f %d %d %d")
            first += len(vertices)
