"""Teaching the servo a category from shapes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from robot_stack.errors import InputError
from robot_stack.parallel import run_jobs
from robot_stack.teaching.pose_banks import Sitting, pose_bank
from robot_stack.teaching.synthetic.mesh_augmentation import augment_meshes
from servoing.cascade.training import train_cascade
from servoing.model import ServoModel
from servoing.paper.training import by_goal, poses_for, train_goal
from servoing.pose_bank import Example, poses_around
from servoing.poses import ASYMMETRIC, GOAL_DISTANCE, GOAL_ELEVATION_DEG, checked_pose, goal_ring, orbit_pose
from servoing.symmetry import SYMMETRIES_DEG, category_symmetry, hull_of, symmetry_of
from simulation.generators import KINDS, generate
from simulation.shape import Shape

Progress = Callable[[float], None]

BUILTIN_SYMMETRY_DEG = {"cup": 360, "bottle": 180, "can": 180, "bowl": 0, "box": 180}
STRANGER_VIEWS = 4
ALIKE = 0.17  # radii by which the hulls of two shapes of one kind may differ
RENDERING = 0.55  # share of the time


class ServoBudget(NamedTuple):
    """How much to train on.

    Attributes:
        shapes, views: members to render, and views of each from all around.
        lessons: examples for each of the cascade's machines.
        strangers: shapes of other kinds.
        paper_step_deg: the turn between the goals that get the paper's laws.
        paper_shapes: members for those goals but the first, which gets all.
        further_shapes: members that are seen from about the first goal only. Without depth, a shape's height must be
            guessed from its outline, and that takes many.
    """

    shapes: int
    views: int
    lessons: int
    strangers: int
    paper_shapes: int
    paper_step_deg: int
    further_shapes: int = 0


QUICK = ServoBudget(shapes=140, views=14, lessons=3600, strangers=90, paper_shapes=70, paper_step_deg=90)
THOROUGH = ServoBudget(
    shapes=600, views=8, lessons=6400, strangers=600, paper_shapes=150, paper_step_deg=60, further_shapes=1200
)
MODERATE = ServoBudget(shapes=300, views=10, lessons=4500, strangers=480, paper_shapes=100, paper_step_deg=60)


def teach_servo(
    shapes: Sequence[Shape],
    goal: np.ndarray | None = None,
    symmetry: int | None = None,
    *,
    kind: str | None = None,
    effort: ServoBudget = QUICK,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> ServoModel:
    """Train every law from shapes that share the object frame. The same shapes give the same model.

    Args:
        goal: 4x4 `camera_from_object`; by default 62° up and 0.30 m away, or farther for a large object.
        symmetry: the category's, in degrees (0 round, 90, 180, 360 none); by default inferred from the shapes.
        kind: a built-in category that the shapes add to; they may then be none.
        jobs, scheduler: processes on this machine, and the address of a Dask cluster that renders instead of them.
        progress: called with the share that is done.
    """
    if symmetry is not None and symmetry not in SYMMETRIES_DEG:
        raise InputError(f"A symmetry is 0 (round), 90, 180 or 360 (none) degrees, not {symmetry}.")
    if kind is not None and kind not in BUILTIN_SYMMETRY_DEG:
        raise InputError(f'No category "{kind}" is built in. Choose from: {", ".join(BUILTIN_SYMMETRY_DEG)}.')
    if not shapes and kind is None:
        raise InputError("The servo learns from meshes. Give at least one; twenty of different shapes work well.")
    rng = np.random.default_rng(0)
    members = _members(shapes, kind, effort.shapes + effort.further_shapes, rng)
    radius = float(np.median([shape.radius for shape, _ in members]))
    goal = orbit_pose(max(GOAL_DISTANCE, 2 * radius), GOAL_ELEVATION_DEG) if goal is None else checked_pose(goal)
    if np.linalg.norm(goal[:3, 3]) < radius:
        raise InputError(f"The goal is too near for objects {2 * radius:.2f} m across. Give it a larger distance.")
    if symmetry is None:
        symmetry = BUILTIN_SYMMETRY_DEG[kind] if kind else category_symmetry([own for _, own in members])
    members = [(shape, min(own, symmetry)) for shape, own in members]
    report = progress or (lambda _: None)

    paper_goals = goal_ring(goal, effort.paper_step_deg)[: max(symmetry // effort.paper_step_deg, 1)]
    count = len(members) - effort.further_shapes
    sittings = _sittings(members[:count], paper_goals, effort, rng)
    sittings += [(shape, own, poses_for(goal, rng)) for shape, own in members[count:]]
    sittings += [(shape, 0, poses_around(goal, STRANGER_VIEWS, rng)) for shape in _strangers(members, kind, effort)]
    views = pose_bank(sittings, jobs, scheduler, lambda share: report(RENDERING * share))
    own, further, strangers = views[:count], _joined(views[count : len(members)]), _joined(views[len(members) :])
    bank = _joined([examples[: effort.views] for examples in own])
    paper_banks = by_goal([examples[effort.views :] for examples in own])
    near = _joined([examples[effort.views :] for examples in own])
    if symmetry == ASYMMETRIC:  # each goal shows another picture, and one machine cannot be exact at them all
        near = 2 * _joined(paper_banks[0])
    tasks: list[Callable[..., Any]] = [
        partial(train_cascade, bank, near + further, strangers, use_depth=False, lessons=effort.lessons),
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
        report(1 - (1 - RENDERING) * (1 - len(trained) / len(tasks)))
    without_depth, with_depth, *paper = trained
    pairs = tuple(zip(paper[::2], paper[1::2], strict=True))
    return ServoModel(goal, symmetry, radius, with_depth, without_depth, pairs)


def builtin_servo(kind: str, *, jobs: int | None = None, progress: Progress | None = None) -> ServoModel:
    """A built-in category's model, from generated objects alone. Cups vary most, so they get most."""
    return teach_servo([], kind=kind, effort=THOROUGH if kind == "cup" else MODERATE, jobs=jobs, progress=progress)


