"""Drawn solids of revolution: things that are plainly objects, yet not the one being taught.

Against clutter alone, learned features take any object on a table for the taught one.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.image.backgrounds import dead_leaves, shaded

SIDE = 128  # px
ROUND = 64  # texture columns about the visible half


def turned_solid(rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """A lit solid seen from a little above, from a flat dish to a tall flask, and its mask."""
    slenderness = np.exp(rng.choice([-1.9, -0.9, 0.5, 0.9, 1.1]) + rng.normal(0, 0.15))  # height over width
    tilt = rng.uniform(0.05, 0.45) if slenderness > 1 else rng.uniform(0.35, 0.8)  # sine of the elevation
    width = (SIDE - 4) / max(1, slenderness + tilt)
    radii = width / 2 * _profile(rng, max(int(width * slenderness), 4), slenderness)
    skin = _skin(rng, len(radii)) * _light(rng)

    rgb, mask = np.zeros((SIDE, SIDE, 3), np.float32), np.zeros((SIDE, SIDE), bool)
    y, x = np.mgrid[:SIDE, :SIDE].astype(np.float32)
    x -= SIDE / 2
    for level, radius in enumerate(radii):  # discs from the foot upwards, each hiding the last
        disc = x**2 + ((y - (SIDE + len(radii)) / 2 + level) / tilt) ** 2 <= radius**2
        rgb[disc] = skin[level, ((x[disc] / radius + 1) * (ROUND - 1) / 2).astype(int)]
        mask |= disc
    hollow = cv2.erode(disc.astype(np.uint8), np.ones((3, 5))) > 0
    rgb[hollow] = (shaded(rng, (SIDE, SIDE)) if slenderness > 1 else 0.8 * rgb[:, ::-1])[hollow]
    return np.clip(rgb, 0, 255).astype(np.uint8), mask


def _profile(rng: np.random.Generator, levels: int, slenderness: float) -> NDArray:
    """The radius at each level, 1 at its widest."""
    height = np.linspace(0, 1, levels)
    if slenderness < 1:
        return np.interp(np.sqrt(height), [0, 1], [rng.uniform(0.3, 0.7), 1])
    shoulder, neck = rng.uniform(0.5, 0.8), rng.uniform(0.25, 0.5) if slenderness > 2 else rng.uniform(0.7, 1)
    return np.interp(height, [0, 0.04, shoulder, shoulder + 0.05, shoulder + 0.18], [0.9, 1, 1, 0.88, neck])


def _skin(rng: np.random.Generator, levels: int) -> NDArray:
    skin = shaded(rng, (ROUND, levels))
    if levels > 60:
        label, cap = skin[int(levels * rng.uniform(0.05, 0.3)) : levels // 2], skin[-levels // 9 :]
        label[:] = dead_leaves(rng, (ROUND, len(label)))
        cap[:] = shaded(rng, (ROUND, len(cap)))
    return skin


def _light(rng: np.random.Generator) -> NDArray:
    """(ROUND, 1) matt shading and a highlight, from left to right."""
    facing = np.cos(np.arcsin(np.linspace(-1, 1, ROUND)) - rng.uniform(-0.9, 0.9)).clip(0)
    return (0.5 + 0.55 * facing + rng.uniform(0, 0.7) * facing**60)[:, None]
