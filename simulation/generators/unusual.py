"""Hard examples: each kind's rarer members, and hard negatives that resemble a kind and are none of the five."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from simulation.generators.distractors import bar, ellipsoid, yaw
from simulation.generators.packages import bottle, box, can
from simulation.generators.primitives import Solid, block, join, loft, oval, sometimes, turn
from simulation.generators.vessels import bowl, cup

SIDES = 20


def stout_cup(rng: Generator) -> Solid:
    """Thick-walled, small or large, and often with a drink in it."""
    solid = cup(rng, extra_wall=rng.uniform(0, 0.009), filled=sometimes(rng, 0.35, 0.2, 0.7))
    widening = rng.choice([0.8, 0.88, 1, 1.15])
    return solid.moved(matrix=np.diag([widening, widening, rng.uniform(0.85, 1.05)]))


def squat_bottle(rng: Generator) -> Solid:
    """As low as a tall can."""
    return _resized(bottle(rng), rng.uniform(0.85, 1.3), rng.uniform(0.12, 0.19))


def tall_can(rng: Generator) -> Solid:
    """As high as a small bottle."""
    return _resized(can(rng), rng.uniform(0.9, 1.1), rng.uniform(0.13, 0.24))


def shallow_bowl(rng: Generator) -> Solid:
    """Nearly a plate."""
    return _resized(bowl(rng), rng.uniform(0.85, 1.2), rng.uniform(0.032, 0.048))


def square_box(rng: Generator) -> Solid:
    """Nearly as thick as it is wide, like a carton of milk or of tea."""
    solid = box(rng)
    size = rng.uniform([0.055, 0.07, 0.1], [0.07, 0.1, 0.24])
    return solid.moved(matrix=np.diag(size / np.ptp(solid.vertices, axis=0)))


def _resized(solid: Solid, widening: float, height: float) -> Solid:
    return solid.moved(matrix=np.diag([widening, widening, height / np.ptp(solid.vertices[:, 2])]))


def hard_negative(rng: Generator) -> Solid:
    """An apple or pepper, a lump, a large ball, a pile of bricks, a trainer or boot, a spool or a power tool."""
    families = (_apple, _apple, _apple, _lump, _lump, _large_ball, _pile, _footwear, _footwear, _spool, _gadget)
    return families[rng.integers(len(families))](rng).centred()


def _apple(rng: Generator) -> Solid:
    """Squarer than a ball, with shoulders round a hollow for the stalk, and sometimes lobes."""
    radius = rng.uniform(0.026, 0.052)
    half_height = radius * rng.uniform(0.72, 1.2)
    out, up = np.roll(oval(28, rng.uniform(2.1, 3.1)), 7, axis=0)[:15].T
    hollow = rng.uniform(0.1, 0.45) * np.exp(-((out / rng.uniform(0.25, 0.45)) ** 2)) * (up > 0)
    profile = np.c_[radius * abs(out) * (1 + rng.uniform(0, 0.16) * up), half_height * (1 + up - hollow)]
    azimuths = np.linspace(0, 2 * np.pi, SIDES, endpoint=False)
    lobe_depth = rng.uniform(0, 0.05)
    lobe_count = int(rng.integers(2, 6))
    lobes = 1 + lobe_depth * np.cos(lobe_count * azimuths)
    lean = Rotation.from_euler("x", rng.normal(0, 0.08)).as_matrix()
    return turn(profile, oval(SIDES) * lobes[:, None]).moved(matrix=lean)


def _lump(rng: Generator) -> Solid:
    """A stone, a potato or a soft toy: a few rounded masses run together."""
    size = rng.uniform(0.025, 0.06)
    masses = [ellipsoid(size * rng.uniform(0.7, 1.3, 3), rng.uniform(-0.2, 0.3))]
    for _ in range(rng.integers(0, 4)):
        offset = size * rng.uniform([-0.6, -0.6, 0], [0.6, 0.6, 1.6])
        masses.append(ellipsoid(size * rng.uniform(0.35, 0.85, 3), sides=12).moved(offset))
    return join(*masses)


def _large_ball(rng: Generator) -> Solid:
    return ellipsoid(rng.uniform(0.045, 0.085) * np.array([1, 1, rng.uniform(0.8, 1)]), sides=24)


def _pile(rng: Generator) -> Solid:
    """Toy bricks, askew on each other."""
    bricks, level = [], 0.0
    for _ in range(rng.integers(2, 5)):
        size = rng.uniform([0.025, 0.03, 0.015], [0.05, 0.11, 0.035])
        x, y = rng.uniform(-0.015, 0.015, 2)
        bricks.append(block(size, 0.001).moved((x, y, level), yaw(rng.uniform(0, np.pi))))
        level += size[2]
    return join(*bricks)


def _footwear(rng: Generator) -> Solid:
    """A rounded toe and a shaft with a sloping mouth, which alone shows from behind."""
    length, width, height = rng.uniform([0.22, 0.08, 0.08], [0.31, 0.11, 0.2])
    mouth = oval(SIDES, rng.uniform(2, 2.6)) * [width * rng.uniform(0.3, 0.45), length * rng.uniform(0.16, 0.25)]
    slope = rng.uniform(-0.1, 0.45) * mouth[:, 1] - rng.uniform(0, 0.5) * abs(mouth[:, 0])
    floor = height - rng.uniform(0.3, 0.85) * height
    outside = [(0, 0, 0), (1.1, 0, 0), (1.15, 0.4 * height, 0), (1, height, 1)]  # scale, height, share of the slope
    inside = [(0.82, height, 1), (0.8, floor, 0), (0, floor, 0)]
    shaft = loft(np.array([np.c_[mouth * scale, z + tilt * slope] for scale, z, tilt in [*outside, *inside]]))
    toe = ellipsoid(np.array([width / 2, 0.42 * length, rng.uniform(0.022, 0.036)]), taper=0.2)
    instep = ellipsoid(np.array([0.4 * width, 0.24 * length, height * rng.uniform(0.25, 0.42)]))
    return join(shaft, toe.moved((0, 0.36 * length, 0)), instep.moved((0, 0.2 * length, 0)))


def _gadget(rng: Generator) -> Solid:
    """A drill or a hair dryer on its side: a thick head and a foot across a grip."""
    length, height = rng.uniform([0.08, 0.04], [0.15, 0.07])
    grip = bar(rng, length, *rng.uniform(0.028, 0.045, 2))
    head, foot = (bar(rng, reach, rng.uniform(0.035, 0.06), height) for reach in rng.uniform([0.1, 0.04], [0.19, 0.1]))
    across = yaw(np.pi / 2 + rng.uniform(-0.3, 0.3))
    head = head.moved((rng.uniform(0, 0.04), length / 2, 0), across)
    return join(grip, head, foot.moved((0, -length / 2, 0), across))


def _spool(rng: Generator) -> Solid:
    """A reel, a candlestick or a dumb-bell on its end: two wide ends on a thin stem."""
    foot, head, stem, height = rng.uniform([0.03, 0.02, 0.007, 0.05], [0.055, 0.05, 0.014, 0.16])
    ends = [bar(rng, 2 * radius, 2 * radius, rng.uniform(0.008, 0.025)) for radius in (foot, head)]
    return join(ends[0], turn([(stem, 0), (stem, height)], oval(12)), ends[1].moved((0, 0, height)))
