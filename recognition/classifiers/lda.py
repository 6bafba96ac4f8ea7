"""Linear discriminants: the cheap first stage of a search, before KPCA+SVM sees the candidates."""

import numpy as np
from numpy.typing import NDArray


def discriminants(means: NDArray, negatives: NDArray, shrinkage: float) -> tuple[NDArray, NDArray]:
    """Weights (k, d) and biases (k,) that score the negatives' mean 0, and each of k positive means 1.

    Args:
        means: (k, d) mean features of each kind of positive.
        negatives: (n, d) features of the background, whose covariance is whitened (Hariharan et al., 2012).
        shrinkage: added to that covariance, in units of its mean variance.
    """
    centre = negatives.mean(axis=0)
    centred = negatives - centre
    covariance = (centred.T @ centred / len(centred)).astype(float)
    covariance += (shrinkage * np.trace(covariance) / len(covariance) + 1e-9) * np.eye(len(covariance))
    weights = np.linalg.solve(covariance, (means - centre).T).T
    weights /= np.maximum(np.sum(weights * (means - centre), axis=1, keepdims=True), 1e-9)
    return weights.astype(np.float32), (-weights @ centre).astype(np.float32)
