"""Reduced-set support-vector regression and classification, by iteratively reweighted least squares.

The support vectors are a fixed subset of the examples, so a fit is a few weighted least-squares solves, and all
outputs share one kernel evaluation. The projection keeps the directions along which an earlier fit's outputs change.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from servoing.arrays import Matrix, Vector
from servoing.cascade.kernel_model import ReducedSetSvm, design_matrix
from servoing.storage import as_stored

SUPPORT_VECTORS = 800
DIMENSIONS = (128, 56, 32)  # kept after each round of learning the projection
MEAN_SQUARED_LENGTH = 0.35  # of a projected example, which sets the kernel's width
RIDGE = 1.5e-5  # regularisation per example
FIRST_RIDGE = 2e-4  # the same, before there is a projection
EPSILON = 0.05  # half-width of the regression's insensitive tube, in standard deviations of the targets
MIN_TARGET_SCALE = 0.02  # keeps a nearly constant target from being magnified
BEYOND_MARGIN_WEIGHT = 0.02  # of an example that the classifier already has right
REWEIGHTINGS = 2
SINGULAR_VALUE_POWER = 0.5  # by which each direction is scaled; at 1 the weak ones would be lost
GRADIENT_EXAMPLES = 3000

type Reweigh = Callable[[Matrix], Vector]
"""Gives each example's weight from the (n, outputs) predictions of the last fit."""


def fit_regression(features: Matrix, targets: Matrix, rng: np.random.Generator) -> ReducedSetSvm:
    """Regress (n, outputs) targets on (n, features), with a loss that is linear outside a tube about them."""
    scale = np.maximum(targets.std(axis=0), MIN_TARGET_SCALE)
    scaled = (targets / scale).astype(np.float32)

    def reweigh(predicted: Matrix) -> Vector:
        residuals = np.sqrt(np.square(predicted - scaled).mean(axis=1))
        weights = 1 / np.maximum(residuals, EPSILON)
        return weights / weights.mean()

    model = _fit(features, scaled, learn_projection(features, scaled, rng), reweigh, rng)
    return replace(model, weights=(model.weights * scale).astype(np.float32))


def fit_classifier(
    features: Matrix, labels: np.ndarray, rng: np.random.Generator, projection: Matrix | None = None
) -> ReducedSetSvm:
    """A soft-margin classifier of (n, features) by (n,) labels of -1 and +1, with the squared hinge loss.

    Args:
        projection: (features, k), to use instead of learning one.
    """
    targets = labels.astype(np.float32)[:, None]
    if projection is None:
        projection = learn_projection(features, targets, rng)

    def reweigh(predicted: Matrix) -> Vector:
        margins = (predicted * targets)[:, 0]
        return np.where(margins < 1, 1.0, BEYOND_MARGIN_WEIGHT)

    return _fit(features, targets, projection, reweigh, rng)


def learn_projection(features: Matrix, targets: Matrix, rng: np.random.Generator) -> Matrix:
    """(features, k) projection of centred features on to the principal directions of the fitted outputs' gradients."""
    deviation = features.std(axis=0)
    gains = 1 / (deviation + deviation.mean())
    points = (features - features.mean(axis=0)) * gains
    projection = None
    for dimensions in DIMENSIONS:
        scale = np.float32(_kernel_scale(points))
        points *= scale
        support = points[_subset(len(points), SUPPORT_VECTORS, rng)]
        design = design_matrix(points, support)
        weights = _solve(design, targets, support, FIRST_RIDGE if projection is None else RIDGE)
        some = _subset(len(points), GRADIENT_EXAMPLES, rng)
        gradients = _gradients(points[some], design[some], support, weights, rng)
        axes = _principal_directions(gradients, dimensions, rng)
        points = points @ axes
        projection = scale * (gains[:, None] * axes if projection is None else projection @ axes)
    assert projection is not None
    return projection


def _fit(
    features: Matrix, targets: Matrix, projection: Matrix, reweigh: Reweigh, rng: np.random.Generator
) -> ReducedSetSvm:
    mean = features.mean(axis=0)
    centred = features - mean
    projection = as_stored(projection * _kernel_scale(centred @ projection))
    points = centred @ projection
    support = as_stored(points[_subset(len(points), SUPPORT_VECTORS, rng)])
    design = design_matrix(points, support)
    weights = _solve(design, targets, support, RIDGE)
    for _ in range(REWEIGHTINGS):
        roots = np.sqrt(reweigh(design @ weights), dtype=np.float32)[:, None]
        weights = _solve(design * roots, targets * roots, support, RIDGE)
    return ReducedSetSvm(mean, projection, support, weights)


def _kernel_scale(points: Matrix) -> np.floating:
    return np.sqrt(MEAN_SQUARED_LENGTH / np.square(points).sum(axis=1).mean())


def _solve(design: Matrix, targets: Matrix, support: Matrix, ridge: float) -> Matrix:
    """Kernel ridge regression: weights that minimise the squared residual plus the function's norm."""
    count = len(support)
    # The first round is large, and only finds directions: single precision and more jitter will do.
    is_first_round = support.shape[1] > DIMENSIONS[0]
    if not is_first_round:
        design = design.astype(float)
    jitter = 1.0 if is_first_round else 1e-3
    penalty = np.eye(design.shape[1])
    penalty[:count, :count] = design_matrix(support, support)[:, :count]
    penalty[:count, :count] += np.eye(count) * jitter
    normal = design.T @ design + ridge * len(design) * penalty
    return np.linalg.solve(normal, design.T @ targets).astype(np.float32)


def _gradients(points: Matrix, design: Matrix, support: Matrix, weights: Matrix, rng: np.random.Generator) -> Matrix:
    """At each point, the gradient of a random mix of the outputs."""
    count = len(support)
    mixed = rng.standard_normal((len(points), weights.shape[1]), np.float32) @ weights.T
    terms = design[:, :count] * mixed[:, :count]
    of_kernel = 2 * (terms @ support - terms.sum(axis=1, keepdims=True) * points)
    return of_kernel + mixed[:, count:-1]


def _principal_directions(gradients: Matrix, count: int, rng: np.random.Generator) -> Matrix:
    """(dimensions, count) leading singular vectors, longer where the outputs change faster."""
    from sklearn.utils.extmath import randomized_svd

    _, singular_values, axes = randomized_svd(gradients, count, n_iter=2, random_state=int(rng.integers(2**31)))
    return axes.T * (singular_values / singular_values[0]) ** SINGULAR_VALUE_POWER


def _subset(total: int, count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(total, min(count, total), replace=False)
