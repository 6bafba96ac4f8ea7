"""Closed packages: bottles, cans and boxes. Flat ones have their wide face towards +X."""

import numpy as np
from numpy.random import Generator

from simulation.generators.primitives import Solid, block, join, oval, rounded_rectangle, sometimes, turn
from simulation.textures import METAL_UV, TRIM_UV

SIDES = 24


def bottle(rng: Generator) -> Solid:
    """A wine, beer, water, juice, squeeze or detergent bottle with its cap."""
    styles = (  # height, half width, depth / width, shoulder's start and end, neck radius, cap
        ((0.27, 0.32), (0.033, 0.040), (1, 1), (0.45, 0.64), (0.70, 0.78), (0.012, 0.016), 0.04),
        ((0.19, 0.25), (0.026, 0.033), (1, 1), (0.42, 0.60), (0.66, 0.86), (0.011, 0.015), 0.01),
        ((0.16, 0.29), (0.027, 0.042), (1, 1), (0.58, 0.78), (0.87, 0.92), (0.012, 0.017), 0.016),
        ((0.13, 0.24), (0.026, 0.039), (1, 1), (0.50, 0.76), (0.84, 0.90), (0.016, 0.023), 0.018),
        ((0.14, 0.22), (0.034, 0.054), (0.5, 0.8), (0.4, 0.7), (0.76, 0.88), (0.012, 0.022), 0.03),
        ((0.19, 0.29), (0.040, 0.057), (0.5, 0.75), (0.4, 0.75), (0.84, 0.9), (0.012, 0.02), 0.026),
    )
    *ranges, cap_length = styles[rng.choice(len(styles), p=[0.14, 0.14, 0.17, 0.13, 0.22, 0.2])]
    height, radius, flatness, start, end, neck = rng.uniform(*np.array(ranges).T)
    flat = flatness < 1
    cap_start = max(1 - cap_length * rng.uniform(0.7, 1.3) / height, end + 0.01)

    waist = sometimes(rng, 0.4, 0.03, 0.16)
    taper = rng.uniform(0.78, 1.1) if flat else rng.uniform(0.96, 1.03)
    widths = np.array([rng.uniform(0.8, 0.94), 1, 1, (1 + taper) / 2 - waist, taper])
    widths *= radius / widths.max()
    levels = np.array([0, 0.06, 0.3, rng.uniform(0.5, 0.75), 1]) * start
    steps = np.linspace(0, 1, 6)[1:]
    curves = (steps, (1 - np.cos(np.pi * steps)) / 2, 1 - np.sqrt(1 - steps**2), steps**2)
    closing = curves[rng.integers(len(curves))]
    radii = np.r_[0, widths, widths[-1] + (neck - widths[-1]) * closing, neck]
    heights = np.r_[0, levels, start + (end - start) * steps, cap_start] * height

    squareness = rng.uniform(2, 4) if flat or rng.random() < 0.1 else 2
    roundness = np.r_[np.zeros(6), closing, 1][:, None, None]
    sections = (1 - roundness) * oval(SIDES, squareness) * [flatness, 1] + roundness * oval(SIDES)
    body = turn(np.c_[radii, heights], sections)

    cap = neck + rng.uniform(0.0005, 0.003)
    base = cap_start * height
    profile = [(neck, base), (cap, base), (cap * rng.uniform(0.85, 1), height), (0, height)]
    if flat and rng.random() < 0.45:  # a nozzle
        middle = base + (height - base) * rng.uniform(0.35, 0.6)
        profile[2:3] = [(cap, middle), (cap * 0.45, middle + 0.002), (cap * 0.2, height)]
    top = turn(profile, oval(SIDES)).painted(TRIM_UV)
    rings = body.parts[0].reshape(-1, SIDES, 3)
    parts = [piece.reshape(-1, 3) for piece in (rings[1:6], rings[5:9], rings[8:11], rings[10:])]
    solid = join(body, top, parts=[*parts, *top.parts])
    if flat and rng.random() < 0.25:  # the neck stands to one side
        lean = rng.uniform(-0.3, 0.3) * radius / height
        return solid.moved(matrix=[[1, 0, 0], [0, 1, lean], [0, 0, 1]])
    return solid


def can(rng: Generator) -> Solid:
    """A drink can, a food tin from tuna to catering size, or a rounded rectangular tin."""
    styles = (  # radius, height, how far the ends are drawn in
        ((0.031, 0.034), (0.105, 0.135), (0.10, 0.22)),
        ((0.026, 0.034), (0.090, 0.170), (0.06, 0.20)),
        ((0.031, 0.043), (0.075, 0.120), (0, 0)),
        ((0.034, 0.050), (0.030, 0.060), (0, 0)),
        ((0.045, 0.056), (0.105, 0.160), (0, 0)),
        ((0.044, 0.054), (0.055, 0.100), (0, 0)),
    )
    style = rng.choice(len(styles), p=[0.28, 0.08, 0.19, 0.13, 0.12, 0.2])
    radius, height, necking = rng.uniform(*np.array(styles[style]).T)
    section = oval(SIDES)
    if style == len(styles) - 1:
        flatness = rng.uniform(0.5, 0.68)
        section = rounded_rectangle(flatness, 1, flatness * rng.uniform(0.5, 0.85), steps=6)
    end = radius * (1 - necking)
    wall = radius - (0 if necking else rng.uniform(0.0003, 0.0015))
    shoulder = rng.uniform(0.009, 0.017) if necking else 0.0035
    lid = height - rng.uniform(0.001, 0.005)
    low, high = (wall, 0.6 * shoulder), (wall, height - shoulder)
    seam = [(end, height - 0.003), (end, height), (end - 0.0015, height)]
    base = turn([(0, 0), (end, 0), (end, 0.002), low], section).painted(METAL_UV)
    top = turn([high, *seam, (end - 0.003, lid), (0, lid)], section).painted(METAL_UV)
    solid = join(base, turn([low, high], section), top)
    solid = join(solid, parts=[solid.vertices])
    if rng.random() < 0.6:  # a ring pull
        tab = block((0.013, 0.022, 0.001), 0.005, bevel=0.0003).moved((0, 0.2 * end, lid))
        return join(solid, tab.painted(METAL_UV), parts=solid.parts)
    return solid


def box(rng: Generator) -> Solid:
    """A carton, from a packet of jelly to a cereal box."""
    styles = (  # thickness, width, height
        ((0.024, 0.048), (0.070, 0.125), (0.065, 0.125)),
        ((0.034, 0.068), (0.075, 0.140), (0.120, 0.210)),
        ((0.048, 0.080), (0.140, 0.210), (0.190, 0.300)),
        ((0.060, 0.100), (0.075, 0.125), (0.110, 0.200)),
        ((0.040, 0.078), (0.115, 0.190), (0.070, 0.140)),
    )
    style = styles[rng.choice(len(styles), p=[0.27, 0.25, 0.22, 0.14, 0.12])]
    thickness, width, height = rng.uniform(*np.array(style).T)
    size = (min(thickness, width), max(thickness, width), height)
    return block(size, corner=rng.uniform(0.0006, 0.005))
