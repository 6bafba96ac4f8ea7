"""Brings the textures, plain materials and vertex colours of a model into one texture."""

import math
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from robot_stack.files.images import MAX_PIXELS, as_rgb

MAX_ATLAS_SIDE = 2048  # pixels; finer than any camera view of one object
MAX_REPEATS = 8  # of a tiled texture, each way
PLAIN_GREY = (180, 180, 180)


class Mesh(NamedTuple):
    """A textured triangle mesh.

    Attributes:
        vertices: (n, 3) metres.
        faces: (m, 3) indices of vertices.
        uv: (n, 2) place of each vertex in the texture, with v up.
        texture: (height, width, 3) RGB uint8.
    """

    vertices: np.ndarray
    faces: np.ndarray
    uv: np.ndarray
    texture: np.ndarray


def joined(pieces: list[Any]) -> Mesh:
    """One mesh with one texture from a list of `trimesh.Trimesh`."""
    columns = math.ceil(math.sqrt(len(pieces)))
    meshes = [_textured(piece, max(MAX_ATLAS_SIDE // columns, 4)) for piece in pieces]
    if len(meshes) == 1:
        return meshes[0]
    cell = np.max([mesh.texture.shape[:2] for mesh in meshes], axis=0)
    height, width = cell * (math.ceil(len(meshes) / columns), columns)
    atlas = np.zeros((height, width, 3), np.uint8)
    faces, uv, first_vertex = [], [], 0
    for index, mesh in enumerate(meshes):
        top, left = cell * divmod(index, columns)
        size = np.array(mesh.texture.shape[1::-1])
        atlas[top : top + size[1], left : left + size[0]] = mesh.texture
        # Half a pixel inside the tile, so that no neighbour's colour is sampled.
        pixel = np.clip(mesh.uv * size, 0.5, size - 0.5)
        uv.append((pixel + np.array([left, height - top - size[1]])) / (width, height))
        faces.append(mesh.faces + first_vertex)
        first_vertex += len(mesh.vertices)
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    return Mesh(vertices, np.concatenate(faces), np.concatenate(uv), atlas)


def _textured(piece: Any, max_side: int) -> Mesh:
    vertices, faces, visual = np.array(piece.vertices), np.array(piece.faces), piece.visual
    if visual.kind in ("vertex", "face"):
        return _painted(vertices, faces, np.asarray(visual.face_colors)[:, :3], max_side)
    material = getattr(visual, "material", None)
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    # A picture that trimesh made up for a missing material has no file format.
    is_placeholder = image is not None and image.format is None and image.size == (2, 2)
    if image is not None and not is_placeholder and np.shape(visual.uv) == (len(vertices), 2):
        return Mesh(vertices, faces, *_untiled(np.nan_to_num(visual.uv), image, max_side))
    colour = PLAIN_GREY if material is None or is_placeholder else material.main_color[:3]
    return Mesh(vertices, faces, np.full((len(vertices), 2), 0.5), np.array([[colour]], np.uint8))


def _untiled(uv: np.ndarray, image: Image.Image, max_side: int) -> tuple[np.ndarray, np.ndarray]:
    """Coordinates within 0 to 1, and the texture repeated as often as `uv` wrapped round it."""
    if image.width * image.height > MAX_PIXELS:
        raise ValueError(f"its texture has more than {MAX_PIXELS / 1e6:g} megapixels")
    slack = 0.01  # exporters overshoot the edge a little
    uv = uv - np.floor(uv.min(axis=0) + slack)
    across, down = np.clip(np.ceil(uv.max(axis=0) - slack), 1, MAX_REPEATS).astype(int)
    tile = as_rgb(image).copy()
    tile.thumbnail((max(max_side // across, 1), max(max_side // down, 1)))
    return np.clip(uv / (across, down), 0, 1), np.tile(np.asarray(tile), (down, across, 1))


def _painted(vertices: np.ndarray, faces: np.ndarray, colours: np.ndarray, max_side: int) -> Mesh:
    """A mesh whose faces each point at one pixel of a palette."""
    side = min(max_side, 16)
    row = Image.fromarray(np.ascontiguousarray(colours[None], np.uint8)).quantize(side * side)
    palette = np.resize(np.array(row.getpalette(), np.uint8), (side, side, 3))
    corners = faces * side**2 + np.asarray(row)[0][:, None]
    kept, faces = np.unique(corners, return_inverse=True)
    vertex, colour = np.divmod(kept, side**2)
    uv = np.column_stack([colour % side + 0.5, side - colour // side - 0.5]) / side
    return Mesh(vertices[vertex], faces.reshape(-1, 3), uv, palette)
