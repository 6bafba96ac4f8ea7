"""The time and peak memory of a command in a new process."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

CLI = Path(__file__).parents[2] / "cli.py"
# A child's peak memory starts at its parent's, so a small process stands between this one and the command.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdin=subprocess.DEVNULL).returncode
print(status, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Measured(NamedTuple):
    """`megabytes` is the peak of the command's largest process."""

    status: int
    seconds: float
    megabytes: float
    lines: list[str]
    messages: str


def measure(folder: Path, arguments: list[str], library: str = "library") -> Measured:
    """Run `robot-stack ARGUMENTS` in a folder, with the library of that name in it."""
    environment = os.environ | {"ROBOT_STACK_LIBRARY": str(folder / library)}
    line = [sys.executable, "-c", MEASURE, sys.executable, str(CLI), *arguments]
    done = subprocess.run(line, cwd=folder, env=environment, capture_output=True, text=True, check=True)
    *lines, last = done.stdout.splitlines()
    status, seconds, peak = map(float, last.split())
    return Measured(int(status), seconds, peak / (1e6 if sys.platform == "darwin" else 1e3), lines, done.stderr)
