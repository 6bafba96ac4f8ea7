"""Shrinkage LDA: the cheap first stage of a detector, before KPCA+SVM sees the proposals."""

import numpy as np

from recognition.arrays import Matrix, Vector


def discriminants(means: Matrix, negatives: Matrix, shrinkage: float) -> tuple[Matrix, Vector]:
    """Weights (k, d) and biases (k,) that score the negatives' mean 0, and each of k positive means 1.

    Args:
        means: (k, d) mean features of each kind of positive.
        negatives: (n, d) features of the background, whose covariance is whitened (Hariharan et al., 2012).
        shrinkage: Added to that covariance, in units of its mean variance.
    """
    centre = negatives.mean(axis=0)
    centred = negatives - centre
    covariance = (centred.T @ centred / len(centred)).astype(float)
    covariance += (shrinkage * np.trace(covariance) / len(covariance) + 1e-9) * np.eye(len(covariance))
    weights = np.linalg.solve(covariance, (means - centre).T).T
    weights /= np.maximum(np.sum(weights * (means - centre), axis=1, keepdims=True), 1e-9)
    return weights.astype(np.float32), (-weights @ centre).astype(np.float32)
