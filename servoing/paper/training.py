"""Training the paper's three classifiers for one goal.

A classifier that only separates the goal from the rest need not slope towards the goal, and the laws follow its slope.
So each is a soft-margin SVM with one more term in its loss: at every example, the twist of eq. 17 should lead to the
goal. That twist is linear in the machine's coefficients, so the problem stays convex.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from servoing.augmentation import augment_view
from servoing.interaction import damped_hessian, image_interaction
from servoing.paper.canvas import Canvas
from servoing.paper.classifiers import GoalClassifiers
from servoing.paper.costs import ExemplarCost, KernelCost, LinearCost
from servoing.paper.glyphs import DAMPING, soft_glyph
from servoing.paper.plans import Plans
from servoing.pog import Pog
from servoing.pose_bank import Example
from servoing.poses import displaced, nearest_twin, offset, pose_of, rotation_by, unit

TOLERANCE = np.repeat([0.025, np.radians(10)], 3)  # metres and radians; errors below are in these units
DESIRED = 0.55  # examples nearer than this are the desired class, and those beyond 1 the rest
SATURATION = 1.2  # error beyond which the laws are asked for a direction more than a distance
STEERING = 30.0  # weight of the twist's miss against the hinge loss
EMPHASIS = np.array([2, 2, 1.5, 1, 1, 1.5])  # of each miss; the rest is lost unless the object is centred
RISE = 1.0  # of the score, from the goal to a sideways error of 1
RIDGE = {"linear": 1e-3, "kernel": 1e-5}
WIDTH = 0.5  # gamma times the mean squared distance between glyphs
SUPPORT_VECTORS = 300
EXEMPLARS = 60
CALIBRATION = 0.003  # C of the logistic regression; a looser mix sets exemplars against each other
# Each view gives four examples by turning the camera, which needs no rendering: metres of pan, and degrees of roll.
TURNS = ((0.002, 1), (0.006, 4), (0.014, 7), (0.03, 8))
SPREADS = ((6, 0.015), (14, 0.035))  # degrees, and metres of depth, of the views besides the goal's
VALIDATION = 5  # one instance in this many calibrates the exemplars instead of training them


class Problem(NamedTuple):
    """For n examples and p coefficients: score = scores @ p, and the law's correction = steers @ p."""

    scores: np.ndarray  # (n, p)
    steers: np.ndarray  # (n, 6, p)
    penalty: np.ndarray  # (p, p)


