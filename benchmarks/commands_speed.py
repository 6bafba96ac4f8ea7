"""Every command and its Python call, cold and warm, on the usual inputs and on ten times as much."""

import shlex
import tempfile
import timeit
from pathlib import Path

from benchmarks.tables import section, table
from benchmarks.timing.cases import Case, cases
from benchmarks.timing.inputs import write_inputs
from benchmarks.timing.measuring import measure
from robot_stack import Library

METHOD = """
Inputs are generated, and none was used in tuning. A command is a new process, and its memory is its largest process's
peak. The Python call first loads a new `Library`, and writes no video or page. `teach --meshes` augments any number of
meshes to the same number of shapes. For `demo` and `evaluate`, see [Start-up and many cores](#start-up-and-many-cores).
"""


def run() -> str:
    sizes = []
    with tempfile.TemporaryDirectory() as name:
        for times in (1, 10):
            write_inputs(folder := Path(name, str(times)), times)
            sizes.append([_row(folder, case) for case in cases(folder, times)])
    rows = [row for pair in zip(*sizes, strict=True) for row in pair]
    header = ("Command", "Input", "Seconds", "Peak MB", "Python, first call", "Python, again")
    return section("Every command", METHOD, table(header, rows))


def _row(folder: Path, case: Case) -> list[str]:
    done = measure(folder, shlex.split(case.command), case.library)
    if done.status > 1:
        raise RuntimeError(f"robot-stack {case.command} failed: {done.messages}")
    library = Library(folder / case.library)
    calls = timeit.repeat(lambda: case.call(library), number=1, repeat=1 + case.repeats) if case.call else []
    cells = [f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.1f} ms" for seconds in calls]
    return [case.title, case.size, f"{done.seconds:.2f}", f"{done.megabytes:.0f}", *cells, *[""] * (2 - len(cells))]
