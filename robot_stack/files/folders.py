"""Picks the files of one kind out of a folder, and names what it leaves out."""

import logging
import os
import re
from collections.abc import Collection
from pathlib import Path

from robot_stack.errors import InputError

log = logging.getLogger(__name__)

MAX_SKIPPED_NAMED = 20


def files_under(path: Path, kind: str, suffixes: Collection[str], companions: Collection[str] = ()) -> list[Path]:
    """The file at `path`, or the files below it with one of `suffixes`, in natural order.

    Other files are named in a warning, but for `companions`: suffixes that belong with this kind.
    """
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a {kind} file or a folder of them.")
    if not path.is_dir():
        return [path]
    chosen, skipped = [], []
    for file in sorted(_walk(path), key=natural_order):
        suffix = file.suffix.lower()
        if suffix in suffixes and not is_hidden(file.relative_to(path)) and file.is_file():
            chosen.append(file)
        elif suffix not in companions:
            skipped.append(str(file.relative_to(path)))
    if skipped:
        names = ", ".join(skipped[:MAX_SKIPPED_NAMED])
        if len(skipped) > MAX_SKIPPED_NAMED:
            names += f" and {len(skipped) - MAX_SKIPPED_NAMED} more"
        log.warning("Skipped in %s (hidden, or not a %s file): %s", path, kind, names)
    if not chosen:
        raise InputError(f"{path} holds no {kind} files ({', '.join(sorted(suffixes))}).")
    return chosen


def is_hidden(relative: Path) -> bool:
    """Whether a file manager would hide it: macOS leaves a `._IMG_1.JPG` beside each photo."""
    return any(part.startswith(".") or part == "__MACOSX" for part in relative.parts)


def natural_order(path: Path) -> list[str]:
    """Sort key that puts frame2 before frame10."""
    return [re.sub(r"[0-9]+", lambda number: number[0].zfill(24), part) for part in path.parts]


def check_file(path: Path, kind: str, max_bytes: int) -> None:
    """Refuse anything but a regular file of at most `max_bytes`."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Give the path of a {kind} file.")
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give the path of a {kind} file.")
    if (size := path.stat().st_size) > max_bytes:
        raise InputError(f"{path} is {size / 1e6:,.2f} MB; a {kind} file may be at most {max_bytes / 1e6:g} MB.")


def _walk(root: Path) -> list[Path]:
    """Every file below `root`. Linked folders are followed, each once."""
    files: list[Path] = []
    seen = set()
    for folder, subfolders, names in os.walk(root, followlinks=True, onerror=_warn_unreadable):
        if (real := os.path.realpath(folder)) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders.sort()
        files += [Path(folder, name) for name in names]
    return files


def _warn_unreadable(error: OSError) -> None:
    log.warning("Skipped %s: %s", error.filename, error.strerror)
