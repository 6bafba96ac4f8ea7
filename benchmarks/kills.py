"""Kills `teach` commands at random moments, and checks after each that nothing was lost."""

import os
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.tables import section, table
from robot_stack import InputError, Library, read_picture
from robot_stack.commands.app import app
from robot_stack.library.entry import MANIFEST
from robot_stack.library.store import PARTIAL
from simulation.textures import label

KILLS = 100
PHOTOS_PER_OBJECT = 2


def run() -> str:
    """The section of the figures."""
    with tempfile.TemporaryDirectory() as folder:
        counts = trial(Path(folder), KILLS)
    return section(
        "Killed while teaching",
        "`teach --specific` is killed at a random moment, half of the times while it writes. Every object must then "
        "pass its checksums, load and hold its earlier photos, and at the end be found in each of them. "
        "The photos are generated, and nothing is tuned on them.",
        table(
            ["Killed", "In the middle of a write", "The new photo was saved", "Objects lost or damaged"],
            [[counts["killed"], counts["in a write"], counts["saved"], counts["lost"]]],
        ),
    )


def trial(folder: Path, kills: int) -> Counter[str]:
    """Commands are forked from this process, so that the time goes into teaching and not into imports."""
    cv2.setNumThreads(0)  # threads do not survive a fork
    rng, counts = np.random.default_rng(0), Counter[str]()
    os.environ["ROBOT_STACK_LIBRARY"] = str(folder / "library")
    _teach("object 0", _new_photo(folder, rng))
    seconds = _forked_teach("object 0", _new_photo(folder, rng), None, None)
    held = _photos_held(Library())
    while counts["killed"] < kills:
        name = next((name for name in held if len(held[name]) < PHOTOS_PER_OBJECT), f"object {len(held)}")
        photo, start = _new_photo(folder, rng), ("command", "write")[counts["killed"] % 2]
        finished = _forked_teach(name, photo, start, rng.uniform(0, seconds[start]))
        earlier, held = held, _photos_held(Library())
        counts["lost"] += sum(not photos <= held.get(name, set()) for name, photos in earlier.items())
        counts["lost"] += len(Library().catalogue.problems)
        if finished:
            seconds = finished
        else:
            counts["killed"] += 1
            counts["saved"] += held != earlier
            counts["in a write"] += _has_leftovers(Library(), name, photo.stat().st_mtime_ns)
    library = Library()
    for name, photos in held.items():
        counts["lost"] += not all(library.find(read_picture(folder / photo), name) for photo in photos)
    return counts


def _teach(name: str, photo: Path) -> None:
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        app(["teach", name, "--specific", "--method", "sift", "--photos", str(photo)], standalone_mode=False)


def _forked_teach(name: str, photo: Path, start: str | None, delay: float | None) -> dict[str, float]:
    """Die `delay` seconds after the start of the "command" or of its "write". A survivor gives the time of each."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            times: dict[str, float] = {}

            def mark(moment: str) -> None:
                if moment not in times and moment == start:
                    signal.setitimer(signal.ITIMER_REAL, max(delay or 0, 1e-6))
                times.setdefault(moment, time.perf_counter())

            def watch(event: str, arguments: tuple[object, ...]) -> None:
                if event in ("open", "os.rename", "os.remove") and str(arguments[0]).endswith(PARTIAL):
                    mark("write")
                    times["written"] = time.perf_counter()

            sys.addaudithook(watch)
            mark("command")
            _teach(name, photo)
            signal.setitimer(signal.ITIMER_REAL, 0)
            write_seconds = 1.2 * (times["written"] - times["write"])  # old files are removed after the last rename
            os.write(writing, f"{time.perf_counter() - times['command']} {write_seconds}".encode())
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        answer = pipe.read()
    if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) not in (0, -signal.SIGALRM):
        raise RuntimeError(f"teach failed by itself on {photo}, with status {status}.")
    return dict(zip(("command", "write"), map(float, answer.split()), strict=False))


def _new_photo(folder: Path, rng: np.random.Generator) -> Path:
    path = folder / f"{rng.integers(2**60)}.png"
    Image.fromarray(label(rng, (230, 220, 200))).resize((200, 200)).save(path)
    return path


def _photos_held(library: Library) -> dict[str, set[str]]:
    """Of each taught object that is whole."""
    held = {}
    for entry in library.catalogue.own.values():
        try:
            library.verify(entry.name)
            library.recogniser(entry.name)
        except InputError:
            continue
        held[entry.name] = {source.origin for source in entry.sources}
    return held


def _has_leftovers(library: Library, name: str, since_ns: int) -> bool:
    """Whether the last command wrote in the object's folder, and left files that its manifest does not list."""
    folder = library.store.folder_of(name)
    listed = {folder / MANIFEST, *(library.entry(name).files if name in library.names else ())}
    folders = [path for path in (folder, folder.with_name(f".{folder.name}{PARTIAL}")) if path.exists()]
    return any(path.stat().st_mtime_ns >= since_ns and set(path.iterdir()) - listed for path in folders)
