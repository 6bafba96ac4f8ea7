"""What `teach` cannot do is refused before any photo or mesh is decoded."""

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from robot_stack import InputError, Library
from robot_stack.commands.app import app
from robot_stack.files.meshes.read import MAX_MESH_BYTES
from robot_stack.library.entry import Entry, Source
from robot_stack.teaching.inputs import list_inputs
from robot_stack.teaching.options import MAX_SPECIFIC_SOURCES, TeachOptions, plan_entry
from robot_stack.teaching.synthetic.references import reference_views
from simulation.generators import generate


@pytest.fixture
def files(tmp_path):
    """Makes a folder of empty files. Decoding one would give another error than the one that is expected."""

    def make(count, suffix=".jpg", folder=None):
        folder = tmp_path / (folder or f"{count}{suffix}")
        folder.mkdir(parents=True)
        for number in range(count):
            (folder / f"{number}{suffix}").touch()
        return folder

    return make


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        ({"photos": [201]}, {"specific": True}, "201 photo files .* 200"),
        ({"photos": [100, 101]}, {"specific": True}, "201 photo files .* 200"),
        ({"photos": [500, 501]}, {}, "1,001 photo files .* 1,000"),
        ({"photos": [1], "negatives": [2001]}, {}, "2,001 negative files .* 2,000"),
        ({"photos": [1], "meshes": [501]}, {}, "501 mesh files .* 500"),
        ({"meshes": [6]}, {"specific": True}, "6 mesh files .* 5"),
        ({"photos": [1]}, {"aliases": "x" * 101}, "at most 100 characters"),
        ({"photos": [1]}, {"kind_of": "cupp"}, "No object is called"),
        ({"photos": [1]}, {"method": "sift"}, "not a class"),
        ({"photos": [1]}, {"method": "sift", "specific": True, "features": "learned"}, "learned features"),
        ({"photos": [1]}, {"goal": np.eye(4)}, "Give --meshes"),
        ({"meshes": [1], "negatives": [1]}, {}, "Give --photos"),
    ],
)
def test_it_is_refused_before_a_file_is_decoded(files, counts, options, message):
    paths = {role: [files(n, ".obj" if role == "meshes" else ".jpg") for n in each] for role, each in counts.items()}
    with pytest.raises(InputError, match=message):
        Library().teach("tea", **paths, **options)
    assert not Library().store.folder.exists()


def test_kept_photos_count_but_not_twice(files):
    library = Library()
    with library.store.editing("tea") as edit:
        kept = [Source("photo", edit.stage("photo", ".jpg", bytes([n])), f"{n}.jpg") for n in range(200)]
        edit.commit(Entry("tea", specific=True, sources=tuple(kept)))
    with pytest.raises(InputError, match="201 photo files"):
        library.teach("tea", files(1, ".png"))
    assert plan_entry(library.catalogue, TeachOptions("tea", list_inputs(files(200))))


def test_a_file_past_a_limit_is_refused_before_the_others_are_decoded(files, tmp_path):
    meshes = files(3, ".stl")
    with (meshes / "2.stl").open("wb") as file:
        file.truncate(MAX_MESH_BYTES + 1)
    with pytest.raises(InputError, match=r"2\.stl .* at most"):
        Library().teach("tea", meshes=meshes)
    Image.new("1", (12_000, 11_000)).save(tmp_path / "huge.png")
    with pytest.raises(InputError, match="megapixels"):
        Library().teach("tea", [files(3), tmp_path / "huge.png"])


def test_each_checks_every_subfolder_first(files, tmp_path):
    files(1, folder="shelf/rice")
    files(201, folder="shelf/tea")
    result = CliRunner().invoke(app, ["teach", "--each", str(tmp_path / "shelf"), "--specific"])
    assert result.stderr.startswith('"tea" was not taught: That makes 201')


def test_the_limits_of_a_specific_object_agree():
    views = len(reference_views(generate("box", 0)))
    assert MAX_SPECIFIC_SOURCES["mesh"] == MAX_SPECIFIC_SOURCES["photo"] // views
