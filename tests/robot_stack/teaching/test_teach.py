"""Teaching through the `Library`, with specific objects, which are quick to learn."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from robot_stack import InputError, Library
from robot_stack.library.entry import DamagedObjectError, Entry
from robot_stack.teaching.sources import rivals
from simulation.textures import label


def print_number(seed):
    return np.array(Image.fromarray(label(np.random.default_rng(seed), (230, 220, 200))).resize((200, 200)))


def labels_on(library, photo):
    scene = np.full((300, 400, 3), 90, np.uint8)
    scene[50:250, 120:320] = np.rot90(photo)
    return [found.label for found in library.find(scene, [n for n in library.names if not library.entry(n).builtin])]


FRONT, BACK, OTHER = map(print_number, (1, 2, 3))


@pytest.fixture(autouse=True)
def _brief_estimates(monkeypatch):
    monkeypatch.setattr("recognition.sift.self_test.TRIALS", 1)  # nine tenths of the training time


@pytest.fixture
def library():
    library = Library()
    library.teach("Tea", FRONT, specific=True, aliases="chai", kind_of="box")
    return library


def test_teaching_again_adds_and_only_replace_discards(library):
    library.teach("tea", [BACK, FRONT])
    entry = Library().entry("CHAI")
    assert (entry.name, entry.kind_of, entry.specific, len(entry.sources)) == ("Tea", "box", True, 2)
    assert [labels_on(Library(), photo) for photo in (FRONT, BACK, OTHER)] == [["Tea"], ["Tea"], []]
    taught = library.teach("tea", OTHER, specific=True, replace=True)
    assert "Replaced" in taught.notes[0]
    assert [labels_on(library, photo) for photo in (FRONT, OTHER)] == [[], ["tea"]]


def test_commands_for_one_name_at_once_are_all_kept():
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda photo: Library().teach("tea", photo, specific=True), [FRONT, BACK]))
    assert [labels_on(Library(), photo) for photo in (FRONT, BACK)] == [["tea"], ["tea"]]


def test_an_open_library_follows_an_object_that_is_taught_again(library):
    reader = Library()
    assert "Tea" in reader.names
    library.teach("tea", BACK)
    assert labels_on(reader, BACK) == ["Tea"]


def test_a_damaged_model_blocks_no_other_and_is_retrained_from_the_kept_photos(library, caplog):
    library.teach("rice", OTHER, specific=True)
    library.entry("tea").parts["photo_recogniser"].write_bytes(b"")
    assert [found.label for found in Library().find(OTHER, "rice")] == ["rice"]
    assert "Tea" in caplog.text
    with pytest.raises(DamagedObjectError, match="teach"):
        Library().find(FRONT, "tea")
    Library().teach("tea")
    assert labels_on(Library(), FRONT) == ["Tea"]


def test_a_missing_photo_stays_listed_and_a_corrupt_one_is_dropped(library, tmp_path, caplog):
    front, back, other = library.teach("tea", [BACK, OTHER]).entry.sources
    back.path.rename(tmp_path / "elsewhere")
    other.path.write_bytes(b"")
    assert library.teach("tea").entry.sources == (front, back)
    assert "until" in caplog.text
    (tmp_path / "elsewhere").rename(back.path)
    library.verify("tea")


def test_kinds_lend_their_servo_and_are_not_negatives(library):
    assert library.servo_source("chai") == "box"
    assert np.array_equal(library.controller("tea").goal, library.controller("box").goal)
    assert "Tea" not in [entry.name for entry in rivals(library.catalogue, library.entry("box"))]
    assert "box" not in [entry.name for entry in rivals(library.catalogue, library.entry("tea"))]
    assert "Tea" in [entry.name for entry in rivals(library.catalogue, Entry("shoe"))]


def test_a_builtin_keeps_its_parts_and_comes_back():
    library, original = Library(), Library.builtin().entry("cup")
    library.teach("cup", aliases="beaker")
    assert library.entry("beaker").parts == library.entry("mug").parts == original.parts
    assert "beaker" not in Library.builtin().entry("cup").aliases
    library.teach("cup", FRONT, specific=True, replace=True)
    assert library.servo_source("cup") is None
    with pytest.raises(InputError, match="--kind-of"):
        library.controller("cup")
    library.forget("cup")
    assert library.entry("mug") == original


def test_a_mistaken_request_changes_nothing(library):
    before = library.entry("tea")
    for name, options, message in [
        ("rice", {}, "nothing to learn"),
        ("rice", {"photos": OTHER, "kind_of": "bx"}, "Known: .*box"),
        ("rice", {"photos": OTHER, "aliases": "chai"}, 'already means "Tea"'),
        ("chai", {"photos": OTHER}, 'already means "Tea"'),
        ("cup", {"photos": OTHER, "specific": True}, "is a class"),
        ("cup", {}, "built in"),
        ("cup", {"negatives": OTHER}, "Give --photos"),
        ("box", {"kind_of": "tea"}, "kind of itself"),
        ("tea", {"goal": np.eye(4)}, "Give --meshes"),
        ("tea", {"method": "surf"}, "sift, gabor, intensity"),
        ("tea", {"photos": OTHER / 255}, "uint8"),
        (
            "tea",
            {"photos": np.zeros((99, 99, 3), np.uint8), "specific": True, "method": "sift", "replace": True},
            "keypoints",
        ),
    ]:
        with pytest.raises(ValueError, match=message):
            library.teach(name, **options)
    assert list(Library().catalogue.own.values()) == [before]


def test_kept_photos_hold_no_metadata_and_stray_files_are_named(tmp_path, caplog):
    exif = Image.Exif()
    exif[0x010E] = "taken at my home"
    Image.fromarray(FRONT).save(tmp_path / "IMG_1.JPG", exif=exif, comment="taken at my home")
    (tmp_path / "IMG_2.JPG").write_bytes(b"cut off")
    (source,) = Library().teach("tea", tmp_path, negatives=tmp_path, specific=True).entry.sources
    assert source.origin == "IMG_1.JPG"
    assert b"my home" not in source.path.read_bytes()
    assert "IMG_2.JPG" in caplog.text


@pytest.mark.parametrize(
    ("depth", "camera_matrix", "message"),
    [
        (np.full((200, 200), 500, np.uint16), np.eye(3), r"astype\(np.float32\) / 1000"),
        (np.full((200, 200), 500.0), np.eye(3), "metres"),
        (np.ones((100, 100)), np.eye(3), "Align"),
        (np.ones((200, 200)), None, "camera_matrix"),
        (np.ones((200, 200)), np.ones(9), "reshape"),
    ],
)
def test_find_refuses_depth_that_it_would_misread(depth, camera_matrix, message):
    with pytest.raises(InputError, match=message):
        Library().find(FRONT, "cup", depth, camera_matrix)


def test_killed_commands_lose_nothing(tmp_path):
    script = (
        "import pathlib, sys, benchmarks.kills, recognition.sift.self_test; recognition.sift.self_test.TRIALS = 1\n"
        "counts = benchmarks.kills.trial(pathlib.Path(sys.argv[1]), 6); print(counts['killed'], counts['lost'])"
    )
    line = [sys.executable, "-c", script, tmp_path]
    done = subprocess.run(line, cwd=Path(__file__).parents[3], capture_output=True, text=True, check=False)
    assert done.stdout.split() == ["6", "0"], done.stderr
