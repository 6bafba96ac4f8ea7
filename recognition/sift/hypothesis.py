"""A reference placed in a scene, and the probability that it is the object."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from math import log, sqrt
from pathlib import Path

import cv2
import numpy as np

from recognition.arrays import Mask
from recognition.classifiers.calibration import logistic
from recognition.sift.change_detection import unchanged_probability
from recognition.sift.homography import Placement
from recognition.sift.model import Reference
from recognition.sift.verification import Agreement, PhotometricVerifier

WEIGHTS = Path(__file__).with_name("weights.json")  # of a logistic regression, fitted on generated objects alone
PROMISING = 0.1  # match score from which a hypothesis is kept: several views of one object may add up to a detection
AREA_SCALES = (0.135, 7.4)  # objects of about 50 px and 350 px across: beyond them, size tells nothing more
MIN_COLOUR, COLOUR_SOFTNESS = 0.25, 1 / 20  # `Agreement.colour` at which the score is halved, and how gradually
MAX_CLASH, CLASH_SOFTNESS = 0.22, 1 / 30  # the same for `Agreement.clash`
CLASH_RANK, SUPPORT_RANK = -3, 0.3  # weights in `likeness`, where each share that agrees has 1


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A reference of the object `name` placed in the scene, with the evidence for it."""

    name: str
    reference: Reference
    placement: Placement
    agreement: Agreement
    verifier: PhotometricVerifier

    @cached_property
    def match_score(self) -> float:
        """The probability that this is no chance alignment: the object, or a look-alike."""
        return match_probability(self.placement.support, self.agreement)

    @cached_property
    def unchanged(self) -> float:
        """The probability that it is no look-alike, if it is no chance alignment. Costly, so asked for last."""
        return unchanged_probability(self.verifier, self.reference, self.placement.homography)

    @property
    def score(self) -> float:
        """The probability that this is the object; 0 if the match is not worth the check for changes."""
        return self.match_score * self.unchanged if self.match_score >= PROMISING else 0.0

    @property
    def likeness(self) -> float:
        """Ranks objects and views that compete for a region, where the probabilities are all near 1."""
        agreement = self.agreement
        agreed = agreement.pattern + agreement.extent + agreement.colour + agreement.chroma
        return agreed + CLASH_RANK * agreement.clash + SUPPORT_RANK * log(self.placement.support)

    def mask(self, shape: tuple[int, ...]) -> Mask:
        """Where the object lies in a scene of this shape."""
        thumbnail = self.reference.mask.astype(np.uint8) * 255
        return cv2.warpPerspective(thumbnail, self.placement.homography, shape[1::-1]) > 127


def match_probability(support: float, agreement: Agreement) -> float:
    """The probability that a placement is no chance alignment: keypoints and pixels must bear each other out."""
    weights = _weights()
    log_odds = weights["bias"] + sum(weights[name] * value for name, value in match_terms(support, agreement).items())
    return float(logistic(log_odds)) * colour_gate(agreement)


def match_terms(support: float, agreement: Agreement) -> dict[str, float]:
    """The regression's inputs, under their keys in `WEIGHTS`."""
    return {
        "support": log(support),
        "pattern": agreement.pattern,
        "layout": agreement.chroma,
        "corners": agreement.corners,
        "corner_extent": sqrt(agreement.corner_extent),
        "growth": log(np.clip(agreement.area_scale, *AREA_SCALES)),
    }


def colour_gate(agreement: Agreement) -> float:
    """Near 0 if little of the colour is right, or if matched texture has another hue; else near 1."""
    right_colour = logistic((agreement.colour - MIN_COLOUR) / COLOUR_SOFTNESS)
    no_clash = logistic((MAX_CLASH - agreement.clash) / CLASH_SOFTNESS)
    return float(right_colour * no_clash)


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_bytes())
