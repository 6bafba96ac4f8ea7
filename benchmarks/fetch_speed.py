"""Start-up, a whole fetch, and what a second core gains."""

import json
import shlex
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.tables import section, table
from benchmarks.timing.inputs import FIRST_SEED, write_inputs
from benchmarks.timing.measuring import measure
from robot_stack.teaching.pose_banks import pose_bank
from servoing.pose_bank import poses_around
from servoing.poses import default_goal
from simulation.generators import generate

EPISODES = 20
BANK = (600, 8)  # shapes, and views of each, as for a built-in category
COMMANDS = (  # with the number of runs, of which the median is given
    ("--help", 5),
    ('understand "find a cup"', 5),
    ("find beaker table.jpg", 3),
    ('fetch "find a cup"', 3),
    ("demo", 1),
)


def run() -> str:
    with tempfile.TemporaryDirectory() as name:
        write_inputs(folder := Path(name, "inputs"), 1)
        measure(folder, shlex.split("teach beaker --photos photos --features classical"))
        rows = [_command(folder, *command) for command in COMMANDS]
        evaluation = f"evaluate --episodes {EPISODES} --seed {FIRST_SEED} --json --jobs"
        one, two = (measure(folder, [*evaluation.split(), jobs]) for jobs in "12")
    wall = median(json.loads(line)["wall_seconds"] for line in one.lines)
    rows.append(("One fetch of `evaluate`, rendering apart (median)", f"{wall:.2f} s"))
    rows.append(_gain(f"`evaluate`, {EPISODES} episodes", one.seconds, two.seconds))
    rows.append(_gain(f"A pose bank of {BANK[0]} cups, {BANK[1]} views each", _bank_seconds(1), _bank_seconds(2)))
    return section(
        "Start-up and many cores",
        """Whole commands in a new process, with their peak memory. `beaker` is a class taught from ten photos with
classical features, and the picture is 640×480. The fetches are on generated objects. The times on two cores include
starting the workers.""",
        table(("Case", "Result"), rows),
    )


def _command(folder: Path, command: str, runs: int) -> tuple[str, str]:
    done = sorted((measure(folder, shlex.split(command)) for _ in range(runs)), key=lambda each: each.seconds)
    status, seconds, megabytes, _, messages = done[runs // 2]
    if status > command.startswith("find"):
        raise RuntimeError(f"robot-stack {command} failed: {messages}")
    return f"`robot-stack {command}`", f"{seconds:.2f} s, {megabytes:.0f} MB"


def _gain(case: str, one: float, two: float) -> tuple[str, str]:
    return f"{case}: one core, two", f"{one:.1f} s, {two:.1f} s: {one / two:.2f}x"


def _bank_seconds(jobs: int) -> float:
    rng, goal = np.random.default_rng(0), default_goal()
    shapes_and_poses = [
        (generate("cup", FIRST_SEED + n), 360, poses_around(goal, BANK[1], rng)) for n in range(BANK[0])
    ]
    started = time.perf_counter()
    pose_bank(shapes_and_poses, jobs)
    return time.perf_counter() - started
