"""From decision values to probabilities."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

NEWTON_STEPS = 30
MIN_SLOPE = 1e-3  # features that tell nothing give one half, never a reversed order


def logistic(log_odds: ArrayLike) -> NDArray:
    """The probability that has these log-odds."""
    return 0.5 + 0.5 * np.tanh(0.5 * np.asarray(log_odds, float))


def fit_logistic(margins: NDArray, positive: NDArray) -> tuple[float, float]:
    """Slope and threshold of Platt's sigmoid, with both sides weighing the same.

    The targets stop short of 0 and 1, so sides that do not overlap still give a finite slope.
    """
    fewer = min(positive.sum(), (~positive).sum())
    doubt = 1 / (4 * fewer + 2)
    targets = np.where(positive, 1 - doubt, doubt)
    weights = np.where(positive, 1 / positive.sum(), 1 / (~positive).sum())
    design = np.column_stack([margins, np.ones(len(margins))])
    line = np.zeros(2)
    for _ in range(NEWTON_STEPS):
        chance = logistic(design @ line)
        hessian = (design.T * weights * chance * (1 - chance)) @ design + 1e-9 * np.eye(2)
        line -= np.linalg.solve(hessian, design.T @ (weights * (chance - targets)))
    if line[0] < MIN_SLOPE:
        return MIN_SLOPE, float(np.median(margins))
    return float(line[0]), float(-line[1] / line[0])
