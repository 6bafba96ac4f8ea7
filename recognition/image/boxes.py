"""Bounding boxes as x, y, width and height in pixels. Where a function takes (n, 4) boxes, one box will do."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from recognition.arrays import Flags, Matrix, Vector
from recognition.detection import Box


def intersections(a: ArrayLike, b: ArrayLike) -> Matrix:
    """(n, m) area in px² that each of (n, 4) boxes shares with each of (m, 4)."""
    first, second = _rows(a)[:, None], _rows(b)[None]
    starts = np.maximum(first[..., :2], second[..., :2])
    ends = np.minimum(first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:])
    return np.maximum(ends - starts, 0).prod(axis=-1)


def areas(boxes: ArrayLike) -> Vector:
    """(n,) areas in px² of (n, 4) boxes."""
    return _rows(boxes)[:, 2:].prod(axis=1)


def box_iou(a: ArrayLike, b: ArrayLike) -> Matrix:
    """(n, m) intersection over union of (n, 4) and (m, 4) boxes."""
    shared = intersections(a, b)
    return shared / np.maximum(areas(a)[:, None] + areas(b) - shared, 1e-9)


def overlaps(box: ArrayLike, others: ArrayLike, share: float) -> Flags:
    """(m,) whether the box and each of (m, 4) others have more than `share` of the smaller one in common."""
    return intersections(box, others)[0] > share * np.minimum(areas(box), areas(others))


def non_maximum_suppression(boxes: ArrayLike, scores: ArrayLike, max_iou: float) -> list[int]:
    """Indices of the (n, 4) boxes that overlap no better one by more than `max_iou`, best first."""
    order = np.argsort(-np.asarray(scores), kind="stable")
    ranks = np.arange(len(order), 0, -1)  # OpenCV drops scores that are not positive
    return [int(order[index]) for index in cv2.dnn.NMSBoxes(_rows(boxes)[order].tolist(), ranks.tolist(), 0, max_iou)]


def pad_box(box: ArrayLike, margin: float, shape: tuple[int, ...]) -> Box:
    """The box with `margin` of its size added on every side, clipped to an image of this shape. It is never empty."""
    corner, size = np.split(np.asarray(box, float), 2)
    limit = np.array(shape[1::-1])
    start = np.clip(np.rint(corner - margin * size), 0, limit - 1)
    end = np.clip(np.rint(corner + (1 + margin) * size), start + 1, limit)
    return int(start[0]), int(start[1]), int(end[0] - start[0]), int(end[1] - start[1])


def frame(image: NDArray) -> Box:
    """The box of the whole image."""
    return 0, 0, image.shape[1], image.shape[0]


def cut(image: NDArray, box: Box) -> NDArray:
    """The part of the image within the box: a view, not a copy."""
    x, y, width, height = box
    return image[y : y + height, x : x + width]


def _rows(boxes: ArrayLike) -> Matrix:
    return np.asarray(boxes, float).reshape(-1, 4)