def poses_for(goal: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """What to render of each instance: the goal first, then a pose near it and one at the edge of the basin."""
    return [goal] + [
        displaced(goal, np.radians(rng.normal(0, degrees, 3)), unit(goal[:3, 3]) * rng.normal(0, metres))
        for degrees, metres in SPREADS
    ]


def by_goal(bank: Sequence[Sequence[Example]]) -> list[list[Sequence[Example]]]:
    """Each goal's bank, from each instance's views of `poses_for` one goal after another. Some may end early."""
    each = 1 + len(SPREADS)
    starts = range(0, max(map(len, bank)), each)
    return [[views[start : start + each] for views in bank if len(views) > start] for start in starts]


def train_goal(
    goal: np.ndarray,
    bank: Sequence[Sequence[Example]],
    *,
    use_depth: bool,
    rng: np.random.Generator,
    steering: float = STEERING,
) -> GoalClassifiers:
    """`bank` holds each instance's views from `poses_for`. With `steering` 0 the machines are plain SVMs."""
    goal_views = [views[0].view for views in bank]
    canvas = Plans.around(goal_views, goal) if use_depth else Canvas.around(goal_views)
    pogs, errors, owners = _examples(goal, canvas, bank, rng)
    glyphs = np.array([soft_glyph(features) for features in pogs])
    sizes = np.linalg.norm(errors.reshape(-1, 2, 3), axis=2).max(axis=1)
    labels = (sizes > 1).astype(float) - (sizes < DESIRED)
    wanted = errors / np.sqrt(1 + np.square(sizes / SATURATION))[:, None]
    chosen = rng.choice(len(glyphs), min(SUPPORT_VECTORS, len(glyphs)), replace=False)
    linear, kernel, wanted, gamma, curvature = _problems(goal, canvas, glyphs, wanted, chosen)
    support = glyphs[chosen].reshape(len(chosen), -1)

    *coefficients, bias = _fit(linear, labels, wanted, steering, RIDGE["linear"])
    hyperplane = LinearCost((coefficients @ support).astype(np.float32), bias)
    dual = np.append(_fit(kernel, labels, wanted, steering, RIDGE["kernel"]), gamma)
    mix, slope = _fit_exemplars(linear, labels, wanted, steering, owners, sizes)
    exemplar = ExemplarCost((mix[:-1] @ support).astype(np.float32), float(mix[-1]), slope)
    return GoalClassifiers(goal, canvas, curvature, hyperplane, exemplar, np.array(pogs)[chosen], dual)


def _examples(
    goal: np.ndarray, canvas: Canvas | Plans, bank: Sequence[Sequence[Example]], rng: np.random.Generator
) -> tuple[list[Pog], np.ndarray, np.ndarray]:
    """POGs, what each one's pose lacks of the goal in tolerances, and which instance it shows."""
    usual_radius = float(np.median([views[0].instance.radius for views in bank]))
    pogs, errors, owners = [], [], []
    for owner, views in enumerate(bank):
        for example in views:
            view = augment_view(example, rng, clean_share=0.6)
            if view is None or view.depth is None:
                continue
            for metres, degrees in TURNS:
                rotation = rotation_by(rng.normal(0, [metres / goal[2, 3]] * 2 + [np.radians(degrees)]))
                pogs.append(canvas.pog(view, rotation, zoom=usual_radius / example.instance.radius))
                pose = pose_of(rotation, 0) @ example.camera_from_object
                errors.append(offset(nearest_twin(pose, goal, example.instance.symmetry_deg), goal) / TOLERANCE)
                owners.append(owner)
    return pogs, np.array(errors), np.array(owners)


def _problems(
    goal: np.ndarray, canvas: Canvas | Plans, glyphs: np.ndarray, wanted: np.ndarray, chosen: np.ndarray
) -> tuple[Problem, Problem, np.ndarray, float, float]:
    """The linear and the kernel problem over the chosen support vectors and a bias, gamma, and the curvature."""
    flat = glyphs.reshape(len(glyphs), -1)
    support = flat[chosen]
    along_support, along_self, damped = [], [], []
    for glyph in np.array_split(glyphs, len(glyphs) // 50 + 1):
        interactions = np.array([image_interaction(one, canvas.flow).T for one in glyph])
        along_support.append((interactions.reshape(-1, flat.shape[1]) @ support.T).reshape(len(glyph), 6, -1))
        along_self.append(interactions @ glyph.reshape(len(glyph), -1, 1))
        damped += [damped_hessian(one.T, DAMPING) for one in interactions]
    hessians = np.array(damped)
    curvature = float(2 * RISE / (np.median(hessians[:, 0, 0]) * TOLERANCE[0] ** 2))
    motion = np.block([[-np.eye(3), -np.cross(goal[:3, 3], np.eye(3))], [np.zeros((3, 3)), -np.eye(3)]])
    motion /= TOLERANCE[:, None]
    extra = np.array([canvas.damping(glyph) - DAMPING for glyph in glyphs])
    correction = motion @ np.linalg.inv(hessians * (1 + extra[:, None] * np.eye(6)))
    wanted = (correction @ hessians @ np.linalg.solve(motion, wanted[..., None]))[..., 0]
    correction /= -curvature
    to_support, to_self = correction @ np.concatenate(along_support), correction @ np.concatenate(along_self)

    gamma = float(WIDTH / (2 * support.var(axis=0).sum()))
    similarities = KernelCost(support, np.zeros(0), 0, gamma).kernel(flat)
    products = (flat @ support.T).astype(float)
    steers = 2 * gamma * similarities[:, None] * (to_support - to_self)
    linear = _with_bias(products, to_support, products[chosen])
    return linear, _with_bias(similarities, steers, similarities[chosen]), wanted, gamma, curvature


def _with_bias(scores: np.ndarray, steers: np.ndarray, gram: np.ndarray) -> Problem:
    penalty = np.pad(gram + 1e-3 * gram.diagonal().mean() * np.eye(len(gram)), (0, 1))
    return Problem(
        np.pad(scores, ((0, 0), (0, 1)), constant_values=1), np.pad(steers, ((0, 0), (0, 0), (0, 1))), penalty
    )


def _steering_terms(problem: Problem, wanted: np.ndarray, steering: float, ridge: float) -> tuple[np.ndarray, ...]:
    """The normal equations of the loss without its hinge. Far examples count less: a direction is enough there."""
    roots = np.sqrt(steering / len(wanted) / (0.3 + np.square(wanted).sum(axis=1)))[:, None] * EMPHASIS
    rows = (problem.steers * roots[..., None]).reshape(-1, problem.steers.shape[2])
    return rows.T @ rows + ridge * problem.penalty, rows.T @ (wanted * roots).ravel()


def _hinge_fit(terms: tuple[np.ndarray, ...], scores: np.ndarray, labels: np.ndarray, rounds: int = 4) -> np.ndarray:
    """Newton's method for the squared hinge loss, with the two classes weighed alike."""
    shares = np.where(labels < 0, 1 / max((labels < 0).sum(), 1), 1 / max((labels > 0).sum(), 1)) * np.abs(labels)
    inside = shares > 0
    for _ in range(rounds):
        weighed = scores[inside].T * shares[inside]
        normal = terms[0] + weighed @ scores[inside]
        normal[-1, -1] += 1e-9
        coefficients = np.linalg.solve(normal, terms[1] + weighed @ labels[inside])
        inside = (shares > 0) & (labels * (scores @ coefficients) < 1)
    return coefficients


def _fit(problem: Problem, labels: np.ndarray, wanted: np.ndarray, steering: float, ridge: float) -> np.ndarray:
    return _hinge_fit(_steering_terms(problem, wanted, steering, ridge), problem.scores, labels)


def _fit_exemplars(
    problem: Problem, labels: np.ndarray, wanted: np.ndarray, steering: float, owners: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, float]:
    """One linear SVM for each instance at the goal, mixed by logistic regression on other instances (eq. 13)."""
    from sklearn.linear_model import LogisticRegression

    held = owners % VALIDATION == VALIDATION - 1
    scores, rest = problem.scores, ~held & (labels > 0)
    normal, pull = _steering_terms(
        problem._replace(steers=problem.steers[~held]), wanted[~held], steering, RIDGE["linear"]
    )
    # All exemplars share the rest class, and so which of it is inside the margin: each is a rank-one update.
    rest &= scores @ _hinge_fit((normal, pull), scores[~held], labels[~held]) < 1
    count = np.count_nonzero(~held & (labels > 0))
    normal, pull = normal + scores[rest].T @ scores[rest] / count, pull + scores[rest].sum(axis=0) / count
    normal[-1, -1] += 1e-9
    own = np.array(
        [np.where(owners == owner, sizes, np.inf).argmin() for owner in np.unique(owners[~held])[:EXEMPLARS]]
    )
    shared, updates = np.linalg.solve(normal, pull), np.linalg.solve(normal, scores[own].T)
    misses = np.maximum(1 + scores[own] @ shared, 0)
    exemplars = shared[:, None] - updates * misses / (1 + np.einsum("ep,pe->e", scores[own], updates))
    known = held & (labels != 0)
    calibration = LogisticRegression(C=CALIBRATION, class_weight="balanced").fit(
        scores[known] @ exemplars, labels[known] < 0
    )
    mix = exemplars @ calibration.coef_[0]
    mix[-1] += calibration.intercept_[0]
    return mix, float(-calibration.coef_.sum())
