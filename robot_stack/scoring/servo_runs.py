"""Runs of a control law with a free-flying camera, scored against the simulator's truth."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np

from robot_stack.laws import LawSpec, resolve_law
from robot_stack.parallel import run_jobs
from robot_stack.teaching.pose_banks import random_light
from servoing.arrays import Pose
from servoing.augmentation import occlude, perturb_mask
from servoing.control import MOVING, Law, Step
from servoing.model import ServoModel
from servoing.poses import PoseError, displaced, moved, nearest_equivalent, pose_error, rescaled, turned, unit
from servoing.view import View
from simulation.camera import pinhole
from simulation.sensor import Noise
from simulation.shape import Shape
from simulation.studio import Light, Studio

DT = 1 / 30  # seconds between frames, by default
STANDSTILL_STEPS = 10  # in a row, for which a law gives a reason not to move before its run ends
HARSH_MASK_PIXELS = 2
HARSH_OCCLUDED_SHARE = 0.15
HARSH_HOLE_SHARE = 0.1
# The greatest yaw and tilt in degrees, and shift along the camera's axes in metres.
START_RANGES = {"near": (30, 15, (0.05, 0.05, 0.07)), "far": (180, 30, (0.1, 0.1, 0.1))}
BASIN_METRES, BASIN_DEG = (0.04, 0.06), (12, 18)
MAX_START_RAY = 0.45  # tangent of the origin's angle from the optical axis, which keeps it in view


@dataclass(frozen=True)
class RunConditions:
    """What the camera and the segmentation give a law. Masks are the simulator's true ones unless `harsh` spoils them.

    Attributes:
        harsh: another light for each run, masks 2 px too large or small, 15% occluded, and 10% of depth missing.
        delay: steps by which frames are late.
        size: (width, height) in pixels.
        dt: seconds between frames.
    """

    use_depth: bool = True
    harsh: bool = False
    delay: int = 0
    size: tuple[int, int] = (320, 240)
    max_steps: int = 300
    dt: float = DT


@dataclass(frozen=True, eq=False)
class Subject:
    """An object to servo to, and the symmetry in degrees that its score allows for."""

    name: str
    shape: Shape
    symmetry_deg: int


@dataclass(frozen=True, eq=False)
class ServoTrial:
    """One run to make. `start` and `goal` are 4x4 `camera_from_object`; `seed` draws the noise."""

    subject: Subject
    start: Pose
    goal: Pose
    conditions: RunConditions
    seed: int


type MakeLaw = Callable[[ServoTrial], Law]
"""Gives a law that is ready for its first step."""


@dataclass(eq=False)
class ServoRun:
    """`poses` are the true `camera_from_object` at each step, `dt` seconds apart; they are scored against `goal`."""

    subject: str
    symmetry_deg: int
    goal: Pose
    dt: float
    poses: list[Pose] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    def error_at(self, step: int) -> PoseError:
        """The true error at a step."""
        return pose_error(self.poses[step], self.goal, self.symmetry_deg)

    @property
    def error(self) -> PoseError:
        """The true error at the end."""
        return self.error_at(-1)

    @property
    def path_length(self) -> float:
        """Metres that the camera travelled."""
        return sum(float(np.linalg.norm(step.twist[:3])) * self.dt for step in self.steps[:-1])

    @property
    def arrived(self) -> bool:
        """Whether the law claimed to have arrived, rightly or not."""
        return self.steps[-1].done

    def within(self, metres: float, degrees: float) -> bool:
        """Whether it truly ended that near to the goal."""
        return self.error.translation <= metres and self.error.rotation_deg <= degrees


class Flight:
    """A camera that follows twists exactly, over one subject."""

    def __init__(self, subject: Subject, conditions: RunConditions) -> None:
        self.subject = subject
        self.conditions = conditions
        self.camera_matrix = pinhole(*conditions.size)
        self._studio = Studio()
        self._studio.show([subject.shape])

    def view(self, pose: Pose, light: Light | None = None) -> View:
        """The noiseless view from a 4x4 `camera_from_object`."""
        view = self._studio.render(pose, self.camera_matrix, self.conditions.size, light or Light())
        return View(view.rgb, view.mask, self.camera_matrix, view.depth)

    def run(self, law: Law, start: Pose, goal: Pose, seed: int) -> ServoRun:
        """Step a law that has been reset until it says it is done, gives up, or runs out of steps."""
        conditions = self.conditions
        capture = self._sensor(np.random.default_rng(seed))
        run = ServoRun(self.subject.name, self.subject.symmetry_deg, goal, conditions.dt, [start])
        standstill = 0
        while True:
            seen_from = run.poses[max(len(run.steps) - conditions.delay, 0)]
            step = law.step(*capture(seen_from), dt=conditions.dt)
            run.steps.append(step)
            standstill = 0 if step.reason == MOVING else standstill + 1
            if step.done or standstill == STANDSTILL_STEPS or len(run.steps) == conditions.max_steps:
                return run
            run.poses.append(moved(run.poses[-1], step.twist, conditions.dt))

    def _sensor(self, rng: np.random.Generator) -> Callable[[Pose], View]:
        """What the law is given from each pose, with faults that are drawn once for the run."""
        harsh = self.conditions.harsh
        light = random_light(rng) if harsh else Light()
        noise = Noise(holes=HARSH_HOLE_SHARE if harsh else 0)
        mask_pixels = int(rng.choice([-HARSH_MASK_PIXELS, HARSH_MASK_PIXELS]))
        occluded_from = rng.uniform(0, 2 * np.pi)

        def capture(pose: Pose) -> View:
            rgb, mask, camera_matrix, depth = self.view(pose, light)
            assert depth is not None
            rgb, depth = noise.apply(rgb, depth, rng)
            if harsh:
                mask = occlude(perturb_mask(mask, mask_pixels, np.zeros(2)), HARSH_OCCLUDED_SHARE, occluded_from)
            return View(rgb, mask, camera_matrix, depth if self.conditions.use_depth else None)

        return capture

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._studio.close()


def plan(
    model: ServoModel, subjects: Sequence[Subject], starts: str, count: int, conditions: RunConditions, seed: int = 0
) -> list[ServoTrial]:
    """`count` trials from "basin", "near" or "far" starts. The subjects take turns; one seed gives the same starts.

    Without depth, size and distance cannot be told apart, so the goal is scaled by each subject's radius.
    """
    trials = []
    for number in range(count):
        subject = subjects[number % len(subjects)]
        rng = np.random.default_rng([seed, number])
        goal = model.goal if conditions.use_depth else rescaled(model.goal, subject.shape.radius / model.radius)
        trials.append(ServoTrial(subject, draw_start(starts, goal, rng), goal, conditions, int(rng.integers(2**31))))
    return trials


def fly(make_law: MakeLaw, trials: Sequence[ServoTrial], jobs: int | None = None) -> Iterator[ServoRun]:
    """Run each trial with a new law, in order, on `jobs` processes."""
    return run_jobs(partial(_fly_one, make_law), trials, jobs)


def law_of(model: ServoModel, law: LawSpec = "cascade", handover: bool = False) -> MakeLaw:
    """For anything that `resolve_law` takes. The law is told the model's goal, and nothing of the trial."""
    return partial(_ready_law, model, law, handover)


