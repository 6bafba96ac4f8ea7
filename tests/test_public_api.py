"""The documented Python interface, and the examples that show it."""

import runpy
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import robot_stack
from servoing.poses import pose_error
from simulation.textures import label

ROOT = Path(__file__).parents[1]

# What the docs and examples of release 0.2 showed. Users' programs import these, so none may move or go.
RELEASED = {
    "robot_stack": "Controller Detection Fingers Frame InputError Library Result Robot SimulatedRobot Step Watcher "
    "base_twist fetch read_arm read_camera read_depth read_mesh read_picture read_scene tool_twist",
    "robot_stack.language.understanding": "understand_heard",
    "robot_stack.library.entry": "FORMAT",
    "robot_stack.simulated.robot": "SimulatedRobot",
    "robot_stack.speech": "EXAMPLE_CLIP",
    "robot_stack.speech.listener": "Listener",
    "robot_stack.teaching.builtin": "",
    "robot_stack.teaching.pose_banks": "pose_bank",
    "robot_stack.teaching.sift_weights": "",
    "recognition.tabletop": "find_table segment",
    "servoing.cascade.training": "train_cascade",
    "servoing.control": "Limits NO_OBJECT Step",
    "servoing.goal_image": "GoalImageLaw",
    "servoing.interaction": "damped_twist image_interaction point_interaction",
    "servoing.model": "ServoModel",
    "servoing.paper.canvas": "Canvas",
    "servoing.paper.glyphs": "soft_glyph",
    "servoing.paper.plans": "Plans",
    "servoing.paper.training": "train_goal",
    "servoing.pog": "glyph_image glyph_picture pog",
    "servoing.pose_bank": "collect poses_around",
    "servoing.poses": "moved",
    "servoing.view": "object_view",
    "simulation.camera": "look_at pinhole",
    "simulation.generators": "generate",
    "simulation.studio": "Studio Table",
}


def modules_after(script):
    line = [sys.executable, "-c", f"{script}\nimport sys; print(*sys.modules)"]
    return set(subprocess.run(line, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split())


def test_every_public_name_exists_and_is_documented():
    manual = (ROOT / "docs/python.md").read_text("utf-8")
    for name in robot_stack.__all__:
        assert getattr(robot_stack, name).__name__ == name
        assert f"`{name}" in manual


@pytest.mark.parametrize("module", RELEASED)
def test_every_released_name_imports_from_its_home(module):
    home = import_module(module)
    assert not [name for name in RELEASED[module].split() if not hasattr(home, name)]


def test_reading_names_imports_nothing_heavy():
    assert "numpy" not in modules_after("from robot_stack import Library; Library().vocabulary()")


def test_finding_and_servoing_need_neither_the_simulator_nor_the_trainers():
    modules = modules_after(
        "import numpy as np; from robot_stack import Library, fetch\n"
        "rgb, matrix = np.zeros((240, 320, 3), np.uint8), np.array([[300, 0, 160], [0, 300, 120], [0, 0, 1.0]])\n"
        "mask = np.zeros((240, 320), bool); mask[90:150, 130:190] = True\n"
        "Library().find(rgb, 'cup'); Library().controller('cup').step(rgb, mask, matrix)"
    )
    assert {"recognition", "servoing"} <= modules
    assert not modules & {"pybullet", "simulation", "sklearn", "skimage", "matplotlib"}


def test_the_teach_and_find_example(tmp_path, capsys):
    photo = Image.fromarray(label(np.random.default_rng(1), (230, 220, 200))).resize((200, 200))
    photo.save(tmp_path / "tea.png")
    scene = Image.new("RGB", (400, 300), "grey")
    scene.save(tmp_path / "empty.png")
    scene.paste(photo.rotate(90), (120, 50))
    scene.save(tmp_path / "shelf.png")
    files = [str(tmp_path / f"{name}.png") for name in ("tea", "shelf", "empty")]
    runpy.run_path(str(ROOT / "examples/teach_and_find.py"))["main"]("tea", *files)
    printed = capsys.readouterr().out
    assert "shelf.png: tea at" in printed
    assert "empty.png: no tea" in printed


def test_the_servo_loop_example_truly_arrives():
    example, library = runpy.run_path(str(ROOT / "examples/servo_loop.py")), robot_stack.Library()
    camera = example["FlyingCamera"]()
    assert example["servo_to"]("cup", camera, library) == "arrived"
    metres, degrees, _ = pose_error(camera.camera_from_world @ camera.world_from_cup, library.controller("cup").goal)
    assert metres < 0.0125
    assert degrees < 5
