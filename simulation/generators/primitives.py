"""Mesh primitives, in metres: lofts, surfaces of revolution, sweeps and cuboids, and their union."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from simulation.arrays import Faces, Floats
from simulation.textures import BODY_TOP

type Swatch = tuple[float, float]  # texture coordinates of a flat colour


@dataclass(frozen=True)
class Solid:
    """A mesh under construction. Its attributes are as in `Shape`."""

    vertices: Floats
    faces: Faces
    uv: Floats
    parts: tuple[Floats, ...]

    def moved(self, offset: ArrayLike = (0, 0, 0), matrix: ArrayLike | None = None) -> Solid:
        """This solid rotated or stretched by a 3x3 `matrix`, then shifted."""
        linear = np.eye(3) if matrix is None else np.asarray(matrix, float)
        shift = np.asarray(offset, float)
        parts = tuple(part @ linear.T + shift for part in self.parts)
        return replace(self, vertices=self.vertices @ linear.T + shift, parts=parts)

    def centred(self) -> Solid:
        """This solid with the middle of its bounds at the origin."""
        return self.moved(-(self.vertices.min(axis=0) + self.vertices.max(axis=0)) / 2)

    def painted(self, swatch: Swatch) -> Solid:
        """This solid in the one colour found at `swatch` in the texture."""
        return replace(self, uv=np.tile(swatch, (len(self.uv), 1)))


def sometimes(rng: np.random.Generator, chance: float, low: float, high: float) -> float:
    """The size of an optional feature: uniform from `low` to `high` with that chance, and otherwise 0."""
    size = rng.uniform(low, high)  # drawn in either case, so that the rest of the shape does not depend on it
    return size if rng.random() < chance else 0.0


def join(*solids: Solid, parts: Sequence[Floats] | None = None) -> Solid:
    """Several solids as one, with their own collision pieces unless `parts` replaces them."""
    starts = np.cumsum([0] + [len(solid.vertices) for solid in solids[:-1]])
    return Solid(
        np.vstack([solid.vertices for solid in solids]),
        np.vstack([solid.faces + start for solid, start in zip(solids, starts, strict=True)]),
        np.vstack([solid.uv for solid in solids]),
        tuple(parts or [part for solid in solids for part in solid.parts]),
    )


def loft(rings: Floats) -> Solid:
    """The surface over (m, n, 3) closed rings, each anticlockwise about the way to the next."""
    closed = np.concatenate([rings, rings[:, :1]], axis=1)
    index = np.arange(closed[..., 0].size).reshape(closed.shape[:2])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    faces = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    vertices = closed.reshape(-1, 3)
    edges = vertices[faces] - vertices[np.roll(faces, 1, axis=1)]
    is_degenerate = (edges**2).sum(axis=2).min(axis=1) <= 1e-14  # rings shrink to a point at poles
    faces = faces[~is_degenerate]

    around = np.linalg.norm(np.diff(closed, axis=1), axis=2).sum(axis=0)
    along = np.linalg.norm(np.diff(closed, axis=0), axis=2).mean(axis=1)
    u, v = (np.r_[0, np.cumsum(steps)] / steps.sum() for steps in (around, along))
    # Inset, so that the texture's edges and its strip of flat colours do not bleed in.
    uv = np.stack(np.meshgrid(0.002 + 0.996 * u, 0.005 + (BODY_TOP - 0.01) * v), axis=-1)
    return Solid(vertices, faces, uv.reshape(-1, 2), (rings.reshape(-1, 3),))


def oval(sides: int, squareness: float = 2.0) -> Floats:
    """(sides, 2) unit superellipse: a circle at squareness 2, nearly a square at 8."""
    angles = 2 * np.pi * np.arange(sides) / sides
    circle = np.c_[np.cos(angles), np.sin(angles)]
    norms = (abs(circle) ** squareness).sum(axis=1, keepdims=True) ** (1 / squareness)
    return circle / norms


def rounded_rectangle(half_x: float, half_y: float, corner: float, steps: int = 4) -> Floats:
    """(4 * steps, 2) outline in metres, with `steps` points on each corner's arc."""
    angles = (np.arange(4)[:, None] + np.linspace(0, 1, steps)) * np.pi / 2
    centres = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) * [half_x - corner, half_y - corner]
    arcs = centres[:, None] + corner * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    return arcs.reshape(-1, 2)


def stack_rings(profile: ArrayLike, section: Floats) -> Floats:
    """(m, n, 3) copies of an (n, 2) or (m, n, 2) section at each (scale, height) of a profile."""
    scale, height = np.asarray(profile, float).T
    xy = scale[:, None, None] * section
    return np.dstack([xy, np.broadcast_to(height[:, None], xy.shape[:2])])


def turn(profile: ArrayLike, section: Floats) -> Solid:
    """A surface of revolution of an (m, 2) (radius, height) profile, which climbs outside and descends inside."""
    return loft(stack_rings(profile, section))


def sweep(path: Floats, half_widths: ArrayLike, section: Floats, pieces: int = 4) -> Solid:
    """A closed tube along an (m, 2) path in the YZ plane.

    Args:
        path: the (y, z) of its centre line.
        half_widths: (2,) or (m, 2), along X and within the plane.
        section: (n, 2) unit outline.
        pieces: how many convex pieces cover it.
    """
    tangent = np.gradient(path, axis=0)
    normal = tangent[:, ::-1] * [1, -1] / np.linalg.norm(tangent, axis=1, keepdims=True)
    outline = np.broadcast_to(np.asarray(half_widths, float), path.shape)[:, None] * section
    rings = np.dstack([outline[..., 0], path[:, None] + outline[..., 1:] * normal[:, None]])
    ends = np.broadcast_to(rings[[0, -1]].mean(axis=1, keepdims=True), rings[:2].shape)
    cuts = np.linspace(0, len(path) - 1, pieces + 1).round().astype(int)
    parts = [rings[cuts[i] : cuts[i + 1] + 1].reshape(-1, 3) for i in range(pieces)]
    return join(loft(np.concatenate([ends[:1], rings, ends[1:]])), parts=parts)


def block(size: ArrayLike, corner: float, bevel: float | None = None) -> Solid:
    """A cuboid standing on z = 0, with rounded upright edges and a bevel at top and bottom."""
    x, y, z = np.asarray(size, float)
    bevel = corner / 2 if bevel is None else bevel
    outer = rounded_rectangle(x / 2, y / 2, corner)
    inner = outer * [1 - 2 * bevel / x, 1 - 2 * bevel / y]
    profile = [(0, 0), (1, 0), (1, bevel), (1, z - bevel), (1, z), (0, z)]
    return turn(profile, np.array([inner, inner, outer, outer, inner, inner]))
