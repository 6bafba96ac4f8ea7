"""Approximate convex decomposition: pybullet collides a moving mesh as its hull, so each is split into pieces."""

import hashlib
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from scipy.spatial import ConvexHull, KDTree

from simulation.arrays import Faces, Floats, Points
from simulation.bullet import Client, pybullet, quiet
from simulation.shape import Shape

USUAL_GAP = 0.0025  # metres between nine tenths of a layer's hull and the surface
MAX_GAP = 0.01  # metres of concavity that a layer's hull may bridge
MIN_LAYER = 0.008  # metres
SURFACE_SAMPLES, HULL_SAMPLES = 20_000, 200  # points between which those gaps are measured
VOXELS = 100_000  # V-HACD's resolution
GRID = 2000  # steps across a shape, to which it is rounded before it is split
OFF_TIES = 1e-3  # of a step, so that a vertex halfway between two rounds alike at every scale
HULL_DIRECTIONS = 300  # a hull keeps its farthest vertex in each of these
FOOT = 0.002  # metres; vertices this near the bottom are levelled, so that a scan stands without rocking


def convex_parts(shape: Shape) -> tuple[Points, ...]:
    """The shape's own parts; else a stack of convex layers, as suits a bottle; else V-HACD's pieces."""
    if shape.parts:
        return shape.parts
    surface = KDTree(_sample_surface(shape.vertices[shape.faces], SURFACE_SAMPLES))
    parts = _layers(shape, surface, *shape.bounds[:, 2]) or _decomposed(shape)
    parts = [np.clip(part, *shape.bounds) for part in parts]  # voxels overshoot the mesh
    bottom = shape.bounds[0, 2]
    for part in parts:
        part[part[:, 2] < bottom + FOOT, 2] = bottom
    return tuple(parts)


def add_collision_shape(client: Client, parts: Sequence[Points]) -> int:
    """Create a compound of the parts' convex hulls, and return its pybullet id."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "parts.obj"
        _write_obj(path, [(part, ConvexHull(part, qhull_options="QJ").simplices) for part in parts])
        return client.createCollisionShape(client.GEOM_MESH, fileName=str(path))


def _layers(shape: Shape, surface: KDTree, low: float, high: float) -> list[Points] | None:
    """Hulls of level slices, halved until they follow the surface; None for a hollow or a handle."""
    points = shape.between(low, high)
    if len(points) < 4:
        return None
    hull = _outermost(points)
    triangles = hull[ConvexHull(hull, qhull_options="QJ").simplices]
    is_cut = np.isclose(triangles[..., 2], low).all(axis=1)
    if high < 0:  # the shape's own top, at 0, is no cut: it may be a cup's mouth
        is_cut |= np.isclose(triangles[..., 2], high).all(axis=1)
    if is_cut.all():
        return None
    gaps, _ = surface.query(_sample_surface(triangles[~is_cut], HULL_SAMPLES))
    if np.percentile(gaps, 90) < USUAL_GAP or high - low < 2 * MIN_LAYER:
        return [hull] if gaps.max() < MAX_GAP else None
    middle = (low + high) / 2
    if (upper := _layers(shape, surface, middle, high)) and (lower := _layers(shape, surface, low, middle)):
        return upper + lower
    return None


def _outermost(vertices: Points) -> Points:
    hull = vertices[ConvexHull(vertices, qhull_options="QJ").vertices]
    directions = np.random.default_rng(0).normal(size=(3, HULL_DIRECTIONS))
    return hull[np.unique((hull @ directions).argmax(axis=0))]


def _sample_surface(triangles: Floats, count: int) -> Points:
    """Points spread evenly over (n, 3, 3) triangles."""
    rng = np.random.default_rng(0)
    first_edges, second_edges = np.diff(triangles, axis=1).transpose(1, 0, 2)
    areas = np.linalg.norm(np.cross(first_edges, second_edges), axis=1)
    chosen = triangles[rng.choice(len(areas), count, p=areas / areas.sum())]
    return np.einsum("ij,ijk->ik", rng.dirichlet(np.ones(3), count), chosen)


def _decomposed(shape: Shape) -> list[Points]:
    """V-HACD takes seconds, so the pieces are kept on disk, at one size for every scale of the shape."""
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


def _write_obj(path: Path, meshes: Sequence[tuple[Points, Faces]]) -> None:
    first = 1
    with path.open("w") as file:
        for index, (vertices, faces) in enumerate(meshes):
            file.write(f"o part{index}\n")
            np.savetxt(file, vertices, "v %.6f %.6f %.6f")
            np.savetxt(file, faces + first, "f %d %d %d")
            first += len(vertices)
