"""Data augmentation for meshes: more instances of a category, from a few."""

import numpy as np

from recognition.arrays import Points
from simulation.shape import Shape
from simulation.textures import LOOKS, object_texture

RETEXTURED = 0.3  # share of the variants that get a new texture all over, inside too; the rest swap colour channels

# Standard deviations of the logarithms of the body's changes.
BULGES = (0.04, 0.02, 0.015)  # of the radius, by the first three sine waves over the height
TAPER = 0.08  # of the radius, from the top to the base
WIDTH, OVALITY = 0.09, 0.015  # of both horizontal axes together, and of each
HEIGHT, PROFILE_WARP = 0.12, 0.12  # the second is of an exponent that slides the profile up or down
SIZE = 0.07

HANDLE_ROOT = 0.1  # share of the body's half-width over which a handle's changes fade in
HANDLE_THICKENING = (-0.015, 0.05)  # range, in half-widths of the body
# Means and standard deviations.
HANDLE_LOG_WIDTH = (0.05, 0.2)
HANDLE_LOG_LENGTH = (0.05, 0.22)
HANDLE_SLOPE = (0.05, 0.2)  # rise for each unit of length


def augment_mesh(shape: Shape, rng: np.random.Generator) -> Shape:
    """Another object of the same kind: resized, stretched, tapered, with another handle, and in other colours."""
    vertices = _deform_handle(shape, rng)
    down = np.clip(-vertices[:, 2] / shape.height, 0, 1)  # 0 at the top, 1 at the base
    bulges = np.sin(np.pi * np.outer(down, [1, 2, 3])) @ rng.normal(0, BULGES)
    radial_scale = np.exp(rng.normal(0, TAPER) * down + bulges)
    axis_scales = np.exp(rng.normal(0, WIDTH) + rng.normal(0, OVALITY, 2))
    vertices[:, :2] *= radial_scale[:, None] * axis_scales
    warped_down = down ** np.exp(rng.normal(0, PROFILE_WARP))
    vertices[:, 2] = -shape.height * warped_down * np.exp(rng.normal(0, HEIGHT))
    vertices *= np.exp(rng.normal(0, SIZE))
    if rng.random() > RETEXTURED:
        return Shape(vertices, shape.faces, shape.uv, shape.texture[..., rng.permutation(3)])
    projected = vertices @ rng.normal(size=(3, 2))  # planar texture mapping, from a random direction
    uv = (projected - projected.min(axis=0)) / np.ptp(projected, axis=0)
    return Shape(vertices, shape.faces, uv, object_texture(rng, str(rng.choice(LOOKS))))


def _deform_handle(shape: Shape, rng: np.random.Generator) -> Points:
    """The vertices, with whatever protrudes along +Y made longer, wider, thicker and higher, or less so."""
    vertices = shape.vertices.copy()
    half_width = max(-float(shape.bounds[0, 1]), 1e-3)
    protrusion = np.maximum(vertices[:, 1] - half_width, 0)
    root = HANDLE_ROOT * half_width
    has_handle = protrusion.max() > 2 * root
    weights = np.minimum(protrusion / root, 1) if has_handle else np.zeros_like(protrusion)
    vertices += _vertex_normals(shape) * weights[:, None] * half_width * rng.uniform(*HANDLE_THICKENING)
    vertices[:, 0] *= np.exp(weights * rng.normal(*HANDLE_LOG_WIDTH))
    vertices[:, 1] += weights * protrusion * np.expm1(rng.normal(*HANDLE_LOG_LENGTH))
    vertices[:, 2] += weights * protrusion * rng.normal(*HANDLE_SLOPE)
    return vertices


def _vertex_normals(shape: Shape) -> Points:
    """Area-weighted unit normals. Coincident vertices share one, so that the surface does not tear at seams."""
    a, b, c = shape.vertices[shape.faces].transpose(1, 0, 2)
    welded = np.unique(shape.vertices.round(6), axis=0, return_inverse=True)[1].ravel()
    sums = np.zeros_like(shape.vertices)
    np.add.at(sums, welded[shape.faces], np.cross(b - a, c - a)[:, None])
    return sums[welded] / (np.linalg.norm(sums[welded], axis=1, keepdims=True) + 1e-20)
