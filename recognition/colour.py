"""Comparing colours across cameras and lights."""

import numpy as np

DARK = 30.0  # grey levels added before dividing by brightness, as black has no hue to speak of
OPPONENT = np.array([[1, -1, 0], [0.577, 0.577, -1.155]], np.float32).T  # red-green, yellow-blue
MOST_CAST = 1.3  # the most that a light's colour changes one channel against their mean
MOST_EXPOSURE = 3.0


def chroma(rgb: np.ndarray) -> np.ndarray:
    """(..., 2) hue as direction and saturation as length (0 to about 1), which shading keeps."""
    return rgb @ OPPONENT / (brightness(rgb) + DARK)[..., None]


def brightness(rgb: np.ndarray) -> np.ndarray:
    """The largest channel, as float."""
    return np.maximum(np.maximum(rgb[..., 0], rgb[..., 1]), rgb[..., 2]).astype(np.float32)


def is_grey(rgb: np.ndarray) -> bool:
    """Whether a picture was taken or saved without colour."""
    return bool(np.quantile(np.ptp(rgb[::4, ::4], axis=2), 0.99) <= 3)


def relit(seen: np.ndarray, expected: np.ndarray, most_cast: float = MOST_CAST) -> np.ndarray:
    """(n, 3) seen colours under the exposure and white balance that best match those expected."""
    gain = np.median(np.log((expected + DARK) / (seen + DARK)), axis=0)
    cast = np.clip(gain - gain.mean(), -np.log(most_cast), np.log(most_cast))
    exposure = np.clip(gain.mean(), -np.log(MOST_EXPOSURE), np.log(MOST_EXPOSURE))
    return np.maximum((seen + DARK) * np.exp(exposure + cast) - DARK, 0)


def difference(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """How unlike two arrays of colours are: 1 is the most that shading and cameras explain."""
    first, second = chroma(a), chroma(b)
    saturation = np.maximum(np.linalg.norm(first, axis=-1), np.linalg.norm(second, axis=-1))
    tint = np.linalg.norm(first - second, axis=-1) / (0.1 + 0.4 * saturation)
    shade = np.log((brightness(a) + DARK) / (brightness(b) + DARK)) / np.log(1.8)
    return np.hypot(tint, shade)
