import json
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_stack import InputError, Library
from robot_stack.library import archive
from robot_stack.library.archive import export_objects, import_objects
from simulation.textures import label

NAME = "thé / 茶"
PHOTO = label(np.random.default_rng(1), (230, 220, 200))


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sender")
    Library(folder).teach(NAME, PHOTO, specific=True, aliases="chai")
    export_objects(Library(folder), [], folder / "tea.zip")
    return folder / "tea.zip"


def rewritten(exported, path, change):
    with zipfile.ZipFile(exported) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(*change(name, old.read(name)))
    return path


def test_an_imported_object_is_found_and_can_be_retrained(exported):
    library = Library()
    import_objects(library, exported)
    import_objects(library, exported)  # the same again is no conflict
    library.teach(NAME)
    assert [found.label for found in library.find(PHOTO, "chai")] == [NAME]


def test_import_overwrites_only_when_asked(exported):
    library = Library()
    import_objects(library, exported)
    library.teach(NAME, aliases="cha")
    with pytest.raises(InputError, match="--replace"):
        import_objects(library, exported)
    assert library.entry("cha")
    import_objects(library, exported, replace=True)
    assert library.entry(NAME).aliases == ("chai",)


def test_names_in_the_archive_never_become_paths(exported, tmp_path):
    odd = rewritten(exported, tmp_path / "odd.zip", lambda name, content: (f"{tmp_path}/outside/{name}", content))
    import_objects(Library(tmp_path / "in"), odd)
    assert {path.name for path in tmp_path.iterdir()} == {"odd.zip", "in"}
    assert NAME in Library(tmp_path / "in").names


@pytest.mark.parametrize(
    ("ending", "content", "message"),
    [
        (".npz", b"other", "has been changed"),
        (".json", json.dumps({"format": 99}), "Upgrade"),
        (".json", "{", "damaged"),
    ],
)
def test_a_bad_archive_adds_nothing(exported, tmp_path, ending, content, message):
    bad = rewritten(exported, tmp_path / "bad.zip", lambda name, old: (name, content if name.endswith(ending) else old))
    with pytest.raises(InputError, match=message):
        import_objects(Library(), bad)
    assert not Library().catalogue.own


@pytest.mark.parametrize("limit", ["MAX_ARCHIVE_BYTES", "MAX_ARCHIVE_FILES", "MAX_INDEX_BYTES"])
def test_an_archive_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as big:
        for number in range(3):
            big.writestr(str(number), bytes(10_000))
    monkeypatch.setattr(archive, limit, 5_000 if limit == "MAX_ARCHIVE_BYTES" else 2)
    with pytest.raises(InputError, match="limits of an archive"):
        import_objects(Library(), tmp_path / "big.zip")


@given(place=st.integers(-500, 500), new=st.binary(min_size=1, max_size=4))
def test_a_damaged_archive_is_imported_whole_or_refused(exported, tmp_path_factory, place, new):
    content, folder = bytearray(exported.read_bytes()), tmp_path_factory.mktemp("receiver")
    content[place : place + len(new)] = new
    (folder / "a.zip").write_bytes(content)
    with suppress(InputError):
        import_objects(Library(folder), folder / "a.zip")
    for entry in Library(folder).catalogue.own.values():
        Library(folder).verify(entry.name)
    assert not Library(folder).catalogue.problems
