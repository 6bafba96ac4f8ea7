"""Generated classes of known category, on which the categoriser is fitted."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from recognition.texture import Texture, measure
from simulation.camera import look_at, pinhole
from simulation.generators import KINDS, generate
from simulation.sensor import Noise
from simulation.shape import Shape
from simulation.studio import Light, Studio
from simulation.textures import pattern

CLASSES_PER_CATEGORY = 30
MEMBERS = 6
SIZE = (256, 256)
FIELD_DEG = 30.0
CONTRASTS = {3: (130, 230), 4: (50, 100)}  # grey levels between a texture's ink and its ground


def generated_classes(count: int = CLASSES_PER_CATEGORY, first_seed: int = 0) -> Iterator[tuple[int, list[Texture]]]:
    """`count` classes of each category, with what the categoriser measures on a picture of each member."""
    with Studio() as studio:
        for seed in range(first_seed, first_seed + 4 * count):
            category = seed % 4 + 1
            rng = np.random.default_rng(seed)
            yield category, [measure(*_photograph(studio, shape, rng)) for shape in _members(category, seed, rng)]


def _members(category: int, seed: int, rng: np.random.Generator) -> list[Shape]:
    kind = KINDS[seed // 4 % len(KINDS)]
    seeds = range(seed * MEMBERS, (seed + 1) * MEMBERS)
    if category == 1:
        return [generate(kind, member, "plain") for member in seeds]
    if category == 2:
        return [generate(kind, member, str(rng.choice(["patterned", "labelled"]))) for member in seeds]
    ink, contrast = _ink(rng), rng.uniform(*CONTRASTS[category])
    return [replace(generate(kind, member, "patterned"), texture=_variant(ink, contrast, rng)) for member in seeds]


def _ink(rng: np.random.Generator) -> np.ndarray:
    """A pattern from 0 to 1 that repeats both ways: mere stripes have no keypoints, and count as plain."""
    while True:
        ink = cv2.normalize(pattern(rng, (0, 0, 0)).mean(axis=2), None, 0, 1, cv2.NORM_MINMAX)
        across, down = (np.abs(np.diff(ink, axis=axis)).mean() for axis in (0, 1))
        if min(across, down) > 0.2 * max(across, down):
            return np.clip((ink - ink.mean()) / (2 * ink.std()) + 0.5, 0, 1)


def _variant(ink: np.ndarray, contrast: float, rng: np.random.Generator) -> np.ndarray:
    """One member's coat: the class's pattern at its own scale, place and brightness."""
    top, left = rng.integers(len(ink), size=2)
    side = round(len(ink) * rng.uniform(1.5, 2.5))
    cut = np.tile(ink, (4, 4))[top : top + side, left : left + side]
    grey = rng.uniform(10, 250 - contrast) + contrast * cv2.resize(cut, (256, 256))
    return (grey[..., None] * rng.uniform(0.9, 1, 3)).astype(np.uint8)


def _photograph(studio: Studio, shape: Shape, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A picture from a random side, under a random light, and its mask."""
    azimuth, elevation = rng.uniform(0, 2 * np.pi), np.radians(rng.uniform(5, 45))
    toward = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
    middle = shape.bounds.mean(axis=0)
    eye = middle + toward * shape.radius / np.sin(np.radians(FIELD_DEG / 2))
    studio.show([shape])
    light = Light(direction=tuple(toward + rng.uniform(-0.6, 0.6, 3)))
    view = studio.render(look_at(eye, middle), pinhole(*SIZE, FIELD_DEG), SIZE, light)
    return Noise().apply(cv2.GaussianBlur(view.rgb, (0, 0), 0.6), view.depth, rng)[0], view.mask
