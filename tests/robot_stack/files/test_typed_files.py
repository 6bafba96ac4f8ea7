"""Whatever is typed at any key of a scene, arm, goal or camera file is read, or refused by the file's name."""

import json
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from robot_stack.errors import InputError
from robot_stack.files.cameras import read_camera
from robot_stack.files.goals import read_goal
from robot_stack.files.meshes.read import read_mesh
from robot_stack.files.scenes import read_scene
from robot_stack.robot.description import read_arm

CONFIGS = Path(__file__).parents[3] / "configs"
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.sampled_from(["~x", "Cup"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3) | st.integers(), inner, max_size=2),
    max_leaves=6,
)
POSE = {"camera_from_object": [[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 0.3], [0, 0, 0, 1]]}
SAMPLES = {
    "scene": (read_scene, (CONFIGS / "scenes/rough.yaml").read_text("utf-8")),
    "scene of meshes": (read_scene, "objects: [{id: a, mesh: a.obj, scale: 1, up: y, xy: [0.5, 0]}]"),
    "arm": (read_arm, (CONFIGS / "arms/xarm6.yaml").read_text("utf-8")),
    "goal": (read_goal, (CONFIGS / "goals/side.yaml").read_text("utf-8")),
    "goal as a pose": (read_goal, json.dumps(POSE)),
    "camera": (read_camera, (CONFIGS / "cameras/ros_camera_info.yaml").read_text("utf-8")),
}


def places(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    return [(key, *rest) for key in keys for rest in [(), *places(node[key])]]


@pytest.mark.parametrize("kind", SAMPLES)
@settings(max_examples=25)
@given(source=st.data(), value=VALUES, is_deleted=st.booleans())
def test_any_value_at_any_key(tmp_path_factory, kind, source, value, is_deleted):
    read, text = SAMPLES[kind]
    tree, path = YAML(typ="safe").load(text), tmp_path_factory.getbasetemp() / "typed.yaml"
    *outer, key = source.draw(st.sampled_from(places(tree)))
    holder = reduce(getitem, outer, tree)
    holder[key] = value
    if is_deleted:
        del holder[key]
    YAML(typ="safe").dump(tree, path)
    try:
        read(path)
    except InputError as error:
        assert "typed.yaml" in str(error)


@pytest.mark.parametrize("mesh", ["~nobody-here/a.obj", '"a\\0"'])
def test_an_odd_path_is_left_for_the_mesh_reader_to_refuse(tmp_path, mesh):
    (tmp_path / "scene.yaml").write_text(f"objects: [{{mesh: {mesh}}}]")
    with pytest.raises(InputError, match="does not exist"):
        read_mesh(read_scene(tmp_path / "scene.yaml").objects[0].mesh)
