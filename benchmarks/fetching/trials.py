"""Tables of third-party objects, and rows of results."""

import csv
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial

from benchmarks.data import data_folder
from benchmarks.tables import rate
from robot_stack import Library, fetch
from robot_stack.parallel import run_jobs
from robot_stack.reports.evaluation_report import causes
from robot_stack.scoring.episodes import Episode, Verdict, run_episode
from robot_stack.scoring.scene_sampler import SceneSampler, Stock
from robot_stack.task.result import Result

CATEGORIES = ("cup", "bottle", "can", "bowl", "box")
FIRST_SEED = 900_000  # the task was developed on lower seeds
ASSUMED_SIZE_SPREAD = 0.15
HEADER = ("Case", "Right (95% interval)", "Failures")


@cache
def stock() -> Stock:
    if (data := data_folder()) is None:
        return Stock.generated()
    folder = (data / "objects").absolute()
    with (folder / "objects.csv").open(encoding="utf-8") as file:
        assumed = [row for row in csv.DictReader(file) if row["size_origin"] == "assumed"]
    spread = {folder / row["category"] / row["instance"] / "model.obj": ASSUMED_SIZE_SPREAD for row in assumed}
    return replace(Stock.from_folder(folder), size_spread=spread)


def source() -> str:
    return "third-party meshes" if data_folder() else "generated objects, as ROBOT_STACK_DATA is not set"


def run_all(
    episodes: Sequence[Episode],
    library: Library | None = None,
    law: str = "cascade",
    task: Callable[..., Result] = fetch,
) -> list[Verdict]:
    runner = partial(run_episode, library=library or Library.builtin(), law=law, task=task)
    return [logged(verdict) for verdict in run_jobs(runner, episodes)]


def logged(verdict: Verdict) -> Verdict:
    if verdict.cause:
        print(f"seed {verdict.seed}, {verdict.name}: {verdict.cause}. {verdict.reason}", file=sys.stderr)
    return verdict


def row(case: str, verdicts: Sequence[Verdict]) -> tuple[str, str, str]:
    failures = ", ".join(f"{cause} {count}" for cause, count in causes(verdicts))
    return case, rate(sum(not verdict.cause for verdict in verdicts), len(verdicts)), failures


def graspable(sampler: SceneSampler, count: int, seed: int) -> list[Episode]:
    """Episodes of the five categories in turn, less those whose object is surely too wide."""
    episodes = sampler.episodes(CATEGORIES, 2 * count, FIRST_SEED + seed)
    return [episode for episode in episodes if "delivered" in episode.expected][:count]


def untrue(verdicts: Iterable[Verdict]) -> int:
    return sum(verdict.cause in ("wrong object", "false delivery") for verdict in verdicts)
