"""Seeded episodes in which the hardware misbehaves, or somebody interferes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.fetching.trials import FIRST_SEED, graspable, stock
from robot_stack.files.scenes import Fault, Misplacement, Scene, SceneObject, Sensors
from robot_stack.robot.description import Box, read_arm
from robot_stack.scoring.episodes import TARGET, Episode
from robot_stack.scoring.scene_sampler import SceneSampler

PHASES = {"servo": 1.2, "grasp": 0.5, "carry": 2.5}  # and about how many seconds each lasts
REFUSED = ("fault", "unreachable", "not_found", "lost")
PAINTS = {"red": (200, 30, 30), "blue": (30, 60, 200), "green": (40, 160, 60), "yellow": (230, 210, 40)}

type Draw = Callable[[np.random.Generator], dict[str, Any]]


def episodes(count: int, seed: int, draw: Draw, also_right: tuple[str, ...] = ()) -> list[Episode]:
    """Tables as in `fetch`, each with the scene's keys that `draw` gives. `keep_out` goes to the arm."""
    changed = []
    for episode in graspable(SceneSampler(stock()), count, seed):
        keys = draw(np.random.default_rng([episode.scene.seed, 2]))
        arm = episode.arm.model_copy(update={"keep_out": keys.pop("keep_out", ())})
        scene = episode.scene.model_copy(update=keys)
        changed.append(replace(episode, scene=scene, arm=arm, expected=episode.expected + also_right))
    return changed


def at_any_time(rng: np.random.Generator, kind: str, phases: dict[str, float] = PHASES, **keys: Any) -> Fault:
    when = str(rng.choice(list(phases)))
    return Fault(kind=kind, when=when, after=rng.uniform(0, phases[when]), **keys)


def frozen(rng: np.random.Generator) -> dict[str, Any]:
    kind = str(rng.choice(["frozen_camera", "frozen_picture"]))
    return {"faults": (at_any_time(rng, kind, {"start": 3.0, **PHASES}),)}


def misplaced(rng: np.random.Generator) -> dict[str, Any]:
    """In half the tables the height is off, and in the others the tilt."""
    if rng.random() < 0.5:
        return {"misplaced": Misplacement(tilt_deg=3)}
    height = rng.choice([-0.03, 0.03])
    return {"misplaced": Misplacement(table=height, tray=height * rng.integers(2))}


def no_force(rng: np.random.Generator) -> dict[str, Any]:
    return {"faults": (Fault(kind="no_force"),), "sensors": Sensors(empty_gap=0.0016)}


def cupboard(rng: np.random.Generator) -> dict[str, Any]:
    """Over the far part of the table, along all or a part of it."""
    middle, width = rng.uniform(-0.25, 0.15), rng.uniform(0.5, 1.2)
    front, underside = rng.uniform(0.44, 0.62), rng.uniform(0.45, 0.65)
    box = Box(x=(front, front + 0.35), y=(middle - width / 2, middle + width / 2), z=(underside, underside + 0.6))
    return {"obstacles": (box,)}


def declared_cupboard(rng: np.random.Generator) -> dict[str, Any]:
    keys = cupboard(rng)
    return keys | {"keep_out": keys["obstacles"]}


def hand(rng: np.random.Generator) -> dict[str, Any]:
    """Over the object at any time up to the descent, or on the tray up to the lift."""
    if rng.random() < 0.5:
        return {"faults": (at_any_time(rng, "hand_over_object", {"servo": 2.2}, ids=(TARGET,)),)}
    return {"faults": (at_any_time(rng, "hand_on_tray", PHASES | {"carry": 0.3}),)}


def askew(rng: np.random.Generator) -> dict[str, Any]:
    return {"sensors": Sensors(hand_eye_error=0.02, hand_eye_error_deg=5)}


def swaps(count: int, seed: int) -> list[Episode]:
    """Two cups, bottles, cans or bowls of one shape and two colours, which change places at any time."""
    drawn = []
    for number in range(FIRST_SEED + seed, FIRST_SEED + seed + count):
        rng, kind = np.random.default_rng(number), ("cup", "bottle", "can", "bowl")[number % 4]
        wanted, other = map(str, rng.choice(list(PAINTS), 2, replace=False))
        twins = [
            SceneObject(id=name, generate=kind, seed=number, colour=PAINTS[colour])
            for name, colour in ((TARGET, wanted), ("other", other))
        ]
        swap = at_any_time(rng, "swap", {"start": 4.0, "servo": 2.2, "grasp": 0.6, "carry": 5.0}, ids=(TARGET, "other"))
        scene = Scene(seed=number, objects=twins, faults=(swap,))
        drawn.append(Episode(f"{wanted} {kind}", scene, read_arm(), ("delivered", "too_wide", "dropped", *REFUSED)))
    return drawn
