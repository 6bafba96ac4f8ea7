"""The three classifiers' scores of a glyph image, with their gradients. The desired pose is the negative class.

Each `cost` takes a flattened glyph and gives the score and its gradient. `goal_level` is the score at the edge of the
desired region, and `steepness(score)` is how much the law's squashing scales its gradient there.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit


@dataclass(frozen=True, eq=False)
class LinearCost:
    """Eqs. 10 and 18."""

    weights: np.ndarray
    bias: float
    goal_level = 0.0

    def cost(self, glyph: np.ndarray) -> tuple[float, np.ndarray]:
        return float(self.weights @ glyph + self.bias), self.weights

    def steepness(self, score: float) -> float:
        return 1.0


@dataclass(frozen=True, eq=False)
class KernelCost:
    """Eqs. 12, 19, 22 and 23; `coefficients` are alpha times y, and `support` is (m, pixels)."""

    support: np.ndarray
    coefficients: np.ndarray
    bias: float
    gamma: float
    goal_level = 0.0

    def cost(self, glyph: np.ndarray) -> tuple[float, np.ndarray]:
        terms = self.coefficients * self.kernel(glyph)
        gradient = -2 * self.gamma * (terms.sum() * glyph - terms.astype(self.support.dtype) @ self.support)
        return float(terms.sum() + self.bias), gradient

    def steepness(self, score: float) -> float:
        return 1.0

    def kernel(self, glyphs: np.ndarray) -> np.ndarray:
        """(..., m) for (..., pixels)."""
        squared = np.square(glyphs).sum(axis=-1, keepdims=True) + self._lengths - 2 * (glyphs @ self.support.T)
        return np.exp(-self.gamma * squared.astype(float))

    @cached_property
    def _lengths(self) -> np.ndarray:
        return np.square(self.support).sum(axis=1)


@dataclass(frozen=True, eq=False)
class ExemplarCost:
    """Eqs. 13, 20 and 21, with the logistic mix of the exemplars folded into one hyperplane, f = w.s + b.

    f is high at the goal, so the score 1 / (1 + exp f) is low there. `slope` is the mix's total weight.
    """

    weights: np.ndarray
    bias: float
    slope: float
    goal_level = 0.5

    def cost(self, glyph: np.ndarray) -> tuple[float, np.ndarray]:
        score = float(expit(-np.clip(float(self.weights @ glyph) + self.bias, -30, 30)))
        return score, -score * (1 - score) * self.weights

    def steepness(self, score: float) -> float:
        return score * (1 - score) * self.slope


Cost = LinearCost | KernelCost | ExemplarCost
