"""A reduced-set RBF support-vector machine with several outputs, over a learned linear projection of its features."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from servoing.arrays import Floats, Matrix, Vector
from servoing.storage import Arrays, add_prefix, dequantise, quantise, strip_prefix

MIN_EXPONENT = -30  # smaller kernel values would become denormal, and slow


@dataclass(frozen=True, eq=False)
class ReducedSetSvm:
    """f(x) = sum_i alpha_i exp(-|z - z_i|^2) + w.z + b, with z = (x - mean) @ projection.

    Attributes:
        mean: (features,).
        projection: (features, k); it includes the kernel's width.
        support: (m, k) projected support vectors, shared by the outputs.
        weights: (m + k + 1, outputs): alpha, w and b.
    """

    mean: Vector
    projection: Matrix
    support: Matrix
    weights: Matrix

    def __call__(self, features: Floats) -> Floats:
        """(..., features) to (..., outputs)."""
        projected = (features - self.mean) @ self.projection
        return design_matrix(projected, self.support, self._squared_lengths) @ self.weights

    @cached_property
    def _squared_lengths(self) -> Vector:
        return np.square(self.support).sum(axis=1)

    def to_arrays(self) -> Arrays:
        """The model as it is stored."""
        arrays: Arrays = {"mean": self.mean, "weights": self.weights}
        arrays |= add_prefix("projection", quantise(self.projection))
        return arrays | add_prefix("support", quantise(self.support))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> ReducedSetSvm:
        """The inverse of `to_arrays`."""
        projection = dequantise(strip_prefix("projection", arrays))
        support = dequantise(strip_prefix("support", arrays))
        return cls(arrays["mean"], projection, support, arrays["weights"])


def design_matrix(points: Floats, support: Matrix, squared_lengths: Vector | None = None) -> Floats:
    """(..., m + k + 1): the kernel against each support vector, the point itself, and 1.

    Args:
        points: (..., k).
        support: (m, k).
        squared_lengths: (m,) of the support vectors, if the caller keeps them.
    """
    if squared_lengths is None:
        squared_lengths = np.square(support).sum(axis=1)
    own = np.square(points).sum(axis=-1, keepdims=True)
    exponent = points @ (2 * support.T) if points.ndim > 1 else 2 * (support @ points)
    exponent -= own
    exponent -= squared_lengths
    np.maximum(exponent, MIN_EXPONENT, out=exponent)
    kernel = np.exp(exponent, out=exponent)
    return np.concatenate([kernel, points, np.ones_like(own)], axis=-1)
