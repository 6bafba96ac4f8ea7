"""A folder of objects that stays whole through kills, full disks and writers at work together.

Each object is a subfolder. Its files are named for their content and never change, and
`object.json` lists those in use. So a change writes new files, swaps `object.json` in one
rename, and only then removes what is no longer listed.
"""

import hashlib
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from robot_stack.errors import InputError
from robot_stack.library.entry import MANIFEST, MAX_MANIFEST_BYTES, STORED_FILE, DamagedObjectError, Entry
from robot_stack.library.names import folder_name

log = logging.getLogger(__name__)

MAX_STORED_BYTES = 500_000_000  # one file, packed or unpacked
PARTIAL = ".partial"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def read_stored(path: Path) -> bytes:
    """The content of an object's file, checked against the digest in its name."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_STORED_BYTES:
            raise DamagedObjectError(f"{path} is missing.")
        content = path.read_bytes()
    except OSError as error:
        raise DamagedObjectError(f"{path} cannot be read ({error.strerror}).") from error
    if not path.stem.endswith(digest(content)):
        raise DamagedObjectError(f"{path} is damaged.")
    return content


class Store:
    """The objects in one folder. Reading takes no lock and writes nothing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def folder_of(self, name: str) -> Path:
        return self.folder / folder_name(name)

    def scan(self) -> dict[str, Entry | InputError]:
        """By subfolder, each object or the reason why it cannot be read."""
        if not self.folder.exists():
            return {}
        if not self.folder.is_dir():
            raise InputError(f"The library {self.folder} is not a folder. Point ROBOT_STACK_LIBRARY at one.")
        found: dict[str, Entry | InputError] = {}
        for folder in sorted(self.folder.iterdir()):
            try:
                if not folder.name.startswith(".") and (entry := read_entry(folder)):
                    found[folder.name] = entry
            except InputError as error:
                found[folder.name] = error
        return found

    @contextmanager
    def editing(self, name: str) -> Iterator[Edit]:
        """Wait until nobody else is changing this object, and keep them out meanwhile."""
        with self._lock(folder_name(name), waiting=f'Waiting for another command that is changing "{name}".'):
            yield Edit(self.folder_of(name))

    @contextmanager
    def naming(self) -> Iterator[None]:
        """Held from checking that a name or alias is free until it is saved."""
        with self._lock("names"):
            for leftover in self.folder.glob(f".*-*{PARTIAL}"):  # of a command that was killed while it held this
                shutil.rmtree(leftover, ignore_errors=True)
            yield

    def remove(self, subfolder: str) -> None:
        with self._lock(subfolder, waiting="Waiting for another command that is changing it."), self.naming():
            aside = self.folder / f".{subfolder}{PARTIAL}"
            (self.folder / subfolder).rename(aside)
            if aside.is_symlink():
                aside.unlink()
            else:
                shutil.rmtree(aside)

    @contextmanager
    def _lock(self, name: str, waiting: str | None = None) -> Iterator[None]:
        from filelock import FileLock, Timeout

        (self.folder / ".locks").mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / ".locks" / name)
        try:
            lock.acquire(timeout=1 if waiting else -1)
        except Timeout:
            log.warning("%s", waiting)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


def read_entry(folder: Path) -> Entry | None:
    """The object in `folder`; None if there is none, as in a folder that the user keeps there."""
    manifest = folder / MANIFEST
    try:
        if not manifest.is_file():
            if folder.is_dir() and any(STORED_FILE.fullmatch(file.name) for file in folder.iterdir()):
                return _appeared(folder)
            return None
        if manifest.stat().st_size > MAX_MANIFEST_BYTES:
            raise DamagedObjectError(f"{manifest} is damaged (it is too large).")
        entry = Entry.from_json(manifest.read_bytes(), folder)
    except FileNotFoundError:  # forgotten a moment ago
        return None
    except OSError as error:
        raise DamagedObjectError(f"{manifest} cannot be read ({error.strerror}).") from error
    if folder.name != folder_name(entry.name):
        raise DamagedObjectError(f'{folder} holds "{entry.name}", whose folder must be {folder_name(entry.name)}.')
    return entry


def _appeared(folder: Path) -> Entry | None:
    """An object's files without its manifest are damage, unless it was saved between the two looks."""
    if (folder / MANIFEST).is_file():
        return read_entry(folder)
    raise DamagedObjectError(f"{folder / MANIFEST} is missing.")


class Edit:
    """A change to one object. Nothing reaches the disk before `commit`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._staged: dict[str, bytes] = {}

    def stage(self, role: str, suffix: str, content: bytes) -> Path:
        """Where `content` will be once an entry that lists it is committed."""
        name = f"{role}-{digest(content)}{suffix}"
        self._staged[name] = content
        return self.folder / name

    def read(self, path: Path) -> bytes:
        return self._staged[path.name] if path.name in self._staged else read_stored(path)

    def is_whole(self, path: Path) -> bool:
        try:
            self.read(path)
        except DamagedObjectError:
            return False
        return True

    def commit(self, entry: Entry) -> None:
        """Make `entry` the object: wholly, or if this fails, not at all."""
        listed = {path.name for path in entry.files}
        is_new = not self.folder.exists()
        target = self.folder.with_name(f".{self.folder.name}{PARTIAL}") if is_new else self.folder
        if is_new:
            shutil.rmtree(target, ignore_errors=True)
        added = [name for name in listed & self._staged.keys() if not (target / name).exists()]
        try:
            target.mkdir(exist_ok=True)
            for name in sorted(listed & self._staged.keys()):
                write_whole(target / name, self._staged[name])
            _flush_folder(target)
            write_whole(target / MANIFEST, entry.to_json())
        except OSError as error:
            for name in added:
                (target / name).unlink(missing_ok=True)
            if is_new:
                shutil.rmtree(target, ignore_errors=True)
            raise InputError(
                f'"{entry.name}" could not be saved in {self.folder.parent} ({error.strerror}). '
                "The library is as it was. Make room or allow writing there, and try again."
            ) from error
        _flush_folder(target)
        if is_new:
            target.rename(self.folder)
            _flush_folder(self.folder.parent)
        for file in self.folder.iterdir():
            if file.name not in listed and (STORED_FILE.fullmatch(file.name) or file.suffix == PARTIAL):
                with suppress(OSError):  # Windows keeps a file that a reader has open; the next change removes it
                    file.unlink()


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that it holds either its old content or all of the new."""
    partial = path.with_name(path.name + PARTIAL)
    try:
        partial.unlink(missing_ok=True)
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _flush_folder(folder: Path) -> None:
    """Put renames on the disk, so that their order survives a power cut."""
    with suppress(OSError):  # Windows and some network drives cannot do this
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
