"""Objects dealt out to simulated tables, and what a recogniser makes of each."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import ceil

import numpy as np

from benchmarks.data import data_folder
from recognition.detection import ACCEPTED
from recognition.tabletop import Segment, Tabletop
from robot_stack.files.meshes.read import read_mesh
from robot_stack.teaching.synthetic.table_scenes import TableView, ViewConditions, table_views
from simulation.generators import KINDS, generate
from simulation.shape import Shape

type Labeller = Callable[[Tabletop], list[dict[str, float]]]  # for each segment, the probability of each name

FIRST_SEED = 2_000_000
USUAL = ViewConditions((0.03, 0.12), (0.35, 0.8), (45, 75), (0.0015, 0.0015), ((320, 240), (640, 480)))
IN_VIEW = 0.9  # share of an object's outline that shows when it is in full view
SIZE_SPREAD = 0.15


@dataclass(frozen=True, eq=False)
class Item:
    """An object to measure on."""

    kind: str
    name: str
    shape: Shape
    size_is_assumed: bool = False


@dataclass(frozen=True)
class Trial:
    """One object in one frame.

    Attributes:
        seen: the share of its outline that shows.
        overlap: IoU of its true mask and the best segment's.
        label: the best accepted name of that segment.
        accepted: every name accepted for any segment that is mostly this object.
    """

    item: Item
    seen: float
    overlap: float
    label: str | None
    accepted: frozenset[str]


@cache
def items() -> tuple[Item, ...]:
    """The third-party meshes; without them, generated objects."""
    folder = data_folder()
    if folder is None:
        return tuple(
            Item("misc" if kind == "odd" else kind, f"{kind} {seed}", generate(kind, FIRST_SEED + seed))
            for kind in KINDS
            for seed in range(12)
        )
    with (folder / "objects" / "objects.csv").open(encoding="utf-8") as file:
        rows = sorted((row["category"], row["instance"], row["size_origin"]) for row in csv.DictReader(file))
    return tuple(
        Item(kind, name, Shape(*read_mesh(folder / "objects" / kind / name / "model.obj")), size_origin == "assumed")
        for kind, name, size_origin in rows
    )


def run_trials(
    labellers: Sequence[Labeller],
    shown: Sequence[Item],
    rounds: int,
    conditions: ViewConditions = USUAL,
    table_size: int = 5,
) -> list[list[Trial]]:
    """Each labeller's trials. A round deals every item out to a table, and takes one frame aimed at each."""
    rng = np.random.default_rng(FIRST_SEED)
    trials: list[list[Trial]] = [[] for _ in labellers]
    for _ in range(rounds):
        for indices in np.array_split(rng.permutation(len(shown)), ceil(len(shown) / table_size)):
            standing = [_resized(shown[index], rng) for index in indices]
            for view in table_views([item.shape for item in standing], len(standing), rng, conditions):
                table = Tabletop.from_frame(view.rgb, view.depth, view.camera_matrix)
                segments = table.segments if table else []
                for own, labeller in zip(trials, labellers, strict=True):
                    own += _frame_trials(standing, view, segments, labeller(table) if segments else [])
    return trials


def _resized(item: Item, rng: np.random.Generator) -> Item:
    factor = 1 + rng.uniform(-SIZE_SPREAD, SIZE_SPREAD) * item.size_is_assumed
    return replace(item, shape=item.shape.scaled(factor))


def _frame_trials(
    standing: Sequence[Item], view: TableView, segments: Sequence[Segment], scores: Sequence[dict[str, float]]
) -> Iterator[Trial]:
    accepted = [[name for name in sorted(own, key=own.__getitem__) if own[name] >= ACCEPTED] for own in scores]
    owners = [view.shape_in(found.mask)[0] for found in segments]
    for index, item in enumerate(standing):
        truth = view.ids == index
        if not truth.any():
            continue
        overlaps = [np.count_nonzero(found.mask & truth) / np.count_nonzero(found.mask | truth) for found in segments]
        best = int(np.argmax(overlaps)) if any(overlaps) else None
        yield Trial(
            item,
            seen=view.share_seen(item.shape, index, truth),
            overlap=max(overlaps, default=0.0),
            label=accepted[best][-1] if best is not None and accepted[best] else None,
            accepted=frozenset(
                name for own, owner in zip(accepted, owners, strict=True) if owner == index for name in own
            ),
        )
