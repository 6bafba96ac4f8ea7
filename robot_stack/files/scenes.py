"""Scene files: what stands on the simulated table, and how imperfect the sensors are."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from robot_stack.files.config import read_yaml
from robot_stack.robot.description import MAX_BOXES, Box, Place, Settings

MAX_OBJECTS = 50
Kind = Literal["cup", "bottle", "can", "bowl", "box", "odd"]
Phase = Literal["start", "servo", "grasp", "carry"]
FaultKind = Literal[
    "frozen_camera",
    "frozen_picture",
    "other_clock",
    "stamped_on_arrival",
    "no_depth",
    "unaligned_depth",
    "no_force",
    "stuck_gripper",
    "protective_stop",
    "hand_over_object",
    "hand_on_tray",
    "swap",
]
FAULT_IDS = {"hand_over_object": 1, "swap": 2}  # how many objects a fault names; the others name none
Level = Annotated[int, Field(ge=0, le=255)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]


class SceneObject(Settings):
    id: str | None = None
    mesh: Path | None = None
    generate: Kind | None = None
    seed: Seed | None = None
    look: Literal["plain", "patterned", "labelled"] | None = None
    colour: tuple[Level, Level, Level] | None = None
    scale: Annotated[float, Field(gt=0)] = 1.0
    up: Literal["y", "z"] | None = None
    mass: Annotated[float, Field(ge=0.001, le=20)] | None = None
    xy: tuple[Place, Place] | None = None
    yaw_deg: float | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.mesh is None) == (self.generate is None):
            raise ValueError("give either mesh or generate")
        return self


class Sensors(Settings):
    depth_noise: Annotated[float, Field(ge=0, le=0.05)] = 0.0015
    depth_holes: Annotated[float, Field(ge=0, le=1)] = 0.01
    colour_noise: Annotated[float, Field(ge=0, le=100)] = 2.0
    depth_scale: Annotated[float, Field(ge=0.001, le=5000)] = 1.0
    frame_rate: Annotated[float, Field(ge=0.1, le=60)] | None = None
    delay: Annotated[float, Field(ge=0, le=1)] = 0.0
    hand_eye_error: Annotated[float, Field(ge=0, le=0.05)] = 0.0
    hand_eye_error_deg: Annotated[float, Field(ge=0, le=20)] = 0.0
    joint_offset_deg: Annotated[float, Field(ge=0, le=5)] = 0.0
    empty_gap: Annotated[float, Field(ge=0, le=0.02)] = 0.0


class Lighting(Settings):
    direction: tuple[float, float, Annotated[float, Field(gt=0)]] = (0.3, 0.4, 1.0)
    colour: tuple[Level, Level, Level] = (255, 255, 255)
    brightness: Annotated[float, Field(ge=0, le=3)] = 1.0


class Push(Settings):
    """Somebody slides an object, `after` seconds into the first servo."""

    id: str
    by: Annotated[float, Field(gt=0, le=0.3)] = 0.05
    after: Annotated[float, Field(ge=0)] = 0.3


class Fault(Settings):
    """Something goes wrong, `after` seconds into the phase `when`, and stays so."""

    kind: FaultKind
    when: Phase = "start"
    after: Annotated[float, Field(ge=0)] = 0.0
    ids: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _names_its_objects(self) -> Self:
        needed = FAULT_IDS.get(self.kind, 0)
        if len(self.ids) != needed or len(set(self.ids)) != needed:
            raise ValueError(f"{self.kind} takes {needed} different ids")
        return self


class Misplacement(Settings):
    """Metres by which the table and the tray are higher than the arm file says, and the tilt of both."""

    table: Annotated[float, Field(ge=-0.3, le=0.3)] = 0.0
    tray: Annotated[float, Field(ge=-0.3, le=0.3)] = 0.0
    tilt_deg: Annotated[float, Field(ge=-30, le=30)] = 0.0


class Scene(Settings):
    """docs/fetching.md explains each key. By default the table holds one of each built-in category."""

    seed: Seed = 0
    objects: Annotated[tuple[SceneObject, ...], Field(max_length=MAX_OBJECTS)] = tuple(
        SceneObject(id=kind, generate=kind) for kind in ("cup", "bottle", "can", "bowl", "box")
    )
    sensors: Sensors = Sensors()
    light: Lighting = Lighting()
    table: Literal["wood", "plain", "chequered", "speckled"] = "wood"
    push: Push | None = None
    obstacles: Annotated[tuple[Box, ...], Field(max_length=MAX_BOXES)] = ()
    misplaced: Misplacement = Misplacement()
    faults: Annotated[tuple[Fault, ...], Field(max_length=MAX_OBJECTS)] = ()

    @property
    def ids(self) -> list[str]:
        """An object without an id is known by its number, from 1."""
        return [str(number) if item.id is None else item.id for number, item in enumerate(self.objects, 1)]

    @model_validator(mode="after")
    def _ids_are_sound(self) -> Self:
        if repeated := [name for name, count in Counter(self.ids).items() if count > 1]:
            raise ValueError(f'two objects have the id "{repeated[0]}"')
        named = [("faults", name) for fault in self.faults for name in fault.ids]
        if self.push:
            named.append(("push", self.push.id))
        for key, name in named:
            if name not in self.ids:
                raise ValueError(f'{key}: no object has the id "{name}". Choose from: {", ".join(self.ids)}')
        return self


def read_scene(path: Path | str) -> Scene:
    """Read a scene file; its meshes are found relative to it."""
    scene, folder = read_yaml(Path(path), Scene), Path(path).parent
    objects = tuple(
        item.model_copy(update={"mesh": folder / _portable(item.mesh)}) if item.mesh else item for item in scene.objects
    )
    return scene.model_copy(update={"objects": objects})


def _portable(path: Path) -> str:
    return os.path.expanduser(str(path).replace("\\", "/"))  # noqa: PTH111 (Path's fails on a name such as "~old")
