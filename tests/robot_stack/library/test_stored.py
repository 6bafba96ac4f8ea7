"""A library that an earlier release wrote, from generated objects. Every later release must open it and use it.

Never write `stored/` again to make these pass: keep reading the old arrays, as docs/library.md says.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from robot_stack import Library, read_depth, read_picture
from servoing.poses import moved, orbit_pose, pose_error

STORED = Path(__file__).with_name("stored")
TEA = "Thé / 茶"


@pytest.fixture(scope="module")
def library():
    return Library(STORED / "format-1")


def picture(name):
    return read_picture(STORED / "pictures" / name)


def test_every_object_is_whole_and_keeps_its_names(library):
    assert not library.catalogue.problems
    for name in ("flask", TEA, "soup"):
        library.verify(name)
    assert library.kinds("chai") == (TEA, "box")
    assert [library.servo_source(name) for name in ("flask", TEA, "soup")] == ["bottle", "box", "soup"]


def test_a_class_from_photos_knows_a_new_member(library):
    assert [found.label for found in library.find(picture("flask.jpg"), "flask", whole=True)] == ["flask"]
    assert not library.find(picture("shelf.jpg"), "flask", whole=True)


def test_a_specific_object_from_a_photo_is_found(library):
    (found,) = library.find(picture("shelf.jpg"), [TEA, "soup"])
    assert (found.label, found.method) == (TEA, "sift")
    np.testing.assert_allclose(found.box, (100, 40, 160, 160), atol=20)


def test_an_object_from_a_mesh_is_found_and_servoed_to(library):
    truth = {key: np.array(rows) for key, rows in json.loads((STORED / "pictures/table.json").read_bytes()).items()}
    rgb, depth = picture("table.jpg"), read_depth(STORED / "pictures/table-depth.png")
    (found,) = library.find(rgb, [TEA, "soup"], depth, truth["camera_matrix"])
    assert found.label == "soup"
    controller, start = library.controller("soup"), truth["camera_from_object"]
    controller.reset()
    np.testing.assert_allclose(controller.goals[0], orbit_pose(0.32, 55), atol=1e-6)
    twist = controller.step(rgb, found.mask, truth["camera_matrix"], depth).twist
    assert pose_error(moved(start, twist, 0.1), controller.goal)[0] < pose_error(start, controller.goal)[0]


def test_the_kept_photos_can_be_trained_from_again(tmp_path, monkeypatch):
    monkeypatch.setattr("recognition.sift.self_test.TRIALS", 1)  # nine tenths of a lesson's time
    library = Library(shutil.copytree(STORED / "format-1", tmp_path / "copy"))
    library.teach(TEA)
    assert [found.label for found in library.find(picture("shelf.jpg"), "chai")] == [TEA]
