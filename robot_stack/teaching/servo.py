"""Teaching the servo a category from shapes: augment the meshes, render pose banks, and train every law on them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import batched, chain
from typing import Any, NamedTuple

import numpy as np

from robot_stack.errors import InputError
from robot_stack.parallel import run_jobs
from robot_stack.teaching.pose_banks import BankJob, pose_bank
from robot_stack.teaching.synthetic.mesh_augmentation import augment_mesh
from servoing.arrays import Pose
from servoing.cascade.training import train_cascade
from servoing.model import ServoModel
from servoing.paper.classifiers import ClassifierPair
from servoing.paper.training import GoalBank, by_goal, poses_for, train_goal
from servoing.pose_bank import Example, poses_around
from servoing.poses import ASYMMETRIC, GOAL_DISTANCE, GOAL_ELEVATION_DEG, ROUND, checked_pose, goal_ring, orbit_pose
from servoing.symmetry import SYMMETRIES_DEG, category_symmetry, support_function, symmetry_of
from simulation.generators import KINDS, generate
from simulation.shape import Shape

type Progress = Callable[[float], None]
type Member = tuple[Shape, int]
"""A shape of the category, and its symmetry in degrees."""

BUILTIN_SYMMETRY_DEG = {"cup": 360, "bottle": 180, "can": 180, "bowl": 0, "box": 180}
UNAUGMENTED_EVERY = 5  # one generated member in this many is left as it is
NEGATIVE_VIEWS = 4  # of each shape of another kind
SAME_HULL = 0.17  # radii by which the hulls of two shapes of one kind may differ
SAME_KIND_SHARE = 0.25  # of a generated kind's shapes that match members' hulls, at which it is the category itself
RENDERING_SHARE = 0.55  # of the time


class ServoBudget(NamedTuple):
    """How much to train on.

    Attributes:
        shapes, views: members to render, and views of each from all around.
        samples: for each of the cascade's stages.
        negatives: shapes of other kinds.
        paper_shapes: members for the paper's goals but the first, which gets all.
        paper_step_deg: the yaw between the goals that get the paper's laws.
        further_shapes: members that are seen from about the first goal only. Without depth, a shape's height must be
            guessed from its outline, and that takes many.
    """

    shapes: int
    views: int
    samples: int
    negatives: int
    paper_shapes: int
    paper_step_deg: int
    further_shapes: int = 0


QUICK = ServoBudget(shapes=140, views=14, samples=3600, negatives=90, paper_shapes=70, paper_step_deg=90)
MODERATE = ServoBudget(shapes=300, views=10, samples=4500, negatives=480, paper_shapes=100, paper_step_deg=60)
THOROUGH = ServoBudget(
    shapes=600, views=8, samples=6400, negatives=600, paper_shapes=150, paper_step_deg=60, further_shapes=1200
)


class _PoseBanks(NamedTuple):
    """The rendered views, as the trainers take them."""

    around: list[Example]
    near: list[Example]
    negatives: list[Example]
    by_paper_goal: list[GoalBank]


def teach_servo(
    shapes: Sequence[Shape],
    goal: Pose | None = None,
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
    _check_request(shapes, symmetry, kind)
    report = progress or (lambda _: None)
    rng = np.random.default_rng(0)
    members = _members(shapes, kind, effort.shapes + effort.further_shapes, rng)
    radius = float(np.median([shape.radius for shape, _ in members]))
    goal = _goal_for(radius, goal)
    if symmetry is None:
        symmetry = BUILTIN_SYMMETRY_DEG[kind] if kind else category_symmetry([own for _, own in members])
    members = [(shape, min(own, symmetry)) for shape, own in members]
    paper_goals = goal_ring(goal, effort.paper_step_deg)[: max(symmetry // effort.paper_step_deg, 1)]

    bank_jobs = _bank_jobs(members, _negatives(members, kind, effort.negatives), paper_goals, effort, rng)
    views = pose_bank(bank_jobs, jobs, scheduler, lambda share: report(RENDERING_SHARE * share))
    tasks = _training_tasks(_split_views(views, len(members), symmetry, effort), paper_goals, effort.samples)
    trained = []
    for result in run_jobs(_train, tasks, jobs):
        trained.append(result)
        report(1 - (1 - RENDERING_SHARE) * (1 - len(trained) / len(tasks)))
    without_depth, with_depth, *paper = trained
    pairs = tuple(ClassifierPair(*pair) for pair in batched(paper, 2, strict=True))
    return ServoModel(goal, symmetry, radius, with_depth, without_depth, pairs)


def builtin_servo(kind: str, *, jobs: int | None = None, progress: Progress | None = None) -> ServoModel:
    """A built-in category's model, from generated objects alone. Cups vary most, so they get most."""
    return teach_servo([], kind=kind, effort=THOROUGH if kind == "cup" else MODERATE, jobs=jobs, progress=progress)


def _check_request(shapes: Sequence[Shape], symmetry: int | None, kind: str | None) -> None:
    if symmetry is not None and symmetry not in SYMMETRIES_DEG:
        raise InputError(f"A symmetry is 0 (round), 90, 180 or 360 (none) degrees, not {symmetry}.")
    if kind is not None and kind not in BUILTIN_SYMMETRY_DEG:
        raise InputError(f'No category "{kind}" is built in. Choose from: {", ".join(BUILTIN_SYMMETRY_DEG)}.')
    if not shapes and kind is None:
        raise InputError("The servo learns from meshes. Give at least one; twenty of different shapes work well.")