def trial_views(trial: ServoTrial, runs: Sequence[ServoRun]) -> tuple[View, View, list[View]]:
    """Noiseless views from the start, from the goal that is nearest to the first run's end, and from each run's end."""
    goal = nearest_equivalent(trial.goal, runs[0].poses[-1], trial.subject.symmetry_deg)
    with Flight(trial.subject, trial.conditions) as flight:
        return flight.view(trial.start), flight.view(goal), [flight.view(run.poses[-1]) for run in runs]


def draw_start(kind: str, goal: Pose, rng: np.random.Generator) -> Pose:
    """A "basin", "near" or "far" start, with the object's origin in view."""
    if kind == "basin":
        return start_at(goal, rng.uniform(*BASIN_METRES), rng.uniform(*BASIN_DEG), rng)
    yaw_deg, tilt_deg, reach = START_RANGES[kind]
    pose = turned(goal, np.radians(rng.uniform(-yaw_deg, yaw_deg)))
    tilt, roll = np.radians(rng.uniform(-tilt_deg, tilt_deg, 2))
    pose = displaced(pose, [tilt, 0, 0], 0)
    pose = displaced(pose, [0, 0, roll], rng.uniform(-1, 1, 3) * np.array(reach))
    pose[2, 3] = max(pose[2, 3], goal[2, 3] / 2)
    sideways = MAX_START_RAY * pose[2, 3]
    pose[:2, 3] = pose[:2, 3].clip(-sideways, sideways)
    return pose


def start_at(goal: Pose, metres: float, degrees: float, rng: np.random.Generator) -> Pose:
    """A pose with exactly that error, in random directions."""
    return displaced(goal, unit(rng.normal(size=3)) * np.radians(degrees), unit(rng.normal(size=3)) * metres)


def _ready_law(model: ServoModel, law: LawSpec, handover: bool, _: ServoTrial) -> Law:
    controller = resolve_law(law, model, handover)
    controller.reset(model.goal)
    return controller


def _fly_one(make_law: MakeLaw, trial: ServoTrial) -> ServoRun:
    with Flight(trial.subject, trial.conditions) as flight:
        return flight.run(make_law(trial), trial.start, trial.goal, trial.seed)
