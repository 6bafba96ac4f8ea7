"""The materials of a Wavefront OBJ file, by the MTL format. trimesh takes a texture's options for part of its name."""

import io
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image

from robot_stack.files.images import FORMATS
from robot_stack.files.meshes.atlas import PLAIN_GREY, MeshPart, Uv

log = logging.getLogger(__name__)

type ReadFile = Callable[[str], bytes]  # a file by the name that the model gives it; warns and raises if it is missing

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_MAP_OPTION = re.compile(
    rf"-(?P<name>[sot]|mm|bm|boost|texres)(?P<numbers>(?: +{_NUMBER}(?= )){{1,3}}) +"
    r"|-(?P<switch>clamp|blendu|blendv|cc|imfchan|type|colorspace) +(?P<word>\S+) +"
)
_STAND_IN = "stand-in.mtl"


@dataclass
class MtlMaterial:
    """`Kd` as 8-bit sRGB, and `map_Kd` with its options: the texture is read at `scale * uv + offset`."""

    colour: tuple[int, ...] = PLAIN_GREY
    texture_name: str | None = None
    options: dict[str, list[float]] = field(default_factory=dict)
    is_clamped: bool = False

    def option(self, name: str, defaults: tuple[float, float]) -> tuple[float, float]:
        """An option's first two numbers; the format lets the later ones be left out."""
        given = self.options.get(name, [])
        first, second, *_ = [*given, *defaults[len(given) :]]
        return first, second


class ObjFile:
    """An OBJ file made ready for trimesh, and the materials of the meshes that trimesh makes of it.

    Attributes:
        content: the text for trimesh.
        companions: a stand-in material library for it, which only numbers the materials in use.
    """

    def __init__(self, path: Path, content: bytes, read_file: ReadFile) -> None:
        self._path, self._read_file = path, read_file
        self._textures: dict[str, Image.Image | None] = {}
        text = _normalise_spacing(content)
        self._materials: dict[str, MtlMaterial] = {}
        for statement in dict.fromkeys(re.findall(r"\nmtllib +(.*\S)", text)):
            self._materials |= self._read_libraries(statement)
        self._used = list(dict.fromkeys(re.findall(r"\nusemtl +(.*\S)", text)))
        stand_in = "".join(f"newmtl {name}\nnumber {number}\n" for number, name in enumerate(self._used))
        self.content = f"mtllib {_STAND_IN}{text}".encode()
        self.companions = {_STAND_IN: stand_in.encode()}

    def parts_of(self, mesh: trimesh.Trimesh) -> list[MeshPart]:
        """One of the file's meshes with its texture, else its vertex colours, else its material's colour."""
        material = self._material_of(mesh)
        part = MeshPart(np.array(mesh.vertices), np.array(mesh.faces), material.colour)
        uv = getattr(mesh.visual, "uv", None)
        if material.texture_name and (image := self._texture(material.texture_name)):
            if uv is not None and np.shape(uv) == (len(mesh.vertices), 2):
                return [_with_texture(part, np.array(uv), image, material)]
            log.warning("%s has faces without texture coordinates, which lack their colours.", self._path)
        colours = mesh.visual.vertex_colors if mesh.visual.kind == "vertex" else mesh.vertex_attributes.get("color")
        if colours is None:
            return [part]
        face_colours = trimesh.visual.color.vertex_to_face_color(colours, part.faces)
        return [replace(part, face_colours=face_colours[:, :3])]

    def _material_of(self, mesh: trimesh.Trimesh) -> MtlMaterial:
        stand_in = getattr(getattr(mesh.visual, "material", None), "kwargs", {})
        name = self._used[int(stand_in["number"][0])] if "number" in stand_in else None
        if name in self._materials:
            return self._materials[name]
        if len(self._materials) == 1 and not self._materials.keys() & set(self._used):
            return next(iter(self._materials.values()))  # as viewers do: it can be meant for nothing else
        if self._materials:
            fault = f'use the material "{name}", which is not defined' if name else "have no usemtl line"
            log.warning("%s has faces that %s, so they lack their colours.", self._path, fault)
        return MtlMaterial()

    def _read_libraries(self, statement: str) -> dict[str, MtlMaterial]:
        """The materials of one `mtllib` line, which may name several files, or one with spaces in its name."""
        materials: dict[str, MtlMaterial] = {}
        for name in re.split(r'(?i)(?<=\.mtl)"? +', re.sub(r" +#.*", "", statement)):
            try:
                content = self._read_file(name)
            except OSError, ValueError:
                continue
            materials |= _parse_mtl(_normalise_spacing(content))
        return materials

    def _texture(self, name: str) -> Image.Image | None:
        if name not in self._textures:
            self._textures[name] = None
            try:
                self._textures[name] = Image.open(io.BytesIO(self._read_file(name)), formats=(*FORMATS, "TGA", "DDS"))
            except Image.UnidentifiedImageError:
                log.warning("%s is not a picture, so %s lacks its colours.", name, self._path)
            except OSError, ValueError:
                pass  # already named as missing
        return self._textures[name]


def _normalise_spacing(content: bytes) -> str:
    """OBJ or MTL text with a newline before each line, and without indents, tabs, or comments after numbers."""
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", errors="replace").read()
    text = re.sub(r"\n +", "\n", "\n" + text.replace("\t", " "))
    return re.sub(r"(\n[vf][^#\n]*)#.*", r"\1", text) if " #" in text else text


def _parse_mtl(text: str) -> dict[str, MtlMaterial]:
    materials = {}
    material = MtlMaterial()
    for line in text.splitlines():
        keyword, _, rest = re.sub(r" +#.*", "", line).partition(" ")
        rest = rest.strip()
        match keyword.lower():
            case "newmtl":
                material = materials[rest] = MtlMaterial()
            case "kd" if re.fullmatch(rf"{_NUMBER}(( +{_NUMBER}){{2,3}})?", rest):
                shares = np.resize(np.array(rest.split(), float), 3)  # one number is a grey
                material.colour = tuple(np.rint(255 * shares.clip(0, 1)).astype(int).tolist())
            case "map_kd":
                _parse_texture_map(rest, material)
    return materials


def _parse_texture_map(statement: str, material: MtlMaterial) -> None:
    """Read `-s 2 2 1 -clamp on my label.png` into the material."""
    while option := _MAP_OPTION.match(statement):
        if option["name"]:
            material.options[option["name"]] = [float(number) for number in option["numbers"].split()]
        elif option["switch"] == "clamp":
            material.is_clamped = option["word"].lower() == "on"
        statement = statement[option.end() :]
    material.texture_name = statement


def _with_texture(part: MeshPart, uv: Uv, image: Image.Image, material: MtlMaterial) -> MeshPart:
    """The texture takes the place of `Kd`, as in Blender and MeshLab, whose exports leave any grey there."""
    uv = uv * material.option("s", (1, 1)) + material.option("o", (0, 0))
    part = replace(part, uv=uv, image=image, wrap=("clamp", "clamp") if material.is_clamped else part.wrap)
    if "mm" not in material.options:
        return part
    base, gain = material.option("mm", (0, 1))
    levels = np.rint(255 * base + gain * np.arange(256)).clip(0, 255).astype(np.uint8)
    return replace(part, levels=np.column_stack([levels] * 3))
