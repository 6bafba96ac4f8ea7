"""A folder of objects that stays whole through kills, full disks and concurrent writers.

Each object is a subfolder. Its files are content-addressed and never change, and its manifest lists those in use. So a
change writes new files, swaps the manifest in one atomic rename, and only then removes what is no longer listed.
"""

import hashlib
import json
import logging
import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from robot_stack.errors import InputError
from robot_stack.library.entry import (
    MANIFEST,
    MAX_MANIFEST_BYTES,
    STORED_FILE,
    DamagedObjectError,
    Entry,
    MissingFileError,
    NewerFormatError,
    UnreadableFileError,
    salvage_words,
)
from robot_stack.library.names import OBJECT_FOLDER, folder_name

log = logging.getLogger(__name__)

MAX_STORED_BYTES = 500_000_000  # one file, packed or unpacked
PARTIAL = ".partial"  # the suffix of a file or folder that is still being written
NAME_BACKUPS = ".names"  # each object's name and aliases again, so that it still answers to them when it is damaged
SILENT_WAIT = 1.0  # seconds spent waiting for a lock before saying so


def digest(content: bytes) -> str:
    """The part of a stored file's name that is its checksum."""
    return hashlib.sha256(content).hexdigest()[:20]


def read_stored(path: Path) -> bytes:
    """The content of an object's file, checked against the digest in its name."""
    content = _read_file(path, MAX_STORED_BYTES)
    if not path.stem.endswith(digest(content)):
        raise DamagedObjectError(f"{path} is damaged.")
    return content


def read_entry(folder: Path) -> Entry | None:
    """The object in `folder`; None if there is none, as in a folder that the user keeps there."""
    try:
        content = _read_file(folder / MANIFEST, MAX_MANIFEST_BYTES)
    except MissingFileError:
        if not _is_object_folder(folder):
            return None
        if not folder.exists():
            raise UnreadableFileError(f"{folder} is a link to a folder that is not there.") from None
        content = _read_file(folder / MANIFEST, MAX_MANIFEST_BYTES)  # it may have been saved since the first look
    entry = Entry.from_json(content, folder)
    if folder.name != folder_name(entry.name):
        raise DamagedObjectError(f'{folder} holds "{entry.name}", whose folder must be {folder_name(entry.name)}.')
    return entry


class Store:
    """The objects in one folder. Reading takes no lock and writes nothing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def folder_of(self, name: str) -> Path:
        """Where the object of this name is, or would be."""
        return self.folder / folder_name(name)

    def scan(self) -> dict[str, Entry | InputError]:
        """By subfolder, each object or the reason why it cannot be read."""
        found: dict[str, Entry | InputError] = {}
        for folder in self._subfolders():
            try:
                if entry := read_entry(folder):
                    found[folder.name] = entry
            except InputError as error:
                found[folder.name] = error
        return found

    def salvaged_words(self, subfolder: str) -> list[str]:
        """The name and aliases of an object that cannot be read, as far as they can be recovered."""
        words = []
        for path in (_name_backup(self.folder / subfolder), self.folder / subfolder / MANIFEST):
            with suppress(DamagedObjectError):
                words += salvage_words(_read_file(path, MAX_MANIFEST_BYTES))
        return words

    @contextmanager
    def editing(self, name: str) -> Iterator[Edit]:
        """Wait until nobody else is changing this object, and keep them out meanwhile."""
        with self._lock(folder_name(name), waiting=f'Waiting for another command that is changing "{name}".'):
            yield Edit(self.folder_of(name))

    @contextmanager
    def naming(self) -> Iterator[None]:
        """The lock that is held from checking that a name or alias is free until it is saved."""
        with self._lock("names"):
            for leftover in self.folder.glob(f".*-*{PARTIAL}"):  # of a command that was killed while it held this
                shutil.rmtree(leftover, ignore_errors=True)
            yield

    def remove(self, subfolder: str) -> None:
        """Delete an object. It is renamed first, so that no reader sees half of it."""
        with self._lock(subfolder, waiting="Waiting for another command that is changing it."), self.naming():
            folder = self.folder / subfolder
            aside = folder.rename(_hidden_draft(folder))
            if aside.is_symlink():
                aside.unlink()
            else:
                shutil.rmtree(aside)
            _name_backup(folder).unlink(missing_ok=True)

    def _subfolders(self) -> list[Path]:
        try:
            return sorted(child for child in self.folder.iterdir() if not child.name.startswith("."))
        except FileNotFoundError:
            if self.folder.is_symlink():
                raise InputError(f"The library {self.folder} is a link to a folder that is not there.") from None
            return []
        except NotADirectoryError:
            raise InputError(f"The library {self.folder} is not a folder. Point ROBOT_STACK_LIBRARY at one.") from None
        except OSError as error:
            raise InputError(f"The library {self.folder} cannot be read ({error.strerror}).") from error

    @contextmanager
    def _lock(self, name: str, waiting: str | None = None) -> Iterator[None]:
        from filelock import FileLock, Timeout

        (self.folder / ".locks").mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / ".locks" / name)
        try:
            lock.acquire(timeout=SILENT_WAIT if waiting else -1)
        except Timeout:
            log.warning("%s", waiting)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


class Edit:
    """A change to one object. Nothing reaches the disk before it is committed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.staged: dict[str, bytes] = {}

    def stage(self, role: str, suffix: str, content: bytes) -> Path:
        """Where `content` will be once an entry that lists it is committed."""
        name = f"{role}-{digest(content)}{suffix}"
        self.staged[name] = content
        return self.folder / name

    def read(self, path: Path) -> bytes:
        """The content of a staged or stored file."""
        return self.staged[path.name] if path.name in self.staged else read_stored(path)

    def commit(self, entry: Entry) -> None:
        """Make `entry` the object: wholly, or if this fails, not at all."""
        commit_all([(entry, self)])


