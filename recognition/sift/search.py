"""Finding every instance of every specific object in a scene."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from recognition.detection import ACCEPTED, Detection, box_of, one_per_region
from recognition.sift.geometry import Placement, placements, project
from recognition.sift.index import KeypointIndex
from recognition.sift.keypoints import detect
from recognition.sift.model import Reference, SiftModel
from recognition.sift.verification import Agreement, Scene

MOST_PIXELS = 1600 * 1200  # a larger scene is shrunk to this
PIXELS_PER_KEYPOINT = 120
SHORTLIST = 60  # references whose geometry is checked
WEAK_LOOKS = 16  # placements whose pixels are checked although few matches support them
STRONG = 6.0  # support from which the pixels are always checked
LOOKS_PER_INSTANCE = 4  # views of one object tried on one region
SMALLEST_AREA = 20 * 20  # px


@dataclass(frozen=True, eq=False)
class Sighting:
    """A reference laid on the scene, with the evidence for it."""

    name: str
    reference: Reference
    placement: Placement
    agreement: Agreement

    @property
    def score(self) -> float:
        """The probability that this is the object."""
        return probability(self.placement.support, self.agreement)

    @property
    def likeness(self) -> float:
        """Ranks look-alikes and views, where the probabilities are all near 1."""
        _, pattern, colour, clash = self.agreement
        return pattern + colour - clash + 0.15 * np.log(self.placement.support)


def probability(support: float, agreement: Agreement) -> float:
    """Matches and pixels must bear each other out, and the colours must not contradict them."""
    geometry = 2.0 * np.log(support / 4) + 10 * (agreement.pattern - 0.3)
    return float(1 / (1 + np.exp(-geometry)))


class SiftSearch:
    """Method 1 for any number of objects, which share one index."""

    def __init__(self, models: Mapping[str, SiftModel]) -> None:
        self._views = [(name, view) for name, model in models.items() for view in model.references]
        self._index = KeypointIndex([view for _, view in self._views])

    def find(
        self, rgb: np.ndarray, names: Collection[str], threshold: float = ACCEPTED
    ) -> list[Detection]:
        """The instances of the named objects, best first.

        Objects that were not asked for still compete: a region that one of them explains better
        is not given to its look-alike.
        """
        scale = min(1, np.sqrt(MOST_PIXELS / (rgb.shape[0] * rgb.shape[1])))
        small = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        sightings = [s for s in self.sightings(small, names) if s.score >= threshold]
        sightings.sort(key=lambda s: (s.score >= ACCEPTED, s.likeness), reverse=True)
        drawn = (_detection(sighting, small.shape[:2]) for sighting in sightings)
        kept = one_per_region(found for found in drawn if found is not None)
        asked = (_enlarged(found, rgb.shape[:2]) for found in kept if found.label in names)
        return sorted(asked, key=lambda found: -found.score)

    def sightings(self, rgb: np.ndarray, names: Collection[str]) -> Iterator[Sighting]:
        """The most promising placements, each checked against the pixels."""
        keypoints = detect(rgb, max(1000, rgb.shape[0] * rgb.shape[1] // PIXELS_PER_KEYPOINT))
        proposals = [
            (*self._views[number], placement)
            for number, matches in islice(self._index.match(keypoints), SHORTLIST)
            for placement in placements(matches, self._views[number][1].mask.shape)
        ]
        proposals.sort(key=lambda proposal: -proposal[2].support)
        scene, weak_looks = Scene(rgb), 0
        tried: dict[str, list[np.ndarray]] = {}
        for name, reference, placement in proposals:
            outline = _outline(reference, placement.homography)
            middle = placement.inliers.target.mean(axis=0).tolist()
            earlier = tried.setdefault(name, [])
            looks = sum(cv2.pointPolygonTest(other, middle, False) > 0 for other in earlier)
            if looks >= LOOKS_PER_INSTANCE or cv2.contourArea(outline) < SMALLEST_AREA:
                continue
            if placement.support < STRONG:
                if name not in names or weak_looks == WEAK_LOOKS:
                    continue
                weak_looks += 1
            earlier.append(outline)
            agreement = scene.agreement(reference, placement.homography)
            yield Sighting(name, reference, placement, agreement)


def _outline(reference: Reference, homography: np.ndarray) -> np.ndarray:
    """(n, 2) convex outline of the reference's object in the scene."""
    contours, _ = cv2.findContours(
        reference.mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    return project(homography, cv2.convexHull(np.concatenate(contours))[:, 0]).astype(np.float32)


def _detection(sighting: Sighting, shape: tuple[int, ...]) -> Detection | None:
    thumbnail = sighting.reference.mask.astype(np.uint8) * 255
    mask = cv2.warpPerspective(thumbnail, sighting.placement.homography, shape[::-1]) > 127
    if not mask.any():
        return None
    return Detection(sighting.name, sighting.score, box_of(mask), mask, "sift")


def _enlarged(found: Detection, shape: tuple[int, ...]) -> Detection:
    if found.mask.shape == shape:
        return found
    mask = cv2.resize(found.mask.astype(np.uint8), shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
    return Detection(found.label, found.score, box_of(mask), mask, found.method)
