"""Tabletop segmentation: one segment, with its mask and point cloud, for each object on a plane."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from recognition.arrays import CameraMatrix, Depth, Mask, Points, Rgb, Vector, check_depth
from recognition.detection import Box
from recognition.tabletop.label_image import DEPTH_EDGE, LabelImage, label_objects, pad_window
from recognition.tabletop.occupancy import FINEST_CELL, SQUARE, TOP_BAND, OccupancyGrid
from recognition.tabletop.plane import Plane, find_table

TOP_QUANTILE = 0.99  # of the points' heights; what is higher is noise
OCCLUDED_SHARE = 0.04  # of an outline that runs behind another object, from which the segment is `hidden`


@dataclass(frozen=True, eq=False)
class Segment:
    """One object on the table, as far as it is seen.

    Attributes:
        mask: (h, w) bool, the size of the image.
        box: x, y, width and height in pixels.
        points: (n, 3) metres, its point cloud in the camera's frame.
        position: (3,) metres, the middle of its top in the camera's frame.
        height: Of its top above the table, in metres.
        cut: Whether the image's border truncates it.
        hidden: Whether another object occludes a part of it.
        picture: The colour image within `box`.
        depth: The depth image within `box`, with small holes filled; 0 off the object.
    """

    mask: Mask
    box: Box
    points: Points
    position: Vector
    height: float
    cut: bool
    hidden: bool
    picture: Rgb
    depth: Depth


@dataclass(frozen=True, eq=False)
class Tabletop:
    """One RGB-D frame, its table's plane and the segments that stand on it."""

    rgb: Rgb
    depth: Depth
    camera_matrix: CameraMatrix
    plane: Plane
    segments: Sequence[Segment]

    @classmethod
    def from_frame(cls, rgb: Rgb, depth: Depth, camera_matrix: CameraMatrix) -> Self | None:
        """`find_table`, then `segment`; None if no table is in view."""
        plane = find_table(depth, camera_matrix)
        if plane is None:
            return None
        return cls(rgb, depth, camera_matrix, plane, segment(rgb, depth, camera_matrix, plane))


def segment(rgb: Rgb, depth: Depth, camera_matrix: CameraMatrix, plane: Plane) -> list[Segment]:
    """The objects on `plane` that are at least 13 mm high, the largest in the image first.

    Args:
        rgb: (h, w, 3) uint8.
        depth: (h, w) metres, aligned to `rgb`; 0 where unknown.
        camera_matrix: (3, 3) intrinsics.
        plane: The table, as `find_table` gives it.
    """
    check_depth(depth, rgb)
    image = label_objects(depth, camera_matrix, plane)
    return [_segment_of(rgb, image, label, plane) for label in image.windows]


def _segment_of(rgb: Rgb, image: LabelImage, label: int, plane: Plane) -> Segment:
    rows, columns = window = image.windows[label]
    mask = image.labels == label
    points = image.points(label)
    x, y, z = plane.table_from_camera[:3, :3] @ points.T + plane.table_from_camera[:3, 3:]
    height = float(np.quantile(z, TOP_QUANTILE))
    top = z > height - TOP_BAND
    pixel_width = float(points[:, 2].mean()) / image.camera_matrix[0, 0]
    middle = OccupancyGrid.under(x[top], y[top], max(FINEST_CELL, pixel_width)).middle()
    return Segment(
        mask=mask,
        box=(columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start),
        points=points,
        position=np.linalg.solve(plane.table_from_camera, [*middle, height, 1])[:3],
        height=height,
        cut=0 in (rows.start, columns.start) or rows.stop == mask.shape[0] or columns.stop == mask.shape[1],
        hidden=_is_occluded(image, label),
        picture=rgb[window],
        depth=image.depth[window] * mask[window],
    )


def _is_occluded(image: LabelImage, label: int) -> bool:
    window = pad_window(image.windows[label], 2)
    labels, depth = image.labels[window], image.depth[window]
    own_depth_nearby = cv2.dilate(depth * (labels == label), SQUARE, iterations=2)
    outline = (own_depth_nearby > 0) & (labels != label)
    in_front = outline & (labels > 0) & (depth < own_depth_nearby - DEPTH_EDGE)
    return bool(np.count_nonzero(in_front) > OCCLUDED_SHARE * np.count_nonzero(outline))
