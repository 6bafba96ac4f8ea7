"""The two-class Gaussian Bayes classifier, whose boundary is the paper's quadratic f(x) = 0."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recognition.classifiers.calibration import logistic

FLOOR = 0.02  # of the variance of both classes together, so that a few equal samples make no spike


@dataclass(frozen=True, eq=False)
class GaussianBayes:
    """A Gaussian for "no" and one for "yes", equally likely beforehand: means (2, d), covariances (2, d, d)."""

    means: np.ndarray
    covariances: np.ndarray

    @classmethod
    def fit(cls, no: np.ndarray, yes: np.ndarray) -> Self:
        """From (n, d) samples of each answer."""
        floor = np.diag(FLOOR * np.vstack([no, yes]).var(axis=0) + 1e-9)
        return cls(
            np.array([no.mean(axis=0), yes.mean(axis=0)]),
            np.array([np.atleast_2d(np.cov(samples.T)) + floor for samples in (no, yes)]),
        )

    def discriminant(self, x: np.ndarray) -> np.ndarray:
        """f(x) = x'Ax + b'x + c for (n, d) samples: the log-odds of "yes"."""
        offsets = x - self.means[:, None]
        squared = np.einsum("kni,kij,knj->kn", offsets, np.linalg.inv(self.covariances), offsets)
        no, yes = -(squared + np.linalg.slogdet(self.covariances)[1][:, None]) / 2
        return yes - no

    def probability(self, x: np.ndarray) -> np.ndarray:
        """The probability of "yes".

        Samples are held between the two means: far beyond the narrower Gaussian the wider one wins again, and
        would call an object with no keypoints at all textured.
        """
        return logistic(self.discriminant(np.clip(x, self.means.min(axis=0), self.means.max(axis=0))))
