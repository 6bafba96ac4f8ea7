"""Damaged, unreadable and newer objects: never another object in their place, and nothing kept is lost."""

import errno
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from robot_stack import InputError, Library, SimulatedRobot, fetch, read_picture
from robot_stack.language.understanding import understand
from robot_stack.library.archive import export_objects, import_objects
from robot_stack.library.entry import FORMAT, MANIFEST, NewerFormatError

STORED = Path(__file__).with_name("stored")
SHELF = read_picture(STORED / "pictures/shelf.jpg")
MY_MUG, ALIAS = "my mug", "my tea cup"


def add(library, name, *aliases):
    """Save a stored specific object as a kind of cup, which is far quicker than teaching one."""
    stored = Library(STORED / "format-1").entry("chai")
    with library.store.editing(name) as edit:
        paths = {path: edit.stage(path.name.split("-")[0], path.suffix, path.read_bytes()) for path in stored.files}
        parts = {part: paths[path] for part, path in stored.parts.items()}
        sources = tuple(source._replace(path=paths[source.path]) for source in stored.sources)
        edit.commit(replace(stored, name=name, aliases=aliases, kind_of="cup", parts=parts, sources=sources))
    library.reload()
    return library.store.folder_of(name)


def snapshot(library):
    files = library.store.folder.rglob("*")
    return {path: path.read_bytes() for path in files if path.is_file() and path.parent.name != ".locks"}


def make_newer(folder):
    manifest = folder / MANIFEST
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"format": FORMAT + 1}))


def cut_short(folder):
    os.truncate(folder / MANIFEST, 100)


def unmount(folder):
    shutil.rmtree(folder)
    folder.symlink_to(folder.parent / "another disk")


def deny(monkeypatch, denied):
    """As file permissions would, which do not bind root."""
    read_bytes = Path.read_bytes

    def read(path):
        if path == denied:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", read)


DAMAGE = {
    "newer format": (make_newer, "Upgrade"),
    "manifest cut short": (cut_short, "object.json is damaged"),
    "manifest deleted": (lambda folder: (folder / MANIFEST).unlink(), "object.json is missing"),
    "every file emptied": (lambda folder: [file.write_bytes(b"") for file in folder.iterdir()], "is damaged"),
    "every file deleted": (lambda folder: [file.unlink() for file in folder.iterdir()], "is missing"),
    "model emptied": (lambda folder: next(folder.glob("*.npz")).write_bytes(b""), "npz is damaged"),
    "model deleted": (lambda folder: next(folder.glob("*.npz")).unlink(), "npz is missing"),
    "disk not mounted": (unmount, "not there"),
}


@pytest.fixture(scope="module")
def robot():
    with SimulatedRobot() as robot:
        yield robot


@pytest.fixture
def folder():
    return add(Library(), MY_MUG, ALIAS)


@pytest.fixture
def archive(tmp_path):
    sender = Library(tmp_path / "sender")
    add(sender, "another mug")
    add(sender, MY_MUG, "my beaker")
    export_objects(sender, [], tmp_path / "mugs.zip")
    return tmp_path / "mugs.zip"


@pytest.mark.parametrize("word", [MY_MUG, ALIAS])
@pytest.mark.parametrize("damage", DAMAGE)
def test_asking_for_a_damaged_object_gives_its_error(folder, robot, damage, word):
    assert understand(f"bring me {word}", Library().vocabulary()).names == (MY_MUG,)
    harm, message = DAMAGE[damage]
    harm(folder)
    with pytest.raises(InputError, match=message):
        understand(f"bring me {word}", Library().vocabulary())
    with pytest.raises(InputError, match=message):
        Library().find(SHELF, word)
    started = robot.now()
    with pytest.raises(InputError, match=message):
        fetch(f"bring me a can and {word}", robot)
    assert robot.now() == started


@pytest.mark.parametrize("damage", DAMAGE)
def test_its_kind_can_still_be_asked_for(folder, damage):
    DAMAGE[damage][0](folder)
    assert understand("bring me a cup", Library().vocabulary()).names == ("cup",)


