"""A mesh file's content as one textured mesh, through trimesh."""

import io
import logging
import re
import warnings
from pathlib import Path
from typing import Any

import trimesh

from robot_stack.errors import InputError
from robot_stack.files.meshes.atlas import Mesh, joined
from robot_stack.files.meshes.triangles import check_triangles

log = logging.getLogger(__name__)


def parsed(path: Path, content: bytes) -> Mesh:
    """In the file's own units and axes. Materials and textures are looked for beside `path`."""
    kind = path.suffix.lower()[1:]
    with warnings.catch_warnings(action="ignore"):
        file = io.BytesIO(_tidied(content) if kind == "obj" else content)
        scene = trimesh.load_scene(file, file_type=kind, resolver=_Companions(str(path)), process=False)
        return joined(_placed_pieces(path, scene))


class _Companions(trimesh.resolvers.FilePathResolver):
    """Finds a model's materials and textures in its own folder, and names those that it cannot."""

    def get(self, name: str) -> bytes:
        try:
            content: bytes = super().get(name.replace("\\", "/"))
        except OSError, ValueError:
            log.warning("%s is not in %s, so the model lacks its colours.", name, self.parent)
            raise
        return _tidied(content) if name.lower().endswith(".mtl") else content


def _tidied(content: bytes) -> bytes:
    """OBJ or MTL text as trimesh needs it: without indents, tabs, or comments after numbers."""
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", errors="replace").read()
    text = re.sub(r"\n +", "\n", text.replace("\t", " "))
    return (re.sub(r"(\n[vf][^#\n]*)#.*", r"\1", text) if " #" in text else text).encode()


def _placed_pieces(path: Path, scene: Any) -> list[Any]:
    """The scene's triangle meshes, each moved to where the scene puts it."""
    placed = [
        (pose, scene.geometry[name])
        for pose, name in (scene.graph[node] for node in scene.graph.nodes_geometry)
        if isinstance(scene.geometry[name], trimesh.Trimesh) and len(scene.geometry[name].faces)
    ]
    if not placed:
        raise InputError(f"{path} holds no triangles. Export a surface, not points or curves.")
    check_triangles(path, sum(len(piece.faces) for _, piece in placed))
    pieces = []
    for pose, piece in placed:
        if piece.vertices.shape[1] != 3 or piece.faces.shape[1] != 3 or piece.faces.min() < 0:
            raise ValueError("its vertices or faces are incomplete")
        piece.remove_unreferenced_vertices()
        moved = trimesh.Trimesh(piece.vertices, piece.faces, visual=piece.visual, process=False)
        pieces.append(moved.apply_transform(pose))
    return pieces
