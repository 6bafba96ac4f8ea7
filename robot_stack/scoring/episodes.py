"""One seeded fetch in the simulator, and its verdict."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from robot_stack.files.scenes import Scene
from robot_stack.library.library import ObjectLibrary
from robot_stack.robot.description import Arm
from robot_stack.scoring.truth import Truth, truth_of
from robot_stack.simulated.placement import Meshes
from robot_stack.simulated.robot import SimulatedRobot
from robot_stack.task.fetch import fetch
from robot_stack.task.result import Result

TARGET = "target"  # the id of the object asked for
UPRIGHT_DEG = 15
UNDISTURBED = 0.02  # metres


@dataclass(frozen=True, eq=False)
class Episode:
    """`expected` holds the outcomes that are right. It holds data and no paths, so any machine can run it."""

    name: str
    scene: Scene
    arm: Arm
    expected: tuple[str, ...] = ("delivered",)
    meshes: Meshes = field(default_factory=dict)

    @property
    def command(self) -> str:
        return f"find a {self.name}"


@dataclass(frozen=True)
class Verdict:
    """`cause` is None for a success. `wall_seconds` leaves out rendering and setting up the scene."""

    name: str
    seed: int
    outcome: str
    reason: str
    cause: str | None
    attempts: int
    robot_seconds: float
    wall_seconds: float
    law: str | None = None


def run_episode(
    episode: Episode, library: ObjectLibrary, law: Any = "cascade", task: Callable[..., Result] = fetch
) -> Verdict:
    with SimulatedRobot(episode.scene, episode.arm, meshes=episode.meshes) as robot:
        started = time.perf_counter()
        result = task(episode.command, robot, library, law=law)
        wall = time.perf_counter() - started - robot.camera.seconds
        pushed = episode.scene.push.by if episode.scene.push else 0.0
        cause = cause_of_failure(result.outcome, episode.expected, truth_of(robot), pushed)
    seconds = round(sum(result.seconds.values()), 2), round(wall, 2)
    return Verdict(
        episode.name, episode.scene.seed, result.outcome, result.reason, cause, result.attempts, *seconds, result.law
    )


def cause_of_failure(outcome: str, expected: tuple[str, ...], truth: Truth, pushed: float = 0.0) -> str | None:
    """The worst thing that went wrong, or None. The scene itself moved the target by `pushed` metres."""
    objects, on_tray = truth["objects"], truth["delivered"]
    if set(on_tray) - {TARGET}:
        return "wrong object"
    if outcome == "delivered" and (TARGET not in on_tray or objects[TARGET]["tilt_deg"] > UPRIGHT_DEG):
        return "false delivery"
    if truth["touched_obstacle"]:
        return "contact"
    if outcome not in expected:
        return outcome
    for name, fate in objects.items():
        may_move = pushed if name == TARGET else 0.0
        if name == TARGET and outcome in ("delivered", "fault"):  # after a fault it may be in the hand
            may_move = float("inf")
        if fate["moved"] > may_move + UNDISTURBED or fate["tilt_deg"] > UPRIGHT_DEG:
            return "disturbed"
    return None
