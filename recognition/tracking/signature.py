"""A small, smooth colour histogram, which tells whether two regions in two frames can be one object."""

from typing import NamedTuple

import numpy as np

from recognition.arrays import Floats, Matrix, Rgb, Vector
from recognition.image import colour

# The width of the Parzen windows, and their spacing. Red and orange are 0.3 apart in chroma, and shade moves the
# log brightness of a face by up to 0.6.
CHROMA_SIGMA, BRIGHTNESS_SIGMA = 0.12, 0.4
_CHROMA_BINS = np.arange(-1, 1.01, 1 / 6, dtype=np.float32)
_BRIGHTNESS_BINS = np.linspace(np.log(colour.DARK), np.log(255 + colour.DARK), 6, dtype=np.float32)
MIN_OVERLAP = 0.75  # that one object keeps between two frames from nearly the same side
EXPOSURE_STRIDE = 16  # px between the samples that give a frame's exposure


class Signature(NamedTuple):
    """A region's (n, 3) sampled `colours`, the (n,) `areas` that they stand for, and the histogram of those areas."""

    colours: Floats
    areas: Vector
    histogram: Matrix

    @classmethod
    def of(cls, colours: np.ndarray, areas: Vector) -> Signature:
        """Bin the samples over chroma and log brightness."""
        values = colours.astype(np.float32)
        red_green, yellow_blue = (_parzen(axis, _CHROMA_BINS, CHROMA_SIGMA) for axis in colour.chroma(values).T)
        brightness = _parzen(np.log(colour.brightness(values) + colour.DARK), _BRIGHTNESS_BINS, BRIGHTNESS_SIGMA)
        weighted = brightness * areas.astype(np.float32)
        joint = (weighted[:, None] * red_green).reshape(len(_BRIGHTNESS_BINS) * len(_CHROMA_BINS), len(areas))
        return cls(values, areas, joint @ yellow_blue.T)

    @property
    def area(self) -> float:
        """Of the whole region."""
        return float(self.areas.sum())

    def shared_area(self, other: Signature) -> float:
        """Histogram intersection: the area that has the same colours in both."""
        return float(np.minimum(self.histogram, other.histogram).sum())

    def overlap(self, other: Signature) -> float:
        """The shared part of the smaller area, from 0 to 1. Occlusion leaves it at 1, as it brings no new colour."""
        smaller = min(self.area, other.area)
        return self.shared_area(other) / smaller if smaller else 1.0

    def dimmed(self, gain: Vector) -> Signature:
        """The signature with each channel scaled by its (3,) gain, where that is below 1."""
        return Signature.of(self.colours * np.minimum(gain, 1), self.areas)


def same_colours(old: Signature, old_frame: Rgb, new: Signature, new_frame: Rgb, min_overlap: float) -> bool:
    """Whether two signatures overlap enough: as they are, or less the change of exposure between their frames."""
    if old.overlap(new) >= min_overlap:
        return True
    gain = _exposure(new_frame) / _exposure(old_frame)
    return old.dimmed(gain).overlap(new.dimmed(1 / gain)) >= min_overlap


def _exposure(rgb: Rgb) -> Vector:
    """(3,) each channel's median, which one object hardly moves."""
    return np.median(rgb[::EXPOSURE_STRIDE, ::EXPOSURE_STRIDE], axis=(0, 1)) + 1


def _parzen(values: Vector, bins: Vector, sigma: float) -> Matrix:
    """(bins, n) each value's share in each bin."""
    squares = ((values - bins[:, None]) / sigma) ** 2
    weights = np.exp(-0.5 * np.minimum(squares, 30))  # smaller weights would be slow subnormal numbers once multiplied
    return weights / weights.sum(axis=0)
