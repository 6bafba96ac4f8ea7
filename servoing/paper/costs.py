"""The three classifiers' scores of a glyph image, with their gradients. The desired pose is the negative class.

Each `cost` takes a flattened glyph and gives the score and its gradient. `goal_level` is the score at the edge of the
desired region, and `steepness(score)` is how much the law's squashing scales its gradient there.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from servoing.arrays import Floats, Matrix, Vector

MAX_LOGIT = 30  # keeps the exemplar score's gradient from vanishing


@dataclass(frozen=True, eq=False)
class LinearCost:
    """The linear SVM (eqs. 10 and 18), with (pixels,) weights."""

    weights: Vector
    bias: float
    goal_level = 0.0

    def cost(self, glyph: Vector) -> tuple[float, Vector]:
        """w.s + b, and its (pixels,) gradient."""
        return float(self.weights @ glyph + self.bias), self.weights

    def steepness(self, score: float) -> float:
        """1, as this score is not squashed."""
        return 1.0


@dataclass(frozen=True, eq=False)
class KernelCost:
    """The RBF SVM (eqs. 12, 19, 22 and 23); `support` is (m, pixels), and the (m,) `coefficients` are alpha times y."""

    support: Matrix
    coefficients: Vector
    bias: float
    gamma: float
    goal_level = 0.0

    def cost(self, glyph: Vector) -> tuple[float, Vector]:
        """sum_i alpha_i y_i k(s, s_i) + b, and its (pixels,) gradient."""
        terms = self.coefficients * self.kernel(glyph)
        weighted_support = terms.astype(self.support.dtype) @ self.support
        gradient = -2 * self.gamma * (terms.sum() * glyph - weighted_support)
        return float(terms.sum() + self.bias), gradient

    def steepness(self, score: float) -> float:
        """1, as this score is not squashed."""
        return 1.0

    def kernel(self, glyphs: Floats) -> Floats:
        """(..., m) exp(-gamma |s - s_i|^2) for (..., pixels) glyphs."""
        own = np.square(glyphs).sum(axis=-1, keepdims=True)
        squared_distances = own + self._squared_lengths - 2 * (glyphs @ self.support.T)
        return np.exp(-self.gamma * squared_distances.astype(float))

    @cached_property
    def _squared_lengths(self) -> Vector:
        return np.square(self.support).sum(axis=1)


@dataclass(frozen=True, eq=False)
class ExemplarCost:
    """The exemplar SVMs (eqs. 13, 20 and 21), with their logistic mix folded into one hyperplane, f = w.s + b.

    f is high at the goal, so the score is low there. `slope` is the mix's total weight.
    """

    weights: Vector
    bias: float
    slope: float
    goal_level = 0.5

    def cost(self, glyph: Vector) -> tuple[float, Vector]:
        """1 / (1 + exp f), and its (pixels,) gradient."""
        logit = np.clip(float(self.weights @ glyph) + self.bias, -MAX_LOGIT, MAX_LOGIT)
        score = float(expit(-logit))
        return score, -score * (1 - score) * self.weights

    def steepness(self, score: float) -> float:
        """The logistic function's derivative at this score, times `slope`."""
        return score * (1 - score) * self.slope


type Cost = LinearCost | KernelCost | ExemplarCost
