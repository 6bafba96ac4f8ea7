"""The meshes that come with pybullet: third-party shapes that played no part in the design."""

import numpy as np
import trimesh

from benchmarks.on_table.trials import Item
from simulation.bullet import STOCK_MODELS
from simulation.shape import Shape
from simulation.textures import random_colour

TOYS = ("bunny", "duck", "teddy2_VHACD_CHs", "lego/lego", "soccerball", "stone")
SOLIDS = 24
LONGEST = (0.06, 0.18)  # metres, to which a toy or solid is scaled
MUGS = 5  # copies, of which the benchmark varies the size


def stock_items() -> list[Item]:
    """One mug, some toys and some of the random solids, in plain colours."""
    rng = np.random.default_rng(0)
    names = [*TOYS, *(f"random_urdfs/{n:03}/{n:03}" for n in range(SOLIDS))]
    misc = [Item("misc", name, _shape(name, rng.uniform(*LONGEST), rng)) for name in names]
    return misc + [Item("cup", "mug", _shape("objects/mug", 0.12, rng), size_is_assumed=True) for _ in range(MUGS)]


def _shape(name: str, longest: float, rng: np.random.Generator) -> Shape:
    mesh = trimesh.load_mesh(STOCK_MODELS / f"{name}.obj", skip_materials=True)
    vertices = (mesh.vertices - [*mesh.bounds.mean(axis=0)[:2], mesh.bounds[1, 2]]) * longest / mesh.extents.max()
    return Shape(vertices, mesh.faces, np.zeros((len(vertices), 2)), np.array([[random_colour(rng)]], np.uint8))
