"""Verification of a plain specific object against its teaching views, by the profile and colours of its body.

KPCA+SVM tells a mug from everything else, but hardly from another mug: it has never seen one. Proportions do. A view
from between two taught ones has nearly a linear combination of their profiles (after Ullman and Basri, 1991).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recognition.arrays import Floats, Matrix
from recognition.classifiers.calibration import logistic
from recognition.features.silhouette import SymmetricBody
from recognition.image import colour

NEAREST = 8  # views whose pairs are interpolated
MIXTURES = np.linspace(-1 / 6, 7 / 6, 9)  # of a pair; a little beyond either view too
MOST_EXPOSURE = 2.0  # ratio of brightness between two photos of one object
MOST_CAST = 1.05  # gain of one channel that the light's colour explains

# The score's terms, all in units of `profile_distance`. Set on generated objects and six of the ETH-80 cups.
# What perspective and segmentation add to the same object's profile, for few views and for many: each further view
# is one more chance for another object to match.
TOLERANCES, TOLERANCE_VIEWS = (0.025, 0.021), (3, 12)
SAME_COLOUR, COLOUR_WEIGHT = 0.3, 0.08  # `colour_distance` that costs nothing, and the cost of each unit more
MARGIN_WEIGHT = 0.02  # cost of the first unit by which the SVM's margin falls short; it cannot overrule a taught view
SOFTNESS = 0.006  # for each unit of log-odds


@dataclass(frozen=True, eq=False)
class Exemplars:
    """The `SymmetricBody` of one object in each of its views.

    Attributes:
        profiles: (views, levels) width over height.
        colours: (views, bands, 3) RGB; no views if its photos are grey.
    """

    profiles: Matrix
    colours: Floats

    @classmethod
    def of(cls, bodies: Sequence[SymmetricBody], in_colour: bool = True) -> Self:
        """From at least one view."""
        profiles = np.array([body.profile for body in bodies], np.float32)
        colours = np.array([body.colours for body in bodies], np.float32)
        return cls(profiles, colours if in_colour else colours[:0])

    def probability(self, body: SymmetricBody, margin: float, in_colour: bool = True) -> float:
        """That this is the object. `margin` is the SVM's for its crop, less the SVM's threshold."""
        cost = self.profile_distance(body) + MARGIN_WEIGHT * np.clip(-margin, 0, 1)
        if in_colour and len(self.colours):
            cost += COLOUR_WEIGHT * max(self.colour_distance(body) - SAME_COLOUR, 0)
        tolerance = np.interp(len(self.profiles), TOLERANCE_VIEWS, TOLERANCES)
        return float(logistic((tolerance - cost) / SOFTNESS))

    def profile_distance(self, body: SymmetricBody) -> float:
        """The share of the body's area by which it differs from the nearest view or mixture of two, at equal height."""
        order = np.argsort(np.abs(self.profiles - body.profile).mean(axis=1))
        mixtures = _mix_pairs(self.profiles[order[:NEAREST]], MIXTURES)
        return float(np.abs(mixtures - body.profile).mean(axis=1).min() / body.profile.mean())

    def colour_distance(self, body: SymmetricBody) -> float:
        """The RMS `colour.difference` of its bands from those of the nearest view, whatever the exposure."""
        distances = []
        for expected in self.colours:
            seen = colour.white_balanced(body.colours, expected, MOST_CAST)
            exposure = np.median((colour.brightness(expected) + 1) / (colour.brightness(seen) + 1))
            differences = colour.difference(expected, seen * np.clip(exposure, 1 / MOST_EXPOSURE, MOST_EXPOSURE))
            distances.append(np.sqrt(np.mean(differences**2)))
        return float(min(distances))

    def to_arrays(self) -> dict[str, NDArray]:
        """The stored form. Its keys are part of the library's format."""
        return {"profiles": self.profiles, "colours": self.colours}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Self:
        """The inverse of `to_arrays`."""
        return cls(arrays["profiles"], arrays["colours"])


def _mix_pairs(rows: Matrix, shares: Floats) -> Matrix:
    """Each pair of the (n, d) rows mixed in each of the shares. A row is paired with itself too."""
    first, second = (rows[index][:, None] for index in np.triu_indices(len(rows)))
    return (first + shares[:, None] * (second - first)).reshape(-1, rows.shape[1])
