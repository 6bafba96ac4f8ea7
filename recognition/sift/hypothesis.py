"""One reference laid on a scene, and how far the evidence bears it out."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from recognition.sift.homography import Placement
from recognition.sift.model import Reference
from recognition.sift.score import probability
from recognition.sift.verification import Agreement

PROMISING = 0.1  # score from which a look was not in vain


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A reference laid on the scene, with the evidence for it."""

    name: str
    reference: Reference
    placement: Placement
    agreement: Agreement

    @cached_property
    def score(self) -> float:
        """The probability that this is the object."""
        return probability(self.placement.support, self.agreement)

    @property
    def likeness(self) -> float:
        """Ranks look-alikes and views, where the probabilities are all near 1."""
        pattern, extent, colour, clash, layout, *_ = self.agreement
        return pattern + extent + colour + layout - 3 * clash + 0.3 * np.log(self.placement.support)

    def mask(self, shape: tuple[int, ...]) -> np.ndarray:
        """Where the object lies in a scene of this shape."""
        thumbnail = self.reference.mask.astype(np.uint8) * 255
        return cv2.warpPerspective(thumbnail, self.placement.homography, shape[1::-1]) > 127
