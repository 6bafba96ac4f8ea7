"""The colour signature of a specific object, by k-means: the cheapest way to tell that something else is not it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.arrays import Mask, Matrix, Rgb
from recognition.image import colour

COLOURS = 24  # clusters
SAMPLES = 400  # pixels taken from each image
EXPOSURES = (0.8, 1.2, 1.8)  # an object in a room is more often darker than in its photos


@dataclass(frozen=True, eq=False)
class Palette:
    """(k, 3) `colours`, and (views, k) `shares`: how much of the object each covers in each view."""

    colours: Matrix
    shares: Matrix

    @classmethod
    def learn(cls, images: Sequence[Rgb], masks: Sequence[Mask]) -> Self:
        """From the masked pixels of each view."""
        views = [_pixels(rgb, mask) for rgb, mask in zip(images, masks, strict=True)]
        cv2.setRNGSeed(0)
        criteria = (cv2.TERM_CRITERIA_MAX_ITER, 8, 0)
        _, nearest, colours = cv2.kmeans(np.concatenate(views), COLOURS, None, criteria, 1, cv2.KMEANS_PP_CENTERS)
        counts = [np.bincount(row, minlength=COLOURS) for row in nearest.reshape(len(views), -1)]
        return cls(colours, np.array(counts, np.float32) / SAMPLES)

    def likeness(self, rgb: Rgb, mask: Mask) -> float:
        """The share of the masked pixels that the best view can supply colours for, from 0 to 1."""
        seen = _pixels(rgb, mask)[::2, None]
        best = 0.0
        for exposure in EXPOSURES:
            near = colour.difference(seen * exposure, self.colours) < 1  # (pixels, k)
            supply = self.shares @ near.T  # (views, pixels) the share of each view that has the pixel's colour
            demand = (near @ near.mean(axis=0)) / np.maximum(near.sum(axis=1), 1)  # (pixels,) and of those seen
            supplied = np.minimum(supply / np.maximum(demand, 0.01), 1)
            best = max(best, float(supplied.mean(axis=1).max()))
        return best

    def joined(self, other: Palette) -> Palette:
        """The views of both."""
        own, others = len(self.colours), len(other.colours)
        shares = [np.pad(self.shares, ((0, 0), (0, others))), np.pad(other.shares, ((0, 0), (own, 0)))]
        return Palette(np.vstack([self.colours, other.colours]), np.vstack(shares))

    def to_arrays(self) -> dict[str, NDArray]:
        """The stored form. Its keys are part of the library's format."""
        return {"colours": self.colours, "shares": self.shares}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Self:
        """The inverse of `to_arrays`."""
        return cls(arrays["colours"], arrays["shares"])


def _pixels(rgb: Rgb, mask: Mask) -> Matrix:
    where = np.flatnonzero(mask)
    chosen = where[np.random.default_rng(0).integers(len(where), size=SAMPLES)]
    return rgb[np.unravel_index(chosen, mask.shape)].astype(np.float32)
