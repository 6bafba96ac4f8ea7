"""Models as flat dictionaries of named arrays, and matrices at a byte a value."""

from collections.abc import Mapping

import numpy as np

Arrays = dict[str, np.ndarray]


def nested(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def within(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """The inverse of `nested`."""
    return {name.removeprefix(f"{prefix}."): arrays[name] for name in arrays if name.startswith(f"{prefix}.")}


def to_bytes(matrix: np.ndarray) -> Arrays:
    """Signed bytes, and the step of each column."""
    step = (np.abs(matrix).max(axis=0) / 127 + np.finfo(np.float32).tiny).astype(np.float32)
    return {"bytes": np.round(matrix / step).astype(np.int8), "step": step}


def from_bytes(arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    return arrays["bytes"] * arrays["step"]


def as_stored(matrix: np.ndarray) -> np.ndarray:
    """The matrix as it will read back, so that what is fitted after it makes up for the rounding."""
    return from_bytes(to_bytes(matrix))
