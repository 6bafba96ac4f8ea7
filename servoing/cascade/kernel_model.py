"""A support-vector machine with several outputs, over a learned projection of its features."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from servoing.arrays import Arrays, from_bytes, nested, to_bytes, within


@dataclass(frozen=True, eq=False)
class ReducedSetSvm:
    """f(x) = sum_i alpha_i exp(-|z - z_i|^2) + w.z + b, with z = (x - mean) @ projection.

    Attributes:
        mean: (features,).
        projection: (features, k); it includes the kernel's width.
        support: (m, k) projected support vectors, shared by the outputs.
        weights: (m + k + 1, outputs): alpha, w and b.
    """

    mean: np.ndarray
    projection: np.ndarray
    support: np.ndarray
    weights: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """(..., features) to (..., outputs)."""
        return expansion((features - self.mean) @ self.projection, self.support, self._lengths) @ self.weights

    @cached_property
    def _lengths(self) -> np.ndarray:
        return np.square(self.support).sum(axis=1)

    def to_arrays(self) -> Arrays:
        matrices = nested("projection", to_bytes(self.projection)) | nested("support", to_bytes(self.support))
        return {"mean": self.mean, "weights": self.weights} | matrices

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> ReducedSetSvm:
        projection, support = (from_bytes(within(name, arrays)) for name in ("projection", "support"))
        return cls(arrays["mean"], projection, support, arrays["weights"])


def expansion(points: np.ndarray, support: np.ndarray, squared_lengths: np.ndarray) -> np.ndarray:
    """(..., m + k + 1): the kernel against each support vector, the point itself, and 1."""
    own = np.square(points).sum(axis=-1, keepdims=True)
    kernel = points @ (2 * support.T) if points.ndim > 1 else 2 * (support @ points)
    kernel -= own
    kernel -= squared_lengths
    np.exp(np.maximum(kernel, -30, out=kernel), out=kernel)  # smaller values would be denormal, and slow
    return np.concatenate([kernel, points, np.ones_like(own)], axis=-1)
