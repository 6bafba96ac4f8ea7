import errno
import json
import os
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robot_stack import InputError, Library
from robot_stack.library.encoding import load_model, to_npz
from robot_stack.library.entry import FORMAT, MANIFEST, DamagedObjectError, Entry, NewerFormatError
from robot_stack.library.names import checked_name, folder_name
from robot_stack.library.store import Store, read_entry, read_stored

FILES_OF_AN_OBJECT = 4  # as `save` writes it: two pictures, the manifest and the backup of its names


def save(folder, name, content=b"one", **fields):
    with Store(folder).editing(name) as edit:
        parts = {"regions": edit.stage("regions", ".jpg", content), "renders": edit.stage("renders", ".jpg", content)}
        edit.commit(Entry(checked_name(name), parts=parts, **fields))


def contents(folder, name):
    entry = read_entry(Store(folder).folder_of(name))
    return entry and {read_stored(path) for path in entry.files}


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.parent.name != ".locks"}


@pytest.mark.parametrize("name", ["../../up", "a/b\\c", "Café crème", "茶碗", "[red]<b>x</b>", "CON", ".", "-" * 100])
def test_a_name_is_only_text(tmp_path, name):
    save(tmp_path / "in", name)
    assert Library(tmp_path / "in").entry(name.upper()).name == name
    assert {path.parent.parent for path in files(tmp_path)} == {tmp_path / "in"}


def test_spellings_of_one_name_meet_and_different_names_do_not():
    assert folder_name("Caf\u00e9  noir") == folder_name("cafe\u0301 NOIR ")
    assert len({folder_name(name) for name in ["a/b", "a b", "a-b", "茶", "碗", "cafe", "café"]}) == 7


@pytest.mark.parametrize("name", ["", "  ", "a\x1b[31m", "x" * 101, "bad\udcff"])
def test_what_is_not_a_name_is_refused(name):
    with pytest.raises(InputError):
        checked_name(name)


def test_a_change_leaves_no_old_files(tmp_path):
    save(tmp_path, "tea")
    save(tmp_path, "tea", b"two")
    assert contents(tmp_path, "tea") == {b"two"}
    assert len(files(tmp_path)) == FILES_OF_AN_OBJECT


@pytest.mark.parametrize("name", ["tea", "new"])
@pytest.mark.parametrize("failing_file", range(FILES_OF_AN_OBJECT))
def test_a_full_disk_leaves_the_library_as_it_was(tmp_path, monkeypatch, name, failing_file):
    save(tmp_path, "tea")
    before, written = files(tmp_path), []

    def fsync(descriptor):
        if not os.path.isdir(descriptor):  # noqa: PTH112
            written.append(descriptor)
            if len(written) > failing_file:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(InputError, match="No space left"):
        save(tmp_path, name, b"two")
    assert files(tmp_path) == before


DIE_AT_STEP = """
import os, sys
from pathlib import Path
from robot_stack.library.entry import Entry
from robot_stack.library.store import Edit, Store

folder, steps = sys.argv[1], iter(range(int(sys.argv[2]), -1, -1))
def die(event, arguments):
    if event in ("open", "os.rename", "os.remove") and str(arguments[0]).startswith(folder) and not next(steps):
        os._exit(9)

edit = Edit(Store(Path(folder)).folder_of("tea"))
parts = {part: edit.stage(part, ".jpg", b"two") for part in ("regions", "renders")}
sys.addaudithook(die)
edit.commit(Entry("tea", parts=parts))
"""


@pytest.mark.parametrize("earlier", [None, {b"one"}])
def test_death_at_any_step_of_a_write_leaves_the_old_object_or_the_new(tmp_path, earlier):
    seen = []
    for step in range(100):
        folder = tmp_path / str(step)
        folder.mkdir()
        if earlier:
            save(folder, "tea")
        status = subprocess.run([sys.executable, "-c", DIE_AT_STEP, folder, str(step)], check=False).returncode
        seen.append(contents(folder, "tea"))
        save(folder, "tea", b"three")  # no leftover stands in the way
        assert len(files(folder)) == FILES_OF_AN_OBJECT
        if status != 9:
            break
    assert status == 0
    assert seen == [earlier] * seen.count(earlier) + [{b"two"}] * seen.count({b"two"})
    assert seen.count(earlier) > 5


