"""From the hypotheses of many reference views to one detection for each instance in the scene.

A solid object is matched face by face and by several views, and each lays its own outline on the scene.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from recognition.arrays import Mask
from recognition.detection import ACCEPTED, SAME_REGION, Detection, box_of
from recognition.image.morphology import convex_hull, dilate
from recognition.sift.hypothesis import PROMISING, Hypothesis

GRID = 160  # px along the longer side of the scene, at which outlines are compared
SAME_INSTANCE = 0.3  # share of the smaller outline that two views of one instance have in common
SIDE_FACE = 0.7  # of an outline's area: a smaller one that touches it is another face, and no second instance
CERTAIN = 0.95  # match score from which a view of another face adds to the mask
VIEWS_COMPARED = 3  # of one face, at most, that are checked for changes
SETTLED_DOUBT = 0.2  # below which no further one is
OTHER_FACE = 0.5  # a face other than the best is seen obliquely, and needs only this share of its evidence
LIKENESS_MARGIN = 0.4  # by which a view may trail the best, and still add to the mask


class Candidate(NamedTuple):
    """The hypotheses about one instance, the most alike first, and their detection as scored by matching alone."""

    hypotheses: Sequence[Hypothesis]
    detection: Detection

    def verified(self) -> Detection:
        """The detection, scored also on whether its print differs. Any face that is in view may refute it."""
        main, *others = _faces(self.hypotheses, self.detection.mask.shape)
        score = self.detection.score * _unchanged(main)
        for face in others:
            score = min(score, _unchanged(face) / OTHER_FACE)
        return replace(self.detection, score=score)


def group_instances(hypotheses: Iterable[Hypothesis], shape: tuple[int, ...]) -> list[Candidate]:
    """The well matched instances in a scene of this shape, the most alike first. Two objects may share a region."""
    step = max(1, max(shape[:2]) // GRID)
    masks = ((each, each.mask(shape)[::step, ::step]) for each in hypotheses if each.match_score >= PROMISING)
    outlines = {each: convex_hull(mask) for each, mask in masks if mask.any()}
    groups: list[list[Hypothesis]] = []
    for new in outlines:
        linked = [group for group in groups if any(_same_instance(new, old, outlines) for old in group)]
        groups = [group for group in groups if group not in linked]
        groups.append([*chain(*linked), new])
    ranked = [sorted(group, key=lambda each: -each.likeness) for group in groups]
    ranked.sort(key=lambda group: -group[0].likeness)
    return [Candidate(group, _detection(group, shape)) for group in ranked if _match_score(group) >= ACCEPTED]


def _same_instance(first: Hypothesis, second: Hypothesis, outlines: Mapping[Hypothesis, Mask]) -> bool:
    if first.name != second.name:
        return False
    a, b = outlines[first], outlines[second]
    smaller, larger = sorted((np.count_nonzero(a), np.count_nonzero(b)))
    shared = np.count_nonzero(a & b) / smaller
    if first.reference is second.reference:
        return bool(shared >= SAME_REGION)
    if shared >= SAME_INSTANCE:
        return True
    touching = (dilate(a, 1) & b).any()
    return bool(touching and smaller < SIDE_FACE * larger)


def _match_score(group: Sequence[Hypothesis]) -> float:
    """Noisy-or over the views: each one that sees the instance is further evidence."""
    best_by_view = {each.reference: each.match_score for each in sorted(group, key=lambda each: each.match_score)}
    return float(1 - np.prod([1 - score for score in best_by_view.values()]))


def _faces(group: Sequence[Hypothesis], shape: tuple[int, ...]) -> list[list[Hypothesis]]:
    """The views of the best face, then those of each other face that is certainly in view."""
    faces: list[tuple[Mask, list[Hypothesis]]] = []
    for each in group:
        own = each.mask(shape)
        same_face = next((views for mask, views in faces if mask[own].mean() >= SAME_INSTANCE), None)
        if same_face is not None:
            same_face.append(each)
        elif not faces or each.match_score > CERTAIN:
            faces.append((own, [each]))
    return [views for _, views in faces]


def _unchanged(face: Sequence[Hypothesis]) -> float:
    """Noisy-or over a face's best views: none may fit a solid exactly, and each errs in another place."""
    doubt = 1.0
    for each in face[:VIEWS_COMPARED]:
        doubt *= 1 - each.unchanged
        if doubt < SETTLED_DOUBT:
            break
    return 1 - doubt


def _detection(group: Sequence[Hypothesis], shape: tuple[int, ...]) -> Detection:
    """The mask is that of the best views, and of any certain one that shows another face."""
    best, mask = group[0], np.zeros(shape[:2], bool)
    for each in group:
        own = each.mask(shape)
        is_as_good = each.likeness > best.likeness - LIKENESS_MARGIN
        if is_as_good or (each.match_score > CERTAIN and mask[own].mean() < SAME_INSTANCE):
            mask |= own
    return Detection(best.name, _match_score(group), box_of(mask), mask, "sift")
