"""From the sightings of many reference views to one detection for each thing in the scene.

A solid object is matched face by face and by several views, and each lays its own outline on the scene.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import cv2
import numpy as np

from recognition.detection import ACCEPTED, SAME_REGION, Detection, box_of
from recognition.sift.hypothesis import PROMISING, Hypothesis
from recognition.tabletop.occupancy import SQUARE, hull

GRID = 160  # px along the longer side of the scene, at which outlines are compared
SAME_THING = 0.3  # share of the smaller outline that two views of one thing have in common
SIDE_FACE = 0.7  # of an outline's area: a smaller one that touches it is another face, and no second instance
SURE = 0.95
AS_GOOD = 0.4  # likeness by which a view may trail the best, and still add to the mask


def instances(sightings: Iterable[Hypothesis], shape: tuple[int, ...]) -> list[Detection]:
    """The accepted things in a scene of this shape, the most alike first. Look-alikes may still share a region."""
    step = max(1, max(shape[:2]) // GRID)
    masks = ((each, each.mask(shape)[::step, ::step]) for each in sightings if each.score >= PROMISING)
    outlines = {sighting: hull(mask.astype(np.uint8)) for sighting, mask in masks if mask.any()}
    things: list[list[Hypothesis]] = []
    for new in outlines:
        linked = [thing for thing in things if any(_are_one(new, old, outlines) for old in thing)]
        things = [thing for thing in things if thing not in linked] + [[*chain(*linked), new]]
    ranked = [sorted(thing, key=lambda each: -each.likeness) for thing in things]
    ranked.sort(key=lambda thing: -thing[0].likeness)
    return [_detection(thing, shape) for thing in ranked if _score(thing) >= ACCEPTED]


def _are_one(first: Hypothesis, second: Hypothesis, outlines: Mapping[Hypothesis, np.ndarray]) -> bool:
    if first.name != second.name:
        return False
    a, b = outlines[first], outlines[second]
    smaller, larger = sorted((np.count_nonzero(a), np.count_nonzero(b)))
    shared = np.count_nonzero(a & b) / smaller
    if first.reference is second.reference:
        return bool(shared >= SAME_REGION)
    return bool(shared >= SAME_THING or (smaller < SIDE_FACE * larger and (cv2.dilate(a, SQUARE) & b).any()))


def _score(thing: Sequence[Hypothesis]) -> float:
    """Each view that sees it is further evidence."""
    best_by_view = {each.reference: each.score for each in sorted(thing, key=lambda each: each.score)}
    return float(1 - np.prod([1 - score for score in best_by_view.values()]))


def _detection(thing: Sequence[Hypothesis], shape: tuple[int, ...]) -> Detection:
    """The mask is that of the best views, and of any sure one that shows another face."""
    mask = np.zeros(shape[:2], bool)
    for each in thing:
        own = each.mask(shape)
        if each.likeness > thing[0].likeness - AS_GOOD or (each.score > SURE and mask[own].mean() < SAME_THING):
            mask |= own
    return Detection(thing[0].name, _score(thing), box_of(mask), mask, "sift")
