"""Training of `Machine`s: reduced-set support-vector regression and classification.

The support vectors are a fixed subset of the examples, so a fit is a few weighted least-squares solves, and all
outputs share one kernel evaluation. The projection keeps the directions along which a first fit's outputs change.
"""

from collections.abc import Callable

import numpy as np

from servoing.arrays import as_stored
from servoing.cascade.kernel_model import ReducedSetSvm, expansion

SUPPORT_VECTORS = 800
WIDTHS = (128, 56, 32)  # dimensions kept after each round of fitting
SPREAD = 0.35  # mean squared length of a projected example, which sets the kernel's width
RIDGE = 1.5e-5  # regularisation per example
FIRST_RIDGE = 2e-4  # the same, before there is a projection
TUBE = 0.05  # half-width of the regression's insensitive zone, in standard deviations of the targets
REWEIGHTINGS = 2
SOFTENING = 0.5  # power of each direction's strength that is kept; at 1 the weak ones would be lost
GRADIENT_EXAMPLES = 3000

Reweigh = Callable[[np.ndarray], np.ndarray]


def fit_regression(features: np.ndarray, targets: np.ndarray, rng: np.random.Generator) -> ReducedSetSvm:
    """Support-vector regression of (n, outputs) targets, whose loss is linear outside a tube about them."""
    scale = np.maximum(targets.std(axis=0), 0.02)
    scaled = (targets / scale).astype(np.float32)

    def reweigh(predicted: np.ndarray) -> np.ndarray:
        miss = np.sqrt(np.square(predicted - scaled).mean(axis=1))
        weights = 1 / np.maximum(miss, TUBE)
        return weights / weights.mean()

    mean, projection = learn_projection(features, scaled, rng)
    machine = _fit(features, scaled, mean, projection, reweigh, rng)
    return ReducedSetSvm(mean, machine.projection, machine.support, (machine.weights * scale).astype(np.float32))


def fit_classifier(
    features: np.ndarray, labels: np.ndarray, rng: np.random.Generator, projection: np.ndarray | None = None
) -> ReducedSetSvm:
    """A soft-margin classifier of labels -1 and +1, with the squared hinge loss."""
    targets = labels.astype(np.float32)[:, None]
    if projection is None:
        projection = learn_projection(features, targets, rng)[1]

    def inside_margin(predicted: np.ndarray) -> np.ndarray:
        return np.where((predicted * targets)[:, 0] < 1, 1.0, 0.02)

    return _fit(features, targets, features.mean(axis=0), projection, inside_margin, rng)


def learn_projection(features: np.ndarray, targets: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """The features' mean, and a projection on to the main directions of the fitted outputs' gradients."""
    mean, deviation = features.mean(axis=0), features.std(axis=0)
    gains = 1 / (deviation + deviation.mean())
    points = (features - mean) * gains
    projection = None
    for width in WIDTHS:
        zoom = np.float32(np.sqrt(SPREAD / np.square(points).sum(axis=1).mean()))
        points *= zoom
        support = points[_subset(len(points), SUPPORT_VECTORS, rng)]
        design = expansion(points, support, np.square(support).sum(axis=1))
        weights = _solve(design, targets, support, FIRST_RIDGE if projection is None else RIDGE)
        some = _subset(len(points), GRADIENT_EXAMPLES, rng)
        axes = _main_directions(_gradients(points[some], design[some], support, weights, rng), width, rng)
        points = points @ axes
        projection = zoom * (gains[:, None] * axes if projection is None else projection @ axes)
    assert projection is not None
    return mean, projection


def _fit(
    features: np.ndarray,
    targets: np.ndarray,
    mean: np.ndarray,
    projection: np.ndarray,
    reweigh: Reweigh,
    rng: np.random.Generator,
) -> ReducedSetSvm:
    """Iteratively reweighted least squares, which is how both losses are minimised."""
    centred = features - mean
    zoom = np.sqrt(SPREAD / np.square(centred @ projection).sum(axis=1).mean())
    projection = as_stored(projection * zoom)
    points = centred @ projection
    support = as_stored(points[_subset(len(points), SUPPORT_VECTORS, rng)])
    design = expansion(points, support, np.square(support).sum(axis=1))
    weights = _solve(design, targets, support, RIDGE)
    for _ in range(REWEIGHTINGS):
        roots = np.sqrt(reweigh(design @ weights), dtype=np.float32)[:, None]
        weights = _solve(design * roots, targets * roots, support, RIDGE)
    return ReducedSetSvm(mean, projection, support, weights)


def _solve(design: np.ndarray, targets: np.ndarray, support: np.ndarray, ridge: float) -> np.ndarray:
    """Weights that minimise the squared miss plus the function's norm in the kernel's space."""
    count, rough = len(support), support.shape[1] > WIDTHS[0]  # the first round is large, and only finds directions
    design = design if rough else design.astype(float)
    penalty = np.eye(design.shape[1])
    penalty[:count, :count] = expansion(support, support, np.square(support).sum(axis=1))[:, :count]
    penalty[:count, :count] += np.eye(count) * (1.0 if rough else 1e-3)
    normal = design.T @ design + ridge * len(design) * penalty
    return np.linalg.solve(normal, design.T @ targets).astype(np.float32)


def _gradients(
    points: np.ndarray, design: np.ndarray, support: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """At each point, the gradient of a random mix of the outputs."""
    count = len(support)
    mixed = rng.standard_normal((len(points), weights.shape[1]), np.float32) @ weights.T
    pulls = design[:, :count] * mixed[:, :count]
    return 2 * (pulls @ support - pulls.sum(axis=1, keepdims=True) * points) + mixed[:, count:-1]


def _main_directions(gradients: np.ndarray, width: int, rng: np.random.Generator) -> np.ndarray:
    """(dimensions, width) leading singular vectors, longer where the outputs change faster."""
    from sklearn.utils.extmath import randomized_svd

    _, strengths, axes = randomized_svd(gradients, width, n_iter=2, random_state=int(rng.integers(2**31)))
    return axes.T * (strengths / strengths[0]) ** SOFTENING


def _subset(total: int, count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(total, min(count, total), replace=False)
