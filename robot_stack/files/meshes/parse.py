"""A mesh file's content as one textured mesh. trimesh reads the geometry; obj.py and gltf.py read the materials."""

import io
import logging
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from recognition.arrays import Pose
from robot_stack.errors import InputError
from robot_stack.files.meshes import gltf, obj
from robot_stack.files.meshes.atlas import Mesh, MeshPart, bake_atlas
from robot_stack.files.meshes.triangles import check_triangles

log = logging.getLogger(__name__)


def parse_mesh(path: Path, content: bytes) -> Mesh:
    """The mesh in the file's own units and axes. Materials and textures are looked for beside `path`."""
    kind = path.suffix.lower()[1:]
    resolver: Any = _FolderResolver(str(path))
    parts_of: Callable[[trimesh.Trimesh], Iterable[MeshPart]] = _parts_as_loaded
    if kind == "obj":
        model = obj.ObjFile(path, content, resolver.get)
        content, resolver, parts_of = model.content, model.companions, model.parts_of
    elif kind == "glb":
        asset = gltf.GlbFile(path, content)
        content, parts_of = asset.content, asset.parts_of
    with warnings.catch_warnings(action="ignore"):
        scene = trimesh.load_scene(io.BytesIO(content), file_type=kind, resolver=resolver, process=False)
        instances = _instances(path, scene)
        return bake_atlas([_transformed(part, pose) for pose, mesh in instances for part in parts_of(mesh)])


class _FolderResolver(trimesh.resolvers.FilePathResolver):
    """Finds a model's materials and textures in its own folder or below, and names those that it cannot."""

    def get(self, name: str) -> bytes:
        name = name.replace("\\", "/").strip('" ')
        try:
            content: bytes = super().get(name)
        except OSError, ValueError:
            # A name from Windows or macOS may be in another case, and its folders are often the author's own.
            wanted = Path(name).name.casefold()
            files = [*Path(self.parent).glob("*"), *Path(self.parent).glob("texture*/*", case_sensitive=False)]
            matches = [file for file in files if file.name.casefold() == wanted]
            if len(matches) != 1:
                log.warning("%s is not in %s, so the model lacks its colours.", name, self.parent)
                raise
            content = super().get(str(matches[0].relative_to(self.parent)))
        return content


def _instances(path: Path, scene: trimesh.Scene) -> list[tuple[Pose, trimesh.Trimesh]]:
    """Each of the scene's triangle meshes, with its pose, as often as the scene shows it."""
    instances = []
    for node in scene.graph.nodes_geometry:
        pose, name = scene.graph[node]
        mesh = scene.geometry[name]
        if not isinstance(mesh, trimesh.Trimesh) or not len(mesh.faces):
            continue
        if mesh.vertices.shape[1] != 3 or mesh.faces.shape[1] != 3 or mesh.faces.min() < 0:
            raise ValueError("its vertices or faces are incomplete")
        instances.append((pose, mesh))
    if not instances:
        raise InputError(f"{path} holds no triangles. Export a surface, not points or curves.")
    check_triangles(path, sum(len(mesh.faces) for _, mesh in instances))
    return instances


def _parts_as_loaded(mesh: trimesh.Trimesh) -> list[MeshPart]:
    """A PLY or STL, whose colours trimesh reads in full."""
    part, visual = MeshPart(np.array(mesh.vertices), np.array(mesh.faces)), mesh.visual
    if visual.kind in ("vertex", "face"):
        return [replace(part, face_colours=np.asarray(visual.face_colors)[:, :3])]
    image = getattr(getattr(visual, "material", None), "image", None)
    is_from_file = image is not None and image.format is not None  # trimesh makes one up for a missing texture
    if is_from_file and np.shape(visual.uv) == (len(mesh.vertices), 2):
        return [replace(part, uv=np.array(visual.uv), image=image)]
    return [part]


def _transformed(part: MeshPart, pose: Pose) -> MeshPart:
    is_mirrored = np.linalg.det(pose[:3, :3]) < 0
    faces = np.fliplr(part.faces) if is_mirrored else part.faces  # so that they still face outwards
    return replace(part, vertices=part.vertices @ pose[:3, :3].T + pose[:3, 3], faces=faces)
