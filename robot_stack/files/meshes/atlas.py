"""Bakes the textures, plain materials and vertex colours of a model into one texture atlas."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from recognition.arrays import Points, Rgb
from robot_stack.files.images import MAX_PIXELS, as_rgb

type Faces = NDArray[np.integer]  # (m, 3) indices of vertices
type Uv = NDArray[np.floating]  # (n, 2) place of each vertex in the texture, with v up
type Colours = NDArray[np.uint8]  # (n, 3) sRGB
type Wrap = Literal["repeat", "mirror", "clamp"]  # what lies past a texture's edge

MAX_ATLAS_SIDE = 2048  # pixels; finer than any camera view of one object
MIN_CELL_SIDE = 4  # pixels for each part, however many there are
MAX_REPEATS = 64  # of a tiled texture, each way
UV_SLACK = 0.01  # exporters overshoot a texture's edge by up to this
PALETTE_SIDE = 16  # pixels; 256 colours
PLAIN_GREY = (180, 180, 180)


class Mesh(NamedTuple):
    """A textured triangle mesh.

    Attributes:
        vertices: (n, 3) metres.
        faces: (m, 3) indices of vertices.
        uv: (n, 2) place of each vertex in the texture, with v up.
        texture: (height, width, 3) RGB uint8.
    """

    vertices: Points
    faces: Faces
    uv: Uv
    texture: Rgb


@dataclass(frozen=True, eq=False)
class MeshPart:
    """Triangles of one material: an `image` with `uv`, else `face_colours`, else one `colour`.

    Attributes:
        wrap: along u and along v.
        levels: (256, 3) the value that each of the image's levels becomes, in each channel.
    """

    vertices: Points
    faces: Faces
    colour: tuple[int, ...] = PLAIN_GREY
    face_colours: Colours | None = None
    uv: Uv | None = None
    image: Image.Image | None = None
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    levels: Colours | None = None


def bake_atlas(parts: list[MeshPart]) -> Mesh:
    """One mesh, whose texture has a cell for each part."""
    columns = math.ceil(math.sqrt(len(parts)))
    rows = math.ceil(len(parts) / columns)
    meshes = [_bake_part(part, max(MAX_ATLAS_SIDE // columns, MIN_CELL_SIDE)) for part in parts]
    if len(meshes) == 1:
        return meshes[0]
    cell = np.max([mesh.texture.shape[:2] for mesh in meshes], axis=0)
    height, width = cell * (rows, columns)
    atlas = np.zeros((height, width, 3), np.uint8)
    faces, uv, first_vertex = [], [], 0
    for index, mesh in enumerate(meshes):
        top, left = cell * divmod(index, columns)
        size = np.array(mesh.texture.shape[1::-1])
        atlas[top : top + size[1], left : left + size[0]] = mesh.texture
        # Half a pixel inside the tile, so that no neighbour's colour is sampled.
        pixel = np.clip(mesh.uv * size, 0.5, size - 0.5)
        lower_left = np.array([left, height - top - size[1]])
        uv.append((pixel + lower_left) / (width, height))
        faces.append(mesh.faces + first_vertex)
        first_vertex += len(mesh.vertices)
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    return Mesh(vertices, np.concatenate(faces), np.concatenate(uv), atlas)


def quantise_colours(colours: Colours, count: int) -> tuple[Colours, NDArray[np.uint8]]:
    """A palette of at most `count` colours by median cut, and the (n,) index in it of each of `colours`."""
    row = Image.fromarray(np.ascontiguousarray(colours[None], np.uint8)).quantize(count)
    return np.array(row.getpalette(), np.uint8).reshape(-1, 3), np.asarray(row)[0]


def _bake_part(part: MeshPart, max_side: int) -> Mesh:
    used, faces = np.unique(part.faces, return_inverse=True)
    vertices, faces = part.vertices[used], faces.reshape(-1, 3)
    if part.image is not None and part.uv is not None:
        uv, texture = _unroll_texture(np.nan_to_num(part.uv[used]), part.image, part.wrap, max_side)
        if part.levels is not None:
            texture = part.levels[texture, np.arange(3)]
        return Mesh(vertices, faces, uv, texture)
    if part.face_colours is not None:
        return _bake_palette(vertices, faces, part.face_colours, max_side)
    return Mesh(vertices, faces, np.full((len(vertices), 2), 0.5), np.array([[part.colour]], np.uint8))


def _unroll_texture(uv: Uv, image: Image.Image, wrap: tuple[Wrap, Wrap], max_side: int) -> tuple[Uv, Rgb]:
    """Coordinates within 0 to 1, and the texture continued as far as `uv` went past its edges."""
    if image.width * image.height > MAX_PIXELS:
        raise ValueError(f"its texture has more than {MAX_PIXELS / 1e6:g} megapixels")
    first_tile = np.floor(uv.min(axis=0) + UV_SLACK)
    uv = uv - first_tile
    across, down = np.clip(np.ceil(uv.max(axis=0) - UV_SLACK), 1, MAX_REPEATS).astype(int)
    tile = as_rgb(image).copy()
    tile.thumbnail((max(max_side // across, 1), max(max_side // down, 1)))
    columns = _wrapped_texels(first_tile[0], across, tile.width, wrap[0])
    rows_upwards = _wrapped_texels(first_tile[1], down, tile.height, wrap[1])
    rows = tile.height - 1 - rows_upwards[::-1]
    return np.clip(uv / (across, down), 0, 1), np.asarray(tile).take(rows, axis=0).take(columns, axis=1)


def _wrapped_texels(first_tile: float, tiles: int, side: int, wrap: Wrap) -> NDArray[np.integer]:
    """(tiles * side,) the texel that each place along one axis shows."""
    places = np.arange(tiles * side)
    if wrap == "clamp":
        return np.clip(places + int(np.clip(first_tile, -tiles, 1)) * side, 0, side - 1)
    tile, texel = np.divmod(places, side)
    is_flipped = (tile + first_tile) % 2 == 1
    return np.where(is_flipped, side - 1 - texel, texel) if wrap == "mirror" else texel


def _bake_palette(vertices: Points, faces: Faces, colours: Colours, max_side: int) -> Mesh:
    """A mesh whose faces each point at one pixel of a palette. A vertex is split where colours meet."""
    side = min(max_side, PALETTE_SIDE)
    palette, colour_of_face = quantise_colours(colours, side**2)
    corners = faces * side**2 + colour_of_face[:, None]
    kept, faces = np.unique(corners, return_inverse=True)
    vertex, colour = np.divmod(kept, side**2)
    row, column = np.divmod(colour, side)
    uv = np.column_stack([column + 0.5, side - row - 0.5]) / side
    return Mesh(vertices[vertex], faces.reshape(-1, 3), uv, np.resize(palette, (side, side, 3)))
