"""The base colour of a GLB's primitives, by glTF 2.0, section 3.9.2: factor × texture × vertex colour, in linear light.

trimesh drops texture transforms, samplers and the scale of quantised attributes. So it is handed a copy in which each
primitive has a numbered material, and the attributes that colour it have custom names, which it passes on untouched.
"""

import json
import logging
import struct
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from numpy.typing import NDArray

from recognition.arrays import Floats
from robot_stack.files.meshes.atlas import Colours, MeshPart, Uv, Wrap, quantise_colours
from robot_stack.files.meshes.triangles import split_glb
from robot_stack.files.srgb import decode_srgb, encode_srgb

log = logging.getLogger(__name__)

type Json = dict[str, Any]

MAX_TINTS = 16  # copies of a texture that vertex colours shade differently
_WRAP_MODES: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}
_INTEGER_MAXIMA = {5120: 127, 5121: 255, 5122: 32767, 5123: 65535}  # by an accessor's componentType
_TRIANGLE_FAN = 6
_KNOWN_EXTENSIONS = (
    "KHR_materials_",
    "KHR_lights_",
    "KHR_mesh_quantization",
    "KHR_texture_",
    "EXT_texture_",
)


@dataclass(frozen=True)
class _Primitive:
    """`steps` is the value of one step of each attribute's numbers."""

    factor: list[float] | None
    texture: Json | None
    is_opaque: bool
    steps: dict[str, float]


class GlbFile:
    """A GLB file made ready for trimesh, and the colours of the meshes that trimesh makes of it.

    Attributes:
        content: the copy for trimesh.
    """

    def __init__(self, path: Path, content: bytes) -> None:
        self._path = path
        self._tree, binary_chunk = split_glb(content)
        for extension in self._tree.get("extensionsRequired", ()):
            if not extension.startswith(_KNOWN_EXTENSIONS):
                raise ValueError(f"it needs {extension}; turn that compression or extension off")
        self._primitives: list[_Primitive] = []
        stand_ins = [self._rewrite(each) for mesh in self._tree.get("meshes", ()) for each in mesh["primitives"]]
        text = json.dumps(self._tree | {"materials": stand_ins}).encode()
        text += b" " * (-len(text) % 4)
        header = struct.pack("<4sIII4s", content[:4], 2, 20 + len(text) + len(binary_chunk), len(text), b"JSON")
        self.content = header + text + binary_chunk

    def _rewrite(self, primitive: Json) -> Json:
        """Note how the primitive is coloured, and point it at the stand-in material that is returned."""
        if primitive.get("mode") == _TRIANGLE_FAN:
            raise ValueError("it holds triangle fans; triangulate it")
        material = self._tree["materials"][primitive["material"]] if "material" in primitive else {}
        base = material.get("pbrMetallicRoughness", {})
        factor, texture = base.get("baseColorFactor", [1, 1, 1]), base.get("baseColorTexture")
        if older := material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness"):
            factor, texture = older.get("diffuseFactor", [1, 1, 1]), older.get("diffuseTexture")
        uv_set = _texture_transform(texture).get("texCoord", texture.get("texCoord", 0)) if texture else None
        renamed = {"POSITION": "POSITION", f"TEXCOORD_{uv_set}": "_UV", "COLOR_0": "_COLOUR"}
        attributes = {renamed[name]: index for name, index in primitive["attributes"].items() if name in renamed}
        steps = {name: _step_of(self._tree["accessors"][index]) for name, index in attributes.items()}
        is_opaque = material.get("alphaMode", "OPAQUE") == "OPAQUE"
        has_colour = "material" in primitive or "_COLOUR" in attributes
        number = len(self._primitives)
        self._primitives.append(_Primitive(factor[:3] if has_colour else None, texture, is_opaque, steps))
        primitive.update(attributes=attributes, material=number)
        return {"name": str(number), "pbrMetallicRoughness": {"baseColorTexture": texture} if texture else {}}

    def parts_of(self, mesh: trimesh.Trimesh) -> list[MeshPart]:
        """One of the file's primitives, in several parts if vertex colours shade its texture."""
        primitive = self._primitives[int(mesh.visual.material.name)]
        part = MeshPart(np.array(mesh.vertices) * primitive.steps["POSITION"], np.array(mesh.faces))
        if primitive.factor is None:
            return [part]
        tints = np.array([primitive.factor], float)
        if "_COLOUR" in primitive.steps:
            vertex_colours = mesh.vertex_attributes["_COLOUR"][:, :3] * primitive.steps["_COLOUR"]
            tints = tints * vertex_colours[part.faces].mean(axis=1)
        colours = encode_srgb(tints)

        image = mesh.visual.material.baseColorTexture
        if primitive.texture and image is not None and "_UV" in primitive.steps:
            uv = _transformed_uv(mesh.vertex_attributes["_UV"] * primitive.steps["_UV"], primitive.texture)
            if primitive.is_opaque and image.has_transparency_data:
                image = image.convert("RGB")
            return _tinted_parts(replace(part, uv=uv, image=image, wrap=self._wrap(primitive.texture)), colours)
        if primitive.texture:
            log.warning("%s has a texture that cannot be read, and lacks its colours. Use PNG or JPEG.", self._path)
        if "_COLOUR" in primitive.steps:
            return [replace(part, face_colours=colours)]
        return [replace(part, colour=tuple(colours[0]))]

    def _wrap(self, texture: Json) -> tuple[Wrap, Wrap]:
        index = self._tree["textures"][texture["index"]].get("sampler")
        sampler = {} if index is None else self._tree["samplers"][index]
        return _WRAP_MODES.get(sampler.get("wrapS", 0), "repeat"), _WRAP_MODES.get(sampler.get("wrapT", 0), "repeat")


def _step_of(accessor: Json) -> float:
    if "sparse" in accessor:
        raise ValueError("it holds sparse accessors; turn them off")
    return 1 / _INTEGER_MAXIMA[accessor["componentType"]] if accessor.get("normalized") else 1.0


def _texture_transform(texture: Json) -> Json:
    transform: Json = texture.get("extensions", {}).get("KHR_texture_transform", {})
    return transform


def _transformed_uv(uv: Floats, texture: Json) -> Uv:
    """KHR_texture_transform: scale, turn, then shift. glTF's v runs downwards."""
    transform = _texture_transform(texture)
    angle = transform.get("rotation", 0)
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    u, v = ((uv * transform.get("scale", (1, 1))) @ rotation.T + transform.get("offset", (0, 0))).T
    return np.column_stack([u, 1 - v])


def _tinted_parts(part: MeshPart, colours: Colours) -> list[MeshPart]:
    """The textured part times `colours`, which is one colour or one for each face."""
    palette, tint_of_face = quantise_colours(colours, MAX_TINTS)
    tint_of_face = np.broadcast_to(tint_of_face, len(part.faces))
    return [
        replace(part, faces=part.faces[tint_of_face == tint], levels=_tinted_levels(palette[tint]))
        for tint in np.unique(tint_of_face)
    ]


def _tinted_levels(tint: NDArray[np.uint8]) -> Colours:
    levels = np.arange(256)[:, None]
    return encode_srgb(decode_srgb(levels / 255) * decode_srgb(tint / 255))
