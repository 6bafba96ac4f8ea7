"""Colour distances that tolerate shading, and other cameras and lights. Colours are RGB from 0 to 255, of any dtype."""

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.arrays import Floats, Grey, Matrix, Rgb, Vector

DARK = 30.0  # grey levels added before dividing by brightness, as black has no hue to speak of
OPPONENT = np.array([[1, -1, 0], [0.577, 0.577, -1.155]], np.float32).T  # red-green, yellow-blue
MOST_SHADE = 1.8  # ratio of brightness between the lit and the shaded side of an object
GREY_TOLERANCE, HUE_TOLERANCE = 0.1, 0.4  # chroma that shading explains: on grey, and more per unit of saturation
LEAST_SPREAD = 0.03  # of chroma or log brightness; less is noise
COLOURED_LEVELS, COLOURED_SHARE = 3, 0.005  # a grey image has under this share of channels so many levels apart

# Hues clash from this cosine between them, and wholly at the second; and likewise from these saturations.
CLASH_COSINES = (0.85, 0.6)
CLASH_SATURATIONS = (0.08, 0.16)

# How much two cameras, in two rooms, may differ.
MOST_EXPOSURE = 3.0
MOST_CONTRAST = 2.0
MOST_SATURATION = 2.2
MOST_TINT = 0.3  # chroma of white under a warm lamp


def chroma(rgb: NDArray) -> Floats:
    """(..., 2) opponent chromaticity of (..., 3) colours: its direction is hue and its length saturation (0 to 1)."""
    return rgb @ OPPONENT / (brightness(rgb) + DARK)[..., None]


def brightness(rgb: NDArray) -> Floats:
    """(...) the largest channel of (..., 3) colours."""
    red, green, blue = np.moveaxis(rgb, -1, 0)
    largest = np.maximum(red, green)
    return np.maximum(largest, blue).astype(np.float32)


def contrast_grey(rgb: Rgb) -> Grey:
    """A grey image in which a strong red or blue stands out from black, as it hardly does in luminance."""
    red, green, blue = cv2.split(rgb)
    return cv2.addWeighted(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), 0.5, cv2.max(cv2.max(red, green), blue), 0.5, 0)


def layout_likeness(expected: NDArray, seen: NDArray) -> float:
    """Correlation between the chroma of two (n, 3) sets of colours; near 0 if either is all one hue."""
    ours, theirs = (values - values.mean(axis=0) for values in (chroma(expected), chroma(seen)))
    variances = [np.mean(values**2) + LEAST_SPREAD**2 for values in (ours, theirs)]
    return float(np.mean(ours * theirs) / np.sqrt(variances[0] * variances[1]))


def is_grey(rgb: Rgb) -> bool:
    """Whether an image was taken or saved without colour."""
    sample = rgb[::4, ::4].astype(np.int16)
    return bool(np.mean(np.abs(sample[..., :2] - sample[..., 1:]) > COLOURED_LEVELS) < COLOURED_SHARE)


def white_balanced(seen: NDArray, expected: NDArray, most_cast: float) -> Matrix:
    """(n, 3) seen colours, balanced towards the expected ones by channel gains of at most `most_cast`."""
    gain = np.log((expected.mean(axis=0) + 1) / (seen.mean(axis=0) + 1))
    return seen * np.exp(np.clip(gain - gain.mean(), -np.log(most_cast), np.log(most_cast)))


def between_cameras(expected: NDArray, seen: NDArray, trust: NDArray) -> tuple[Vector, Vector]:
    """Compare (n, 3) colours, less what another exposure, tone curve, saturation and light explain.

    These are fitted robustly with the (n,) weights `trust`, and within bounds, so that blue never passes for red.

    Returns:
        (n,) their `difference`, and (n,) from 0 to 1 whether their hues clash, which glare and shade cannot cause.
    """
    ours, theirs = chroma(expected), chroma(seen)
    our_light, their_light = (np.log(brightness(rgb) + DARK)[:, None] for rgb in (expected, seen))
    weight = trust
    for _ in range(2):
        balanced = _match_moments(theirs, ours, weight, MOST_SATURATION, MOST_TINT)
        exposed = _match_moments(their_light, our_light, weight, MOST_CONTRAST, np.log(MOST_EXPOSURE))
        distance = _difference(ours, balanced, (our_light - exposed)[:, 0])
        weight = trust / (1 + distance**4)
    saturations = _length(ours), _length(balanced)
    cosine = np.einsum("ni,ni->n", ours, balanced) / (saturations[0] * saturations[1] + 1e-6)
    return distance, _ramp(cosine, *CLASH_COSINES) * _ramp(np.minimum(*saturations), *CLASH_SATURATIONS)


def difference(a: NDArray, b: NDArray) -> Floats:
    """(...) distance between two arrays of (..., 3) colours: 1 is the most that shading explains."""
    return _difference(chroma(a), chroma(b), np.log((brightness(a) + DARK) / (brightness(b) + DARK)))


def _difference(first: Floats, second: Floats, log_ratio: Floats) -> Floats:
    tolerance = GREY_TOLERANCE + HUE_TOLERANCE * np.maximum(_length(first), _length(second))
    return np.hypot(_length(first - second) / tolerance, log_ratio / np.log(MOST_SHADE))


def _match_moments(values: Matrix, target: Matrix, weight: Vector, gain: float, shift: float) -> Matrix:
    """(n, d) values stretched to the target's spread and moved to its mean, by at most `gain` and `shift`."""
    weight = weight / weight.sum()
    mean, target_mean = weight @ values, weight @ target
    spread = weight @ _length(values - mean) + LEAST_SPREAD
    target_spread = weight @ _length(target - target_mean) + LEAST_SPREAD
    stretch = np.clip(target_spread / spread, 1 / gain, gain)
    kept = mean * stretch if values.shape[1] == 2 else mean  # saturation grows from grey, contrast from the middle
    move = target_mean - kept
    return (values - mean) * stretch + kept + move * min(1, shift / (np.linalg.norm(move) + 1e-9))


def _ramp(values: Floats, start: float, end: float) -> Floats:
    return np.clip((values - start) / (end - start), 0, 1)


def _length(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))
