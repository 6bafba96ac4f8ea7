"""What stands on a table: find its plane, then one segment for each object."""

from dataclasses import dataclass

import cv2
import numpy as np

from recognition.detection import Box
from recognition.tabletop.label_image import STEP, LabelImage, grown, measure_relief
from recognition.tabletop.occupancy import FINEST_CELL, SQUARE, Footprint
from recognition.tabletop.plane import Plane, check_depth, find_table
from recognition.tabletop.rims import TOP_BAND

__all__ = ["Plane", "Segment", "find_table", "segment"]

HIDDEN_SHARE = 0.04  # of an outline that runs behind another object


@dataclass(frozen=True, eq=False)
class Segment:
    """One object on the table, as far as it is seen.

    Attributes:
        mask: (height, width) bool, the size of the image.
        box: x, y, width and height in pixels.
        points: (n, 3) its surface in the camera's frame.
        position: (3,) the middle of its top in the camera's frame.
        height: of its top above the table, in metres.
        cut: whether it runs out of the image.
        hidden: whether another object covers a part of it.
        picture: the colour image within `box`.
        depth: the depth image within `box`, with small holes filled; 0 off the object.
    """

    mask: np.ndarray
    box: Box
    points: np.ndarray
    position: np.ndarray
    height: float
    cut: bool
    hidden: bool
    picture: np.ndarray
    depth: np.ndarray


def segment(rgb: np.ndarray, depth: np.ndarray, camera_matrix: np.ndarray, plane: Plane) -> list[Segment]:
    """The objects on `plane` that are at least 13 mm high, the largest in the image first."""
    check_depth(depth)
    if rgb.shape[:2] != depth.shape:
        raise ValueError(f"Colour is {rgb.shape[:2]} and depth {depth.shape}. Align the depth to the colour image.")
    relief = measure_relief(depth, camera_matrix, plane)
    return [_describe(rgb, relief, label, plane) for label in relief.windows]


def _describe(rgb: np.ndarray, relief: LabelImage, label: int, plane: Plane) -> Segment:
    rows, columns = window = relief.windows[label]
    mask = relief.labels == label
    points = relief.points(label)
    x, y, z = plane.table_from_camera[:3, :3] @ points.T + plane.table_from_camera[:3, 3:]
    height = float(np.quantile(z, 0.99))
    top = z > height - TOP_BAND
    cell = max(FINEST_CELL, float(points[:, 2].mean()) / relief.camera_matrix[0, 0])
    middle = Footprint.under(x[top], y[top], cell).middle()
    return Segment(
        mask=mask,
        box=(columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start),
        points=points,
        position=np.linalg.solve(plane.table_from_camera, [*middle, height, 1])[:3],
        height=height,
        cut=0 in (rows.start, columns.start) or rows.stop == mask.shape[0] or columns.stop == mask.shape[1],
        hidden=_is_hidden(relief, label),
        picture=rgb[window],
        depth=relief.depth[window] * mask[window],
    )


def _is_hidden(relief: LabelImage, label: int) -> bool:
    window = grown(relief.windows[label], 2)
    labels, depth = relief.labels[window], relief.depth[window]
    beside = cv2.dilate(depth * (labels == label), SQUARE, iterations=2)
    outline = (beside > 0) & (labels != label)
    covered = outline & (labels > 0) & (depth < beside - STEP)
    return bool(np.count_nonzero(covered) > HIDDEN_SHARE * np.count_nonzero(outline))
