"""Seeded household objects of real sizes, with textures and convex collision pieces."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simulation.generators.distractors import distractor
from simulation.generators.packages import bottle, box, can
from simulation.generators.primitives import Solid
from simulation.generators.unusual import hard_negative, shallow_bowl, square_box, squat_bottle, stout_cup, tall_can
from simulation.generators.vessels import bowl, cup
from simulation.shape import Shape
from simulation.textures import LOOKS, object_texture

__all__ = ["KINDS", "LOOKS", "generate"]

type Builder = Callable[[np.random.Generator], Solid]


class _KindGenerator(NamedTuple):
    usual: Builder
    unusual: Builder
    look_shares: tuple[float, float, float]  # how often it has each of LOOKS


# The order seeds each kind's random numbers.
_GENERATORS = {
    "cup": _KindGenerator(cup, stout_cup, (0.5, 0.25, 0.25)),
    "bottle": _KindGenerator(bottle, squat_bottle, (0.15, 0.1, 0.75)),
    "can": _KindGenerator(can, tall_can, (0.08, 0.12, 0.8)),
    "bowl": _KindGenerator(bowl, shallow_bowl, (0.55, 0.4, 0.05)),
    "box": _KindGenerator(box, square_box, (0.1, 0.1, 0.8)),
    "odd": _KindGenerator(distractor, hard_negative, (0.45, 0.35, 0.2)),
}
KINDS = tuple(_GENERATORS)


def generate(kind: str, seed: int, look: str | None = None, unusual: bool = False) -> Shape:
    """An object of `kind` in the object frame; its form depends on the seed alone.

    Args:
        kind: one of KINDS. An "odd" object is none of the others.
        seed: the built-in models are trained on seeds below 1,000,000.
        look: one of LOOKS, or None to let the seed choose.
        unusual: a rare form, which shows a recogniser where the kind ends.
    """
    if kind not in KINDS:
        raise ValueError(f'Cannot generate a "{kind}". Choose from: {", ".join(KINDS)}.')
    if look is not None and look not in LOOKS:
        raise ValueError(f'No look is called "{look}". Choose from: {", ".join(LOOKS)}.')
    generator = _GENERATORS[kind]
    form_rng, look_rng = np.random.default_rng([KINDS.index(kind), seed]).spawn(2)
    usual_look = str(look_rng.choice(LOOKS, p=generator.look_shares))
    build = generator.unusual if unusual else generator.usual
    solid = build(form_rng)
    top = float(solid.vertices[:, 2].max())
    solid = solid.moved((0, 0, -top))
    texture = object_texture(look_rng, look or usual_look)
    return Shape(solid.vertices, solid.faces, solid.uv, texture, solid.parts)
