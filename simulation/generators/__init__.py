"""Seeded household objects of real sizes, with textures and convex collision pieces."""

from collections.abc import Callable

import numpy as np

from simulation.generators.distractors import odd
from simulation.generators.packages import bottle, box, can
from simulation.generators.primitives import Solid
from simulation.generators.unusual import decoy, shallow_bowl, square_box, squat_bottle, stout_cup, tall_can
from simulation.generators.vessels import bowl, cup
from simulation.shape import Shape
from simulation.textures import LOOKS, object_texture

__all__ = ["KINDS", "LOOKS", "generate"]

Builder = Callable[[np.random.Generator], Solid]

# Each kind's usual and unusual builder, and how often it is plain, patterned and labelled.
_RECIPES: dict[str, tuple[Builder, Builder, tuple[float, float, float]]] = {
    "cup": (cup, stout_cup, (0.5, 0.25, 0.25)),
    "bottle": (bottle, squat_bottle, (0.15, 0.1, 0.75)),
    "can": (can, tall_can, (0.08, 0.12, 0.8)),
    "bowl": (bowl, shallow_bowl, (0.55, 0.4, 0.05)),
    "box": (box, square_box, (0.1, 0.1, 0.8)),
    "odd": (odd, decoy, (0.45, 0.35, 0.2)),
}
KINDS = tuple(_RECIPES)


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
    build, build_unusual, look_shares = _RECIPES[kind]
    form_rng, look_rng = np.random.default_rng([KINDS.index(kind), seed]).spawn(2)
    usual_look = str(look_rng.choice(LOOKS, p=look_shares))
    solid = (build_unusual if unusual else build)(form_rng)
    solid = solid.moved((0, 0, -solid.vertices[:, 2].max()))
    texture = object_texture(look_rng, look or usual_look)
    return Shape(solid.vertices, solid.faces, solid.uv, texture, solid.parts)
