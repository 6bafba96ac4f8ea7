"""Seeded tables for an evaluation: one object of the category asked for, among objects of the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import get_args

import numpy as np

from robot_stack.errors import InputError
from robot_stack.files.meshes.read import Mesh, mesh_files, read_mesh
from robot_stack.files.scenes import Kind, Scene, SceneObject
from robot_stack.robot.description import Arm, read_arm
from robot_stack.scoring.episodes import TARGET, Episode
from robot_stack.simulated.placement import GRIP_ROOM, NoRoomError, lay_out, top_width
from simulation.bodies import drawn_texture

HELD_BY_BODY = ("bottle", "can", "box")
SURELY_TOO_WIDE = 0.004  # metres beyond the open hand
DRAWS = 50  # of the other objects, until they all fit on the table


@dataclass(frozen=True, eq=False)
class Stock:
    """The objects to draw from, by category. `size_spread` varies a mesh's scale by up to that share."""

    items: Mapping[str, Sequence[SceneObject]]
    meshes: Mapping[Path, Mesh] = field(default_factory=dict)
    size_spread: Mapping[Path, float] = field(default_factory=dict)

    @classmethod
    def generated(cls) -> Stock:
        return cls({kind: [SceneObject(generate=kind)] for kind in get_args(Kind)})

    @classmethod
    def from_folder(cls, folder: Path) -> Stock:
        """One subfolder of meshes for each category."""
        categories = sorted(path for path in folder.iterdir() if path.is_dir() and not path.name.startswith("."))
        if not categories:
            raise InputError(f"{folder} has no subfolders. Give it one for each category, such as cup/ and bottle/.")
        files = {category.name: [path.absolute() for path in mesh_files(category)] for category in categories}
        items = {name: [SceneObject(mesh=path) for path in paths] for name, paths in files.items()}
        return cls(items, {path: _light(read_mesh(path)) for paths in files.values() for path in paths})


@dataclass(frozen=True, eq=False)
class SceneSampler:
    """`settings` gives each scene its sensors, light, table and push."""

    stock: Stock
    arm: Arm = field(default_factory=read_arm)
    settings: Scene = field(default_factory=Scene)
    objects: int = 5

    def episodes(self, names: Sequence[str], count: int, seed: int) -> list[Episode]:
        """The names take turns, and so do the objects of each."""
        for name in names:
            if name not in self.stock.items:
                raise InputError(f'There is no "{name}" to put on the table. There are: {", ".join(self.stock.items)}.')
        episodes = []
        for number in range(count):
            name = names[number % len(names)]
            items = self.stock.items[name]
            episodes.append(self.episode(name, items[(seed + number // len(names)) % len(items)], seed + number))
        return episodes

    def episode(self, name: str, target: SceneObject | None, seed: int) -> Episode:
        """Without a target, the right outcome is `not_found`."""
        rng = np.random.default_rng([seed, 1])
        rivals = [items for category, items in self.stock.items.items() if category != name]
        for _ in range(DRAWS):
            objects = [self._varied(target, TARGET, rng)] if target else []
            while rivals and len(objects) < self.objects:
                items = rivals[rng.integers(len(rivals))]
                objects.append(self._varied(items[int(rng.integers(len(items)))], f"other{len(objects)}", rng))
            push = self.settings.push.model_copy(update={"id": TARGET}) if self.settings.push and target else None
            scene = self.settings.model_copy(update={"seed": seed, "objects": tuple(objects), "push": push})
            meshes = {item.mesh: self.stock.meshes[item.mesh] for item in objects if item.mesh}
            try:
                bodies, _ = lay_out(scene, self.arm, meshes)
            except NoRoomError:
                continue
            episode = Episode(name, scene, self.arm, ("delivered",) if target else ("not_found",), meshes)
            spare = self.arm.gripper.opening - top_width(bodies[0].shape)
            if target and name in HELD_BY_BODY and spare < GRIP_ROOM:
                return replace(episode, expected=("too_wide",) + ("delivered",) * (spare > -SURELY_TOO_WIDE))
            return episode
        raise InputError(f"{self.objects} of these objects do not fit within the arm's reach. Ask for fewer.")

    def _varied(self, item: SceneObject, name: str, rng: np.random.Generator) -> SceneObject:
        spread = self.stock.size_spread.get(item.mesh, 0.0) if item.mesh else 0.0
        return item.model_copy(update={"id": name, "scale": round(1 + rng.uniform(-spread, spread), 3)})


def _light(mesh: Mesh) -> Mesh:
    """With the texture as small as it will be drawn, so that many meshes fit in memory and travel quickly."""
    return mesh._replace(texture=drawn_texture(mesh.texture))
