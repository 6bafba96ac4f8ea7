"""Seeded tables for an evaluation: one object of the category asked for, among objects of the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

import numpy as np

from robot_stack.errors import InputError
from robot_stack.files.meshes.read import Mesh, mesh_files, read_mesh
from robot_stack.files.scenes import Kind, Scene, SceneObject
from robot_stack.robot.description import Arm, read_arm
from robot_stack.scoring.episodes import TARGET, Episode
from robot_stack.simulated.faults import HAND_FAULTS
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
    """`settings` gives each scene all but its objects. A push or a fault goes to the object asked for."""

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
            scene = self._scene(seed, objects, has_target=target is not None)
            meshes = {item.mesh: self.stock.meshes[item.mesh] for item in objects if item.mesh}
            try:
                bodies, _ = lay_out(scene, self.arm, meshes)
            except NoRoomError:
                continue
            expected = self._right_outcomes(name, top_width(bodies[0].shape)) if target else ("not_found",)
            return Episode(name, scene, self.arm, expected + _excuses(scene, self.arm), meshes)
        raise InputError(f"{self.objects} of these objects do not fit within the arm's reach. Ask for fewer.")

    def _scene(self, seed: int, objects: Sequence[SceneObject], has_target: bool) -> Scene:
        settings, ids = self.settings, tuple(item.id for item in objects)
        push = settings.push.model_copy(update={"id": TARGET}) if settings.push and has_target else None
        faults = tuple(
            fault.model_copy(update={"ids": ids[: len(fault.ids)]})
            for fault in settings.faults
            if len(fault.ids) <= len(ids)
        )
        return settings.model_copy(update={"seed": seed, "objects": tuple(objects), "push": push, "faults": faults})

    def _right_outcomes(self, name: str, width: float) -> tuple[str, ...]:
        spare = self.arm.gripper.opening - width
        if name not in HELD_BY_BODY or spare >= GRIP_ROOM:
            return ("delivered",)
        return ("too_wide", "delivered") if spare > -SURELY_TOO_WIDE else ("too_wide",)

    def _varied(self, item: SceneObject, name: str, rng: np.random.Generator) -> SceneObject:
        spread = self.stock.size_spread.get(item.mesh, 0.0) if item.mesh else 0.0
        return item.model_copy(update={"id": name, "scale": round(1 + rng.uniform(-spread, spread), 3)})


def _excuses(scene: Scene, arm: Arm) -> tuple[str, ...]:
    """The outcomes that are right as well, since the scene has faults or takes space from the arm."""
    kinds = {fault.kind for fault in scene.faults} - {"no_force"}
    if scene.obstacles or arm.keep_out or kinds & {*HAND_FAULTS, "swap"}:
        return "fault", "unreachable", "not_found", "lost"
    return ("fault",) if kinds else ()


def _light(mesh: Mesh) -> Mesh:
    """With the texture as small as it will be drawn, so that many meshes fit in memory and travel quickly."""
    return mesh._replace(texture=drawn_texture(mesh.texture))
