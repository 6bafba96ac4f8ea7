"""One nearest-neighbour index over the keypoints of every reference of every object."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from recognition.sift.keypoints import DESCRIPTOR_LENGTH, Keypoints, joined
from recognition.sift.model import Reference

NEIGHBOURS = 10
FOREST = {"algorithm": 1, "trees": 4}  # FLANN's randomised k-d trees
LEAVES_CHECKED = 48
FARTHEST = 0.6  # between unit descriptors; unrelated patches lie at about 0.8
RATIO = 0.95  # against the last neighbour, as the second is often the same point in another view
CROWDED = 0.3  # a last neighbour nearer than this is still that point, and says nothing of how distinctive it is


class Matches(NamedTuple):
    """Tentative matches between one reference and a scene.

    Attributes:
        source: (n, 2) points of the reference.
        target: (n, 2) points of the scene.
        linear: (n, 2, 2) the map from reference to scene that each match implies around itself.
        weight: (n,) how distinctive each is, from 0 to 1.
    """

    source: np.ndarray
    target: np.ndarray
    linear: np.ndarray
    weight: np.ndarray

    def take(self, chosen: np.ndarray | slice) -> Matches:
        """Some of the matches."""
        return Matches(*(field[chosen] for field in self))


class KeypointIndex:
    """Matches a scene against any number of references at nearly the cost of one."""

    def __init__(self, references: Sequence[Reference]) -> None:
        self._keypoints = joined([reference.keypoints for reference in references])
        counts = [len(reference.keypoints.points) for reference in references]
        self._owner = np.repeat(np.arange(len(references)), counts)
        self._descriptors = self._keypoints.descriptors.astype(np.float32)
        if len(self._owner) >= NEIGHBOURS:
            cv2.setRNGSeed(0)
            self._forest = cv2.flann.Index(self._descriptors, FOREST)

    def match(self, scene: Keypoints) -> Iterator[tuple[int, Matches]]:
        """Each reference's number and matches, the best supported first."""
        if len(self._owner) < NEIGHBOURS or not len(scene.points):
            return
        found, squared = self._neighbours(scene.descriptors.astype(np.float32))
        distance = np.sqrt(squared) / DESCRIPTOR_LENGTH
        ratio = distance / np.maximum(distance[:, -1:], CROWDED)
        query, rank = np.nonzero((distance < FARTHEST) & (ratio < RATIO))
        stored = found[query, rank]
        weight = np.minimum((1 - ratio[query, rank]) / 0.3, 1)
        # A scene keypoint votes once for each reference, with its nearest neighbour there.
        _, first = np.unique(self._owner[stored] * len(found) + query, return_index=True)
        query, rank, stored, weight = query[first], rank[first], stored[first], weight[first]
        owner = self._owner[stored]
        matches = Matches(
            self._keypoints.points[stored],
            scene.points[query],
            scene.frames[query] @ np.linalg.inv(self._keypoints.frames[stored]),
            weight,
        )
        support = np.bincount(owner, weight**2)
        for number in np.argsort(-support)[: np.count_nonzero(support)]:
            own = np.arange(*np.searchsorted(owner, [number, number + 1]))
            yield int(number), matches.take(own[np.argsort(ratio[query[own], rank[own]])])

    def _neighbours(self, descriptors: np.ndarray) -> tuple[np.ndarray, ...]:
        """Their indices and squared distances. FLANN itself uses one core."""
        search = partial(self._forest.knnSearch, knn=NEIGHBOURS, params={"checks": LEAVES_CHECKED})
        shares = np.array_split(descriptors, min(cv2.getNumThreads(), len(descriptors)))
        with ThreadPoolExecutor(len(shares)) as pool:
            return tuple(map(np.concatenate, zip(*pool.map(search, shares), strict=True)))
