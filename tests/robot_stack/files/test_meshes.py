from contextlib import suppress

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from robot_stack.errors import InputError
from robot_stack.files.meshes import triangles
from robot_stack.files.meshes.read import mesh_files, read_mesh

SUFFIXES = [".obj", ".stl", ".ply", ".glb"]
MUG_BOUNDS = [[-0.04, -0.04, -0.1], [0.04, 0.07, 0]]
Y_UP = trimesh.transformations.rotation_matrix(-np.pi / 2, [1, 0, 0])


def mug():
    """80 mm wide and 100 mm tall, standing on z = 0, with a handle along +Y."""
    handle = trimesh.creation.box([0.01, 0.04, 0.05]).apply_translation([0, 0.05, 0])
    return (trimesh.creation.cylinder(0.04, 0.1, sections=16) + handle).apply_translation([0, 0, 0.05])


def bounds(mesh):
    return np.array([mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)])


def face_colours(mesh):
    u, v = mesh.uv[mesh.faces].mean(axis=1).T
    height, width = mesh.texture.shape[:2]
    return mesh.texture[((1 - v) * height).astype(int), (u * width).astype(int)]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("shift", [(0, 0, 0), (0, -0.015, 0), (0.3, -0.2, 0)])
def test_the_origin_is_at_the_top_of_the_bodys_axis(tmp_path, suffix, shift):
    mug().apply_translation(shift).export(tmp_path / f"mug{suffix}")
    assert bounds(read_mesh(tmp_path / f"mug{suffix}")) == pytest.approx(np.array(MUG_BOUNDS), abs=1e-6)


def test_third_party_meshes_keep_their_axis(data):
    for file in mesh_files(data / "objects")[::3]:
        lines = (line.split() for line in file.read_text().splitlines())
        written = np.array([words[1:4] for words in lines if words[:1] == ["v"]], float)
        assert bounds(read_mesh(file))[0, :2] == pytest.approx(written.min(axis=0)[:2]), file


def test_millimetres_and_y_up_load_by_option_and_never_silently(tmp_path):
    mug().apply_translation([0, 0, -0.03]).apply_transform(Y_UP).apply_scale(1000).export(tmp_path / "mug.stl")
    with pytest.raises(InputError, match="--mesh-units mm"):
        read_mesh(tmp_path / "mug.stl")
    assert bounds(read_mesh(tmp_path / "mug.stl", 0.001, "y")) == pytest.approx(np.array(MUG_BOUNDS), abs=1e-6)


@pytest.mark.parametrize(("suffix", "lift"), [(".glb", -0.03), (".obj", 0)])
def test_y_is_up_in_a_glb_and_where_the_model_stands_on_it(tmp_path, suffix, lift):
    mug().apply_translation([0, 0, lift]).apply_transform(Y_UP).export(tmp_path / f"mug{suffix}")
    assert bounds(read_mesh(tmp_path / f"mug{suffix}")) == pytest.approx(np.array(MUG_BOUNDS), abs=1e-6)


def test_materials_and_tiled_textures_share_one_atlas(tmp_path):
    Image.fromarray(np.array([[[255, 0, 0]] * 8] * 4 + [[[0, 0, 255]] * 8] * 4, np.uint8)).save(tmp_path / "my map.png")
    (tmp_path / "m.mtl").write_text("newmtl a\nmap_Kd C:\\work\\my map.png\nnewmtl b\nKd 0 1 0\n", "utf-8-sig")
    corners = "".join(f"v {x} {y} {z}\n" for z in (0, 0.05, 0.1) for x, y in ((0, 0), (0.1, 0), (0, 0.1)))
    faces = "vt 0.5 0.8\nvt 1.5 1.2\nusemtl a\nf 1/1 2/1 3/1\nf 4/2 5/2 6/2\nusemtl b\nf 7 8 9\n"
    (tmp_path / "m.obj").write_bytes(f"# mod\xe8le\nmtllib m.mtl\n{corners}{faces}".encode("latin-1"))
    mesh = read_mesh(tmp_path / "m.obj", up="z")
    upwards = np.argsort(mesh.vertices[mesh.faces[:, 0], 2])
    assert face_colours(mesh)[upwards].tolist() == [[255, 0, 0], [0, 0, 255], [0, 255, 0]]


