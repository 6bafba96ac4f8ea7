"""Objects in one ZIP file, to move them between libraries.

The archive holds the objects' folders as they are. Nothing is unpacked by its name in the
archive: only files that a manifest lists, whose content matches their digest, are taken.
"""

import io
import zipfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path, PurePosixPath

from robot_stack.errors import InputError
from robot_stack.files.folders import check_file, is_hidden
from robot_stack.library.entry import (
    MANIFEST,
    MAX_MANIFEST_BYTES,
    RECOGNISERS,
    Entry,
    NewerFormatError,
    UnreadableFileError,
)
from robot_stack.library.library import ObjectLibrary
from robot_stack.library.names import folder_name
from robot_stack.library.store import Edit, commit_all, read_stored, write_whole

MAX_ARCHIVE_BYTES = 1_000_000_000  # packed or unpacked
MAX_ARCHIVE_FILES = 20_000
MAX_INDEX_BYTES = 250 * MAX_ARCHIVE_FILES  # the ZIP's central directory
END_RECORD, ZIP64_LOCATOR = b"PK\x05\x06", b"PK\x06\x07"  # signatures in the ZIP specification
MAX_END_RECORD_BYTES = 66_000  # with the longest comment


def export_objects(library: ObjectLibrary, names: Iterable[str], path: Path) -> list[Entry]:
    """Write what was taught under `names` (all of it, if there are none) to a new archive."""
    library.reload()
    own = library.catalogue.own
    entries = list({entry.name: entry for entry in (_taught(library, name) for name in names)}.values())
    if not entries:
        if problem := next(iter(library.catalogue.problems.values()), None):
            raise InputError(f"{problem} To export the other objects, name them.")
        entries = list(own.values())
    if not entries:
        raise InputError(f"Nothing has been taught into {library.store.folder}, so there is nothing to export.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for entry in entries:
            archive.writestr(f"{folder_name(entry.name)}/{MANIFEST}", entry.to_json())
            for file in entry.files:
                archive.writestr(f"{folder_name(entry.name)}/{file.name}", read_stored(file))
                _check_size("These objects", buffer.tell() + MAX_INDEX_BYTES, len(archive.filelist))
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, buffer.getvalue())
    return entries


def import_objects(library: ObjectLibrary, path: Path, replace: bool = False) -> list[Entry]:
    """Add an archive's objects. All are checked, and written to the disk, before any is swapped in."""
    check_file(path, "library archive", MAX_ARCHIVE_BYTES)
    arrivals = _unpacked(library, path)
    entries = [entry for entry, _ in arrivals]
    with ExitStack() as locks:
        for name in sorted((entry.name for entry in entries), key=folder_name):  # one order, so that none deadlocks
            locks.enter_context(library.store.editing(name))
        locks.enter_context(library.store.naming())
        library.reload()
        for entry in entries:
            _check_overwrite(library, entry, replace)
        library.catalogue.check_free(*entries)
        try:
            commit_all(arrivals)
        finally:
            library.reload()
    return entries


def _taught(library: ObjectLibrary, name: str) -> Entry:
    entry = library.catalogue.own.get(folder_name(library.entry(name).name))
    if entry is None:
        raise InputError(f'"{name}" is built in and has no additions, so every installation has it already.')
    return entry


def _check_overwrite(library: ObjectLibrary, entry: Entry, replace: bool) -> None:
    catalogue, folder = library.catalogue, folder_name(entry.name)
    problem = catalogue.problems.get(folder)
    if isinstance(problem, NewerFormatError | UnreadableFileError):
        raise problem
    if folder in catalogue.own:
        overwrites = catalogue.own[folder] != entry
    else:
        overwrites = problem is not None or (folder in catalogue.builtin and not entry.builtin)
    if overwrites and not replace:
        raise InputError(f'"{entry.name}" is already in the library. To overwrite it, add --replace.')


def _unpacked(library: ObjectLibrary, path: Path) -> list[tuple[Entry, Edit]]:
    try:
        _check_index(path)
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            _check_size(str(path), sum(member.file_size for member in members), len(members))
            manifests = [
                member
                for member in members
                if PurePosixPath(member.filename).name == MANIFEST and not is_hidden(Path(member.filename))
            ]
            arrivals = [_staged(library, archive, manifest, path) for manifest in manifests]
    except InputError, PermissionError:
        raise
    except Exception as error:  # zipfile and its decompressors fail in many ways
        raise InputError(f"{path} is not a whole archive from `robot-stack objects export` ({error}).") from error
    if not arrivals:
        raise InputError(f"{path} holds no objects. Make an archive with: robot-stack objects export")
    if len({edit.folder for _, edit in arrivals}) < len(arrivals):
        raise InputError(f"{path} holds two objects of one name. Export them apart.")
    return arrivals


def _staged(
    library: ObjectLibrary, archive: zipfile.ZipFile, manifest: zipfile.ZipInfo, path: Path
) -> tuple[Entry, Edit]:
    """One object of the archive, with its files checked and its models loaded once."""
    from recognition.recogniser import Recogniser
    from robot_stack.library.encoding import load_model
    from servoing.model import ServoModel

    if manifest.file_size > MAX_MANIFEST_BYTES:
        raise ValueError(f"{manifest.filename} is too large")
    inside, content = PurePosixPath(manifest.filename).parent, _read(archive, manifest)
    name = Entry.from_json(content, Path(f"{path}:{inside}")).name
    edit = Edit(library.store.folder_of(name))
    entry = Entry.from_json(content, edit.folder)
    for file in entry.files:
        content = _read(archive, archive.getinfo(str(inside / file.name)))
        if edit.stage(file.name.partition("-")[0], file.suffix, content) != file:
            raise ValueError(f"{file.name} has been changed")
    try:
        for part in entry.parts.keys() & RECOGNISERS:
            load_model(entry.parts[part], Recogniser.from_arrays, edit.read)
        if "servo" in entry.parts:
            load_model(entry.parts["servo"], ServoModel.from_arrays, edit.read)
    except InputError as error:
        raise ValueError(f'a model of "{entry.name}" cannot be read: {error.__cause__!r}') from error
    return entry, edit


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """No more than the member's declared size, which is what the limits were checked against."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it uses a compression other than Deflate")
    with archive.open(member) as file:
        return file.read(member.file_size)


def _check_index(path: Path) -> None:
    """Refuse a huge list of files before zipfile spends seconds on parsing it."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - MAX_END_RECORD_BYTES, 0))
        tail = file.read()
    end = tail.rfind(END_RECORD)
    index_bytes = int.from_bytes(tail[end + 12 : end + 16], "little")
    is_zip64 = tail[end - 20 : end - 16] == ZIP64_LOCATOR  # needed only far beyond the limits
    if end >= 0 and (is_zip64 or index_bytes > MAX_INDEX_BYTES):
        _check_size(str(path), 0, MAX_ARCHIVE_FILES + 1)


def _check_size(what: str, size: int, files: int) -> None:
    if size > MAX_ARCHIVE_BYTES or files > MAX_ARCHIVE_FILES:
        raise InputError(
            f"{what} would pass the limits of an archive: {MAX_ARCHIVE_BYTES / 1e9:g} GB unpacked and "
            f"{MAX_ARCHIVE_FILES:,} files. Export fewer objects at a time."
        )