def _goal_for(radius: float, given: Pose | None) -> Pose:
    if given is None:
        return orbit_pose(max(GOAL_DISTANCE, 2 * radius), GOAL_ELEVATION_DEG)
    goal = checked_pose(given)
    if np.linalg.norm(goal[:3, 3]) < radius:
        raise InputError(f"The goal is too near for objects {2 * radius:.2f} m across. Give it a larger distance.")
    return goal


def _members(shapes: Sequence[Shape], kind: str | None, total: int, rng: np.random.Generator) -> list[Member]:
    """The shapes, made up to `total` by augmented copies of them and, for a built-in kind, half by generated ones."""
    members = [(shape, symmetry_of(shape.vertices)) for shape in shapes]
    if shapes:
        for index in range(len(shapes), total // 2 if kind else total):
            shape, symmetry_deg = members[index % len(shapes)]
            members.append((augment_mesh(shape, rng), symmetry_deg))
    if kind:
        for seed in range(max(total - len(members), total // 2)):
            shape = generate(kind, seed)
            varied = augment_mesh(shape, rng) if seed % UNAUGMENTED_EVERY else shape
            members.append((varied, symmetry_of(shape.vertices)))
    return members


def _negatives(members: Sequence[Member], kind: str | None, count: int) -> list[Shape]:
    """Generated objects of other kinds. A new category may be much like one of those, which is then left out."""
    others = [other for other in KINDS if other != kind] + ["odd"]
    kinds = np.resize(others, count)
    shapes = [generate(str(other), seed) for seed, other in enumerate(kinds)]
    if kind:
        return shapes
    hulls = np.array([support_function(shape.vertices) for shape, _ in members])
    gaps = np.array([_gap_to_nearest(shape, hulls) for shape in shapes])
    kept = gaps > SAME_HULL
    for other in set(kinds) - {"odd"}:
        if np.quantile(gaps[kinds == other], SAME_KIND_SHARE) < SAME_HULL:
            kept[kinds == other] = False
    return [shape for shape, is_kept in zip(shapes, kept, strict=True) if is_kept]


def _gap_to_nearest(shape: Shape, hulls: np.ndarray) -> float:
    """In the shape's radii, to the most alike of some support functions."""
    differences = np.abs(hulls - support_function(shape.vertices)).max(axis=(1, 2))
    return float(differences.min() / shape.radius)


def _bank_jobs(
    members: Sequence[Member],
    negatives: Sequence[Shape],
    goals: Sequence[Pose],
    effort: ServoBudget,
    rng: np.random.Generator,
) -> list[BankJob]:
    """The members from all around and at the paper's goals, then the further members, then the negatives."""
    count = len(members) - effort.further_shapes
    all_goals_every = max(count // effort.paper_shapes, 1)
    jobs = []
    for index, (shape, symmetry_deg) in enumerate(members[:count]):
        own_goals = goals[:1] if index % all_goals_every else goals
        near = [pose for goal in own_goals for pose in poses_for(goal, rng)]
        jobs.append((shape, symmetry_deg, poses_around(goals[0], effort.views, rng) + near))
    jobs += [(shape, symmetry_deg, poses_for(goals[0], rng)) for shape, symmetry_deg in members[count:]]
    jobs += [(shape, ROUND, poses_around(goals[0], NEGATIVE_VIEWS, rng)) for shape in negatives]
    return jobs


def _split_views(views: list[list[Example]], members: int, symmetry: int, effort: ServoBudget) -> _PoseBanks:
    """Sort the renders of `_bank_jobs`."""
    count = members - effort.further_shapes
    around = [examples[: effort.views] for examples in views[:count]]
    at_goals = [examples[effort.views :] for examples in views[:count]]
    by_paper_goal = by_goal(at_goals)
    # An asymmetric object shows another image at each goal, and one regressor cannot be exact at them all.
    near = 2 * _flat(by_paper_goal[0]) if symmetry == ASYMMETRIC else _flat(at_goals)
    return _PoseBanks(_flat(around), near + _flat(views[count:members]), _flat(views[members:]), by_paper_goal)


def _training_tasks(banks: _PoseBanks, goals: Sequence[Pose], samples: int) -> list[Callable[..., Any]]:
    """The cascade without depth, which takes longest, and with it; then each goal's classifiers with and without."""
    tasks: list[Callable[..., Any]] = [
        partial(train_cascade, banks.around, banks.near, banks.negatives, use_depth=False, samples=samples),
        partial(train_cascade, banks.around, [], banks.negatives, use_depth=True, samples=samples),
    ]
    for goal, bank in zip(goals, banks.by_paper_goal, strict=True):
        tasks += [partial(train_goal, goal, bank, use_depth=use_depth) for use_depth in (True, False)]
    return tasks


def _flat(parts: Iterable[Sequence[Example]]) -> list[Example]:
    return list(chain.from_iterable(parts))


def _train(task: Callable[..., Any]) -> Any:
    return task(rng=np.random.default_rng(0))
