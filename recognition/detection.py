"""Scores and detections, and non-maximum suppression on masks."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recognition.arrays import Mask, Vector

type Box = tuple[int, int, int, int]  # x, y, width and height in pixels

ACCEPTED = 0.5  # scores are probabilities; from here on a detection is reported
SAME_REGION = 0.6  # share of the smaller mask that two detections of one object have in common


class Score(NamedTuple):
    """The probability of one name, and the evidence that decided it.

    `method` is "shape", "gabor", "intensity", "learned", "sift", "icp" or "colour", or several of them joined by "+".
    """

    probability: float
    method: str


@dataclass(frozen=True, eq=False)
class Detection:
    """One object in one image.

    Attributes:
        label: The name that it was taught under.
        score: Probability that the label is right.
        box: x, y, width and height in pixels.
        mask: (height, width) bool, the size of the image.
        method: The evidence that decided, as in `Score`.
        position: (3,) metres, the middle of its visible surface in the camera's frame; None without depth.
    """

    label: str
    score: float
    box: Box
    mask: Mask
    method: str
    position: Vector | None = None


def box_of(mask: np.ndarray) -> Box:
    """The tightest box around the non-zero pixels of an (h, w) mask that is not empty."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    x, y = int(columns[0]), int(rows[0])
    return x, y, int(columns[-1]) + 1 - x, int(rows[-1]) + 1 - y


def one_per_region(ranked: Iterable[Detection]) -> list[Detection]:
    """Non-maximum suppression: drop each detection whose mask overlaps an earlier one's by `SAME_REGION`."""
    kept: list[Detection] = []
    for detection in ranked:
        if all(_overlap(detection.mask, other.mask) < SAME_REGION for other in kept):
            kept.append(detection)
    return kept


def _overlap(a: Mask, b: Mask) -> float:
    """Intersection over the smaller area."""
    smaller = min(int(np.count_nonzero(a)), int(np.count_nonzero(b)))
    return int(np.count_nonzero(a & b)) / max(smaller, 1)
