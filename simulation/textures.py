"""Seeded textures for generated objects: plain colours, repeating patterns and printed labels."""

import colorsys
import string

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from simulation.arrays import Rgb

type Colour = tuple[int, int, int]

LOOKS = ("plain", "patterned", "labelled")
NEUTRAL_SHARE = 0.35  # of colours, which are white, black or grey
PATTERN_SIZE = 128  # pixels
LABEL_SIZE = 256  # pixels; enough for lettering to give SIFT keypoints
FONTS = (
    cv2.FONT_HERSHEY_SIMPLEX,
    cv2.FONT_HERSHEY_DUPLEX,
    cv2.FONT_HERSHEY_COMPLEX,
    cv2.FONT_HERSHEY_TRIPLEX,
    cv2.FONT_HERSHEY_SCRIPT_COMPLEX,
)

# An object's texture holds its print below BODY_TOP, and above it a strip of three flat colours.
BODY_TOP = 0.875
TRIM_UV = (1 / 6, 0.95)
INSIDE_UV = (3 / 6, 0.95)
METAL_UV = (5 / 6, 0.95)


def random_colour(rng: Generator) -> Colour:
    """A household colour: often white, black or grey, otherwise of any hue."""
    if rng.random() < NEUTRAL_SHARE:
        saturation = rng.uniform(0, 0.12)
        value = float(rng.choice([0.12, 0.3, 0.6, 0.88, 0.96]))
    else:
        saturation = rng.uniform(0.3, 1)
        value = rng.uniform(0.3, 1)
    red, green, blue = colorsys.hsv_to_rgb(rng.random(), saturation, value)
    return int(255 * red), int(255 * green), int(255 * blue)


def contrasting_colour(rng: Generator, ground: Colour) -> Colour:
    """A colour that stands out from `ground` in grey as well."""
    colours = [random_colour(rng) for _ in range(4)]
    return max(colours, key=lambda colour: abs(sum(colour) - sum(ground)))


def value_noise(rng: Generator, size: int, cells: tuple[int, int]) -> NDArray[np.float32]:
    """(size, size) value noise from 0 to 1 with `cells` (rows, columns) of independent values."""
    coarse = rng.random(cells, dtype=np.float32)
    smooth = cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)
    return np.asarray(smooth, np.float32).clip(0, 1)


def pattern(rng: Generator, ground: Colour, size: int = PATTERN_SIZE) -> Rgb:
    """(size, size, 3) stripes, bands, checks, dots, waves, blotches, grain or speckle."""
    v, u = np.mgrid[:size, :size].astype(np.float32) / size
    across, down = int(rng.integers(4, 16)), int(rng.integers(2, 9))
    duty = rng.uniform(0.25, 0.6)
    designs = (
        lambda: u * across % 1 < duty,
        lambda: v * down % 1 < duty,
        lambda: (u * across + v * down) % 1 < duty,
        lambda: (u * across % 1 < 0.5) ^ (v * down % 1 < 0.5),
        lambda: np.hypot(u * across % 1 - 0.5, v * down % 1 - 0.5) < 0.7 * duty,
        lambda: (v * down + 0.3 * np.sin(2 * np.pi * across * u)) % 1 < duty,
        lambda: value_noise(rng, size, (2 * down, across)) < duty,
        lambda: 0.6 * value_noise(rng, size, (40, 3)),
        lambda: 0.6 * value_noise(rng, size, (48, 48)),
        lambda: abs(v - duty) < 0.03 * down,
    )
    ink = np.asarray(designs[rng.integers(len(designs))](), np.float32)[..., None]
    ink_colour = np.array(contrasting_colour(rng, ground), np.float32)
    return (ink * ink_colour + (1 - ink) * np.array(ground, np.float32)).astype(np.uint8)


def label(rng: Generator, ground: Colour, size: int = LABEL_SIZE) -> Rgb:
    """(size, size, 3) packaging print: panels, emblems, a picture and lines of lettering."""
    image = np.full((size, size, 3), ground, np.uint8)
    if rng.random() < 0.5:
        top, bottom = int(size * rng.uniform(0.1, 0.5)), int(size * rng.uniform(0.6, 0.95))
        ground = random_colour(rng)
        image[top:bottom] = ground
    for _ in range(rng.integers(4, 12)):
        _draw_emblem(rng, image)
    side = int(size * rng.uniform(0.15, 0.3))
    row, column = rng.integers(size - side, size=2)
    picture = np.dstack([value_noise(rng, side, (7, 7))] * 3) * random_colour(rng)
    image[row : row + side, column : column + side] = picture
    for _ in range(rng.integers(8, 18)):
        word = "".join(rng.choice(list(string.ascii_letters), rng.integers(3, 10)))
        scale = size / 256 * (0.3 + 1.1 * rng.random() ** 3)
        origin = int(size * rng.uniform(-0.05, 0.85)), int(size * rng.uniform(0.2, 1))
        font = int(rng.choice(FONTS))
        colour = contrasting_colour(rng, ground)
        cv2.putText(image, word, origin, font, scale, colour, 1 + int(2 * scale), cv2.LINE_AA)
    return image


def _draw_emblem(rng: Generator, image: Rgb) -> None:
    size = len(image)
    centre = rng.uniform(0, size, 2)
    angles = np.linspace(0, 2 * np.pi, rng.choice([3, 4, 10, 24]), endpoint=False)
    angles += rng.uniform(0, np.pi)
    star = np.where(np.arange(len(angles)) % 2, rng.choice([0.5, 1, 1]), 1)
    outline = np.c_[np.cos(angles), np.sin(angles)] * star[:, None]
    corners = centre + outline * size * rng.uniform(0.03, 0.15, 2)
    cv2.fillPoly(image, [corners.astype(np.int32)], random_colour(rng), cv2.LINE_AA)


def object_texture(rng: Generator, look: str) -> Rgb:
    """The texture of one object: a single pixel when plain, else a print and the colour strip."""
    ground = random_colour(rng)
    if look == "plain":
        return np.full((1, 1, 3), ground, np.uint8)
    image = pattern(rng, ground) if look == "patterned" else label(rng, ground)
    size = len(image)
    trim, inside = (ground if rng.random() < 0.5 else random_colour(rng) for _ in range(2))
    metal = rng.uniform(120, 220) * np.array([1, 0.98, rng.uniform(0.75, 1.05)])
    swatches = np.array([trim, inside, metal])
    image[: round(size * (1 - BODY_TOP)) - 1] = swatches[np.arange(size) * 3 // size]
    return image
