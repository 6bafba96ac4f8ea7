"""Training the classifier of one class from the features of table segments."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognition.arrays import Flags, Indices, Matrix, Vector
from recognition.classifiers.kpca_svm import KernelModel, train
from recognition.detection import ACCEPTED
from recognition.error_rates import ErrorRates

POSITIVE_SHARE = 0.7  # of an object that a segment shows, from which it should be named
NEGATIVE_SHARE = 0.45  # less than this, and it could be a part of anything
MIN_POSITIVES = 10
GAMMA = 2.5  # narrow enough that a shape unlike any seen falls outside every class
# The threshold's range. Real objects are more varied than any training set, so it stays above the SVM's own boundary;
# and a negative that is just like the positives must not shut them all out.
THRESHOLD_RANGE = (0.15, 0.5)
MAX_FALSE_POSITIVES = 0.002  # among held-out negatives; a wrong name is far worse than none
NEIGHBOUR_SLACK = 1.3  # times the distance between neighbouring positives, within which a negative is suspect
MAX_CLASS_DISTANCE = 2.4  # in feature space: past it two segments are of different kinds, however varied a class is
SUSPECT_DISTRACTORS = 0.15  # the share nearest to the positives


class LabelledSegments(NamedTuple):
    """Segments' (n, d) features, the (n,) index of the object that each shows, and the (n,) share of it seen."""

    rows: Matrix
    objects: Indices
    seen: Vector

    def where(self, chosen: Flags) -> LabelledSegments:
        """The chosen segments."""
        return LabelledSegments(self.rows[chosen], self.objects[chosen], self.seen[chosen])


def train_segments(members: LabelledSegments, others: LabelledSegments) -> tuple[KernelModel, ErrorRates]:
    """A classifier that accepts the members and refuses the others and small parts of members; and its error rates."""
    members = members.where((members.seen >= POSITIVE_SHARE) | (members.seen < NEGATIVE_SHARE))
    positive = np.r_[members.seen >= POSITIVE_SHARE, np.zeros(len(others.rows), bool)]
    if positive.sum() < MIN_POSITIVES:
        raise ValueError(
            "The object cannot be made out on a table: it must stand 13 mm to 0.5 m high. Check the mesh's units."
        )
    groups = np.r_[members.objects, others.objects + members.objects.max() + 1]
    classifier, held_out = train(np.vstack([members.rows, others.rows]), positive, groups, gamma=GAMMA)
    negatives = held_out[len(members.rows) :]
    threshold = max(classifier.threshold, float(np.quantile(negatives, 1 - MAX_FALSE_POSITIVES)))
    classifier = replace(classifier, threshold=float(np.clip(threshold, *THRESHOLD_RANGE)))
    missed = classifier.calibrate(held_out[positive]) < ACCEPTED
    mistaken = classifier.calibrate(negatives) >= ACCEPTED
    basis = f"cross-validation on {positive.sum()} rendered views of it on a table and {len(negatives)} of other things"
    return classifier, ErrorRates(float(missed.mean()), float(mistaken.mean()), basis)


def false_negatives(
    members: LabelledSegments, others: LabelledSegments, kinds: NDArray[np.str_], distractor_kind: str
) -> Indices:
    """Those of the other objects that may well be members, and as negatives would teach a class to refuse its own.

    They are those as near to the members as the members are to each other, the whole of a kind if most of it is, and
    the nearest few of `distractor_kind`, among which are shoes, fruit and tools. `kinds` is indexed by object.
    """
    from scipy.spatial.distance import cdist

    members = members.where(members.seen >= POSITIVE_SHARE)
    if not len(members.rows):
        return np.empty(0, int)
    between_members = cdist(members.rows, members.rows)
    between_members[members.objects[:, None] == members.objects] = np.inf
    radius = min(NEIGHBOUR_SLACK * np.median(between_members.min(axis=1)), MAX_CLASS_DISTANCE)
    to_nearest_member = cdist(others.rows, members.rows).min(axis=1)
    objects = np.unique(others.objects)
    distances = np.array([np.median(to_nearest_member[others.objects == each]) for each in objects])
    suspect = distances < radius
    for kind in np.unique(kinds[objects]):
        own = kinds[objects] == kind
        if kind == distractor_kind:
            suspect[own] |= distances[own] <= np.quantile(distances[own], SUSPECT_DISTRACTORS)
        elif suspect[own].mean() > 0.5:
            suspect[own] = True
    return objects[suspect]
