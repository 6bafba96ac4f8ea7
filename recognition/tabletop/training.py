"""Training the model of one class from the features of table segments."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recognition.classifiers.kpca_svm import KernelModel, train
from recognition.detection import ACCEPTED
from recognition.error_rates import ErrorRates

WHOLE = 0.7  # share of an object that a segment shows, from which it should be named
SCRAP = 0.45  # less than this, and it could be a part of anything
GAMMA = 2.5  # narrow enough that a form unlike any seen falls outside every class
# The threshold's range. Real things are more varied than any lesson, so it stays above the SVM's own boundary;
# and a stranger that is just like the members must not shut them all out.
MARGINS = (0.15, 0.5)
FALSE_ACCEPTS = 0.002  # the most, among other objects held out; a wrong name is far worse than none
ALIKE_SLACK = 1.3
UNALIKE = 2.4  # feature distance past which two segments are of different kinds, however varied a class is
NAMELESS_SHARE = 0.15


class LabelledSegments(NamedTuple):
    """Segments' (n, d) features, the (n,) object that each shows, and the share of it seen."""

    rows: np.ndarray
    objects: np.ndarray
    seen: np.ndarray

    def where(self, chosen: np.ndarray) -> LabelledSegments:
        return LabelledSegments(*(column[chosen] for column in self))


def train_segments(members: LabelledSegments, others: LabelledSegments) -> tuple[KernelModel, ErrorRates]:
    """A machine that accepts the members, and refuses the others and mere scraps of members."""
    members = members.where((members.seen >= WHOLE) | (members.seen < SCRAP))
    positive = np.r_[members.seen >= WHOLE, np.zeros(len(others.rows), bool)]
    if positive.sum() < 10:
        raise ValueError(
            "The object cannot be made out on a table: it must stand 13 mm to 0.5 m high. Check the mesh's units."
        )
    groups = np.r_[members.objects, others.objects + members.objects.max() + 1]
    machine, held_out = train(np.vstack([members.rows, others.rows]), positive, groups, gamma=GAMMA)
    strangers = held_out[len(members.rows) :]
    threshold = float(np.clip(max(machine.threshold, np.quantile(strangers, 1 - FALSE_ACCEPTS)), *MARGINS))
    machine = replace(machine, threshold=threshold)
    missed, mistaken = machine.calibrate(held_out[positive]) < ACCEPTED, machine.calibrate(strangers) >= ACCEPTED
    basis = f"cross-validation on {positive.sum()} rendered views of it on a table and {len(strangers)} of other things"
    return machine, ErrorRates(float(missed.mean()), float(mistaken.mean()), basis)


def lookalikes(members: LabelledSegments, others: LabelledSegments, kinds: np.ndarray, nameless: str) -> np.ndarray:
    """Those of the other objects that may well be members, and as negatives would teach a class to refuse its own.

    They are those as like the members as the members are like each other, the whole of a kind if most of it is, and
    the nearest few of the `nameless` kind, among which are shoes, fruit and tools. `kinds` is indexed by object.
    """
    members = members.where(members.seen >= WHOLE)
    if not len(members.rows):
        return np.empty(0, int)
    among = _distances(members.rows, members.rows)
    among[members.objects[:, None] == members.objects] = np.inf
    alike = min(ALIKE_SLACK * np.median(among.min(axis=1)), UNALIKE)
    nearest = _distances(others.rows, members.rows).min(axis=1)
    objects = np.unique(others.objects)
    distances = np.array([np.median(nearest[others.objects == each]) for each in objects])
    doubtful = distances < alike
    for kind in np.unique(kinds[objects]):
        own = kinds[objects] == kind
        if kind == nameless:
            doubtful[own] |= distances[own] <= np.quantile(distances[own], NAMELESS_SHARE)
        elif doubtful[own].mean() > 0.5:
            doubtful[own] = True
    return objects[doubtful]


def _distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum((a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T, 0))
