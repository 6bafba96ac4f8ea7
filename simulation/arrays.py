"""The kinds of array that the simulation takes and returns, with their shapes and units."""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating]  # any shape; the docstring says which
type Points = NDArray[np.floating]  # (n, 3) metres
type Faces = NDArray[np.integer]  # (m, 3) vertex indices, anticlockwise seen from outside
type Pose = NDArray[np.floating]  # (4, 4) a rigid transform, in metres; `a_from_b` takes points in b to a

type Rgb = NDArray[np.uint8]  # (h, w, 3) red, green, blue
type Depth = NDArray[np.float32]  # (h, w) metres along the optical axis; 0 where nothing is seen
type CameraMatrix = NDArray[np.floating]  # (3, 3) pinhole intrinsics, in pixels
