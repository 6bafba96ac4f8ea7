"""Depth registration: a depth image as the colour camera would have seen it."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from recognition.arrays import Depth, Pose
from robot_stack.files.cameras import Camera, size_of

FOOTPRINT = 1.2  # a depth pixel's width when it is drawn; the overlap closes the cracks in a slanted surface
MAX_FOOTPRINT_PX = 32
MIN_DEPTH = 0.001  # metres in front of the colour camera


@dataclass(frozen=True, eq=False)
class DepthSensor:
    """A depth camera's own calibration, and its (4, 4) pose in the colour camera's frame."""

    camera: Camera
    colour_from_depth: Pose


def register_depth(depth: Depth, sensor: DepthSensor, colour: Camera) -> Depth:
    """Depth along the colour camera's axis, at each pixel of its undistorted image; 0 where none lands.

    The depth image is back-projected to a point cloud, moved to the colour frame and drawn with a z-buffer, so that
    near surfaces hide far ones.

    Args:
        depth: (h, w) metres, as `sensor` took it.
        sensor: the depth camera.
        colour: the colour camera, whose `size` is that of the result.
    """
    assert colour.size is not None
    width, height = colour.size
    source = sensor.camera.resized(size_of(depth))
    depth = source.undistort(depth)
    rows, columns = np.nonzero(depth)
    source_z = depth[rows, columns]

    # z' [u', v', 1] = K' R K^-1 z [u, v, 1] + K' t
    rotation, translation = sensor.colour_from_depth[:3, :3], sensor.colour_from_depth[:3, 3:]
    homography = colour.matrix @ rotation @ np.linalg.inv(source.matrix)
    projected = homography @ np.stack([columns * source_z, rows * source_z, source_z]) + colour.matrix @ translation
    projected = projected[:, projected[2] > MIN_DEPTH].astype(np.float32)
    centres, z = projected[:2] / projected[2], projected[2]

    magnification = np.diag(colour.matrix)[:2, None] / np.diag(source.matrix)[:2, None]
    half_side = np.minimum(FOOTPRINT * magnification, MAX_FOOTPRINT_PX).astype(np.float32) / 2
    first = np.maximum(np.ceil(centres - half_side), 0)
    last = np.minimum(np.floor(centres + half_side), [[width - 1], [height - 1]])
    in_view = (first <= last).all(axis=0)
    first, spans, z = first[:, in_view].astype(int), (last - first)[:, in_view].astype(int), z[in_view]

    z_buffer = np.full(height * width, np.inf, np.float32)
    corner = first[1] * width + first[0]
    widest, tallest = spans.max(axis=1, initial=0)
    for right, down in product(range(widest + 1), range(tallest + 1)):
        covers = (right <= spans[0]) & (down <= spans[1])
        np.minimum.at(z_buffer, corner[covers] + down * width + right, z[covers])
    z_buffer[np.isinf(z_buffer)] = 0
    return z_buffer.reshape(height, width)
