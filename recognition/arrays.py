"""The kinds of array that recognition takes and returns, with their shapes and units.

The camera's frame is OpenCV's: x to the right, y down, z along the optical axis.
"""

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
