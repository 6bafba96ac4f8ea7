"""Models as flat dictionaries of named arrays. The keys are the stored format, so each model spells its own out."""

from collections.abc import Mapping

import numpy as np

from servoing.arrays import Matrix

type Arrays = dict[str, np.ndarray]


def add_prefix(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """The arrays, each under the key `prefix.name`."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def strip_prefix(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """The inverse of `add_prefix`. Arrays under other prefixes are left out."""
    return {name.removeprefix(f"{prefix}."): arrays[name] for name in arrays if name.startswith(f"{prefix}.")}


def quantise(matrix: Matrix) -> Arrays:
    """An (n, m) matrix as signed bytes, with the (m,) size of one step in each column."""
    step = (np.abs(matrix).max(axis=0) / 127 + np.finfo(np.float32).tiny).astype(np.float32)
    return {"bytes": np.round(matrix / step).astype(np.int8), "step": step}


def dequantise(arrays: Mapping[str, np.ndarray]) -> Matrix:
    """The inverse of `quantise`, up to its rounding."""
    return arrays["bytes"] * arrays["step"]


def as_stored(matrix: Matrix) -> Matrix:
    """The matrix as it will read back, so that what is fitted after it makes up for the rounding."""
    return dequantise(quantise(matrix))
