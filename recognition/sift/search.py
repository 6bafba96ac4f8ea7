"""Finding every instance of every specific object in a scene."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

import cv2
import numpy as np

from recognition.arrays import Flags, Mask, Pixels, Rgb
from recognition.detection import ACCEPTED, Detection, box_of, one_per_region
from recognition.sift.grouping import group_instances
from recognition.sift.homography import MIN_INLIERS, Placement, largest_cluster, place, project
from recognition.sift.hypothesis import PROMISING, Hypothesis
from recognition.sift.keypoints import Keypoints, detect
from recognition.sift.matching import KeypointIndex, Matches
from recognition.sift.model import Reference, SiftModel
from recognition.sift.verification import PhotometricVerifier

MAX_PIXELS = 1600 * 1200  # a larger scene is shrunk to this
PIXELS_PER_KEYPOINT = 120
MIN_KEYPOINTS = 1000  # that are kept, however small the scene
MIN_AREA = 20 * 20  # px of the scene

# Photometric verification is the costly step, so it is rationed. Support is a weighted count of matches.
STRONG_SUPPORT = 6.0  # from which a cluster is always verified
MIN_SUPPORT = 1.5  # below which it never is
SHORTLIST = 50  # references without a strong cluster, after which the less promising rest are skipped
WEAK_ATTEMPTS = 6  # weak clusters that are verified in vain
WEAK_ATTEMPTS_AFTER_A_FIND = 2  # what is left of a single reference then is mostly its own stray matches
ATTEMPTS_PER_INSTANCE = 8  # views of one object tried on one region: a face is in many, and one has the right outline
SETTLED_PATTERN = 0.8  # `Agreement.pattern` at which no further view is tried


class SiftSearch:
    """Method 1 for any number of objects, which share one index."""

    def __init__(self, models: Mapping[str, SiftModel]) -> None:
        self.names = frozenset(models)
        self._views = [(name, view) for name, model in models.items() for view in model.references]
        self._index = KeypointIndex([view for _, view in self._views])

    def find(self, rgb: Rgb, names: Collection[str], rivals: bool = True) -> list[Detection]:
        """The instances of the named objects, best first.

        With `rivals`, objects that were not asked for still compete: a region that one of them explains better
        is not given to its look-alike.
        """
        scale = min(1, np.sqrt(MAX_PIXELS / (rgb.shape[0] * rgb.shape[1])))
        size = [max(round(side * scale), 1) for side in rgb.shape[1::-1]]
        small = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)
        hypotheses = (each for each in self.hypotheses(small, names) if rivals or each.name in names)
        candidates = group_instances(hypotheses, small.shape)
        winners = one_per_region(each.detection for each in candidates)
        verified = (
            each.verified() for each in candidates if each.detection in winners and each.detection.label in names
        )
        asked = (_enlarge(found, rgb.shape[:2]) for found in verified if found.score >= ACCEPTED)
        return sorted(asked, key=lambda found: -found.score)

    def hypotheses(self, rgb: Rgb, names: Collection[str], region: Mask | None = None) -> Iterator[Hypothesis]:
        """The most promising placements, each verified against the pixels; with a `region`, against its pixels alone.

        Objects other than `names` are placed only where many keypoints match.
        """
        limit = max(MIN_KEYPOINTS, rgb.shape[0] * rgb.shape[1] // PIXELS_PER_KEYPOINT)
        queue = self._cluster(detect(rgb, limit, region))
        verifier, weak_attempts = PhotometricVerifier(rgb, region), WEAK_ATTEMPTS
        tried: dict[str, list[Pixels]] = defaultdict(list)  # for each object, an outline for each attempt spent
        for support, number, matches, cluster in queue:
            name, reference = self._views[number]
            is_weak = support < STRONG_SUPPORT
            if is_weak and weak_attempts <= 0:
                return
            centre = matches.target[cluster].mean(axis=0).tolist()
            tried_here = [outline for outline in tried[name] if cv2.pointPolygonTest(outline, centre, False) > 0]
            if len(tried_here) >= ATTEMPTS_PER_INSTANCE:
                queue.add(number, matches.take(~(cluster | _inside(tried_here[0], matches.target))))
                continue
            if is_weak and name not in names:
                queue.add(number, matches.take(~cluster))
                continue

            placement, rest = place(matches, cluster, reference.mask.shape)
            queue.add(number, rest)
            if placement is None:
                continue
            outline = _outline(reference, placement)
            if cv2.contourArea(outline) < MIN_AREA:
                continue
            agreement = verifier.agreement(reference, placement.homography)
            hypothesis = Hypothesis(name, reference, placement, agreement, verifier)

            is_settled = agreement.pattern > SETTLED_PATTERN
            tried[name] += [outline] * (ATTEMPTS_PER_INSTANCE if is_settled else 1)
            if is_weak and hypothesis.match_score < PROMISING:
                weak_attempts -= 1
            if is_settled and len(self._views) == 1:
                weak_attempts = min(weak_attempts, WEAK_ATTEMPTS_AFTER_A_FIND)
            yield hypothesis

    def _cluster(self, keypoints: Keypoints) -> _ClusterQueue:
        """The largest cluster of matches of each shortlisted reference."""
        queue, weak_references = _ClusterQueue(), 0
        for number, matches in self._index.match(keypoints):
            if queue.add(number, matches) < STRONG_SUPPORT:
                weak_references += 1
            if weak_references == SHORTLIST:
                break
        return queue


class _ClusterQueue:
    """Each reference's largest cluster of matches, the best supported first. It may grow while it is read."""

    def __init__(self) -> None:
        self._heap: list[tuple[float, int, Matches, Flags]] = []

    def add(self, number: int, matches: Matches) -> float:
        """Queue the largest cluster among a reference's matches, and return its support; 0 if there is none."""
        if len(matches.weight) < MIN_INLIERS:
            return 0.0
        cluster = largest_cluster(matches)
        if np.count_nonzero(cluster) < MIN_INLIERS:
            return 0.0
        support = float(matches.weight[cluster].sum())
        if support >= MIN_SUPPORT:
            heapq.heappush(self._heap, (-support, number, matches, cluster))
        return support

    def __iter__(self) -> Iterator[tuple[float, int, Matches, Flags]]:
        while self._heap:
            priority, number, matches, cluster = heapq.heappop(self._heap)
            yield -priority, number, matches, cluster


def _outline(reference: Reference, placement: Placement) -> Pixels:
    """(n, 2) convex outline of the reference's object in the scene."""
    contours, _ = cv2.findContours(reference.mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return project(placement.homography, cv2.convexHull(np.concatenate(contours))[:, 0]).astype(np.float32)


def _inside(outline: Pixels, points: Pixels) -> Flags:
    """(n,) whether each point lies within a convex outline."""
    edges, offsets = np.roll(outline, -1, axis=0) - outline, points[:, None] - outline
    sides = edges[:, 0] * offsets[..., 1] - edges[:, 1] * offsets[..., 0]
    return (sides >= 0).all(axis=1) | (sides <= 0).all(axis=1)


def _enlarge(found: Detection, shape: tuple[int, ...]) -> Detection:
    if found.mask.shape == shape:
        return found
    mask = cv2.resize(found.mask.astype(np.uint8), shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
    return Detection(found.label, found.score, box_of(mask), mask, found.method)