@pytest.mark.parametrize("arguments", [["understand", "bring me my mug"], ["fetch", "bring me my tea cup"]])
def test_the_commands_end_with_the_error(folder, command, arguments):
    cut_short(folder)
    done = command(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "cannot be used" in done.stderr


@pytest.mark.parametrize(
    ("name", "harm", "word"),
    [
        (MY_MUG, make_newer, ALIAS),
        (MY_MUG, cut_short, ALIAS),
        (MY_MUG, DAMAGE["manifest deleted"][0], MY_MUG),
        ("Anna's mug", DAMAGE["manifest deleted"][0], "Anna's mug"),
        ("mug", DAMAGE["manifest deleted"][0], "a mug"),
    ],
)
def test_an_object_of_an_earlier_release_has_no_backup_of_its_names_and_is_still_known(name, harm, word):
    folder = add(Library(), name, ALIAS)
    shutil.rmtree(folder.parent / ".names", ignore_errors=True)
    harm(folder)
    with pytest.raises(InputError, match="cannot be used"):
        understand(f"bring me {word}", Library().vocabulary())


def test_a_damaged_objects_alias_is_not_given_to_another(folder):
    cut_short(folder)
    with pytest.raises(InputError, match=f'already means "{MY_MUG}"'):
        Library().teach("can", aliases=ALIAS)


def test_a_stray_copy_of_a_folder_does_not_block_the_object(folder):
    shutil.copytree(folder, f"{folder} (copy)")
    assert Library().entry(ALIAS).name == MY_MUG


def test_an_import_never_overwrites_a_newer_format(folder, archive):
    make_newer(folder)
    before = snapshot(Library())
    with pytest.raises(NewerFormatError):
        import_objects(Library(), archive, replace=True)
    assert snapshot(Library()) == before


def test_an_unreadable_object_is_not_overwritten_as_it_may_be_newer(folder, archive, monkeypatch):
    before = snapshot(Library())
    with monkeypatch.context() as patch:
        deny(patch, folder / MANIFEST)
        with pytest.raises(InputError, match="Permission denied"):
            import_objects(Library(), archive, replace=True)
        with pytest.raises(InputError, match="Permission denied"):
            Library().teach(MY_MUG, SHELF, specific=True, replace=True)
    assert snapshot(Library()) == before


@pytest.mark.parametrize("pattern", ["photo-*", "photo_recogniser-*"])
def test_a_file_that_is_unreadable_for_now_is_kept(folder, monkeypatch, pattern):
    before = Library().entry(MY_MUG)
    with monkeypatch.context() as patch:
        deny(patch, next(folder.glob(pattern)))
        Library().teach(MY_MUG, aliases="beaker")
    assert Library().entry("beaker").files == before.files
    Library().verify(MY_MUG)


def test_nothing_is_trained_without_a_photo_that_is_unreadable_for_now(folder, monkeypatch):
    before = snapshot(Library())
    with monkeypatch.context() as patch:
        deny(patch, next(folder.glob("photo-*")))
        with pytest.raises(InputError, match="Permission denied"):
            Library().teach(MY_MUG, SHELF)
    assert snapshot(Library()) == before


def test_an_import_that_fills_the_disk_at_any_point_saves_nothing(folder, archive, monkeypatch):
    before, room = snapshot(Library()), []

    def fsync(descriptor):
        if not os.path.isdir(descriptor) and not room.pop():  # noqa: PTH112
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    for files_that_fit in range(10):  # two objects, each of three files, a manifest and its names
        room[:] = [False] + [True] * files_that_fit
        with pytest.raises(InputError, match="The library is as it was"):
            import_objects(Library(), archive, replace=True)
        assert snapshot(Library()) == before
    room[:] = [True] * 10
    assert len(import_objects(Library(), archive, replace=True)) == 2


def test_an_import_whose_last_rename_fails_says_what_it_saved(folder, archive, monkeypatch):
    rename = Path.replace

    def failing(path, target):
        if target == folder / MANIFEST:
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        return rename(path, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(InputError, match=r'"my mug" could not be saved.* Saved: "another mug"\.'):
        import_objects(Library(), archive, replace=True)
    assert [entry.aliases for entry in Library().catalogue.own.values()] == [(), (ALIAS,)]


@pytest.mark.parametrize("second", [("jug", "Beaker"), ("beaker",)])
def test_an_archive_whose_objects_share_a_word_is_refused(tmp_path, second):
    sender = Library(tmp_path / "sender")
    add(sender, "tankard", "beaker")
    add(sender, *second)
    export_objects(sender, [], tmp_path / "both.zip")
    with pytest.raises(InputError, match="already means"):
        import_objects(Library(), tmp_path / "both.zip")
    assert not Library().catalogue.own


def test_an_import_may_move_an_alias_between_the_objects_that_it_replaces(archive):
    add(Library(), "another mug", "my beaker")
    import_objects(Library(), archive, replace=True)
    assert Library().entry("my beaker").name == MY_MUG


def test_an_alias_that_an_earlier_import_left_shared_means_neither(folder):
    add(Library(), "another mug", ALIAS)
    with pytest.raises(InputError, match='alias of "another mug" and "my mug"'):
        understand(f"bring me {ALIAS}", Library().vocabulary())
    Library().teach(MY_MUG, aliases="beaker")


def test_names_that_differ_only_in_punctuation_stay_apart(tmp_path):
    names, sender = ["C book", "C# book", "C++ book", "1.5% milk", "15% milk"], Library(tmp_path / "sender")
    for name in names:
        add(sender, name, f"the {name}")
    export_objects(sender, [], tmp_path / "all.zip")
    import_objects(Library(), tmp_path / "all.zip")
    Library().forget("c# BOOK")
    cut_short(Library().store.folder_of("C++ book"))
    for name in ("C book", "1.5% milk", "15% milk"):
        assert Library().entry(name).name == Library().entry(f"the {name}").name == name
    with pytest.raises(InputError, match="No object is called"):
        Library().entry("C# book")
