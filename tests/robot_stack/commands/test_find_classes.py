"""Classes through the command line, in a process that cannot import the extra `learned`."""

import json
import subprocess
import sys

import pytest
from PIL import Image

from recognition.image.boxes import box_iou
from tests.recognition.drawings import photos, room

WHEEL = (270, 40, 150, 150)


def run(*arguments, blocked=("onnx", "onnxruntime")):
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
    pictures = folder / "with.png", folder / "without.png"
    _, (within, without) = run("find", "wheel", *pictures, blocked=("onnx", "onnxruntime", "sklearn"))
    (found,) = within["detections"]
    assert box_iou(found["box"], WHEEL)[0, 0] > 0.7
    assert without["detections"] == []


def test_asking_for_learned_features_names_the_extra(folder):
    done, _ = run("teach", "wheel", "--photos", folder / "wheels", "--features", "learned")
    assert (done.returncode, "extra `learned`" in done.stderr) == (2, True)
