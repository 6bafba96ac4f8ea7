"""The built-in recognisers and the segmentation, on meshes standing on the simulated table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.data import data_folder
from benchmarks.on_table.ablations import SHARE, train_ablations
from benchmarks.on_table.stock import stock_items
from benchmarks.on_table.trials import IN_VIEW, USUAL, Trial, items, run_trials
from benchmarks.tables import rate, section, table
from recognition.tabletop import Tabletop
from robot_stack.library.builtin import KINDS
from robot_stack.library.library import ObjectLibrary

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
{objects} stand at random yaws, five to a table and 3 to 12 cm apart, seen from 0.35 to 0.8 m and 45° to 75° up, at
320×240 or 640×480 with 1.5 mm of depth noise. Each object counts in every frame that shows it, so the intervals are too
narrow. "In full view" is 90% of its silhouette; a missed segment counts as wrong. The models learned from generated
objects alone.
"""
TUNING = "The generators were tuned on these meshes, but not on pybullet's (a mug, six toys and 24 random solids).\n"
ABLATIONS = f"""
Ablations, on the frames of "All". Each is trained anew on {SHARE:.0%} as many shapes as the built-in models, with their
settings. Appearance is the Gabor features of the masked crop, and so includes the silhouette that depth gives.
"""


def run() -> str:
    finder = ObjectLibrary.builtin().finder()

    def built_in(frame: Tabletop) -> list[dict[str, float]]:
        return [{name: score.probability for name, score in own.items()} for own in finder.label(frame, KINDS)]

    ablations = train_ablations()
    usual, *ablated = run_trials([built_in, *ablations.values()], items(), rounds=5)
    noisy = replace(USUAL, depth_noise=(0.003, 0.003), gap=(0.03, 0.05))
    rows = [
        _row("All", usual),
        _row("Meshes that come with pybullet", *run_trials([built_in], stock_items(), 2)),
        _row("3 mm of noise, eight objects 3 to 5 cm apart", *run_trials([built_in], items(), 2, noisy, 8)),
        _row("1 to 2 cm apart", *run_trials([built_in], items(), 1, replace(USUAL, gap=(0.01, 0.02)))),
        _row("Touching, or under 1 cm apart", *run_trials([built_in], items(), 1, replace(USUAL, gap=(0, 0.01)))),
    ]
    kinds = dict.fromkeys(item.kind for item in items())
    by_kind = [_kind_row(kind, [trial for trial in usual if trial.item.kind == kind]) for kind in kinds]
    objects = f"{len(items())} {'third-party meshes' if data_folder() else 'generated objects of unseen seeds'}"
    return section(
        "Recognition on the table",
        METHOD.format(objects=objects) + (TUNING if data_folder() else ""),
        table(HEADER, rows),
        table(("Kind", "Labelled right, in full view", "Given a wrong name", "Mean mask IoU"), by_kind),
        ABLATIONS,
        table(("Features", *HEADER[1:-1]), [_row(*pair)[:-1] for pair in zip(ablations, ablated, strict=True)]),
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
