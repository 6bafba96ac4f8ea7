"""One reference laid on a scene, and how far the evidence bears it out."""

from dataclasses import dataclass

import cv2
import numpy as np

from recognition.calibration import logistic
from recognition.sift.geometry import Placement
from recognition.sift.model import Reference
from recognition.sift.verification import Agreement

PROMISING = 0.1  # score from which a look was not in vain
BEYOND_CHANCE = 20  # support that unrelated prints do not reach, so that it outweighs glare on the pixels
SLIVER = 0.2  # extent below which a pattern that agrees says less and less: any edge matches some other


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

    The weights are a logistic fit to true and chance sightings, of objects taught alone and among many. Alone, an
    object draws more chance matches.
    """
    pattern, extent, colour, clash, layout = agreement
    evidence = 32 * (pattern - 0.4) * min(extent / SLIVER, 1) + 25 * min(extent, 0.4) + 5.5 * np.clip(layout, -0.2, 0.8)
    evidence += 1.5 * np.log(support) + 4 * np.log(max(support / BEYOND_CHANCE, 1)) - 12
    return float(logistic([evidence, 20 * (colour - 0.25), 30 * (0.22 - clash)]).prod())
