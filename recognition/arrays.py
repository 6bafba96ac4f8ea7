"""The kinds of array that recognition takes and returns, with their shapes and units.

The camera's frame is OpenCV's: x to the right, y down, z along the optical axis.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating]  # any shape; the docstring says which
type Indices = NDArray[np.integer]  # any shape; positions in another array
type Flags = NDArray[np.bool_]  # (n,) one truth value for each row of another array

type Rgb = NDArray[np.uint8]  # (h, w, 3) red, green, blue
type Grey = NDArray[np.uint8]  # (h, w)
type Depth = NDArray[np.float32]  # (h, w) metres along the optical axis; 0 where unknown
type Mask = NDArray[np.bool_]  # (h, w) true on the object
type Labels = NDArray[np.integer]  # (h, w) the number of each pixel's instance; 0 for none

type Vector = NDArray[np.floating]  # (n,)
type Matrix = NDArray[np.floating]  # (n, m)
type Pixels = NDArray[np.floating]  # (n, 2) x and y in an image
type Points = NDArray[np.floating]  # (n, 3) a point cloud, in metres
type PointImage = NDArray[np.float32]  # (h, w, 3) an organised point cloud: each pixel's point, in metres
type CameraMatrix = NDArray[np.floating]  # (3, 3) pinhole intrinsics, in pixels
type Pose = NDArray[np.floating]  # (4, 4) a rigid transform, in metres; `a_from_b` takes points in b to a


def check_depth(depth: np.ndarray, rgb: np.ndarray | None = None) -> None:
    """Raise ValueError unless `depth` is an (h, w) image in metres, and of the size of `rgb` if that is given."""
    if depth.ndim != 2:
        raise ValueError(f"Depth must have the shape (height, width), not {depth.shape}.")
    if depth.dtype.kind != "f":
        raise ValueError(
            f"Depth must be float metres, not {depth.dtype}. For millimetres, pass depth.astype(np.float32) / 1000."
        )
    if rgb is not None and rgb.shape[:2] != depth.shape:
        raise ValueError(f"Colour is {rgb.shape[:2]} and depth {depth.shape}. Align the depth to the colour image.")


def with_prefix(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The arrays of one part of a model, under the keys "prefix.key" that they have in the whole."""
    return {f"{prefix}.{key}": array for key, array in arrays.items()}


def under_prefix(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The inverse of `with_prefix`; empty if the model has no such part."""
    start = f"{prefix}."
    return {key.removeprefix(start): arrays[key] for key in arrays if key.startswith(start)}
