"""The built-in recognisers and the segmentation, on meshes standing on the simulated table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.data import data_folder
from benchmarks.on_table.stock import stock_items
from benchmarks.on_table.trials import IN_VIEW, USUAL, Trial, items, run_trials
from benchmarks.tables import rate, section, table
from robot_stack.library.builtin import KINDS
from robot_stack.library.library import Library

HALF_SEEN = 0.5
HEADER = (
    "Case",
    "Labelled right, in full view",
    "Labelled right, at least half seen",
    "Given another class's name",
    "Misc accepted as anything",
    "Mean mask IoU",
)
METHOD = """
{objects} stand at random yaws, five to a table and 3 to 12 cm apart. The camera is 0.35 to 0.8 m away and
45° to 75° up, at 320×240 or 640×480, with 1.5 mm of depth noise and 1% of holes.
Each object is judged from a single frame, in every
frame that shows it, so the trials of one object are not independent and the intervals are too narrow.
"In full view" means that 90% of its true outline shows; one that was not segmented counts as wrong. Wrong names are
counted however little of an object shows, and IoU from half of it on. The models learned from generated objects alone.
"""
THIRD_PARTY = """
Assumed sizes are varied by ±15%. These meshes are no blind test: the generators were widened where other views of them
failed, as with an apple and a thick-walled mug. The meshes that come with pybullet are one: a mug, six toys and 24
random solids, at 6 to 18 cm. Those that get a name there are a toy brick of 15 cm and solids built of cuboids.
"""


def run() -> str:
    finder = Library.builtin().finder()
    usual = run_trials(finder, KINDS, items(), rounds=5)
    noisy = replace(USUAL, depth_noise=(0.003, 0.003), gap=(0.03, 0.05))
    rows = [("Target", "≥ 95%", "", "", "≤ 2%", "≥ 0.9"), _row("All", usual)]
    rows += [
        _row("Meshes that come with pybullet", run_trials(finder, KINDS, stock_items(), 2)),
        _row("3 mm of noise, eight objects 3 to 5 cm apart", run_trials(finder, KINDS, items(), 2, noisy, 8)),
        _row("1 to 2 cm apart", run_trials(finder, KINDS, items(), 1, replace(USUAL, gap=(0.01, 0.02)))),
        _row("Touching, or under 1 cm apart", run_trials(finder, KINDS, items(), 1, replace(USUAL, gap=(0, 0.01)))),
    ]
    kinds = dict.fromkeys(item.kind for item in items())
    by_kind = [_kind_row(kind, [trial for trial in usual if trial.item.kind == kind]) for kind in kinds]
    objects = f"{len(items())} {'third-party meshes' if data_folder() else 'generated objects of unseen seeds'}"
    return section(
        "Recognition on the table",
        METHOD.format(objects=objects) + (THIRD_PARTY.lstrip() if data_folder() else ""),
        table(HEADER, rows),
        table(("Kind", "Labelled right, in full view", "Given a wrong name", "Mean mask IoU"), by_kind),
    )


def _row(case: str, trials: Sequence[Trial]) -> tuple[str, ...]:
    known = [trial for trial in trials if trial.item.kind in KINDS]
    misc = [trial for trial in trials if trial.item.kind == "misc"]
    return case, _right(known, IN_VIEW), _right(known, HALF_SEEN), _wrong(known), _wrong(misc), _overlap(trials)


def _kind_row(kind: str, trials: Sequence[Trial]) -> tuple[str, ...]:
    return kind, _right(trials, IN_VIEW) if kind in KINDS else "", _wrong(trials), _overlap(trials)


def _right(trials: Sequence[Trial], least_seen: float) -> str:
    right = [trial.label == trial.item.kind for trial in trials if trial.seen >= least_seen]
    return rate(sum(right), len(right))


def _wrong(trials: Sequence[Trial]) -> str:
    return rate(sum(bool(trial.accepted - {trial.item.kind}) for trial in trials), len(trials))


def _overlap(trials: Sequence[Trial]) -> str:
    return f"{np.mean([trial.overlap for trial in trials if trial.seen >= HALF_SEEN]):.3f}"
