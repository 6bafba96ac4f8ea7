"""Descriptor matching: one approximate nearest-neighbour index (FLANN) over every reference of every object."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from recognition.arrays import Flags, Floats, Indices, Matrix, Pixels, Vector
from recognition.sift.keypoints import DESCRIPTOR_NORM, Keypoints, concatenate
from recognition.sift.model import Reference

NEIGHBOURS = 10
FOREST = {"algorithm": 1, "trees": 4}  # FLANN's randomised k-d trees
LEAVES_CHECKED = 48
MAX_DISTANCE = 0.6  # between unit descriptors; unrelated patches lie at about 0.8
MAX_RATIO = 0.95  # Lowe's ratio test, against the last neighbour: the second is often the same point in another view
FULL_WEIGHT_MARGIN = 0.3  # a match whose ratio is this far below 1 counts in full
SAME_POINT_DISTANCE = 0.3  # a last neighbour nearer than this is still that point, and says nothing of distinctiveness


class Matches(NamedTuple):
    """Tentative correspondences between one reference and a scene.

    Attributes:
        source: (n, 2) pixels of the reference's thumbnail.
        target: (n, 2) pixels of the scene.
        linear: (n, 2, 2) the local affine map from reference to scene that each match implies.
        weight: (n,) how distinctive each is, from 0 to 1.
    """

    source: Pixels
    target: Pixels
    linear: Floats
    weight: Vector

    def take(self, chosen: Indices | Flags | slice) -> Matches:
        """Some of the matches."""
        return Matches(*(field[chosen] for field in self))


class KeypointIndex:
    """Matches a scene against any number of references at nearly the cost of one."""

    def __init__(self, references: Sequence[Reference]) -> None:
        self._keypoints = concatenate([reference.keypoints for reference in references])
        counts = [len(reference.keypoints.points) for reference in references]
        self._owner = np.repeat(np.arange(len(references)), counts)
        self._descriptors = self._keypoints.descriptors.astype(np.float32)
        if len(self._owner) >= NEIGHBOURS:
            cv2.setRNGSeed(0)
            self._forest = cv2.flann.Index(self._descriptors, FOREST)

    def match(self, scene: Keypoints) -> Iterator[tuple[int, Matches]]:
        """Each reference's number and matches: the best supported reference, and its most distinctive match, first."""
        if len(self._owner) < NEIGHBOURS or not len(scene.points):
            return
        neighbours, squared = self._neighbours(scene.descriptors.astype(np.float32))
        distance = np.sqrt(squared) / DESCRIPTOR_NORM
        ratios = distance / np.maximum(distance[:, -1:], SAME_POINT_DISTANCE)
        query, rank = np.nonzero((distance < MAX_DISTANCE) & (ratios < MAX_RATIO))

        # A scene keypoint votes once for each reference, with its nearest neighbour there.
        _, first = np.unique(self._owner[neighbours[query, rank]] * len(neighbours) + query, return_index=True)
        query, rank = query[first], rank[first]
        stored, ratio = neighbours[query, rank], ratios[query, rank]
        matches = Matches(
            source=self._keypoints.points[stored],
            target=scene.points[query],
            linear=scene.frames[query] @ np.linalg.inv(self._keypoints.frames[stored]),
            weight=np.minimum((1 - ratio) / FULL_WEIGHT_MARGIN, 1),
        )

        owner = self._owner[stored]
        votes = np.bincount(owner, matches.weight**2)
        for number in np.argsort(-votes)[: np.count_nonzero(votes)]:
            own = np.arange(*np.searchsorted(owner, [number, number + 1]))
            yield int(number), matches.take(own[np.argsort(ratio[own])])

    def _neighbours(self, descriptors: Matrix) -> tuple[np.ndarray, ...]:
        """(n, NEIGHBOURS) indices and squared distances. FLANN itself uses one core."""
        search = partial(self._forest.knnSearch, knn=NEIGHBOURS, params={"checks": LEAVES_CHECKED})
        batches = np.array_split(descriptors, min(cv2.getNumThreads(), len(descriptors)))
        with ThreadPoolExecutor(len(batches)) as pool:
            return tuple(map(np.concatenate, zip(*pool.map(search, batches), strict=True)))
