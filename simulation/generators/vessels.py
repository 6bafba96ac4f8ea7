"""Open vessels: cups and bowls."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from simulation.arrays import Floats
from simulation.generators.primitives import Solid, join, oval, sometimes, stack_rings, sweep, turn
from simulation.textures import INSIDE_UV, TRIM_UV

WALL_SECTORS = 12  # convex pieces round a wall; their chords thicken a mug's by 1.5 mm
LEVELS = np.array([0, 0.05, 0.14, 0.3, 0.5, 0.7, 0.88, 1])  # shares of the height; closer where the base curves
NO_HANDLE_SHARE = 0.05  # of cups


def cup(rng: Generator, extra_wall: float = 0.0, filled: float = 0.0) -> Solid:
    """A mug, teacup, tankard, or tapered or barrel cup; one in twenty has no handle.

    `extra_wall` thickens it, in metres, and `filled` is the share of its height that a drink takes.
    """
    styles = (  # rim radius, height / rim diameter, base / rim radius, belly, rounding of the base
        ((0.035, 0.050), (0.80, 1.35), (0.92, 1.03), (-0.01, 0.02), (0.02, 0.25)),
        ((0.040, 0.060), (0.52, 0.85), (0.70, 1.00), (0.00, 0.10), (0.25, 0.50)),
        ((0.033, 0.046), (1.20, 1.65), (0.95, 1.18), (-0.05, 0.04), (0.00, 0.08)),
        ((0.037, 0.052), (0.85, 1.40), (0.62, 0.90), (-0.05, 0.06), (0.00, 0.15)),
        ((0.034, 0.048), (0.85, 1.30), (0.85, 1.05), (0.06, 0.20), (0.05, 0.30)),
    )
    style = np.array(styles[rng.choice(5, p=[0.42, 0.2, 0.1, 0.15, 0.13])])
    radius, slenderness, base, belly, rounding = rng.uniform(*style.T)
    height = 2 * radius * slenderness
    radii = base + (1 - base) * LEVELS + belly * np.sin(np.pi * LEVELS)
    radii *= 1 - rounding * (1 - np.minimum(LEVELS / (0.05 + 1.3 * rounding), 1)) ** 2.5
    radii[-1] += sometimes(rng, 0.25, 0.02, 0.08)  # a flared lip
    outside = np.c_[radius * radii, height * LEVELS]
    wall = rng.uniform(0.002, 0.0055) if rng.random() < 0.8 else rng.uniform(0.0055, 0.009)
    sides = 24 if rng.random() < 0.88 else int(rng.choice([8, 12, 16]))
    foot = sometimes(rng, 0.25, 0.003, 0.009)
    body = _vessel(outside, wall + extra_wall, foot, sides, bands=(0, 3, 7))
    if filled:
        level = foot + filled * height
        reach = np.interp(filled, LEVELS, outside[:, 0]) - wall
        body = join(body, turn([(reach, level), (0, level)], oval(sides)).painted(TRIM_UV), parts=body.parts)
    if rng.random() < NO_HANDLE_SHARE:
        return body
    return join(body, _handle(rng, outside + np.array([0, foot]), wall))


def bowl(rng: Generator) -> Solid:
    """A bowl, from a shallow dish to a deep one, round-bellied, conical or steep-sided."""
    radius = rng.uniform(0.058, 0.1)
    height = np.clip(radius * rng.uniform(0.45, 1.05), 0.034, 0.095)
    base, fullness = rng.uniform(0.33, 0.7), rng.uniform(1, 2.6)
    radii = base + (1 - base) * (1 - (1 - LEVELS) ** fullness) ** rng.uniform(0.6, 1)
    radii[-1] += sometimes(rng, 0.3, 0.02, 0.09)  # a flared lip
    outside = np.c_[radius * radii / radii[-1], height * LEVELS]
    foot = sometimes(rng, 0.45, 0.003, 0.008)
    return _vessel(outside, rng.uniform(0.0025, 0.007), foot, 28, bands=(0, 3, 5, 7))


def _vessel(outside: Floats, wall: float, foot: float, sides: int, bands: tuple[int, ...]) -> Solid:
    """A hollow body from its outer (radius, height) profile; `bands` cut its collision wall."""
    outside = outside + np.array([0, foot])
    tangent = np.gradient(outside, axis=0)
    inward = tangent[:, ::-1] * [-1, 1] / np.linalg.norm(tangent, axis=1, keepdims=True)
    inside = outside + wall * inward
    rim = outside[-1, 1]
    inside[:, 1] = inside[:, 1].clip(foot + wall, rim)
    inside[-1] = outside[-1, 0] - wall, rim
    lip = (outside[-1, 0] - wall / 2, rim + wall / 4)
    sole = [(0, 0), (outside[0, 0], 0)] if foot else [(0, 0)]

    section = oval(sides)
    outer = turn([*sole, *outside], section)
    inner = turn([outside[-1], lip, *inside[::-1], (0, inside[0, 1])], section)

    circle = oval(2 * WALL_SECTORS)
    parts = [stack_rings([(outside[0, 0], 0), outside[0], inside[0]], circle).reshape(-1, 3)]
    for low, high in pairwise(bands):
        rings = stack_rings([*outside[low : high + 1], inside[low], inside[high]], circle)
        for start in range(0, len(circle), 2):
            parts.append(rings.take(range(start, start + 3), axis=1, mode="wrap").reshape(-1, 3))
    return join(outer, inner.painted(INSIDE_UV), parts=parts)


def _handle(rng: Generator, outside: Floats, wall: float) -> Solid:
    """A C-, D-, ear-shaped or square loop on the +Y side of a body."""
    height = outside[-1, 1]
    thickness = rng.uniform(0.0025, 0.006)
    top = height * rng.uniform(0.76, 0.93) - thickness / 2
    bottom = min(height * rng.uniform(0.14, 0.42), top - 0.024)
    reach = np.clip((top - bottom) * rng.uniform(0.4, 0.85), 0.018, 0.046)
    squareness = rng.choice([2, 2, 2.5, 3, 5])
    droop = sometimes(rng, 0.45, 0.15, 0.55)  # an ear is fuller at its top

    out, up = np.roll(oval(24, squareness), 6, axis=0)[:13].T
    z = (top + bottom) / 2 + up * (top - bottom) / 2
    z = np.minimum(z + droop * out * (top - bottom) * 0.4, height - thickness)
    roots = np.interp([bottom, top], outside[:, 1], outside[:, 0]) - wall / 2
    y = np.interp(up, [-1, 1], roots) + out * reach * (1 + droop * up / 2)
    half_widths = (rng.uniform(0.004, 0.01), thickness)
    section = oval(8, int(rng.choice([2, 4])))
    return sweep(np.c_[y, z], half_widths, section).painted(TRIM_UV)
