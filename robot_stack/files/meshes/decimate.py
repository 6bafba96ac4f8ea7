"""Mesh decimation by vertex clustering. A dense scan costs rendering time, and is finer than any camera's pixels."""

import numpy as np
from scipy import sparse

from recognition.arrays import Indices, Matrix
from robot_stack.files.meshes.atlas import Mesh

TRIANGLES_PER_CELL_FACE = 3  # a surface crosses about 1.5 cells for each cell's face of area, at two triangles a vertex
MAX_CELLS_ACROSS = 1000


def decimate(mesh: Mesh, triangles: int) -> Mesh:
    """About that many triangles, by merging the vertices in each cell of a grid (Rossignac and Borrel, 1993)."""
    a, b, c = mesh.vertices[mesh.faces].transpose(1, 0, 2)
    area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
    smallest_side = np.ptp(mesh.vertices, axis=0).max() / MAX_CELLS_ACROSS
    side = max(np.sqrt(TRIANGLES_PER_CELL_FACE * area / triangles), smallest_side)
    grid_index = ((mesh.vertices - mesh.vertices.min(axis=0)) / side).astype(np.int64)
    flat_index = np.ravel_multi_index(tuple(grid_index.T), grid_index.max(axis=0) + 1)
    _, cell = np.unique(flat_index, return_inverse=True)

    # Texture coordinates are averaged only along edges, so never across a seam of the texture.
    start, end = mesh.faces.ravel(), np.roll(mesh.faces, 1, axis=1).ravel()
    inside = cell[start] == cell[end]
    edges = sparse.coo_array((np.ones(inside.sum(), bool), (start[inside], end[inside])), shape=(len(cell),) * 2)
    _, patch = sparse.csgraph.connected_components(edges, directed=False)

    spans_three_cells = ~inside.reshape(-1, 3).any(axis=1)
    corners = mesh.faces[spans_three_cells].ravel()
    _, first, faces = np.unique(patch[corners], return_index=True, return_inverse=True)
    kept = corners[first]
    vertices = _group_means(mesh.vertices, cell)[cell[kept]]
    uv = _group_means(mesh.uv, patch)[patch[kept]]
    return Mesh(vertices, faces.reshape(-1, 3), uv, mesh.texture)


def _group_means(values: Matrix, groups: Indices) -> Matrix:
    sums = np.column_stack([np.bincount(groups, column) for column in values.T])
    return sums / np.bincount(groups)[:, None]
