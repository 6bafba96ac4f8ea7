"""The kinds of array that servoing takes and returns, with their shapes and units.

The camera's frame is OpenCV's: x to the right, y down, z along the optical axis.
"""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating]  # any shape; the docstring says which
type Vector = NDArray[np.floating]  # (n,)
type Matrix = NDArray[np.floating]  # (n, m)

type Rgb = NDArray[np.uint8]  # (h, w, 3) red, green, blue
type Mask = NDArray[np.bool_]  # (h, w) true on the object
type Depth = NDArray[np.floating]  # (h, w) metres along the optical axis; 0 where unknown
type FloatImage = NDArray[np.floating]  # (h, w) float32, about 0 to 1
type CameraMatrix = NDArray[np.floating]  # (3, 3) pinhole intrinsics, in pixels

type Pose = NDArray[np.floating]  # (4, 4) a rigid transform, in metres; `a_from_b` takes points in b to a
type Twist = NDArray[np.floating]  # (6,) vx, vy, vz in m/s, then wx, wy, wz in rad/s, in the camera's own frame
type Flow = NDArray[np.floating]  # (2, 6, h, w) pixels that each pixel moves in x and y per unit of twist