def commit_all(changes: Sequence[tuple[Entry, Edit]]) -> None:
    """Save several objects by a two-phase commit: every byte is on the disk before the first is swapped in.

    Raises:
        InputError: naming the objects that were saved, which are none unless a rename failed.
    """
    for _, edit in changes:
        _check_replaceable(edit.folder)
    writes = [_ObjectWrite(entry, edit) for entry, edit in changes]
    saved: list[str] = []
    try:
        for write in writes:
            write.prepare()
        for write in writes:
            write.publish()
            saved.append(f'"{write.entry.name}"')
    except OSError as error:
        for unsaved in writes[len(saved) :]:
            unsaved.roll_back()
        state = f"Saved: {', '.join(saved)}. The rest is as it was." if saved else "The library is as it was."
        raise InputError(
            f'"{write.entry.name}" could not be saved in {write.folder.parent} ({error.strerror}). {state} '
            "Make room or allow writing there, and try again."
        ) from error


class _ObjectWrite:
    """One object's share of a commit. A new object is built in a hidden folder, and an existing one in place."""

    def __init__(self, entry: Entry, edit: Edit) -> None:
        self.entry, self.folder = entry, edit.folder
        self._listed = {path.name for path in entry.files}
        self._files = {name: content for name, content in sorted(edit.staged.items()) if name in self._listed}
        self._is_new = not self.folder.exists()
        self._target = _hidden_draft(self.folder) if self._is_new else self.folder
        self._backup = _name_backup(self.folder)
        self._created = [_draft(self._target / MANIFEST), _draft(self._backup)]

    def prepare(self) -> None:
        """Write all that needs room on the disk. Readers see none of it yet."""
        if self._is_new:
            shutil.rmtree(self._target, ignore_errors=True)
            self._target.mkdir()
        for name, content in self._files.items():
            if not (self._target / name).exists(follow_symlinks=False):
                self._created.append(self._target / name)
            write_whole(self._target / name, content)
        _write_draft(self._target / MANIFEST, self.entry.to_json())
        self._backup.parent.mkdir(exist_ok=True)
        _write_draft(self._backup, json.dumps({"name": self.entry.name, "aliases": self.entry.aliases}).encode())
        _flush_folder(self._target)

    def publish(self) -> None:
        """Swap the object in, and remove the files that it no longer lists."""
        _draft(self._target / MANIFEST).replace(self._target / MANIFEST)
        _flush_folder(self._target)
        if self._is_new:
            self._target.rename(self.folder)
            _flush_folder(self.folder.parent)
        # The object is saved now. What cannot be tidied, as a file that is open on Windows, waits for the next change.
        with suppress(OSError):
            _draft(self._backup).replace(self._backup)
            for file in self.folder.iterdir():
                is_ours = STORED_FILE.fullmatch(file.name) or file.suffix == PARTIAL
                if is_ours and file.name not in self._listed:
                    with suppress(OSError):
                        file.unlink()

    def roll_back(self) -> None:
        """Remove what `prepare` wrote."""
        for path in self._created:
            with suppress(OSError):
                path.unlink()
        if self._is_new:
            shutil.rmtree(self._target, ignore_errors=True)


def write_whole(path: Path, content: bytes) -> None:
    """Write a file atomically: it holds either its old content or all of the new."""
    try:
        _write_draft(path, content)
        _draft(path).replace(path)
    finally:
        _draft(path).unlink(missing_ok=True)


def _check_replaceable(folder: Path) -> None:
    """Refuse to write over an object of a newer format, or over one that cannot be read and so may be."""
    try:
        read_entry(folder)
    except NewerFormatError, UnreadableFileError:
        raise
    except DamagedObjectError:
        return


def _read_file(path: Path, max_bytes: int) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableFileError(f"{path} cannot be read (it is not a regular file).")
        if status.st_size > max_bytes:
            raise DamagedObjectError(f"{path} is damaged (it is too large).")
        return path.read_bytes()
    except FileNotFoundError, NotADirectoryError:
        raise MissingFileError(f"{path} is missing.") from None
    except OSError as error:
        raise UnreadableFileError(f"{path} cannot be read ({error.strerror}).") from error


def _is_object_folder(folder: Path) -> bool:
    if OBJECT_FOLDER.fullmatch(folder.name):
        return folder.is_dir() or folder.is_symlink()
    return any(STORED_FILE.fullmatch(file.name) for file in folder.glob("*"))


def _name_backup(folder: Path) -> Path:
    return folder.parent / NAME_BACKUPS / f"{folder.name}.json"


def _draft(path: Path) -> Path:
    return path.with_name(path.name + PARTIAL)


def _hidden_draft(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}{PARTIAL}")


def _write_draft(path: Path, content: bytes) -> None:
    _draft(path).unlink(missing_ok=True)
    with _draft(path).open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _flush_folder(folder: Path) -> None:
    """Put renames on the disk, so that their order survives a power cut."""
    with suppress(OSError):  # Windows and some network drives cannot do this
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
