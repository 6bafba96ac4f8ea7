"""An object's geometry and look."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulation.arrays import Faces, Floats, Points, Rgb


@dataclass(frozen=True, eq=False)
class Shape:
    """A textured mesh in the object's frame: +Z up, the origin where the body's axis meets the top.

    Attributes:
        vertices: (n, 3) metres.
        faces: (m, 3) vertex indices, anticlockwise seen from outside.
        uv: (n, 2) texture coordinates, v up.
        texture: (h, w, 3) RGB uint8; one pixel for a plain object.
        parts: the vertices of convex pieces to collide with; without them the mesh is decomposed.
    """

    vertices: Points
    faces: Faces
    uv: Floats
    texture: Rgb
    parts: tuple[Points, ...] = ()

    @cached_property
    def bounds(self) -> Points:
        """(2, 3) lowest and highest corner."""
        return np.array([self.vertices.min(axis=0), self.vertices.max(axis=0)])

    @property
    def height(self) -> float:
        """Metres."""
        return float(self.bounds[1, 2] - self.bounds[0, 2])

    @cached_property
    def radius(self) -> float:
        """Metres, of the bounding sphere about the middle of the bounds."""
        return float(np.linalg.norm(self.vertices - self.bounds.mean(axis=0), axis=1).max())

    def between(self, low: float, high: float) -> Points:
        """(n, 3) vertices of the part that lies between two heights, the cuts included."""
        heights = self.vertices[:, 2]
        points = [self.vertices[(heights >= low) & (heights <= high)]]
        starts = self.vertices[self.faces].reshape(-1, 3)
        ends = self.vertices[self.faces[:, [1, 2, 0]]].reshape(-1, 3)
        for level in (low, high):
            crossing = (starts[:, 2] - level) * (ends[:, 2] - level) < 0
            start, edge = starts[crossing], (ends - starts)[crossing]
            points.append(start + edge * (level - start[:, 2:]) / edge[:, 2:])
        return np.concatenate(points)

    def scaled(self, factor: float) -> Shape:
        """The shape `factor` times as large, about its origin."""
        parts = tuple(part * factor for part in self.parts)
        return Shape(self.vertices * factor, self.faces, self.uv, self.texture, parts)
