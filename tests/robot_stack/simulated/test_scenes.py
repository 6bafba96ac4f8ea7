from contextlib import suppress
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import trimesh
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML
from scipy.spatial import KDTree

from robot_stack.errors import InputError
from robot_stack.files.scenes import Scene, SceneObject, read_scene
from robot_stack.robot.description import CAUTIOUS_SPEED, PANDA, read_arm
from robot_stack.robot.transforms import transformed
from robot_stack.scoring.truth import truth_of
from robot_stack.simulated.placement import GAP, lay_out
from robot_stack.simulated.robot import SimulatedRobot

CONFIGS = Path(__file__).parents[3] / "configs"


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("scenes/*")), ids=lambda path: path.name)
def test_every_example_scene_stands(path):
    with SimulatedRobot(read_scene(path)) as robot:
        assert all(pose[2, 2] > 0.9 for pose in robot.stage.start)


@pytest.mark.parametrize("path", [PANDA, *sorted(CONFIGS.glob("arms/*"))], ids=lambda path: path.name)
def test_every_arm_is_quick_only_in_the_simulator(path):
    with SimulatedRobot(Scene(objects=[]), read_arm(path)) as robot:
        assert robot.arm.speed > read_arm(path).speed == CAUTIOUS_SPEED


@settings(max_examples=15)
@given(st.integers(0, 2**40))
def test_objects_stand_apart_on_the_table(seed):
    bodies, _ = lay_out(Scene(seed=seed), read_arm(), {})
    clouds = [transformed(body.pose, body.shape.vertices) for body in bodies]
    assert np.allclose([cloud[:, 2].min() for cloud in clouds], 0, atol=1e-6)
    assert min(KDTree(a).query(b)[0].min() for a, b in combinations(clouds, 2)) > GAP - 1e-6


def test_a_mesh_is_found_beside_its_scene_and_scaled(tmp_path):
    (tmp_path / "meshes").mkdir()
    trimesh.creation.box([40, 60, 100]).export(tmp_path / "meshes/mine.stl")
    (tmp_path / "scene.yaml").write_text("objects:\n  - {mesh: meshes/mine.stl, scale: 0.001, xy: [0.5, 0.1]}")
    [body], _ = lay_out(read_scene(tmp_path / "scene.yaml"), read_arm(), {})
    assert np.allclose(body.pose[:3, 3], [0.5, 0.1, 0.1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("objects: [{generate: cup, yaw: 3}]", "yaw_deg"),
        ("objects: [{id: a}]", "either mesh or generate"),
        ("objects: [{id: a, generate: cup}, {id: a, generate: can}]", 'the id "a"'),
        ("objects: [{generate: cup, xy: [0.5, 0]}, {generate: can, xy: [0.5, 0.01]}]", "overlaps"),
        ("objects: [{generate: cup, xy: [2, 0]}]", "off the table"),
        ("objects: [{generate: cup, xy: [0, 0]}]", "arm's base"),
        ("objects: [{generate: cup, scale: 1000}]", "scale"),
        ("objects: [{mesh: absent.obj}]", "absent.obj"),
        ("push: {id: mug}", "Choose from"),
        (f"objects: [{'{generate: bowl},' * 30}]", "no room"),
        (f"objects: [{'{generate: cup},' * 51}]", "50"),
    ],
)
def test_a_faulty_scene_names_its_fault(tmp_path, text, message):
    (tmp_path / "scene.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        lay_out(read_scene(tmp_path / "scene.yaml"), read_arm(), {})


def test_a_mistyped_joint_lists_the_real_ones(tmp_path):
    (tmp_path / "arm.yaml").write_text(PANDA.read_text().replace("panda_joint3", "elbow"))
    with pytest.raises(ValueError, match=r'"elbow".*panda_joint3'):
        SimulatedRobot(Scene(objects=[]), read_arm(tmp_path / "arm.yaml"))


VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5) | st.sampled_from(["cup", "plain", "z"]),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from(list(SceneObject.model_fields)), VALUES, max_size=2))
def test_any_object_is_either_placed_or_refused_with_a_message(tmp_path, fields):
    YAML(typ="safe").dump({"objects": [{"generate": "can"} | fields]}, tmp_path / "scene.yaml")
    with suppress(InputError):
        [body], _ = lay_out(read_scene(tmp_path / "scene.yaml"), read_arm(), {})
        assert np.isfinite(body.pose).all()


def test_an_object_that_has_long_stood_still_is_still_knocked_over():
    with SimulatedRobot(Scene(objects=[{"id": "a", "generate": "bottle", "xy": (0.5, 0)}])) as robot:
        robot.send_twist(np.zeros(6), 4)
        pose = np.diag([1.0, -1, -1, 1])
        for place in ((0.5, -0.25, 0.3), (0.5, -0.25, 0.06), (0.5, 0.1, 0.06)):
            pose[:3, 3] = place
            robot.move(pose, 0.4)
        assert truth_of(robot)["objects"]["a"]["moved"] > 0.05
