"""Every command, beside the Python call that does the same."""

import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from robot_stack import Library, SimulatedRobot, fetch, read_scene
from robot_stack.language.understanding import understand
from robot_stack.library.archive import export_objects, import_objects
from robot_stack.recordings.reading import read_recording
from robot_stack.recordings.replay import replay
from robot_stack.recordings.stills import find_in_file
from robot_stack.scoring import servo_results, servo_runs
from robot_stack.speech import EXAMPLE_CLIP
from robot_stack.speech.listener import Listener
from robot_stack.speech.models import model_is_here
from robot_stack.teaching.categories import categoriser_of, measure_files


class Case(NamedTuple):
    """The command runs first, in the folder of inputs with the library named; `call` then gets that library."""

    title: str
    size: str
    command: str
    call: Callable[[Library], Any] | None = None
    library: str = "library"
    repeats: bool = True


def cases(folder: Path, times: int) -> Iterator[Case]:
    """The cases for the inputs that `write_inputs(folder, times)` wrote, in the order in which they must run."""
    lines, table = (folder / "lines.txt").read_text().splitlines(), folder / "table.jpg"
    yield Case("understand --lines", f"{len(lines)} lines", "understand --lines lines.txt", _understanding(lines))
    if model_is_here():
        listener, clips = Listener(None), f" --audio {shlex.quote(str(EXAMPLE_CLIP))}" * times
        yield Case(
            "understand --audio",
            f"{times} clip(s)",
            f"understand{clips}",
            lambda library: [listener.hear_file(EXAMPLE_CLIP, library.vocabulary()) for _ in range(times)],
        )
    yield Case(
        "categorize",
        f"{10 * times} photos",
        "categorize photos",
        lambda library: categoriser_of(library).categorise(measure_files(folder / "photos")[1]),
    )
    yield Case(
        "teach --photos, classical",
        f"{10 * times} photos",
        "teach beaker --photos photos --features classical",
        lambda library: library.teach("beaker", photos=folder / "photos", features="classical", replace=True),
        repeats=False,
    )
    yield Case(
        "find, classical",
        f"{0.3 * times:.1f} megapixels",
        "find beaker table.jpg",
        lambda library: find_in_file(library, table, ["beaker"]),
    )
    yield from _many_objects(folder, 2 * times)
    yield Case("teach --meshes", f"{2 * times} meshes", "teach tumbler --meshes meshes", library="meshes-library")
    yield Case("servo", f"{2 * times} episodes", f"servo cup --episodes {2 * times} --jobs 1", _servoing(2 * times))
    yield Case(
        "replay",
        f"{30 * times} RGB-D frames",
        "replay cup recording",
        lambda library: sum(1 for _ in replay("cup", read_recording(folder / "recording"), library)),
    )
    yield Case("fetch", f"{times} on the table", 'fetch "find a cup" --scene scene.yaml', _fetching(folder))


def _many_objects(folder: Path, count: int) -> Iterator[Case]:
    size, picture = f"{count} objects", folder / "each/box 0/0.jpg"
    yield Case("teach --each, SIFT", size, "teach --each each --specific --method sift", library="boxes")
    for title, command, call in (
        ("find --all", 'find --all "each/box 0/0.jpg"', lambda library: find_in_file(library, picture, None)),
        ("objects list", "objects list", lambda library: Library(library.store.folder).names),
        ("objects show", 'objects show "box 0"', lambda library: library.verify("box 0")),
        ("objects export", "objects export -o a.zip", lambda library: export_objects(library, (), folder / "b.zip")),
    ):
        yield Case(title, size, command, call, "boxes")
    yield Case(
        "objects import",
        size,
        "objects import a.zip",
        lambda library: import_objects(library, folder / "a.zip", replace=True),
        "copies",
    )
    yield Case(
        "objects forget", size, 'objects forget "box 0"', lambda library: library.forget("box 1"), "copies", False
    )


def _understanding(lines: list[str]) -> Callable[[Library], Any]:
    def call(library: Library) -> Any:
        vocabulary = library.vocabulary()
        return [understand(line, vocabulary) for line in lines]

    return call


def _servoing(episodes: int) -> Callable[[Library], Any]:
    def call(library: Library) -> Any:
        model = library.servo_model("cup")
        subjects = servo_results.generated_subjects("cup", episodes, model.symmetry_deg)
        trials = servo_runs.plan(model, subjects, "near", episodes, servo_runs.RunConditions(), 0)
        return list(servo_runs.fly(servo_runs.law_of(model, "cascade"), trials, 1))

    return call


def _fetching(folder: Path) -> Callable[[Library], Any]:
    def call(library: Library) -> Any:
        with SimulatedRobot(read_scene(folder / "scene.yaml")) as robot:
            return fetch("find a cup", robot, library)

    return call
