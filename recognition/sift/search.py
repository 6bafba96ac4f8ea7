"""Finding every instance of every specific object in a scene."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

import cv2
import numpy as np

from recognition.detection import Detection, box_of, one_per_region
from recognition.sift.grouping import instances
from recognition.sift.homography import FEWEST, Placement, largest_group, place, project
from recognition.sift.hypothesis import PROMISING, Hypothesis
from recognition.sift.keypoints import detect
from recognition.sift.matching import KeypointIndex, Matches
from recognition.sift.model import Reference, SiftModel
from recognition.sift.verification import PhotometricVerifier

MOST_PIXELS = 1600 * 1200  # a larger scene is shrunk to this
PIXELS_PER_KEYPOINT = 120
SHORTLIST = 50  # references whose geometry is checked in vain before the less promising rest are skipped
WEAK_LOOKS = 6  # placements whose pixels are checked in vain, although few matches support them
WEAK_LOOKS_AFTER_A_FIND = 2  # what is left then is mostly its own stray matches
STRONG = 6.0  # support from which the pixels are always checked
HOPELESS = 1.5  # and below which they never are
LOOKS_PER_INSTANCE = 8  # views of one object tried on one region: a face is seen in many, and one has the right outline
SETTLED = 0.8  # agreement of patterns at which no further view is tried
FLAT_VIEWS = 2  # a front and a back; an object that was shown from more sides is taken for a solid
SMALLEST_AREA = 20 * 20  # px


class SiftSearch:
    """Method 1 for any number of objects, which share one index."""

    def __init__(self, models: Mapping[str, SiftModel]) -> None:
        self.names = frozenset(models)
        self._views = [(name, view) for name, model in models.items() for view in model.references]
        self._flat = {name for name, model in models.items() if len(model.references) <= FLAT_VIEWS}
        self._index = KeypointIndex([view for _, view in self._views])

    def find(self, rgb: np.ndarray, names: Collection[str], rivals: bool = True) -> list[Detection]:
        """The instances of the named objects, best first.

        With `rivals`, objects that were not asked for still compete: a region that one of them explains better
        is not given to its look-alike.
        """
        scale = min(1, np.sqrt(MOST_PIXELS / (rgb.shape[0] * rgb.shape[1])))
        small = cv2.resize(
            rgb, [max(round(side * scale), 1) for side in rgb.shape[1::-1]], interpolation=cv2.INTER_AREA
        )
        sightings = (s for s in self.sightings(small, names) if rivals or s.name in names)
        kept = one_per_region(instances(sightings, small.shape))
        asked = (_enlarged(found, rgb.shape[:2]) for found in kept if found.label in names)
        return sorted(asked, key=lambda found: -found.score)

    def sightings(
        self, rgb: np.ndarray, names: Collection[str], region: np.ndarray | None = None
    ) -> Iterator[Hypothesis]:
        """The most promising placements, each checked against the pixels; with a `region`, against its pixels alone."""
        keypoints = detect(rgb, max(1000, rgb.shape[0] * rgb.shape[1] // PIXELS_PER_KEYPOINT), region)
        queue, scene, weak_looks = _Queue(), PhotometricVerifier(rgb, region), WEAK_LOOKS
        patience = SHORTLIST
        for number, matches in self._index.match(keypoints):
            patience -= queue.add(number, matches) < STRONG
            if not patience:
                break
        outlines: dict[str, list[np.ndarray]] = defaultdict(list)
        for support, number, matches, group in queue:
            name, reference = self._views[number]
            weak = support < STRONG
            if weak and weak_looks <= 0:
                return
            middle = matches.target[group].mean(axis=0).tolist()
            looks = [outline for outline in outlines[name] if cv2.pointPolygonTest(outline, middle, False) > 0]
            if len(looks) >= LOOKS_PER_INSTANCE:
                queue.add(number, matches.take(~(group | _inside(looks[0], matches.target))))
                continue
            if weak and name not in names:
                queue.add(number, matches.take(~group))
                continue
            placement, rest = place(matches, group, reference.mask.shape)
            queue.add(number, rest)
            if placement is None or cv2.contourArea(outline := _outline(reference, placement)) < SMALLEST_AREA:
                continue
            agreement = scene.agreement(reference, placement.homography, flat=name in self._flat)
            sighting = Hypothesis(name, reference, placement, agreement)
            settled = agreement.pattern > SETTLED
            outlines[name] += [outline] * (LOOKS_PER_INSTANCE if settled else 1)
            weak_looks -= weak and sighting.score < PROMISING
            if settled and len(self._views) == 1:
                weak_looks = min(weak_looks, WEAK_LOOKS_AFTER_A_FIND)
            yield sighting


class _Queue:
    """Each reference's largest group of matches, the best supported first. It may grow while it is read."""

    def __init__(self) -> None:
        self._heap: list[tuple[float, int, Matches, np.ndarray]] = []

    def add(self, number: int, matches: Matches) -> float:
        """Returns the support of the group that was queued; 0 if there is none."""
        if len(matches.weight) < FEWEST or np.count_nonzero(group := largest_group(matches)) < FEWEST:
            return 0.0
        support = float(matches.weight[group].sum())
        if support >= HOPELESS:
            heapq.heappush(self._heap, (-support, number, matches, group))
        return support

    def __iter__(self) -> Iterator[tuple[float, int, Matches, np.ndarray]]:
        while self._heap:
            priority, number, matches, group = heapq.heappop(self._heap)
            yield -priority, number, matches, group


def _outline(reference: Reference, placement: Placement) -> np.ndarray:
    """(n, 2) convex outline of the reference's object in the scene."""
    contours, _ = cv2.findContours(reference.mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return project(placement.homography, cv2.convexHull(np.concatenate(contours))[:, 0]).astype(np.float32)


def _inside(outline: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(n,) whether each point lies within a convex outline."""
    edges, offsets = np.roll(outline, -1, axis=0) - outline, points[:, None] - outline
    sides = edges[:, 0] * offsets[..., 1] - edges[:, 1] * offsets[..., 0]
    return (sides >= 0).all(axis=1) | (sides <= 0).all(axis=1)


def _enlarged(found: Detection, shape: tuple[int, ...]) -> Detection:
    if found.mask.shape == shape:
        return found
    mask = cv2.resize(found.mask.astype(np.uint8), shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
    return Detection(found.label, found.score, box_of(mask), mask, found.method)
