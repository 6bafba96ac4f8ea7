"""Classes through the command line, on a machine that has never had a network."""

import json
import subprocess
import sys

import pytest
from PIL import Image

from recognition.image.boxes import box_iou
from tests.recognition.drawings import photos, room

WHEEL = (270, 40, 150, 150)


@pytest.fixture(autouse=True)
def _offline(tmp_path, monkeypatch):
    for variable in ("HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.delenv("ROBOT_STACK_DINOV2", raising=False)


def run(*arguments, blocked=()):
    start = (
        f"import sys; sys.modules.update(dict.fromkeys({blocked})); from robot_stack.commands.app import main; main()"
    )
    line = [sys.executable, "-c", start, *map(str, arguments), "--json"]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert "Traceback" not in done.stderr, done.stderr
    return done, [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "wheels").mkdir()
    for number, rgb in enumerate(photos("wheel", 6, 0)):
        Image.fromarray(rgb).save(tmp_path / "wheels" / f"{number}.png")
    Image.fromarray(room(0, ("wheel", WHEEL))[0]).save(tmp_path / "with.png")
    Image.fromarray(room(0)[0]).save(tmp_path / "without.png")
    return tmp_path


def test_a_class_is_taught_from_photos_alone_and_found_without_scikit_learn(folder):
    done, (taught,) = run("teach", "wheel", "--photos", folder / "wheels")
    assert (done.returncode, taught["method"] in ("gabor", "intensity")) == (0, True)
    assert done.stderr.count("could not be downloaded") == 1
    pictures = folder / "with.png", folder / "without.png"
    _, (within, without) = run("find", "wheel", *pictures, blocked=("onnx", "onnxruntime", "sklearn"))
    (found,) = within["detections"]
    assert box_iou(found["box"], WHEEL)[0, 0] > 0.7
    assert without["detections"] == []


def test_asking_for_learned_features_says_how_to_get_them(folder):
    done, _ = run("teach", "wheel", "--photos", folder / "wheels", "--features", "learned")
    assert (done.returncode, "set ROBOT_STACK_DINOV2" in done.stderr) == (2, True)


def test_a_file_that_does_not_hold_the_weights_is_named(folder, monkeypatch):
    monkeypatch.setenv("ROBOT_STACK_DINOV2", str(folder / "with.png"))
    done, _ = run("teach", "wheel", "--photos", folder / "wheels", "--features", "learned")
    assert (done.returncode, "with.png" in done.stderr) == (2, True)
