"""Platt scaling: from decision values to probabilities."""

import numpy as np
from numpy.typing import ArrayLike

from recognition.arrays import Flags, Floats, Vector

MIN_SLOPE = 1e-3  # features that tell nothing give one half, never a reversed order


def logistic(log_odds: ArrayLike) -> Floats:
    """The probability that has these log-odds, for any shape. It cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * np.asarray(log_odds, float))


def fit_platt(margins: Vector, positive: Flags) -> tuple[float, float]:
    """Slope and threshold of the sigmoid that takes (n,) margins to probabilities, both classes weighing the same.

    As in Platt (1999) the targets stop short of 0 and 1, so classes that do not overlap still give a finite slope.
    """
    from sklearn.linear_model import LogisticRegression

    positives, negatives = positive.sum(), (~positive).sum()
    smoothing = 1 / (4 * min(positives, negatives) + 2)
    targets = np.where(positive, 1 - smoothing, smoothing)
    weights = np.where(positive, 1 / positives, 1 / negatives)
    # A soft target is the same sample twice, once in each class.
    regression = LogisticRegression(alpha=0.0, tol=1e-10, max_iter=1000).fit(
        np.tile(margins, 2)[:, None],
        np.repeat([True, False], len(margins)),
        sample_weight=np.concatenate([weights * targets, weights * (1 - targets)]),
    )
    slope, intercept = float(regression.coef_[0, 0]), float(regression.intercept_[0])
    if slope < MIN_SLOPE:
        return MIN_SLOPE, float(np.median(margins))
    return slope, -intercept / slope
