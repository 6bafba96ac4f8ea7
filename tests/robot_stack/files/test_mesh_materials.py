"""Two triangles, one above the other, each showing one point of a texture with four coloured quarters."""

import io
import json
import struct

import numpy as np
import pytest
from PIL import Image

from robot_stack.errors import InputError
from robot_stack.files.meshes.read import read_mesh
from tests.robot_stack.files.test_meshes import face_colours

RED, GREEN, BLUE, WHITE = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]
QUARTERS = Image.fromarray(np.kron([[RED, GREEN], [BLUE, WHITE]], np.ones((8, 8, 1))).astype(np.uint8))
CORNERS = np.array([(x, y, z) for z in (0, 0.1) for x, y in ((0, 0), (0.1, 0), (0, 0.1))], np.float32)
COMPONENT_TYPES = {"uint8": 5121, "uint16": 5123, "float32": 5126}


def colours_upwards(path):
    mesh = read_mesh(path, up="z")
    return face_colours(mesh)[np.argsort(mesh.vertices[mesh.faces[:, 0], 2])].tolist()


def write_glb(folder, material, sampler=None, required=(), **attributes):
    """Each attribute has one value for each triangle. Integers are normalised."""
    png = io.BytesIO()
    QUARTERS.save(png, "PNG")
    arrays = {"POSITION": CORNERS} | {name: np.repeat(values, 3, axis=0) for name, values in attributes.items()}
    binary, views, accessors = b"", [], []
    for blob in [*(array.tobytes() for array in arrays.values()), png.getvalue()]:
        views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": len(blob)})
        binary += blob + bytes(-len(blob) % 4)
    for view, array in enumerate(arrays.values()):
        form = {"componentType": COMPONENT_TYPES[array.dtype.name], "normalized": array.dtype.kind == "u"}
        accessors.append({"bufferView": view, "count": 6, "type": f"VEC{array.shape[1]}", **form})
    primitive = {"attributes": {name: index for index, name in enumerate(arrays)}, "material": 0}
    tree = {
        "asset": {"version": "2.0"},
        "extensionsRequired": list(required),
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"pbrMetallicRoughness": material}],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [sampler or {}],
        "images": [{"bufferView": len(arrays), "mimeType": "image/png"}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(binary)}],
    }
    text = json.dumps(tree).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    (folder / "a.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    return folder / "a.glb"


def texture(**transform):
    return {"baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}}}


LEFT = np.float32([(0.25, 0.25), (0.25, 0.75)])  # glTF's v runs downwards: red, then blue
RIGHT = LEFT + np.float32([0.5, 0])


@pytest.mark.parametrize(
    ("material", "options", "expected"),
    [
        ({"baseColorFactor": [1, 0.216, 0.002, 1]}, {}, [[255, 128, 7]] * 2),
        ({}, {"COLOR_0": np.float32([(1, 0, 0), (0, 0, 0.216)])}, [RED, [0, 0, 128]]),
        (
            {"baseColorFactor": [0.216, 1, 1, 1]},
            {"COLOR_0": np.uint16([(65535, 0, 0, 65535), (0, 0, 65535, 65535)])},
            [[128, 0, 0], BLUE],
        ),
        (texture(), {"TEXCOORD_0": LEFT}, [RED, BLUE]),
        (texture() | {"baseColorFactor": [1, 0.216, 0, 1]}, {"TEXCOORD_0": RIGHT}, [[0, 128, 0], [255, 128, 0]]),
        (texture(), {"TEXCOORD_0": RIGHT, "COLOR_0": np.float32([(1, 1, 1), (0, 0, 1)])}, [GREEN, BLUE]),
        (texture(scale=[16, 16]), {"TEXCOORD_0": (LEFT * 4096).astype(np.uint16)}, [RED, BLUE]),
        (texture(offset=[0.5, 0]), {"TEXCOORD_0": LEFT}, [GREEN, WHITE]),
        (texture(offset=[0, 1], rotation=np.pi / 2), {"TEXCOORD_0": LEFT}, [BLUE, WHITE]),
        ({"baseColorTexture": {"index": 0, "texCoord": 1}}, {"TEXCOORD_0": LEFT, "TEXCOORD_1": RIGHT}, [GREEN, WHITE]),
        (texture(), {"TEXCOORD_0": LEFT + 1}, [RED, BLUE]),
        (texture(), {"TEXCOORD_0": LEFT + 1, "sampler": {"wrapS": 33648, "wrapT": 33648}}, [WHITE, GREEN]),
        (texture(), {"TEXCOORD_0": LEFT + 1, "sampler": {"wrapT": 33071}}, [BLUE, BLUE]),
    ],
)
def test_a_glbs_base_colour_is_factor_times_texture_times_vertex_colour(tmp_path, material, options, expected):
    assert colours_upwards(write_glb(tmp_path, material, **options)) == expected


@pytest.mark.parametrize("extension", ["KHR_draco_mesh_compression", "EXT_meshopt_compression"])
def test_an_extension_that_is_needed_and_not_read_is_named(tmp_path, extension):
    with pytest.raises(InputError, match=extension):
        read_mesh(write_glb(tmp_path, {}, required=[extension]))


def write_obj(folder, statements, mtl):
    QUARTERS.save(folder / "my map.png")
    (folder / "a.mtl").write_text(mtl)
    (folder / "b.mtl").write_text("newmtl other\nKd 0 1 0\n")
    vertices = "".join("v {} {} {}\n".format(*corner) for corner in CORNERS)
    faces = "vt 0.25 0.75\nvt 0.25 0.25\nf 1/1 2/1 3/1\nf 4/2 5/2 6/2\n"
    (folder / "a.obj").write_text(f"{statements}\n{vertices}{faces}")
    return folder / "a.obj"


@pytest.mark.parametrize(
    ("texture_map", "expected"),
    [
        ("-s 1 1 1 -o 0 0 0 -bm 1 -blendu off my map.png", [RED, BLUE]),
        ("-o 0.5 my map.png", [GREEN, WHITE]),
        ("-s 3 1 1 -o 0 -0.5 0 my map.png", [WHITE, GREEN]),
        ("-clamp on -o 1 1 my map.png", [GREEN, GREEN]),
        ("-mm 0.2 0.4 my map.png", [[153, 51, 51], [51, 51, 153]]),
        ('"My Map.PNG"', [RED, BLUE]),
    ],
)
def test_an_objs_map_options_are_applied(tmp_path, texture_map, expected):
    path = write_obj(tmp_path, "mtllib a.mtl\nusemtl skin", f"newmtl skin\nKd 0.8 0.8 0.8\nmap_Kd {texture_map}\n")
    assert colours_upwards(path) == expected


@pytest.mark.parametrize(
    "statements",
    [
        "mtllib a.mtl",
        "mtllib a.mtl\nusemtl renamed",
        "# no mtllib here\nmtllib b.mtl a.mtl\nusemtl skin",
        "mtllib b.mtl\nmtllib a.mtl\nusemtl skin",
    ],
)
def test_an_objs_material_is_found(tmp_path, statements):
    assert colours_upwards(write_obj(tmp_path, statements, "newmtl skin\nmap_Kd my map.png")) == [RED, BLUE]


def test_one_of_several_materials_is_not_guessed(tmp_path, caplog):
    path = write_obj(tmp_path, "mtllib a.mtl b.mtl", "newmtl skin\nmap_Kd my map.png")
    assert colours_upwards(path) == [[180, 180, 180]] * 2
    assert "no usemtl" in caplog.text


def test_an_objs_vertex_colours_outlive_a_default_material(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl default\nKd 0.8 0.8 0.8")
    vertices = "".join(f"v {x} {y} {z} {int(z == 0)} 0 {int(z > 0)}\n" for x, y, z in CORNERS)
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\n{vertices}usemtl default\nf 1 2 3\nf 4 5 6\n")
    assert colours_upwards(tmp_path / "a.obj") == [RED, BLUE]
