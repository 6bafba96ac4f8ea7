"""Training a cascade from a pose bank.

A stage learns from frames that are about as wrong as the stage before it leaves them, so each view serves many times.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from servoing.augmentation import augment_view
from servoing.cascade.cloud_features import Cloud
from servoing.cascade.image_features import Picture
from servoing.cascade.kernel_model import ReducedSetSvm
from servoing.cascade.kernel_training import fit_classifier, fit_regression
from servoing.cascade.pose_estimator import STAGES, Cascade, Sight, facing, locate
from servoing.pose_bank import Example
from servoing.poses import ROUND, displaced, frame_at, nearest_twin, rescaled, turn_towards, turned, unit

# The largest standard deviations of a training frame's error: tilt and turn in degrees, and shift in radii.
ERRORS = {"upright": (14, 0, 0.2), "heading": (5, 0, 0.08), "fine": (3.5, 12, 0.05)}
DESIRED = (0.012, 6.0)  # metres and degrees from the goal within which the judge learns to accept a view
UNDESIRED = (0.022, 10.0)  # and beyond which it learns to refuse it
STRANGE = 0.35  # the stranger machine's output above which an object is refused: stopping for a member costs more


class TrainingSample(NamedTuple):
    """A view as the cascade sees it, with its true pose and the object's radius in the sight's unit of length."""

    sight: Sight
    pose: np.ndarray
    symmetry_deg: int
    radius: float
    metre: float


def train_cascade(
    bank: Sequence[Example],
    near: Sequence[Example],
    strangers: Sequence[Example],
    *,
    use_depth: bool,
    lessons: int,
    rng: np.random.Generator,
) -> Cascade:
    """Fit every machine.

    Args:
        bank: views from all around.
        near: more views from about the goals, for the last stage without depth, which needs many.
        strangers: views of objects that are not of the category.
        lessons: examples for each stage; views are reused, worn differently, to make them up.
    """
    members = prepare(bank, lessons, use_depth, rng)
    others = prepare(strangers, min(2 * len(strangers), lessons // 2), use_depth, rng)
    close = [] if use_depth else prepare(near, min(2 * len(near), 2 * lessons), use_depth, rng, clean_share=0.75)
    harmonics = np.array(sorted({360 // lesson.symmetry_deg for lesson in members if lesson.symmetry_deg}), int)
    coarse, upright, heading, fine = machines = tuple(
        fit_regression(*examples(stage, members + close if stage == "fine" else members, harmonics, rng), rng)
        for stage in STAGES
    )
    judge = _fit_judge(members[: lessons // 3] + close[: lessons // 6], fine, rng)
    stranger = _fit_stranger(members[: 2 * len(others)], others, machines, harmonics, rng)
    return Cascade(coarse, upright, heading, fine, judge, stranger, harmonics)


def prepare(
    bank: Sequence[Example], count: int, use_depth: bool, rng: np.random.Generator, clean_share: float = 0.35
) -> list[TrainingSample]:
    """`count` lessons, less those in which wear leaves nothing to see."""
    lessons = []
    for index in np.resize(rng.permutation(len(bank)), count).tolist():
        example = bank[index]
        view, instance = augment_view(example, rng, clean_share), example.instance
        if view and (cloud := Cloud.of(view)):
            sight, metre = (cloud, 1.0) if use_depth else (Picture.of(view), 1 / instance.radius)
            symmetry_deg = instance.symmetry_deg if _shows_turn(cloud, example) else ROUND
            pose = rescaled(example.camera_from_object, metre)
            pose = nearest_twin(pose, facing(pose), symmetry_deg)
            lessons.append(TrainingSample(sight, pose, symmetry_deg, instance.radius * metre, metre))
    if not lessons:
        raise ValueError("The objects cannot be seen from the goal. Check their size, and the goal's distance.")
    return lessons


def _shows_turn(cloud: Cloud, example: Example) -> bool:
    """False if, say, the handle is hidden. Such a view is taught as round: a guess would chase a missing handle."""
    pose, instance = example.camera_from_object, example.instance
    x, y, z = pose[:3, :3].T @ (cloud.points - pose[:3, 3:])
    return bool(np.mean((np.hypot(x, y) > 1.12 * instance.waist) & (z > 0.006 - instance.height)) > 0.005)


def examples(
    stage: str, lessons: Sequence[TrainingSample], harmonics: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """One stage's features and targets."""
    features, targets = [], []
    for lesson in lessons:
        frame = _starting_frame(stage, lesson, rng)
        described, spread = lesson.sight.describe(frame)
        up, origin = lesson.pose[:3, 2], lesson.pose[:3, 3]
        target = [up @ frame[:3, :3], lesson.sight.encode(frame, spread, origin)]
        if stage == "heading":
            shown = harmonics * lesson.symmetry_deg % 360 == 0 if lesson.symmetry_deg else 0
            waves = np.exp(1j * harmonics * turn_towards(facing(lesson.pose), lesson.pose)) * shown
            target.append(waves.view(float))
        if stage == "fine":
            target.append(np.array([turn_towards(frame, lesson.pose) if lesson.symmetry_deg else 0]))
        features.append(described)
        targets.append(np.concatenate(target))
    return np.array(features), np.array(targets)


