"""The weights of a SIFT hypothesis's match score: logistic regression on true and chance matches of generated objects.

To fit them again, and write them into the package: `python -m robot_stack.teaching.sift_weights`.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from recognition.arrays import Indices
from recognition.image.foreground import reference_mask
from recognition.sift.hypothesis import WEIGHTS, Hypothesis, colour_gate, match_terms
from recognition.sift.model import SiftModel
from recognition.sift.search import SiftSearch
from recognition.sift.verification import Agreement
from robot_stack.parallel import run_jobs
from robot_stack.teaching.synthetic.book_covers import cover
from robot_stack.teaching.synthetic.references import reference_views
from robot_stack.teaching.synthetic.snapshots import SIZE, Snapshot, lay_out, photograph
from robot_stack.teaching.synthetic.table_scenes import ViewConditions, table_views
from simulation.generators import generate

COLLECTIONS = 36
COVERS, SERIES = 24, 4  # in a collection, and the pairs among them that share a design
SOLIDS = ("box", "bottle", "can", "odd", "box", "bottle", "cup", "odd")
TABLES = ViewConditions(gap=(0.005, 0.08), distance=(0.3, 0.8), elevation_deg=(10, 60), sizes=(SIZE,))
STRANGERS = 3  # absent objects that are looked for alone in each scene
ON_IT, OFF_IT = 0.5, 0.1  # shares of a hypothesis's outline that lie on its object; between them it has no label
WRONG_COST = 2  # of a chance match that is accepted, against a true one that is missed


class LabelledHypothesis(NamedTuple):
    """The evidence for a placement, and whether it lies on its object."""

    support: float
    agreement: Agreement
    true: bool


def fit(found: Iterable[LabelledHypothesis]) -> dict[str, float]:
    """A logistic regression on the hypotheses that are not ruled out already."""
    kept = [each for each in found if colour_gate(each.agreement) > 0.5]
    rows = [match_terms(each.support, each.agreement) for each in kept]
    values = [list(row.values()) for row in rows]
    scaler = StandardScaler(with_mean=False)
    model = LogisticRegression(class_weight={False: WRONG_COST, True: 1}, max_iter=2000)
    model.fit(scaler.fit_transform(values), [each.true for each in kept])
    weights = dict(zip(rows[0], model.coef_[0] / scaler.scale_, strict=True), bias=model.intercept_[0])
    return {name: round(float(weight), 2) for name, weight in weights.items()}


def is_solid(seed: int) -> bool:
    """Whether a collection is of solids, and not of covers."""
    return seed % 3 == 2


def collection(seed: int) -> tuple[dict[str, SiftModel], list[Snapshot]]:
    """Generated objects, each named by its index, and photographs of a few of them at a time."""
    rng = np.random.default_rng(seed)
    models, scenes = _solids(rng) if is_solid(seed) else _covers(rng)
    named = {str(index): model for index, model in enumerate(models)}
    return named, [Snapshot(photograph(rgb, rng), ids) for rgb, ids in scenes]


def _covers(rng: np.random.Generator) -> tuple[list[SiftModel], list[Snapshot]]:
    designs = rng.integers(2**31, size=COVERS - SERIES).tolist()
    covers = [cover(design, rng) for design in designs + designs[:SERIES]]
    scenes = []
    for first in range(COVERS):
        beneath = 1 + rng.choice(COVERS - 1, rng.integers(4), replace=False)
        shown = (first + np.r_[0, beneath]) % COVERS
        rgb, ids = lay_out([covers[index] for index in shown], rng)
        scenes.append(Snapshot(rgb, np.r_[shown, -1][ids]))
    return [SiftModel.learn([rgb], [reference_mask(rgb)]) for rgb in covers], scenes


def _solids(rng: np.random.Generator) -> tuple[list[SiftModel], list[Snapshot]]:
    shapes = [generate(kind, int(rng.integers(1_000_000)), "labelled") for kind in SOLIDS]
    models, scenes = [], []
    for shape in shapes:
        views = reference_views(shape)[:: rng.integers(2, 6)]
        models.append(SiftModel.learn([view.rgb for view in views], [view.mask for view in views]))
        shown = rng.choice(len(shapes), 4, replace=False)
        for view in table_views([shapes[index] for index in shown], 2, rng, TABLES):
            scenes.append(Snapshot(view.rgb, np.r_[shown, -1][view.ids]))
    return models, scenes


def examples(seed: int) -> list[LabelledHypothesis]:
    """A collection's hypotheses, with its objects taught together and alone: alone, one draws more chance matches."""
    models, scenes = collection(seed)
    together, alone = SiftSearch(models), {name: SiftSearch({name: model}) for name, model in models.items()}
    rng = np.random.default_rng(seed)
    found: list[LabelledHypothesis] = []
    for rgb, ids in scenes:
        hypotheses = list(together.hypotheses(rgb, models))
        found += label_hypotheses(hypotheses, ids)
        for name in _hard_cases(hypotheses, models, ids, rng):
            found += label_hypotheses(alone[name].hypotheses(rgb, [name]), ids)
    return found


def _hard_cases(
    hypotheses: list[Hypothesis], models: Mapping[str, SiftModel], ids: Indices, rng: np.random.Generator
) -> list[str]:
    """The objects in a scene, and the absent ones that it is most like."""
    present = [name for name in models if int(name) in ids]
    alike = [each.name for each in sorted(hypotheses, key=lambda each: -each.likeness)]
    absent = [name for name in dict.fromkeys([*alike, *rng.permutation(list(models)).tolist()]) if name not in present]
    return present + absent[:STRANGERS]


def label_hypotheses(hypotheses: Iterable[Hypothesis], ids: Indices) -> Iterator[LabelledHypothesis]:
    """Every chance match, but only the best true one of each object: the score of an object adds its views up."""
    seen = set()
    for each in sorted(hypotheses, key=lambda each: -each.likeness):
        beneath = ids[each.mask(ids.shape)]
        share = np.count_nonzero(beneath == int(each.name)) / max(len(beneath), 1)
        if share < OFF_IT:
            yield LabelledHypothesis(each.placement.support, each.agreement, False)
        elif share > ON_IT and each.name not in seen:
            seen.add(each.name)
            yield LabelledHypothesis(each.placement.support, each.agreement, True)


if __name__ == "__main__":
    fitted = fit(chain.from_iterable(run_jobs(examples, range(COLLECTIONS))))
    WEIGHTS.write_text(json.dumps(fitted, indent=2) + "\n")
