"""Colour naming: the basic colour terms that a person would give an object, from its pixels in HSV."""

from collections import Counter

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.arrays import Mask, Rgb

# Hue in degrees at which each band ends.
_HUE_BANDS = {"red": 14, "orange": 42, "yellow": 70, "green": 170, "blue": 258, "purple": 300, "pink": 342}
# Lamps tint white things by up to this saturation, and more towards orange.
MIN_SATURATION = 0.2
MIN_WARM_SATURATION = 0.3
WARM_HUES = (20, 65)  # degrees
# Hue is mostly noise where the channels differ by less than this share of full scale.
MIN_CHROMA = 0.07
BLACK_BELOW = 0.22
WHITE_ABOVE = 0.62
# Without knowing the exposure, light grey cannot be told from white in the shade: it answers to both.
MAYBE_WHITE_ABOVE = 0.55
# Shading only darkens, so a surface is judged by its well-lit part.
LIT_PERCENTILE = 80
# A red cup that is white inside is still red; a blue cup with a red logo is not.
HUE_WEIGHT = 2.0
MIN_NEUTRAL_SHARE = 0.55
MIN_SHARE = 0.25
MIN_SHARE_OF_RIVAL = 0.8
MAX_PIXELS = 4000
# Dark and pale shades that have names of their own. Values and saturations are shares of full scale.
DARK_YELLOW_VALUE = 0.52  # darker is olive or brown
OLIVE_HUE = 57  # degrees, above which dark yellow is called green
BROWN_VALUE = 0.55  # darker orange is brown, and so is darker pale red
DULL_ORANGE_SATURATION = 0.5
PALE_RED_SATURATION = 0.45
DARK_PINK_VALUE = 0.5  # darker is purple

_NEUTRALS = ("black", "grey", "white")


def colours_of(rgb: Rgb, mask: Mask) -> tuple[str, ...]:
    """The basic colour names of the masked region, the main one first; none for an empty mask.

    Args:
        rgb: (h, w, 3) image under roughly white light.
        mask: (h, w) true on the object.
    """
    # The outline blends with the background.
    inner = cv2.erode(np.asarray(mask, dtype=bool).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    pixels = rgb[inner if inner.any() else np.asarray(mask, dtype=bool)]
    if not len(pixels):
        return ()
    shares = _shares(pixels[:: 1 + len(pixels) // MAX_PIXELS])
    rival = max((share for name, share in shares.items() if name not in _NEUTRALS), default=0.0)
    weights = {name: share * (1 if name in _NEUTRALS else HUE_WEIGHT) for name, share in shares.items()}
    main, *others = sorted(shares, key=lambda name: -weights[name])
    least = max(MIN_SHARE, MIN_SHARE_OF_RIVAL * rival)
    return main, *(name for name in others if shares[name] >= (MIN_NEUTRAL_SHARE if name in _NEUTRALS else least))


def _shares(pixels: NDArray[np.uint8]) -> dict[str, float]:
    """The share of (n, 3) RGB pixels that answers to each colour name."""
    hue, saturation, value = cv2.cvtColor(pixels[None].astype(np.float32) / 255, cv2.COLOR_RGB2HSV)[0].T
    band = np.digitize(hue, list(_HUE_BANDS.values())) % len(_HUE_BANDS)
    needed = np.where((hue > WARM_HUES[0]) & (hue < WARM_HUES[1]), MIN_WARM_SATURATION, MIN_SATURATION)
    is_coloured = (saturation >= needed) & (saturation * value >= MIN_CHROMA)
    regions = {name: is_coloured & (band == index) for index, name in enumerate(_HUE_BANDS)}
    regions["black"] = ~is_coloured & (value < BLACK_BELOW)
    regions["grey"] = ~is_coloured & (value >= BLACK_BELOW)
    counts: Counter[str] = Counter()
    for name, region in regions.items():
        if region.any():
            lit = float(np.percentile(value[region], LIT_PERCENTILE))
            shade = _shade(name, float(np.median(hue[region])), float(np.median(saturation[region])), lit)
            counts[shade] += int(region.sum())
            if shade == "grey" and lit > MAYBE_WHITE_ABOVE:
                counts["white"] += int(region.sum()) - 1
    return {name: count / len(pixels) for name, count in counts.items()}


def _shade(name: str, hue: float, saturation: float, lit: float) -> str:
    """Dark orange is brown, dark yellow olive, pale red is pink and bright grey is white."""
    if name == "grey" and lit > WHITE_ABOVE:
        return "white"
    if name == "yellow" and lit < DARK_YELLOW_VALUE:
        return "green" if hue > OLIVE_HUE else "brown"
    if name == "orange" and (lit < BROWN_VALUE or saturation < DULL_ORANGE_SATURATION):
        return "brown"
    if name == "red" and saturation < PALE_RED_SATURATION:
        return "pink" if lit > BROWN_VALUE else "brown"
    if name == "pink" and lit < DARK_PINK_VALUE:
        return "purple"
    return name
