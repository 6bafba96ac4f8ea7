"""Teaching the servo a category from shapes."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from robot_stack.errors import InputError
from robot_stack.parallel import run_jobs
from robot_stack.teaching.pose_banks import Sitting, paper_pose_banks, pose_bank, varied
from servoing.cascade.training import train_cascade
from servoing.model import ServoModel
from servoing.paper.training import train_goal
from servoing.pose_bank import Example, poses_around
from servoing.poses import GOAL_DISTANCE, GOAL_ELEVATION_DEG, checked_pose, goal_ring, orbit_pose
from servoing.symmetry import SYMMETRIES_DEG, category_symmetry, symmetry_of
from simulation.generators import KINDS, generate
from simulation.shape import Shape

Progress = Callable[[float], None]

BUILTIN_SYMMETRY_DEG = {"cup": 360, "bottle": 180, "can": 180, "bowl": 0, "box": 180}
STRANGER_VIEWS = 4


class Effort(NamedTuple):
    """How much to train on.

    Attributes:
        shapes, views: members to render, and views of each from all around.
        lessons: examples for each of the cascade's machines.
        strangers: shapes of other kinds.
        paper_shapes, paper_step_deg: members for the paper's laws, and the turn between the goals that get them.
    """

    shapes: int
    views: int
    lessons: int
    strangers: int
    paper_shapes: int
    paper_step_deg: int


QUICK = Effort(shapes=140, views=14, lessons=3600, strangers=90, paper_shapes=70, paper_step_deg=90)
THOROUGH = Effort(shapes=600, views=8, lessons=6400, strangers=240, paper_shapes=200, paper_step_deg=60)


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
        goal: 4x4 `camera_from_object`; by default 62° up and 0.30 m away, or farther for a large object.
        symmetry: the category's, in degrees (0 round, 90, 180, 360 none); by default inferred from the shapes.
        kind: a built-in category that the shapes add to; they may then be none.
        progress: called with the share that is done.
    """
    if symmetry is not None and symmetry not in SYMMETRIES_DEG:
        raise InputError(f"A symmetry is 0 (round), 90, 180 or 360 (none) degrees, not {symmetry}.")
    if kind is not None and kind not in BUILTIN_SYMMETRY_DEG:
        raise InputError(f'No category "{kind}" is built in. Choose from: {", ".join(BUILTIN_SYMMETRY_DEG)}.')
    if not shapes and kind is None:
        raise InputError("The servo learns from meshes. Give at least one; twenty of different shapes work well.")
    rng = np.random.default_rng(0)
    members = _members(shapes, kind, effort.shapes, rng)
    radius = float(np.median([shape.radius for shape, _ in members]))
    goal = orbit_pose(max(GOAL_DISTANCE, 2 * radius), GOAL_ELEVATION_DEG) if goal is None else checked_pose(goal)
    if np.linalg.norm(goal[:3, 3]) < radius:
        raise InputError(f"The goal is too near for objects {2 * radius:.2f} m across. Give it a larger distance.")
    if symmetry is None:
        symmetry = BUILTIN_SYMMETRY_DEG[kind] if kind else category_symmetry([own for _, own in members])
    members = [(shape, min(own, symmetry)) for shape, own in members]
    report = progress or (lambda _: None)

    bank, strangers = _views_all_around(members, kind, goal, effort, rng, jobs, lambda share: report(0.2 * share))
    paper_goals = goal_ring(goal, effort.paper_step_deg)[: max(symmetry // effort.paper_step_deg, 1)]
    some = members[:: max(len(members) // effort.paper_shapes, 1)]
    paper_banks = paper_pose_banks(some, paper_goals, rng, jobs)
    near = _joined([views for paper_bank in paper_banks for views in paper_bank])
    tasks = [
        partial(train_cascade, bank, near, strangers, use_depth=False, lessons=effort.lessons),
        partial(train_cascade, bank, [], strangers, use_depth=True, lessons=effort.lessons),
        *(
            partial(train_goal, paper_goal, paper_bank, use_depth=use_depth)
            for paper_goal, paper_bank in zip(paper_goals, paper_banks, strict=True)
            for use_depth in (True, False)
        ),
    ]
    trained = []
    for result in run_jobs(_train, tasks, jobs):
        trained.append(result)
        report(0.6 + 0.4 * len(trained) / len(tasks))
    without_depth, with_depth, *paper = trained
    pairs = tuple(zip(paper[::2], paper[1::2], strict=True))
    return ServoModel(goal, symmetry, radius, with_depth, without_depth, pairs)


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


def _views_all_around(
    members: Sequence[tuple[Shape, int]],
    kind: str | None,
    goal: np.ndarray,
    effort: Effort,
    rng: np.random.Generator,
    jobs: int | None,
    report: Progress,
) -> tuple[list[Example], list[Example]]:
    """Of the members, and of generated objects of other kinds."""
    others = [other for other in KINDS if other != kind] + ["odd"]
    sittings: list[Sitting] = [(shape, own, poses_around(goal, effort.views, rng)) for shape, own in members]
    for seed in range(effort.strangers):
        sittings.append((generate(others[seed % len(others)], seed), 0, poses_around(goal, STRANGER_VIEWS, rng)))
    rendered = count(1)
    views = pose_bank(sittings, jobs, lambda: report(next(rendered) / len(sittings)))
    return _joined(views[: len(members)]), _joined(views[len(members) :])


def _joined(parts: Sequence[list[Example]]) -> list[Example]:
    return [example for part in parts for example in part]


def _train(task: Callable[..., Any]) -> Any:
    return task(rng=np.random.default_rng(0))
