"""Runs of a law with a free-flying camera, scored against the simulator's truth."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from robot_stack.laws import resolve_law
from robot_stack.parallel import run_jobs
from robot_stack.teaching.pose_banks import random_light
from servoing.augmentation import occlude, perturb_mask
from servoing.control import MOVING, Law, Step
from servoing.model import ServoModel
from servoing.poses import PoseError, displaced, moved, pose_error, rescaled, turned, unit
from servoing.view import View
from simulation.camera import pinhole
from simulation.sensor import Noise
from simulation.shape import Shape
from simulation.studio import Light, Studio

DT = 1 / 30
STANDSTILL = 10  # steps in a row for which a law gives a reason not to move before its run ends


@dataclass(frozen=True)
class RunConditions:
    """What the camera and the segmentation give a law.

    Attributes:
        harsh: another light for each run, masks 2 px too large or small, 15% hidden, and 10% of depth missing.
        delay: steps by which frames are late.
    """

    use_depth: bool = True
    harsh: bool = False
    delay: int = 0
    size: tuple[int, int] = (320, 240)
    most_steps: int = 300


@dataclass(frozen=True, eq=False)
class Subject:
    name: str
    shape: Shape
    symmetry_deg: int


@dataclass(eq=False)
class Run:
    """`poses` are the true `camera_from_object` at each step; `goal` is what they are scored against."""

    subject: str
    symmetry_deg: int
    goal: np.ndarray
    poses: list[np.ndarray] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    def error_at(self, step: int) -> PoseError:
        return pose_error(self.poses[step], self.goal, self.symmetry_deg)

    @property
    def error(self) -> PoseError:
        return self.error_at(-1)

    @property
    def path_length(self) -> float:
        """Metres that the camera travelled."""
        return sum(float(np.linalg.norm(step.twist[:3])) * DT for step in self.steps[:-1])

    @property
    def arrived(self) -> bool:
        return self.steps[-1].done

    def within(self, metres: float, degrees: float) -> bool:
        return self.error.translation <= metres and self.error.rotation_deg <= degrees


class Flight:
    """A camera that follows twists exactly, over one subject."""

    def __init__(self, subject: Subject, conditions: RunConditions) -> None:
        self.subject, self.conditions = subject, conditions
        self.camera_matrix = pinhole(*conditions.size)
        self._studio = Studio()
        self._studio.show([subject.shape])

    def view(self, pose: np.ndarray, light: Light | None = None) -> View:
        """Without noise."""
        view = self._studio.render(pose, self.camera_matrix, self.conditions.size, light or Light())
        return View(view.rgb, view.mask, self.camera_matrix, view.depth)

    def run(self, law: Law, start: np.ndarray, goal: np.ndarray, seed: int) -> Run:
        """Step a law that has been reset until it says it is done, gives up, or runs out of steps."""
        rng, harsh = np.random.default_rng(seed), self.conditions.harsh
        light, noise = random_light(rng) if harsh else Light(), Noise(holes=0.1 if harsh else 0)
        mask_pixels, hidden_from = int(rng.choice([-2, 2])), rng.uniform(0, 2 * np.pi)
        run = Run(self.subject.name, self.subject.symmetry_deg, goal, [start])
        while True:
            rgb, mask, _, depth = self.view(run.poses[max(len(run.steps) - self.conditions.delay, 0)], light)
            assert depth is not None
            rgb, depth = noise.apply(rgb, depth, rng)
            if harsh:
                mask = occlude(perturb_mask(mask, mask_pixels, np.zeros(2)), 0.15, hidden_from)
            step = law.step(rgb, mask, self.camera_matrix, depth if self.conditions.use_depth else None, dt=DT)
            run.steps.append(step)
            gave_up = sum(step.reason != MOVING for step in run.steps[-STANDSTILL:]) == STANDSTILL
            if step.done or gave_up or len(run.steps) == self.conditions.most_steps:
                return run
            run.poses.append(moved(run.poses[-1], step.twist, DT))

    def __enter__(self) -> Flight:
        return self

    def __exit__(self, *_: object) -> None:
        self._studio.close()


@dataclass(frozen=True, eq=False)
class Trial:
    """One run to make. `goal` is what it is scored against; `seed` draws the noise."""

    subject: Subject
    start: np.ndarray
    goal: np.ndarray
    conditions: RunConditions
    seed: int


MakeLaw = Callable[[Trial], Law]
"""Gives a law that is ready for its first step."""


def plan(
    model: ServoModel, subjects: Sequence[Subject], starts: str, count: int, conditions: RunConditions, seed: int = 0
) -> list[Trial]:
    """The subjects take turns. The same seed gives the same starts.

    Without depth, size and distance cannot be told apart, so the goal is scaled by each subject's radius.
    """
    trials = []
    for number in range(count):
        subject, rng = subjects[number % len(subjects)], np.random.default_rng([seed, number])
        goal = model.goal if conditions.use_depth else rescaled(model.goal, subject.shape.radius / model.radius)
        trials.append(Trial(subject, draw_start(starts, goal, rng), goal, conditions, int(rng.integers(2**31))))
    return trials


def fly(make_law: MakeLaw, trials: Sequence[Trial], jobs: int | None = None) -> Iterator[Run]:
    return run_jobs(partial(_fly_one, make_law), trials, jobs)


def law_of(model: ServoModel, law: Any = "cascade", handover: bool = False) -> MakeLaw:
    """For anything that `resolve_law` takes. The law is told the model's goal, and nothing of the trial."""
    return partial(_ready_law, model, law, handover)


def _ready_law(model: ServoModel, law: Any, handover: bool, _: Trial) -> Law:
    controller = resolve_law(law, model, handover)
    controller.reset(model.goal)
    return controller


def _fly_one(make_law: MakeLaw, trial: Trial) -> Run:
    with Flight(trial.subject, trial.conditions) as flight:
        return flight.run(make_law(trial), trial.start, trial.goal, trial.seed)


def draw_start(kind: str, goal: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A pose with the object's origin in view.

    near: within ±30° of yaw, ±15° of tilt and roll, ±5 cm sideways and ±7 cm in depth.
    far: any yaw, ±30° of tilt and roll, and ±10 cm.
    basin: 4 to 6 cm and 12° to 18° away, each in any direction.
    """
    if kind == "basin":
        return start_at(goal, rng.uniform(0.04, 0.06), rng.uniform(12, 18), rng)
    yaw_deg, tilt_deg, reach = {"near": (30, 15, [0.05, 0.05, 0.07]), "far": (180, 30, [0.1, 0.1, 0.1])}[kind]
    pose = turned(goal, np.radians(rng.uniform(-yaw_deg, yaw_deg)))
    tilt, roll = np.radians(rng.uniform(-tilt_deg, tilt_deg, 2))
    pose = displaced(displaced(pose, [tilt, 0, 0], 0), [0, 0, roll], rng.uniform(-1, 1, 3) * reach)
    pose[2, 3] = max(pose[2, 3], goal[2, 3] / 2)
    pose[:2, 3] = pose[:2, 3].clip(-0.45 * pose[2, 3], 0.45 * pose[2, 3])
    return pose


def start_at(goal: np.ndarray, metres: float, degrees: float, rng: np.random.Generator) -> np.ndarray:
    """A pose with exactly that error, in random directions."""
    return displaced(goal, unit(rng.normal(size=3)) * np.radians(degrees), unit(rng.normal(size=3)) * metres)
