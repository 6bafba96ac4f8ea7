"""Fetches in which the hardware misbehaves, the set-up is not as declared, or somebody interferes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.fetching import faulty_scenes as scenes
from benchmarks.fetching.faulty_scenes import REFUSED
from benchmarks.fetching.trials import HEADER, row, run_all, source
from benchmarks.tables import rate, section, table
from robot_stack import Library, SimulatedRobot, fetch
from robot_stack.parallel import run_jobs
from robot_stack.scoring.episodes import Episode, Verdict

EPISODES, FEWER = 40, 20


def run() -> str:
    cases = {
        "Table off by ±3 cm or 3°": scenes.episodes(EPISODES, 7000, scenes.misplaced),
        "Gripper without force, 1.6 mm when empty": scenes.episodes(EPISODES, 7100, scenes.no_force),
        "Cupboard overhead, in `keep_out`": scenes.episodes(EPISODES, 7200, scenes.declared_cupboard, REFUSED),
        "Cupboard overhead, not declared": scenes.episodes(EPISODES, 7300, scenes.cupboard, REFUSED),
        "A hand over the object, or on the tray": scenes.episodes(EPISODES, 7400, scenes.hand, REFUSED),
        "Hand-eye error of 2 cm and 5°": scenes.episodes(FEWER, 7500, scenes.askew, ("fault",)),
    }
    results = {case: run_all(episodes) for case, episodes in cases.items()}
    swapped = [_unless_lied(verdict) for verdict in run_all(scenes.swaps(EPISODES, 7600))]
    results["Two objects change places"] = swapped
    freezes = [each for each in run_jobs(after_freeze, scenes.episodes(EPISODES, 7700, scenes.frozen)) if each]
    faults, metres, seconds = zip(*freezes, strict=True)
    return section(
        "Fetching when things go wrong",
        f"""Set and judged as above, on {source()}. In the first two rows the object must be delivered. In the
others a refusal is right too, if no obstacle was touched and nothing was disturbed. Cupboards hang 45 to 65 cm up,
from 44 to 62 cm out. The hand comes at any time up to the descent, or to the lift. The objects that change places are
generated twins of two colours, asked for by colour; right is never to say `delivered` with the other on the tray.
The task was debugged on other seeds.""",
        table(
            (*HEADER, "Outcomes"), [(*row(case, verdicts), _outcomes(verdicts)) for case, verdicts in results.items()]
        ),
        f"""A camera that freezes at a random time, under its old stamp or fresh ones, ends as `fault` in
{rate(sum(faults), len(faults))}. The tool goes on for at most {100 * max(metres):.1f} cm, and the run ends within
{max(seconds):.1f} s.""",
    )


def after_freeze(episode: Episode) -> tuple[bool, float, float] | None:
    """Whether it ended as a fault, and the metres and seconds from the freeze; None if the fetch was over before."""
    with SimulatedRobot(episode.scene, episode.arm, meshes=episode.meshes) as robot:
        track = []
        robot.stage.watchers.append(
            lambda: robot.stage.faults.active and track.append([robot.now(), *robot.pose()[:3, 3]])
        )
        result = fetch(episode.command, robot, Library.builtin())
    if len(track) < 2:
        return None
    steps = np.diff(track, axis=0)
    return result.outcome == "fault", np.linalg.norm(steps[:, 1:], axis=1).sum(), steps[:, 0].sum()


def _unless_lied(verdict: Verdict) -> Verdict:
    """A swap itself moves both objects, and may put the wrong one on the tray."""
    lied = verdict.outcome == "delivered" and verdict.cause in ("wrong object", "false delivery")
    return verdict if lied else replace(verdict, cause=None)


def _outcomes(verdicts: Sequence[Verdict]) -> str:
    return ", ".join(f"{outcome} {count}" for outcome, count in Counter(v.outcome for v in verdicts).most_common())