@pytest.mark.parametrize("damage", [b"", b"{", b"[]", b'{"format": 1}', b"\xff\xfe", None])
def test_a_damaged_object_does_not_block_the_rest(tmp_path, damage):
    save(tmp_path, "tea")
    save(tmp_path, "rice")
    manifest = Store(tmp_path).folder_of("tea") / MANIFEST
    manifest.unlink() if damage is None else manifest.write_bytes(damage)
    library = Library(tmp_path)
    assert "rice" in library.names
    assert "tea" not in library.names
    with pytest.raises(DamagedObjectError, match="objects forget"):
        library.entry("tea")
    library.forget("tea")
    assert not library.catalogue.problems


def test_what_a_killed_command_left_is_cleared_by_the_next_change(tmp_path):
    save(tmp_path, "tea")
    save(tmp_path, "rice")
    Store(tmp_path).folder_of("tea").rename(tmp_path / f".{folder_name('tea')}.partial")
    Library(tmp_path).forget("rice")
    assert [path.name for path in files(tmp_path)] == [f"{folder_name('tea')}.json"]


def test_a_changed_byte_is_noticed(tmp_path):
    save(tmp_path, "tea")
    Library(tmp_path).entry("tea").parts["regions"].write_bytes(b"onf")
    with pytest.raises(DamagedObjectError, match="regions"):
        Library(tmp_path).verify("tea")


def test_a_newer_format_is_refused_and_never_overwritten(tmp_path):
    save(tmp_path, "tea")
    (Store(tmp_path).folder_of("tea") / MANIFEST).write_text(json.dumps({"format": FORMAT + 1}))
    before = files(tmp_path)
    with pytest.raises(NewerFormatError, match="Upgrade"):
        Library(tmp_path).entry("tea")
    with pytest.raises(NewerFormatError):
        Library(tmp_path).teach("tea", np.zeros((20, 20, 3), np.uint8), replace=True)
    assert files(tmp_path) == before


def test_the_users_other_files_are_left_alone(tmp_path):
    (tmp_path / "holiday").mkdir()
    (tmp_path / "holiday/beach.jpg").touch()
    library = Library(tmp_path)
    assert not library.catalogue.problems
    for name in ["holiday", "..", str(tmp_path)]:
        with pytest.raises(InputError):
            library.forget(name)
    assert (tmp_path / "holiday/beach.jpg").exists()


def test_a_manifest_cannot_point_outside_its_folder(tmp_path):
    fields = json.loads(Entry("tea").to_json()) | {"parts": {"servo": f"../servo-{'0' * 20}.npz"}}
    with pytest.raises(DamagedObjectError, match="not the name of a library file"):
        Entry.from_json(json.dumps(fields).encode(), tmp_path)


def test_pickled_arrays_are_neither_written_nor_read(tmp_path):
    objects = np.array([{}], object)
    with pytest.raises(ValueError, match="allow_pickle"):
        to_npz({"a": objects})
    np.savez(tmp_path / "a.npz", a=objects)
    with pytest.raises(DamagedObjectError, match="allow_pickle"):
        load_model(tmp_path / "a.npz", dict, lambda path: path.read_bytes())


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=5), inner, max_size=2),
    max_leaves=4,
)


@pytest.mark.parametrize("key", json.loads(Entry("tea").to_json()))
@settings(max_examples=15)
@given(value=JSON)
def test_any_value_in_a_manifest_is_read_or_refused(tmp_path_factory, key, value):
    folder = tmp_path_factory.getbasetemp()
    with suppress(InputError):
        entry = Entry.from_json(json.dumps(json.loads(Entry("tea").to_json()) | {key: value}).encode(), folder)
        assert Entry.from_json(entry.to_json(), folder) == entry
