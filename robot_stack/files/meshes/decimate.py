"""Thins out a dense scan, whose triangles cost rendering time and are finer than any camera's pixels."""

import numpy as np
from scipy import sparse

from robot_stack.files.meshes.atlas import Mesh


def decimated(mesh: Mesh, triangles: int) -> Mesh:
    """About that many triangles, by merging the vertices in each cell of a grid (Rossignac and Borrel, 1993)."""
    a, b, c = mesh.vertices[mesh.faces].transpose(1, 0, 2)
    area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
    # A surface crosses about 1.5 cells for each cell's face of area, and has two triangles for each vertex.
    side = max(np.sqrt(3 * area / triangles), np.ptp(mesh.vertices, axis=0).max() / 1000)
    steps = ((mesh.vertices - mesh.vertices.min(axis=0)) / side).astype(np.int64)
    cell = np.unique(np.ravel_multi_index(tuple(steps.T), steps.max(axis=0) + 1), return_inverse=True)[1]

    # Texture coordinates are averaged only along edges, so never across a seam of the texture.
    start, end = mesh.faces.ravel(), np.roll(mesh.faces, 1, axis=1).ravel()
    inside = cell[start] == cell[end]
    edges = sparse.coo_array((np.ones(inside.sum(), bool), (start[inside], end[inside])), shape=(len(cell),) * 2)
    patch = sparse.csgraph.connected_components(edges, directed=False)[1]

    spans_three_cells = ~inside.reshape(-1, 3).any(axis=1)
    corners = mesh.faces[spans_three_cells].ravel()
    _, first, faces = np.unique(patch[corners], return_index=True, return_inverse=True)
    kept = corners[first]
    vertices, uv = _means(mesh.vertices, cell)[cell[kept]], _means(mesh.uv, patch)[patch[kept]]
    return Mesh(vertices, faces.reshape(-1, 3), uv, mesh.texture)


def _means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(groups, column) for column in values.T]) / np.bincount(groups)[:, None]
