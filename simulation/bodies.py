"""Shapes as pybullet bodies."""

import tempfile
import uuid
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy import sparse

from simulation.bullet import Client
from simulation.shape import Shape

CREASE_COSINE = np.cos(np.radians(40))  # faces that meet at a sharper angle are shaded apart
FACES_PER_VISUAL = 30_000  # pybullet takes a limited number of vertices at once
TEXTURE_PIXELS = 512  # the renderer does not filter, so a larger texture only shimmers
_ROWS: dict[str, list[list[float]]] = {"vertices": [], "uvs": [], "normals": []}


def add_body(client: Client, shape: Shape, **physics: Any) -> int:
    """A body that looks like `shape`; `physics` goes to createMultiBody."""
    corners, uv, normals = shape.vertices[shape.faces], shape.uv[shape.faces], _corner_normals(shape)
    base, *rest = (
        _visual(client, *(values[start : start + FACES_PER_VISUAL] for values in (corners, uv, normals)))
        for start in range(0, len(corners), FACES_PER_VISUAL)
    )
    body = client.createMultiBody(baseVisualShapeIndex=base, **_rigid_links(client, rest), **physics)
    texture = _load_texture(client, shape.texture)
    for link in range(-1, len(rest)):
        client.changeVisualShape(body, link, textureUniqueId=texture, rgbaColor=(1, 1, 1, 1))
    return body


def _visual(client: Client, corners: np.ndarray, uv: np.ndarray, normals: np.ndarray) -> int:
    arrays = {"vertices": corners.reshape(-1, 3), "uvs": uv.reshape(-1, 2), "normals": normals.reshape(-1, 3)}
    lists = {name: _rows(name, values) for name, values in arrays.items()}
    indices = list(range(3 * len(corners)))
    visual = client.createVisualShape(client.GEOM_MESH, indices=indices, **lists)
    indices.clear()  # pybullet never frees the lists either
    for rows in lists.values():
        rows.clear()
    return visual


def _rows(name: str, values: np.ndarray) -> list[list[float]]:
    """`values.tolist()`, in the same row objects every time, as pybullet never frees a row that it is given."""
    rows = _ROWS[name]
    rows += ([] for _ in range(len(values) - len(rows)))
    for row, numbers in zip(rows, values.tolist(), strict=False):
        row[:] = numbers
    return rows[: len(values)]


def _rigid_links(client: Client, visuals: list[int]) -> dict[str, list[Any]]:
    """Massless links that carry the rest of a large mesh."""
    each = {
        "linkMasses": 0,
        "linkCollisionShapeIndices": -1,
        "linkPositions": (0, 0, 0),
        "linkOrientations": (0, 0, 0, 1),
        "linkInertialFramePositions": (0, 0, 0),
        "linkInertialFrameOrientations": (0, 0, 0, 1),
        "linkParentIndices": 0,
        "linkJointTypes": client.JOINT_FIXED,
        "linkJointAxis": (0, 0, 1),
    }
    return {name: [value] * len(visuals) for name, value in each.items()} | {"linkVisualShapeIndices": visuals}


def _corner_normals(shape: Shape) -> np.ndarray:
    """(m, 3, 3): at each corner, the mean normal of the faces that join it smoothly."""
    a, b, c = shape.vertices[shape.faces].transpose(1, 0, 2)
    weighted = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    unit = weighted / (np.linalg.norm(weighted, axis=1, keepdims=True) + 1e-20)
    place = np.unique(shape.vertices.round(6), axis=0, return_inverse=True)[1].ravel()[shape.faces].ravel()
    at_place = sparse.csr_array((np.ones(len(place)), (np.arange(len(place)), place)))
    pairs = (at_place @ at_place.T).tocoo()
    pairs.data = (np.einsum("ij,ij->i", unit[pairs.row], unit[pairs.col]) > CREASE_COSINE).astype(float)
    normals = pairs @ weighted
    return (normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-20)).reshape(-1, 3, 3)


def drawn_texture(texture: np.ndarray) -> np.ndarray:
    """A texture at the size at which it is drawn."""
    size = np.clip(texture.shape[1::-1], 4, TEXTURE_PIXELS) // 4 * 4
    return cv2.resize(texture, size.tolist(), interpolation=cv2.INTER_AREA)


def _load_texture(client: Client, texture: np.ndarray) -> int:
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / f"{uuid.uuid4().hex}.bmp")  # pybullet remembers files by name
        cv2.imwrite(path, drawn_texture(texture)[..., ::-1])
        return client.loadTexture(path)
