"""Seeded household objects of real sizes, with textures and convex collision pieces."""

import numpy as np

from simulation.generators.decoys import decoy
from simulation.generators.odd import odd
from simulation.generators.packages import bottle, box, can
from simulation.generators.vessels import bowl, cup
from simulation.shape import Shape
from simulation.textures import LOOKS, object_texture

__all__ = ["DECOY", "KINDS", "LOOKS", "generate"]

DECOY = "decoy"  # not a kind to put in a scene: near misses, for teaching a recogniser where a kind ends

# Each kind's builder, and how often it is plain, patterned and labelled.
_RECIPES = {
    "cup": (cup, (0.5, 0.25, 0.25)),
    "bottle": (bottle, (0.15, 0.1, 0.75)),
    "can": (can, (0.08, 0.12, 0.8)),
    "bowl": (bowl, (0.55, 0.4, 0.05)),
    "box": (box, (0.1, 0.1, 0.8)),
    "odd": (odd, (0.45, 0.35, 0.2)),
    DECOY: (decoy, (0.45, 0.35, 0.2)),
}
KINDS = tuple(kind for kind in _RECIPES if kind != DECOY)


def generate(kind: str, seed: int, look: str | None = None) -> Shape:
    """An object of `kind` in the object frame; its form depends on the seed alone.

    Args:
        kind: one of KINDS, or DECOY. An "odd" object is none of the others.
        seed: the built-in models are trained on seeds below 1,000,000.
        look: one of LOOKS, or None to let the seed choose.
    """
    if kind not in _RECIPES:
        raise ValueError(f'Cannot generate a "{kind}". Choose from: {", ".join(KINDS)}.')
    if look is not None and look not in LOOKS:
        raise ValueError(f'No look is called "{look}". Choose from: {", ".join(LOOKS)}.')
    build, look_shares = _RECIPES[kind]
    form_rng, look_rng = np.random.default_rng([list(_RECIPES).index(kind), seed]).spawn(2)
    usual_look = str(look_rng.choice(LOOKS, p=look_shares))
    solid = build(form_rng)
    solid = solid.moved((0, 0, -solid.vertices[:, 2].max()))
    texture = object_texture(look_rng, look or usual_look)
    return Shape(solid.vertices, solid.faces, solid.uv, texture, solid.parts)