@pytest.mark.parametrize(("suffix", "level"), [(".obj", 200), (".ply", 200), (".glb", 229)])
def test_vertex_colours_become_a_texture(tmp_path, suffix, level):
    """In glTF they are linear light, in which 200 is sRGB's 229."""
    model = mug()
    model.visual.vertex_colors = np.where(np.arange(len(model.vertices))[:, None] < 34, (200, 0, 0), (0, 0, 200))
    model.export(tmp_path / f"mug{suffix}")
    assert face_colours(read_mesh(tmp_path / f"mug{suffix}")).tolist() == [[level, 0, 0]] * 64 + [[0, 0, level]] * 12


@pytest.mark.parametrize(
    ("old", "new"), [("\n", "\r\n"), ("\n", "\r"), (" ", "\t"), ("\n", " \n  "), (" ", "  "), ("\n", " # a\n")]
)
def test_an_obj_reads_the_same_however_it_is_spaced(tmp_path, old, new):
    (tmp_path / "mug.obj").write_bytes(mug().export(file_type="obj").replace(old, new).encode())
    mesh = read_mesh(tmp_path / "mug.obj")
    assert (len(mesh.faces), bounds(mesh)) == (76, pytest.approx(np.array(MUG_BOUNDS)))


def test_a_dense_scan_is_thinned_and_keeps_its_shape_and_print(tmp_path):
    """A tube whose texture wraps round it once: a vertex's u is its angle, on both sides of the seam."""
    u, v = (values.ravel() for values in np.mgrid[0:1:201j, 0:1:101j])
    vertices = np.column_stack([0.04 * np.cos(2 * np.pi * u), 0.04 * np.sin(2 * np.pi * u), 0.1 * v])
    first = (np.arange(200)[:, None] * 101 + np.arange(100)).reshape(-1, 1)
    faces = (first + np.array([0, 101, 1, 1, 101, 102])).reshape(-1, 3)
    visual = trimesh.visual.TextureVisuals(np.column_stack([u, v]), image=Image.new("RGB", (8, 8)))
    trimesh.Trimesh(vertices, faces, visual=visual, process=False).export(tmp_path / "scan.glb")
    mesh = read_mesh(tmp_path / "scan.glb")
    assert 5_000 < len(mesh.faces) < 20_000
    assert bounds(mesh) == pytest.approx(np.array([[-0.04, -0.04, -0.1], [0.04, 0.04, 0]]), abs=0.002)
    assert mesh.vertices[:, 0] == pytest.approx(0.04 * np.cos(2 * np.pi * mesh.uv[:, 0]), abs=0.002)
    assert mesh.vertices[:, 1] == pytest.approx(0.04 * np.sin(2 * np.pi * mesh.uv[:, 0]), abs=0.002)


def test_a_glb_scene_places_each_copy(tmp_path):
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.creation.box([0.1] * 3), geom_name="cube")
    scene.graph.update("above", matrix=trimesh.transformations.translation_matrix([0, 0.1, 0]), geometry="cube")
    scene.export(tmp_path / "tower.glb")
    assert np.ptp(read_mesh(tmp_path / "tower.glb").vertices, axis=0) == pytest.approx([0.1, 0.1, 0.2])


def test_a_missing_material_is_named(tmp_path, caplog):
    (tmp_path / "m.obj").write_text("mtllib lost.mtl\nv 0 0 0\nv .1 0 0\nv 0 0 .1\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n")
    assert read_mesh(tmp_path / "m.obj").texture.shape == (1, 1, 3)
    assert "lost.mtl" in caplog.text


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_too_many_triangles_are_refused_before_parsing(tmp_path, monkeypatch, suffix):
    mug().export(tmp_path / f"mug{suffix}")
    monkeypatch.setattr(triangles, "MAX_TRIANGLES", 75)
    monkeypatch.delattr(trimesh, "load_scene")
    with pytest.raises(InputError, match="76 triangles"):
        read_mesh(tmp_path / f"mug{suffix}")


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(edits=st.lists(st.tuples(st.floats(0, 1), st.binary(max_size=4) | st.just(b"nan") | st.just(b"-9")), max_size=3))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, suffix, edits):
    path = tmp_path_factory.getbasetemp() / f"damaged{suffix}"
    trimesh.creation.box([0.1] * 3).export(path)
    content = bytearray(path.read_bytes())
    for share, new in edits:
        place = int(share * len(content))
        content[place : place + (len(new) or len(content))] = new
    path.write_bytes(content)
    with suppress(InputError):
        mesh = read_mesh(path)
        assert np.isfinite(mesh.vertices[mesh.faces]).all()
        assert len(mesh.uv) == len(mesh.vertices)
