"""Distractors: things that are no cup, bottle, can, bowl or box, for a recogniser to turn down."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from simulation.generators.primitives import Solid, block, join, loft, oval, sweep, turn

# Takes the YZ plane, in which tubes are swept, to the table's plane.
LAY_FLAT = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]])


def distractor(rng: Generator) -> Solid:
    """A ball, fruit, tool, toy, shoe, cube, brick, slab, ring, cone, plate, figure or teapot."""
    families = (
        *(_ball, _fruit, _fruit, _bent, _tool, _tool, _toy, _toy),
        *(_shoe, _cube, _cube, _slab, _slab, _ring, _cone, _roll, _plate),
        *(_shoe, _brick, _figure, _figure, _teapot),
    )
    return families[rng.integers(len(families))](rng).centred()


def yaw(angle: float) -> np.ndarray:
    """The 3x3 matrix of a rotation about the vertical, in radians."""
    return np.asarray(Rotation.from_euler("z", angle).as_matrix())


def ellipsoid(radii: np.ndarray, taper: float = 0, dimple: float = 0, sides: int = 16) -> Solid:
    """An egg standing on z = 0, on a flat small enough not to show, so that it does not roll.

    Args:
        radii: (3,) metres.
        taper: the share by which it is wider at the bottom.
        dimple: the depth of a hollow in its top, in radii.
    """
    angles = np.linspace(0.3, np.pi, 2 + sides // 2)
    heights = np.cos(0.3) - np.cos(angles) - dimple * np.exp(-((np.pi - angles) ** 2) * 5)
    profile = np.c_[np.sin(angles) * (1 + taper * np.cos(angles)), heights]
    return turn([(0, 0), *profile], oval(sides)).moved(matrix=np.diag(radii))


def _ball(rng: Generator) -> Solid:
    return ellipsoid(np.full(3, rng.uniform(0.018, 0.06)), sides=20)


def _fruit(rng: Generator) -> Solid:
    radii = rng.uniform(0.02, 0.046) * rng.uniform([0.95, 0.95, 0.8], [1.05, 1.45, 1.15])
    fruit = ellipsoid(radii, rng.uniform(-0.15, 0.25), rng.uniform(0, 0.3), sides=20)
    if rng.random() < 0.3:  # a pear on its side
        neck = ellipsoid(radii * rng.uniform(0.5, 0.7))
        return join(fruit, neck.moved((0, 0.8 * radii[1], 0.2 * radii[2])))
    return fruit


def _bent(rng: Generator) -> Solid:
    along = np.linspace(-1, 1, 11)
    length, bend = rng.uniform(0.05, 0.12), rng.uniform(0, 0.5)
    widths = rng.uniform(0.01, 0.024) * (1 - 0.7 * along**4)
    path = length * np.c_[bend * along**2, along]
    return sweep(path, np.c_[widths, widths], oval(10, 2.5)).moved(matrix=LAY_FLAT)


def bar(rng: Generator, length: float, width: float, height: float) -> Solid:
    """A rounded block, long in Y. Sizes are metres."""
    corner = min(length, width, height) * rng.uniform(0.1, 0.49)
    return block((width, length, height), corner, bevel=0.8 * corner)


def _tool(rng: Generator) -> Solid:
    """A grip with a shaft, a head across it, or a second arm, lying flat."""
    length, girth = rng.uniform(0.07, 0.22), rng.uniform(0.012, 0.05)
    grip = bar(rng, length, girth, girth * rng.uniform(0.6, 1.1))
    head = bar(rng, rng.uniform(0.06, 0.17), *girth * rng.uniform(0.3, 1.3, 2))
    angle = rng.choice([0, np.pi / 2, rng.uniform(0.3, 1.3)])
    offset = (rng.uniform(-0.02, 0.02) * np.sin(angle), length * rng.uniform(0.2, 0.55), 0)
    return join(grip, head.moved(offset, yaw(angle)))


def _toy(rng: Generator) -> Solid:
    """A wide body with lumps, limbs and wings stuck on it."""
    size = rng.uniform([0.04, 0.07, 0.02], [0.1, 0.22, 0.08])
    pieces = [bar(rng, size[1], size[0], size[2])]
    for _ in range(rng.integers(2, 6)):
        if rng.random() < 0.5:
            piece = ellipsoid(rng.uniform(0.012, 0.04, 3), sides=10)
        else:
            piece = bar(rng, rng.uniform(0.05, 0.2), *rng.uniform(0.01, 0.045, 2))
        rotation = Rotation.from_euler("xz", [rng.uniform(0, 1.3) ** 2, rng.uniform(0, 2 * np.pi)])
        piece = piece.moved(size * rng.uniform([-0.4, -0.4, 0], [0.4, 0.4, 0.8]), rotation.as_matrix())
        bottom = float(piece.vertices[:, 2].min())
        pieces.append(piece.moved((0, 0, max(0, -bottom))))
    return join(*pieces)


def _shoe(rng: Generator) -> Solid:
    """A long low body that rises to an open collar at one end."""
    length, width = rng.uniform(0.18, 0.3), rng.uniform(0.075, 0.11)
    height = rng.uniform(0.06, 0.22)
    collar, instep = rng.uniform(0.15, 0.24), rng.uniform(0.15, 0.6)
    levels = [  # half length, half width, height
        (0, 0, 0),
        (0.5, 0.5, 0),
        (0.5, 0.5, 0.02),
        (0.42, 0.44, 0.045),
        (collar + 0.06, 0.38, 0.045 + instep * (height - 0.045)),
        (collar, 0.36, height),
        (collar - 0.02, 0.3, height),
        (collar - 0.02, 0.3, 0.025),
        (0, 0, 0.025),
    ]
    section = oval(20, 2.6)
    outlines = []
    for half_length, half_width, z in levels:
        centre = np.array([0, (half_length or collar) * length])  # the heel stays at y = 0
        outline = section * np.array([half_width * width, half_length * length]) + centre
        outlines.append(np.c_[outline, np.full(len(section), z)])
    rings = np.array(outlines)
    return join(loft(rings), parts=[rings[1:4].reshape(-1, 3), rings[3:6].reshape(-1, 3)])


def _cube(rng: Generator) -> Solid:
    size = rng.uniform(0.025, 0.066) * rng.uniform(0.93, 1.07, 3)
    return block(size, rng.uniform(0.001, 0.006))


def _brick(rng: Generator) -> Solid:
    """A building block or a piece of foam, lower than any box that stands."""
    width = rng.uniform(0.03, 0.06)
    size = (width, width * rng.uniform(1.2, 2), min(width * rng.uniform(0.6, 1.1), 0.052))
    return block(size, rng.uniform(0.001, 0.007))


def _figure(rng: Generator) -> Solid:
    """Something that stands tall: a doll, a lamp, a mushroom or a drill on its foot."""
    foot = rng.uniform(0.05, 0.1)
    pieces = [bar(rng, foot * rng.uniform(1, 1.5), foot, rng.uniform(0.012, 0.04))]
    stem = rng.uniform(0.05, 0.14)
    pieces.append(ellipsoid(np.array([*rng.uniform(0.012, 0.035, 2), 0.6 * stem])))
    if rng.random() < 0.5:
        head = ellipsoid(rng.uniform(0.025, 0.05) * rng.uniform([1, 1, 0.5], [1.2, 1.2, 1.2]))
    else:
        head = bar(rng, rng.uniform(0.09, 0.18), *rng.uniform(0.025, 0.05, 2))
    return join(*pieces, head.moved((0, rng.uniform(0, 0.015), stem)))


def _teapot(rng: Generator) -> Solid:
    """A closed round pot with a knob, a spout and a handle."""
    radius = rng.uniform(0.045, 0.075)
    half_height = radius * rng.uniform(0.65, 1)
    angles = np.linspace(-np.pi / 2, np.pi / 2, 7)
    loop = np.c_[radius * (0.8 + 0.7 * np.cos(angles)), half_height * (1 + 0.55 * np.sin(angles))]
    spout = np.linspace([-0.7 * radius, 0.7 * half_height], [-1.6 * radius, 1.7 * half_height], 3)
    return join(
        ellipsoid(np.array([radius, radius, half_height])),
        ellipsoid(np.full(3, 0.01), sides=8).moved((0, 0, 1.9 * half_height)),
        sweep(loop, (0.007, 0.005), oval(8), pieces=3),
        sweep(spout, (0.009, 0.009), oval(8), pieces=1),
    )


def _slab(rng: Generator) -> Solid:
    """A sponge, telephone, book or bar of soap."""
    width = rng.uniform(0.04, 0.13)
    size = (width, width * rng.uniform(1.1, 2), rng.uniform(0.01, 0.034))
    return block(size, rng.uniform(0.002, 0.012), bevel=rng.uniform(0.001, 0.004))


def _ring(rng: Generator) -> Solid:
    """A ring or a hook, lying flat, sometimes on a block like a padlock's."""
    radius = rng.uniform(0.02, 0.06)
    angles = np.linspace(0, rng.uniform(1, 2) * np.pi, 15)
    half_widths = rng.uniform([0.005, 0.004], [0.013, 0.012])
    ring = sweep(radius * np.c_[np.cos(angles), np.sin(angles)], half_widths, oval(8, 3), pieces=6)
    ring = ring.moved((0, 0, half_widths[0]), LAY_FLAT)
    if rng.random() < 0.5:
        body = bar(rng, rng.uniform(0.03, 0.06), 2.3 * radius, rng.uniform(0.015, 0.035))
        return join(ring, body.moved((0, -0.01, 0)))
    return ring


def _cone(rng: Generator) -> Solid:
    """A cone or a pyramid."""
    radius = rng.uniform(0.025, 0.07)
    height = radius * rng.uniform(0.8, 2.2)
    return turn([(0, 0), (radius, 0), (0, height)], oval(int(rng.choice([3, 4, 20]))))


def _roll(rng: Generator) -> Solid:
    """A pen or a rolling pin on its side."""
    radius, length = rng.uniform(0.006, 0.022), rng.uniform(0.05, 0.12)
    path = np.c_[np.linspace(-length, length, 3), np.zeros(3)]
    return sweep(path, (radius, radius), oval(12, 2.5), pieces=1)


def _plate(rng: Generator) -> Solid:
    """A plate, lid or coaster."""
    radius, height = rng.uniform(0.04, 0.11), rng.uniform(0.009, 0.018)
    profile = [(0, 0), (0.7 * radius, 0), (radius, height - 0.003), (radius, height)]
    return turn([*profile, (0.68 * radius, 0.005), (0, 0.005)], oval(24))
