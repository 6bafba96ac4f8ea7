"""Training the paper's three classifiers for one goal.

A classifier that only separates the goal from the rest need not slope towards the goal, and the laws follow its slope.
So each is a soft-margin SVM with a term in its loss that the paper does not have, the steering loss: at every example,
the twist of eq. 17 should lead to the goal. That twist is linear in the coefficients, so the problem stays convex.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from servoing.arrays import Floats, Matrix, Pose
from servoing.augmentation import augment_view
from servoing.interaction import damped_hessian, image_interaction
from servoing.paper.canvas import Canvas
from servoing.paper.classifiers import GoalClassifiers
from servoing.paper.costs import ExemplarCost, KernelCost, LinearCost
from servoing.paper.glyphs import DAMPING, soft_glyph
from servoing.paper.plans import Plans
from servoing.paper.steering_svm import SteeringTargets, SvmProblem, fit_exemplars, fit_svm
from servoing.pog import Pog
from servoing.pose_bank import Example
from servoing.poses import displaced, error_vector, nearest_equivalent, pose_of, rotation_by, unit

TOLERANCE = np.repeat([0.025, np.radians(10)], 3)  # metres and radians; errors below are in these units
DESIRED = 0.55  # examples nearer than this are the desired class, and those beyond 1 the rest
SATURATION = 1.2  # error beyond which the laws are asked for a direction more than a distance
STEERING = 30.0  # weight of the steering loss against the hinge loss
SCORE_RISE = 1.0  # from the goal to a sideways error of 1
LINEAR_RIDGE, KERNEL_RIDGE = 1e-3, 1e-5
KERNEL_WIDTH = 0.5  # gamma times the mean squared distance between glyphs
SUPPORT_VECTORS = 300
CLEAN_SHARE = 0.6  # of the views, which get noise only
# Each view gives four examples by rotating the camera, which needs no rendering: metres of pan, and degrees of roll.
ROTATIONS = ((0.002, 1), (0.006, 4), (0.014, 7), (0.03, 8))
SPREADS = ((6, 0.015), (14, 0.035))  # degrees, and metres of depth, of the views besides the goal's
BATCH = 50  # glyphs whose interaction matrices are held at once

type GoalBank = Sequence[Sequence[Example]]
"""For each instance, its views from `poses_for` one goal."""


class _Linearisation(NamedTuple):
    """Eq. 17 at each of n glyphs, as the change that it makes to the pose error, in tolerances."""

    by_support: Floats  # (n, 6, m) if the score's gradient is each support vector
    by_itself: Floats  # (n, 6, 1) if it is the glyph itself
    reachable: Matrix  # (n, 6) the wanted change, less what the canvas's extra damping rules out
    curvature: float


def poses_for(goal: Pose, rng: np.random.Generator) -> list[Pose]:
    """What to render of each instance: the goal first, then a pose near it and one at the edge of the basin."""
    poses = [goal]
    for degrees, metres in SPREADS:
        rotation = np.radians(rng.normal(0, degrees, 3))
        poses.append(displaced(goal, rotation, unit(goal[:3, 3]) * rng.normal(0, metres)))
    return poses


def by_goal(bank: Sequence[Sequence[Example]]) -> list[GoalBank]:
    """Each goal's bank, from each instance's views of `poses_for` one goal after another. Some may end early."""
    each = 1 + len(SPREADS)
    starts = range(0, max(map(len, bank)), each)
    return [[views[start : start + each] for views in bank if len(views) > start] for start in starts]


def train_goal(
    goal: Pose, bank: GoalBank, *, use_depth: bool, rng: np.random.Generator, steering: float = STEERING
) -> GoalClassifiers:
    """Fit the linear, kernel and exemplar SVMs of one goal, a 4x4 `camera_from_object`.

    Args:
        bank: each instance's views from `poses_for`.
        use_depth: train on projections of the point cloud, or else on the grey image as the paper does.
        steering: the steering loss's weight. 0 gives the paper's plain SVMs.
    """
    goal_views = [views[0].view for views in bank]
    canvas = Plans.around(goal_views, goal) if use_depth else Canvas.around(goal_views)
    pogs, errors, instances = _examples(goal, canvas, bank, rng)
    glyphs = np.array([soft_glyph(features) for features in pogs])
    flat = glyphs.reshape(len(glyphs), -1)
    chosen = rng.choice(len(glyphs), min(SUPPORT_VECTORS, len(glyphs)), replace=False)
    support = flat[chosen]

    distances = np.linalg.norm(errors.reshape(-1, 2, 3), axis=2).max(axis=1)
    labels = np.select([distances < DESIRED, distances > 1], [-1.0, 1.0], default=0.0)
    saturated = errors / np.sqrt(1 + np.square(distances / SATURATION))[:, None]
    law = _linearise(goal, canvas, glyphs, support, saturated)
    targets = SteeringTargets(labels, law.reachable, steering)

    products = (flat @ support.T).astype(float)
    linear_problem = SvmProblem.with_bias(products, law.by_support, products[chosen])
    *coefficients, bias = fit_svm(linear_problem, targets, LINEAR_RIDGE)
    linear = LinearCost((np.array(coefficients) @ support).astype(np.float32), bias)

    mix, slope = fit_exemplars(linear_problem, targets, LINEAR_RIDGE, instances, distances)
    exemplar = ExemplarCost((mix[:-1] @ support).astype(np.float32), float(mix[-1]), slope)

    gamma = float(KERNEL_WIDTH / (2 * support.var(axis=0).sum()))
    similarities = KernelCost(support, np.zeros(0), 0, gamma).kernel(flat)
    corrections = 2 * gamma * similarities[:, None] * (law.by_support - law.by_itself)
    kernel_problem = SvmProblem.with_bias(similarities, corrections, similarities[chosen])
    dual = np.append(fit_svm(kernel_problem, targets, KERNEL_RIDGE), gamma)
    return GoalClassifiers(goal, canvas, law.curvature, linear, exemplar, np.array(pogs)[chosen], dual)


def _examples(
    goal: Pose, canvas: Canvas | Plans, bank: GoalBank, rng: np.random.Generator
) -> tuple[list[Pog], Matrix, np.ndarray]:
    """n POGs, their (n, 6) pose errors in tolerances, and the (n,) index of the instance that each shows."""
    usual_radius = float(np.median([views[0].instance.radius for views in bank]))
    pogs, errors, instances = [], [], []
    for index, views in enumerate(bank):
        for example in views:
            view = augment_view(example, rng, CLEAN_SHARE)
            if view is None or view.depth is None:
                continue
            for metres, degrees in ROTATIONS:
                pan = metres / goal[2, 3]
                rotation = rotation_by(rng.normal(0, [pan, pan, np.radians(degrees)]))
                pose = pose_of(rotation, 0) @ example.camera_from_object
                pose = nearest_equivalent(pose, goal, example.instance.symmetry_deg)
                pogs.append(canvas.pog(view, rotation, zoom=usual_radius / example.instance.radius))
                errors.append(error_vector(pose, goal) / TOLERANCE)
                instances.append(index)
    return pogs, np.array(errors), np.array(instances)


def _linearise(goal: Pose, canvas: Canvas | Plans, glyphs: Floats, support: Matrix, wanted: Matrix) -> _Linearisation:
    """`glyphs` are (n, rows, columns), `support` is (m, pixels), and `wanted` (n, 6) is in tolerances."""
    along_support, along_itself, damped = [], [], []
    for batch in np.array_split(glyphs, len(glyphs) // BATCH + 1):
        transposed = np.array([image_interaction(glyph, canvas.flow).T for glyph in batch])
        along_support.append((transposed.reshape(-1, support.shape[1]) @ support.T).reshape(len(batch), 6, -1))
        along_itself.append(transposed @ batch.reshape(len(batch), -1, 1))
        damped += [damped_hessian(each.T, DAMPING) for each in transposed]
    hessians = np.array(damped)
    curvature = float(2 * SCORE_RISE / (np.median(hessians[:, 0, 0]) * TOLERANCE[0] ** 2))

    identity = np.eye(3)
    object_from_twist = np.block([[-identity, -np.cross(goal[:3, 3], identity)], [np.zeros((3, 3)), -identity]])
    object_from_twist /= TOLERANCE[:, None]
    extra_damping = np.array([canvas.damping(glyph) - DAMPING for glyph in glyphs])
    fully_damped = hessians * (1 + extra_damping[:, None] * np.eye(6))
    object_from_gradient = object_from_twist @ np.linalg.inv(fully_damped)
    wanted_twists = np.linalg.solve(object_from_twist, wanted[..., None])
    reachable = (object_from_gradient @ hessians @ wanted_twists)[..., 0]

    object_from_gradient /= -curvature
    by_support = object_from_gradient @ np.concatenate(along_support)
    by_itself = object_from_gradient @ np.concatenate(along_itself)
    return _Linearisation(by_support, by_itself, reachable, curvature)
