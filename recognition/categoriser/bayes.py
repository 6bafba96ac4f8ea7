"""The two-class Gaussian Bayes classifier, whose boundary is the paper's quadratic f(x) = 0."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recognition.arrays import Floats, Matrix, Vector
from recognition.classifiers.calibration import logistic

VARIANCE_FLOOR = 0.02  # of the variance of both classes together, so that a few equal samples make no spike


@dataclass(frozen=True, eq=False)
class GaussianBayes:
    """A Gaussian for "no" and one for "yes", equally likely beforehand: means (2, d), covariances (2, d, d)."""

    means: Matrix
    covariances: Floats

    @classmethod
    def fit(cls, no: Matrix, yes: Matrix) -> Self:
        """From (n, d) samples of each answer."""
        floor = np.diag(VARIANCE_FLOOR * np.vstack([no, yes]).var(axis=0) + 1e-9)
        return cls(
            np.array([no.mean(axis=0), yes.mean(axis=0)]),
            np.array([np.atleast_2d(np.cov(samples.T)) + floor for samples in (no, yes)]),
        )

    def discriminant(self, x: Matrix) -> Vector:
        """f(x) = x'Ax + b'x + c for (n, d) samples: the log-odds of "yes"."""
        offsets = x - self.means[:, None]
        squared = np.einsum("kni,kij,knj->kn", offsets, np.linalg.inv(self.covariances), offsets)
        no, yes = -(squared + np.linalg.slogdet(self.covariances)[1][:, None]) / 2
        return yes - no

    def probability(self, x: Matrix) -> Vector:
        """(n,) probability of "yes" for (n, d) samples.

        Samples are held between the two means: far beyond the narrower Gaussian the wider one wins again, and
        would call an object with no keypoints at all textured.
        """
        return logistic(self.discriminant(np.clip(x, self.means.min(axis=0), self.means.max(axis=0))))