def _starting_frame(stage: str, lesson: TrainingSample, rng: np.random.Generator) -> np.ndarray:
    if stage == "coarse":
        roll = rng.uniform(-np.pi, np.pi) if rng.random() < 0.15 else rng.normal(0, 0.2)
        return turned(lesson.sight.first_frame(), roll)
    tilt_deg, turn_deg, shift = np.multiply(ERRORS[stage], rng.uniform(0.15, 1))
    frame = displaced(lesson.pose, np.radians(rng.normal(0, tilt_deg, 3)), rng.normal(0, shift * lesson.radius, 3))
    if stage != "fine" or lesson.symmetry_deg == ROUND:
        return facing(frame)
    return turned(frame_at(frame[:3, 3], frame[:3, 2], lesson.pose[:3, 0]), np.radians(rng.normal(0, turn_deg)))


def _fit_judge(lessons: Sequence[TrainingSample], fine: ReducedSetSvm, rng: np.random.Generator) -> ReducedSetSvm:
    """Each view is described once from a goal that it meets and once from one that it misses."""
    features = []
    for lesson in lessons:
        near = rng.random(2) * DESIRED
        far = rng.random(2) * UNDESIRED * rng.choice([1, 1, 4, 8])
        wrong = rng.integers(2)
        far[wrong] = UNDESIRED[wrong] * (1 + min(rng.exponential(1.2), 6))
        for metres, degrees in (near, far):
            axis = rng.normal(size=3)
            if lesson.symmetry_deg == ROUND:
                axis -= (axis @ lesson.pose[:3, 2]) * lesson.pose[:3, 2]
            shift = unit(rng.normal(size=3)) * metres * lesson.metre
            features.append(lesson.sight.describe(displaced(lesson.pose, unit(axis) * np.radians(degrees), shift))[0])
    described = np.array(features)
    spread = np.zeros((len(fine.mean), 1), np.float32)  # the fine stage has no use for size, but distance shows in it
    spread[0] = 0.2 / described[::2, 0].std()
    return fit_classifier(described, np.tile([-1, 1], len(lessons)), rng, np.hstack([fine.projection, spread]))


def _fit_stranger(
    members: Sequence[TrainingSample],
    others: Sequence[TrainingSample],
    machines: tuple[ReducedSetSvm, ...],
    harmonics: np.ndarray,
    rng: np.random.Generator,
) -> ReducedSetSvm:
    features = np.array([locate(lesson.sight, machines, harmonics)[-1] for lesson in (*members, *others)])
    machine = fit_classifier(features, np.repeat([-1, 1], [len(members), len(others)]), rng)
    machine.weights[-1] -= STRANGE
    return machine
