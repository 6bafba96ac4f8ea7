"""Boxes as x, y, width and height in pixels."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from recognition.detection import Box


def intersections(a: ArrayLike, b: ArrayLike) -> NDArray:
    """(n, m) area that each box of `a` shares with each of `b`."""
    first, second = _rows(a)[:, None], _rows(b)[None]
    ends = np.minimum(first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:])
    return np.maximum(ends - np.maximum(first[..., :2], second[..., :2]), 0).prod(axis=-1)


def areas(boxes: ArrayLike) -> NDArray:
    return _rows(boxes)[:, 2:].prod(axis=1)


def box_iou(a: ArrayLike, b: ArrayLike) -> NDArray:
    """(n, m) intersection over union."""
    shared = intersections(a, b)
    return shared / np.maximum(areas(a)[:, None] + areas(b) - shared, 1e-9)


def strongest(boxes: ArrayLike, scores: ArrayLike, count: int, overlap: float) -> list[int]:
    """Indices of up to `count` boxes, best first, none sharing more than `overlap` (IoU) with a better one."""
    rows, left = _rows(boxes), np.argsort(-np.asarray(scores), kind="stable")
    kept: list[int] = []
    while len(left) and len(kept) < count:
        kept.append(int(left[0]))
        left = left[1:][box_iou(rows[left[0]], rows[left[1:]])[0] <= overlap]
    return kept


def pad_box(box: ArrayLike, margin: float, shape: tuple[int, ...]) -> Box:
    """The box with `margin` of its size added on every side, cut to a picture of this shape. It is never empty."""
    corner, size = np.split(np.asarray(box, float), 2)
    limit = np.array(shape[1::-1])
    start = np.clip(np.rint(corner - margin * size), 0, limit - 1)
    end = np.clip(np.rint(corner + (1 + margin) * size), start + 1, limit)
    return int(start[0]), int(start[1]), int(end[0] - start[0]), int(end[1] - start[1])


def frame(image: NDArray) -> Box:
    """The box of the whole image."""
    return 0, 0, image.shape[1], image.shape[0]


def cut(image: NDArray, box: Box) -> NDArray:
    """A view of the image within the box."""
    x, y, width, height = box
    return image[y : y + height, x : x + width]


def _rows(boxes: ArrayLike) -> NDArray:
    return np.asarray(boxes, float).reshape(-1, 4)
