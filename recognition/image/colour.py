"""Comparing colours across cameras and lights."""

import cv2
import numpy as np

DARK = 30.0  # grey levels added before dividing by brightness, as black has no hue to speak of
OPPONENT = np.array([[1, -1, 0], [0.577, 0.577, -1.155]], np.float32).T  # red-green, yellow-blue
MOST_SHADE = 1.8  # ratio of brightness between the lit and the shaded side of an object

# How much two cameras, in two rooms, may differ.
MOST_EXPOSURE = 3.0
MOST_CONTRAST = 2.0
MOST_SATURATION = 2.2
MOST_TINT = 0.3  # chroma of white under a warm lamp


def chroma(rgb: np.ndarray) -> np.ndarray:
    """(..., 2) hue as direction and saturation as length (0 to about 1), which shading keeps."""
    return rgb @ OPPONENT / (brightness(rgb) + DARK)[..., None]


def brightness(rgb: np.ndarray) -> np.ndarray:
    """The largest channel, as float."""
    return np.maximum(np.maximum(rgb[..., 0], rgb[..., 1]), rgb[..., 2]).astype(np.float32)


def contrast_grey(rgb: np.ndarray) -> np.ndarray:
    """A grey picture in which a strong red or blue stands out from black, as it hardly does in luminance."""
    red, green, blue = cv2.split(rgb)
    return cv2.addWeighted(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), 0.5, cv2.max(cv2.max(red, green), blue), 0.5, 0)


def layout_likeness(expected: np.ndarray, seen: np.ndarray) -> float:
    """Correlation between the chroma of two (n, 3) sets of colours; near 0 if either is all one hue."""
    ours, theirs = (values - values.mean(axis=0) for values in (chroma(expected), chroma(seen)))
    spreads = [np.mean(values**2) + 0.03**2 for values in (ours, theirs)]
    return float(np.mean(ours * theirs) / np.sqrt(spreads[0] * spreads[1]))


def is_grey(rgb: np.ndarray) -> bool:
    """Whether a picture was taken or saved without colour."""
    sample = rgb[::4, ::4].astype(np.int16)
    return bool(np.mean(np.abs(sample[..., :2] - sample[..., 1:]) > 3) < 0.005)


def white_balanced(seen: np.ndarray, expected: np.ndarray, most_cast: float) -> np.ndarray:
    """(n, 3) seen colours with the light's own colour taken out, if it is no stronger than `most_cast`."""
    gain = np.log((expected.mean(axis=0) + 1) / (seen.mean(axis=0) + 1))
    return seen * np.exp(np.clip(gain - gain.mean(), -np.log(most_cast), np.log(most_cast)))


def between_cameras(expected: np.ndarray, seen: np.ndarray, trust: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Compare (n, 3) colours, less what another exposure, tone curve, saturation and light explain.

    These are fitted to the colours with (n,) `trust`, and within bounds, so that blue never passes for red.

    Returns:
        (n,) their `difference`, and (n,) from 0 to 1 whether their hues clash, which glare and shade cannot cause.
    """
    ours, theirs = chroma(expected), chroma(seen)
    light, lit = (np.log(brightness(rgb) + DARK)[:, None] for rgb in (expected, seen))
    weight = trust
    for _ in range(2):
        balanced = _matched(theirs, ours, weight, MOST_SATURATION, MOST_TINT)
        exposed = _matched(lit, light, weight, MOST_CONTRAST, np.log(MOST_EXPOSURE))
        unlike = _difference(ours, balanced, (light - exposed)[:, 0])
        weight = trust / (1 + unlike**4)
    saturations = _length(ours), _length(balanced)
    cosine = np.einsum("ni,ni->n", ours, balanced) / (saturations[0] * saturations[1] + 1e-6)
    return unlike, np.clip((0.85 - cosine) / 0.25, 0, 1) * np.clip(np.minimum(*saturations) / 0.08 - 1, 0, 1)


def difference(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """How unlike two arrays of colours are: 1 is the most that shading explains."""
    return _difference(chroma(a), chroma(b), np.log((brightness(a) + DARK) / (brightness(b) + DARK)))


def _difference(first: np.ndarray, second: np.ndarray, log_ratio: np.ndarray) -> np.ndarray:
    saturation = np.maximum(_length(first), _length(second))
    return np.hypot(_length(first - second) / (0.1 + 0.4 * saturation), log_ratio / np.log(MOST_SHADE))


def _matched(values: np.ndarray, target: np.ndarray, weight: np.ndarray, gain: float, shift: float) -> np.ndarray:
    """(n, d) values stretched to the target's spread and moved to its mean, by at most `gain` and `shift`."""
    weight = weight / weight.sum()
    mean, target_mean = weight @ values, weight @ target
    spreads = [weight @ _length(rows - middle) + 0.03 for rows, middle in ((target, target_mean), (values, mean))]
    stretch = np.clip(spreads[0] / spreads[1], 1 / gain, gain)
    kept = mean * stretch if values.shape[1] == 2 else mean  # saturation grows from grey, contrast from the middle
    move = target_mean - kept
    return (values - mean) * stretch + kept + move * min(1, shift / (np.linalg.norm(move) + 1e-9))


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))
