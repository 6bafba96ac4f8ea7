"""What a search returns, and how overlapping answers are reduced to one."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

Box = tuple[int, int, int, int]

ACCEPTED = 0.5  # scores are probabilities; from here on a detection is reported
SAME_REGION = 0.6  # share of the smaller mask that two answers about one object have in common


class Score(NamedTuple):
    """The probability of one name, and the method that decided it."""

    probability: float
    method: str


@dataclass(frozen=True, eq=False)
class Detection:
    """One object in one picture.

    Attributes:
        label: The name that it was taught under.
        score: Probability that the label is right.
        box: x, y, width and height in pixels.
        mask: (height, width) bool, the size of the picture.
        method: The method that decided, such as "sift", "gabor" or "intensity".
        position: (3,) middle of its visible surface in the camera frame; None without depth.
    """

    label: str
    score: float
    box: Box
    mask: np.ndarray
    method: str
    position: np.ndarray | None = None


def box_of(mask: np.ndarray) -> Box:
    """The tightest box around a mask that is not empty."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    x, y = int(columns[0]), int(rows[0])
    return x, y, int(columns[-1]) + 1 - x, int(rows[-1]) + 1 - y


def shared_area(a: Detection, b: Detection) -> float:
    """The share of the smaller of two masks that lies in the other."""
    smaller = min(int(np.count_nonzero(each.mask)) for each in (a, b))
    return int(np.count_nonzero(a.mask & b.mask)) / max(smaller, 1)


def one_per_region(ranked: Iterable[Detection]) -> list[Detection]:
    """Drop each detection whose region an earlier one has already named."""
    kept: list[Detection] = []
    for detection in ranked:
        if all(shared_area(detection, other) < SAME_REGION for other in kept):
            kept.append(detection)
    return kept
