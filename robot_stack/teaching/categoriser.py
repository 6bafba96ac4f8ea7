"""Generated classes of known category, on which the categoriser is fitted."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from recognition.arrays import Floats, Mask, Rgb
from recognition.categoriser.measurements import Texture, measure
from simulation.camera import look_at, pinhole
from simulation.generators import KINDS, generate
from simulation.sensor import Noise
from simulation.shape import Shape
from simulation.studio import Light, Studio
from simulation.textures import pattern, value_noise

CLASSES_PER_CATEGORY = 30
MEMBERS = 6
SIZE = (256, 256)
FIELD_DEG = 30.0
COVERED_KINDS = ("box", "odd", "bottle")  # with no bare lid or inside, so that a texture covers all of them
CONTRASTS = {3: (130, 230), 4: (50, 100)}  # grey levels between a texture's ink and its ground
LEAST_ISOTROPY = 0.15  # ratio of the structure tensor's eigenvalues, below which a pattern is mere stripes


def generated_classes(count: int = CLASSES_PER_CATEGORY, first_seed: int = 0) -> Iterator[tuple[int, list[Texture]]]:
    """`count` classes of each category, with what the categoriser measures on a picture of each member."""
    with Studio() as studio:
        for seed in range(first_seed, first_seed + 4 * count):
            category = seed % 4 + 1
            rng = np.random.default_rng(seed)
            yield category, [measure(*_render(studio, shape, rng)) for shape in _members(category, seed, rng)]


def _members(category: int, seed: int, rng: np.random.Generator) -> list[Shape]:
    turn = seed // 4
    seeds = range(seed * MEMBERS, (seed + 1) * MEMBERS)
    if category == 1:
        return [generate(KINDS[turn % len(KINDS)], member, "plain") for member in seeds]
    if category == 2 and turn % 2:
        looks = rng.choice(["patterned", "labelled"], MEMBERS).tolist()
        return [generate(KINDS[turn // 2 % len(KINDS)], *member) for member in zip(seeds, looks, strict=True)]
    # The other half of category 2 is as densely covered as 3 and 4, so that only likeness tells them apart.
    if category == 2:
        textures = [(_isotropic_pattern(rng), rng.uniform(CONTRASTS[4][0], CONTRASTS[3][1])) for _ in seeds]
    else:
        textures = [(_isotropic_pattern(rng), rng.uniform(*CONTRASTS[category]))] * MEMBERS
    shapes = (generate(COVERED_KINDS[turn % len(COVERED_KINDS)], member, "patterned") for member in seeds)
    return [
        replace(shape, texture=_member_texture(*texture, rng)) for shape, texture in zip(shapes, textures, strict=True)
    ]


def _isotropic_pattern(rng: np.random.Generator) -> Floats:
    """A pattern from 0 to 1 that repeats both ways: mere stripes have no keypoints, and count as plain."""
    while True:
        ink = cv2.normalize(pattern(rng, (0, 0, 0)).mean(axis=2), None, 0, 1, cv2.NORM_MINMAX)
        slopes = np.gradient(cv2.GaussianBlur(ink, (0, 0), 1))
        weakest, strongest = np.linalg.eigvalsh(np.cov(np.reshape(slopes, (2, -1))))
        if weakest > LEAST_ISOTROPY * strongest:
            return np.clip((ink - ink.mean()) / (2 * ink.std()) + 0.5, 0, 1)


def _member_texture(ink: Floats, contrast: float, rng: np.random.Generator) -> Rgb:
    """One member's texture: the class's pattern at its own scale, place and brightness."""
    top, left = rng.integers(len(ink), size=2)
    side = round(len(ink) * rng.uniform(2, 3))
    cut = np.tile(ink, (5, 5))[top : top + side, left : left + side]
    grey = rng.uniform(10, 250 - contrast) + contrast * cv2.resize(cut, (256, 256))
    return (grey[..., None] * rng.uniform(0.9, 1, 3)).astype(np.uint8)


def _render(studio: Studio, shape: Shape, rng: np.random.Generator) -> tuple[Rgb, Mask]:
    """A picture from a random side, under a random light, and its mask."""
    azimuth, elevation = rng.uniform(0, 2 * np.pi), np.radians(rng.uniform(5, 45))
    toward = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
    middle = shape.bounds.mean(axis=0)
    eye = middle + toward * shape.radius / np.sin(np.radians(FIELD_DEG / 2))
    studio.show([shape])
    x, y, z = toward + rng.uniform(-0.8, 0.8, 3)
    light = Light(direction=(x, y, z), ambient=0.55, diffuse=0.55)
    view = studio.render(look_at(eye, middle), pinhole(*SIZE, FIELD_DEG), SIZE, light)
    rgb = cv2.GaussianBlur(_add_glints(view.rgb, rng), (0, 0), 0.6)
    return Noise().apply(rgb, view.depth, rng)[0], view.mask


def _add_glints(rgb: Rgb, rng: np.random.Generator) -> Rgb:
    """The glints and faint mottling that a real surface has, however plain, and the renderer leaves out."""
    mottling = 1 + rng.uniform(0, 0.25) * (value_noise(rng, SIZE[0], (32, 32)) - 0.5)
    glints = np.zeros(SIZE, np.float32)
    for _ in range(rng.integers(12)):
        frame = rng.uniform(0.2, 0.8, 2) * SIZE, rng.uniform(2, 14, 2), rng.uniform(0, 180)
        cv2.ellipse(glints, frame, rng.uniform(30, 160), cv2.FILLED)
    lit = rgb * mottling[..., None] + cv2.GaussianBlur(glints, (0, 0), 1.2)[..., None]
    return np.clip(lit, 0, 255).astype(np.uint8)
