"""One reference laid on a scene, and how far the evidence bears it out."""

from dataclasses import dataclass

import cv2
import numpy as np

from recognition.calibration import logistic
from recognition.sift.geometry import Placement
from recognition.sift.model import Reference
from recognition.sift.verification import Agreement

PROMISING = 0.1  # score from which a look was not in vain
BEYOND_CHANCE = 10  # support that unrelated prints do not reach, so that it outweighs glare on the pixels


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
        pattern, extent, colour, clash, layout = self.agreement
        return pattern + extent + colour + layout - 3 * clash + 0.3 * np.log(self.placement.support)

    def mask(self, shape: tuple[int, ...]) -> np.ndarray:
        """Where the object lies in a scene of this shape."""
        thumbnail = self.reference.mask.astype(np.uint8) * 255
        return cv2.warpPerspective(thumbnail, self.placement.homography, shape[1::-1]) > 127


def probability(support: float, agreement: Agreement) -> float:
    """Matches and pixels must bear each other out, and the colours must not contradict them.

    Each term is zero at the value that parts true sightings from chance ones.
    """
    pattern, extent, colour, clash, layout = agreement
    evidence = 1.6 * np.log(support / 6) + 10 * (pattern - 0.51) + 8 * (min(extent, 0.4) - 0.2)
    evidence += 3 * np.clip(layout - 0.3, 0, 0.5) + 1.5 * np.log(max(support / BEYOND_CHANCE, 1))
    return float(logistic([evidence, 20 * (colour - 0.25), 30 * (0.22 - clash)]).prod())
