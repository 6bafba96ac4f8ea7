"""Teaching the servo a category from shapes."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from robot_stack.errors import InputError
from robot_stack.parallel import run_jobs
from robot_stack.teaching.pose_banks import Sitting, pose_bank, varied
from servoing.cascade.stages import Cascade
from servoing.cascade.training import train_cascade
from servoing.model import ServoModel
from servoing.pose_bank import Example, poses_around
from servoing.poses import checked_pose, default_goal
from servoing.symmetry import SYMMETRIES_DEG, category_symmetry, symmetry_of
from simulation.generators import KINDS, generate
from simulation.shape import Shape

Progress = Callable[[float], None]

BUILTIN_SYMMETRY_DEG = {"cup": 360, "bottle": 180, "can": 180, "bowl": 0, "box": 180}
STRANGER_VIEWS = 4


class Effort(NamedTuple):
    """Shapes to render, views of each, examples for each machine, and shapes of other kinds."""

    shapes: int
    views: int
    lessons: int
    strangers: int


QUICK = Effort(shapes=140, views=16, lessons=4500, strangers=100)
THOROUGH = Effort(shapes=700, views=8, lessons=10_000, strangers=250)


def teach_servo(
    shapes: Sequence[Shape],
    goal: np.ndarray | None = None,
    symmetry: int | None = None,
    *,
    kind: str | None = None,
    effort: Effort = QUICK,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> ServoModel:
    """Train every law from shapes that share the object frame. The same shapes give the same model.

    Args:
        goal: 4x4 `camera_from_object`; by default 0.30 m away and 62° up.
        symmetry: the category's, in degrees (0 round, 90, 180, 360 none); by default inferred from the shapes.
        kind: a built-in category that the shapes add to; they may then be none.
        progress: called with the share that is done.
    """
    goal = default_goal() if goal is None else checked_pose(goal)
    if symmetry is not None and symmetry not in SYMMETRIES_DEG:
        raise InputError(f"A symmetry is 0 (round), 90, 180 or 360 (none) degrees, not {symmetry}.")
    if kind is not None and kind not in BUILTIN_SYMMETRY_DEG:
        raise InputError(f'No category "{kind}" is built in. Choose from: {", ".join(BUILTIN_SYMMETRY_DEG)}.')
    if not shapes and kind is None:
        raise InputError("The servo learns from meshes. Give at least one; twenty of different shapes work well.")
    rng = np.random.default_rng(0)
    members = _members(shapes, kind, effort.shapes, rng)
    if symmetry is None:
        symmetry = BUILTIN_SYMMETRY_DEG[kind] if kind else category_symmetry([own for _, own in members])
    others = [other for other in KINDS if other != kind] + ["odd"]
    sittings: list[Sitting] = [
        *((shape, min(own, symmetry), poses_around(goal, effort.views, rng)) for shape, own in members),
        *(
            (generate(others[seed % len(others)], seed), 0, poses_around(goal, STRANGER_VIEWS, rng))
            for seed in range(effort.strangers)
        ),
    ]
    report, rendered = progress or (lambda _: None), count(1)
    views = pose_bank(sittings, jobs, lambda: report(0.3 * next(rendered) / len(sittings)))
    bank, strangers = _joined(views[: len(members)]), _joined(views[len(members) :])
    cascades = []
    for cascade in run_jobs(_train, [(bank, strangers, depth, effort.lessons) for depth in (True, False)], jobs):
        cascades.append(cascade)
        report(0.3 + 0.35 * len(cascades))
    return ServoModel(goal, symmetry, float(np.median([shape.radius for shape, _ in members])), *cascades)


def builtin_servo(kind: str, *, jobs: int | None = None, progress: Progress | None = None) -> ServoModel:
    """A built-in category's model, from generated objects alone."""
    return teach_servo([], kind=kind, effort=THOROUGH, jobs=jobs, progress=progress)


def _members(
    shapes: Sequence[Shape], kind: str | None, total: int, rng: np.random.Generator
) -> list[tuple[Shape, int]]:
    """The shapes with their symmetries, made up to `total` by variations of them and by generated ones."""
    given = [(shape, symmetry_of(shape.vertices)) for shape in shapes]
    share = max(len(given), total // 2 if kind else total) if given else 0
    members = given + [
        (varied(given[i % len(given)][0], rng), given[i % len(given)][1]) for i in range(len(given), share)
    ]
    for seed in range(max(total - share, total // 2)) if kind else ():
        shape = generate(str(kind), seed)
        members.append((varied(shape, rng) if seed % 2 else shape, symmetry_of(shape.vertices)))
    return members


def _joined(parts: Sequence[list[Example]]) -> list[Example]:
    return [example for part in parts for example in part]


def _train(job: tuple[list[Example], list[Example], bool, int]) -> Cascade:
    bank, strangers, use_depth, lessons = job
    return train_cascade(bank, strangers, use_depth=use_depth, lessons=lessons, rng=np.random.default_rng(0))
