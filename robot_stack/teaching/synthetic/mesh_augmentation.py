"""More objects of a kind, from a few."""

import numpy as np

from simulation.shape import Shape
from simulation.textures import LOOKS, object_texture

REPAINTED = 0.3  # share of the variations that get a new pattern all over, inside too
ROOT = 0.1  # share of the body's half-width over which a handle's changes fade in


def augment_meshes(shape: Shape, rng: np.random.Generator) -> Shape:
    """Another object of the same kind: resized, stretched, tapered, with another handle, and in other colours."""
    vertices = _with_other_handle(shape, rng)
    depth = np.clip(-vertices[:, 2] / shape.height, 0, 1)
    bulges = np.sin(np.pi * np.outer(depth, [1, 2, 3])) @ rng.normal(0, [0.04, 0.02, 0.015])
    taper = np.exp(rng.normal(0, 0.08) * depth + bulges)
    vertices[:, :2] *= taper[:, None] * np.exp(rng.normal(0, 0.09) + rng.normal(0, 0.015, 2))
    vertices[:, 2] = -shape.height * depth ** np.exp(rng.normal(0, 0.12)) * np.exp(rng.normal(0, 0.12))
    vertices *= np.exp(rng.normal(0, 0.07))
    if rng.random() > REPAINTED:
        return Shape(vertices, shape.faces, shape.uv, shape.texture[..., rng.permutation(3)])
    cast = vertices @ rng.normal(size=(3, 2))
    uv = (cast - cast.min(axis=0)) / np.ptp(cast, axis=0)
    return Shape(vertices, shape.faces, uv, object_texture(rng, str(rng.choice(LOOKS))))


def _with_other_handle(shape: Shape, rng: np.random.Generator) -> np.ndarray:
    """The vertices, with whatever juts out along +Y made longer, wider, thicker and higher, or less so."""
    vertices, body = shape.vertices.copy(), max(-float(shape.bounds[0, 1]), 1e-3)
    jut = np.maximum(vertices[:, 1] - body, 0)
    share = np.minimum(jut / (ROOT * body), 1) * (jut.max() > 2 * ROOT * body)
    vertices += _normals(shape) * share[:, None] * body * rng.uniform(-0.015, 0.05)
    vertices[:, 0] *= np.exp(share * rng.normal(0.05, 0.2))
    vertices[:, 1:] += (share * jut)[:, None] * [np.expm1(rng.normal(0.05, 0.22)), rng.normal(0.05, 0.2)]
    return vertices


def _normals(shape: Shape) -> np.ndarray:
    """(n, 3) for each vertex, the same for all that lie in one place so that the surface stays whole."""
    a, b, c = shape.vertices[shape.faces].transpose(1, 0, 2)
    place = np.unique(shape.vertices.round(6), axis=0, return_inverse=True)[1].ravel()
    sums = np.zeros_like(shape.vertices)
    np.add.at(sums, place[shape.faces], np.cross(b - a, c - a)[:, None])
    return sums[place] / (np.linalg.norm(sums[place], axis=1, keepdims=True) + 1e-20)