def _members(
    shapes: Sequence[Shape], kind: str | None, total: int, rng: np.random.Generator
) -> list[tuple[Shape, int]]:
    """The shapes with their symmetries, made up to `total` by variations of them and by generated ones."""
    given = [(shape, symmetry_of(shape.vertices)) for shape in shapes]
    share = max(len(given), total // 2 if kind else total) if given else 0
    members = given + [
        (augment_meshes(given[i % len(given)][0], rng), given[i % len(given)][1]) for i in range(len(given), share)
    ]
    for seed in range(max(total - share, total // 2)) if kind else ():
        shape = generate(str(kind), seed)
        members.append((augment_meshes(shape, rng) if seed % 5 else shape, symmetry_of(shape.vertices)))
    return members


def _sittings(
    members: Sequence[tuple[Shape, int]], goals: Sequence[np.ndarray], effort: ServoBudget, rng: np.random.Generator
) -> list[Sitting]:
    """Poses from all around, then those of the paper's goals: the first for every member, the others for some."""
    sittings, every = [], max(len(members) // effort.paper_shapes, 1)
    for index, (shape, symmetry_deg) in enumerate(members):
        close = [pose for goal in (goals[:1] if index % every else goals) for pose in poses_for(goal, rng)]
        sittings.append((shape, symmetry_deg, poses_around(goals[0], effort.views, rng) + close))
    return sittings


def _strangers(members: Sequence[tuple[Shape, int]], kind: str | None, effort: ServoBudget) -> list[Shape]:
    """Generated objects of other kinds. A new category may be much like one of those, which is then left out."""
    others = [other for other in KINDS if other != kind] + ["odd"]
    shapes = [generate(others[seed % len(others)], seed) for seed in range(effort.strangers)]
    if kind:
        return shapes
    hulls = np.array([hull_of(shape.vertices) for shape, _ in members])
    gaps = np.array([np.abs(hulls - hull_of(shape.vertices)).max(axis=(1, 2)).min() / shape.radius for shape in shapes])
    kinds = np.resize(others, len(shapes))
    alike = [other for other in set(kinds) - {"odd"} if np.quantile(gaps[kinds == other], 0.25) < ALIKE]
    return [shape for shape, other, gap in zip(shapes, kinds, gaps, strict=True) if other not in alike and gap > ALIKE]


def _joined(parts: Sequence[Sequence[Example]]) -> list[Example]:
    return [example for part in parts for example in part]


def _train(task: Callable[..., Any]) -> Any:
    return task(rng=np.random.default_rng(0))
