"""Libraries that an earlier release wrote. Every later release must open them and use them.

Never write `stored/` again to make these pass: keep reading the old arrays, as docs/library.md says.
"""

import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from robot_stack import Library, read_depth, read_picture
from servoing.poses import moved, orbit_pose, pose_error
from simulation.camera import look_at, pinhole
from simulation.shape import Shape
from simulation.studio import Studio, Table

STORED = Path(__file__).with_name("stored")
TEA = "Thé / 茶"


@pytest.fixture(scope="module")
def library():
    return Library(STORED / "format-1")


@pytest.fixture(scope="module")
def classes():
    return Library(STORED / "format-1-classes")


@pytest.fixture(scope="module")
def users_library(data, tmp_path_factory):
    """Five objects that commit 2c62078 learned from real photos and scans."""
    return Library(shutil.copytree(data / "stored-library/2c62078", tmp_path_factory.mktemp("user") / "library"))


def picture(name):
    return read_picture(STORED / "pictures" / name)


@contextmanager
def needing_dinov2():
    try:
        yield
    except ValueError as error:
        if "facebook/dinov2-small" in str(error):
            pytest.skip(str(error))
        raise


class TableCamera:
    """A free-flying RGB-D camera over one of the meshes that an object was taught from."""

    def __init__(self, entry, size=(320, 240), mesh=0):
        shape = Shape(**np.load(entry.taught_from("mesh")[mesh].path))
        self.size, self.matrix = size, pinhole(*size)
        self._world_from_object = np.eye(4)
        self._world_from_object[2, 3] = shape.height
        self._camera_from_world = look_at((0.27, 0.1, 0.4), (0.01, 0, 0.05))
        self._studio = Studio(Table())
        self._studio.show([shape], [self._world_from_object])

    def view(self):
        return self._studio.render(self._camera_from_world, self.matrix, self.size)

    def labels(self, library, name, with_depth=True):
        view = self.view()
        depth = (view.depth, self.matrix) if with_depth else ()
        return [found.label for found in library.find(view.rgb, name, *depth)]

    def servo(self, controller):
        """Why the controller stopped, and the true error there in metres and degrees."""
        controller.reset()
        for _ in range(150):
            view = self.view()
            step = controller.step(view.rgb, view.mask, self.matrix, view.depth, dt=1 / 30)
            if step.reason != "moving":
                break
            self._camera_from_world = moved(self._camera_from_world, step.twist, 1 / 30)
        return step.reason, *pose_error(self._camera_from_world @ self._world_from_object, controller.goal)[:2]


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
    monkeypatch.setattr("recognition.sift.self_test.TRIALS", 1)  # nine tenths of the training time
    library = Library(shutil.copytree(STORED / "format-1", tmp_path / "copy"))
    library.teach(TEA)
    assert [found.label for found in library.find(picture("shelf.jpg"), "chai")] == [TEA]


def test_the_classes_are_whole(classes):
    assert not classes.catalogue.problems
    for name in ("wheel", "tankard"):
        classes.verify(name)
    assert [classes.recogniser(name).method for name in ("wheel", "tankard")] == ["learned", "gabor"]


def test_a_class_with_learned_features_is_found(classes):
    with needing_dinov2():
        (found,) = classes.find(picture("room.jpg"), "wheel")
    assert (found.label, found.method) == ("wheel", "learned")
    np.testing.assert_allclose(found.box, (250, 170, 140, 140), atol=20)


def test_a_class_from_meshes_is_found_and_servoed_to(classes, library):
    camera = TableCamera(classes.entry("tankard"), mesh=1)
    assert camera.labels(classes, "tankard") == camera.labels(classes, "tankard", with_depth=False) == ["tankard"]
    assert not TableCamera(library.entry("soup")).labels(classes, "tankard")
    reason, metres, degrees = camera.servo(classes.controller("tankard"))
    assert reason == "arrived"
    assert metres < 0.0125
    assert degrees < 5


@pytest.mark.parametrize(
    ("name", "photo"),
    [
        ("sunflower", "caltech101/sunflower/image_0011.jpg"),
        ("wrist watch", "caltech101/watch/image_0011.jpg"),
        ("Zoë's book", "smvs-book-covers/scenes/001.jpg"),
    ],
)
def test_a_users_objects_from_photos_are_found_in_new_photos(users_library, data, name, photo):
    users_library.verify(name)
    with needing_dinov2():
        assert {found.label for found in users_library.find(read_picture(data / "photos" / photo), name)} == {name}


@pytest.mark.parametrize("name", ["pepsi", "shoe"])
def test_a_users_objects_from_meshes_are_found_on_a_table(users_library, name):
    users_library.verify(name)
    assert TableCamera(users_library.entry(name), (640, 480)).labels(users_library, name) == [name]
