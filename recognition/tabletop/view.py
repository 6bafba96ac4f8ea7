"""An RGB-D frame of a table, with what was segmented in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recognition.tabletop.plane import Plane
from recognition.tabletop.segments import Segment


@dataclass(frozen=True, eq=False)
class Tabletop:
    """One frame, its table's plane and the segments that stand on it."""

    rgb: np.ndarray
    depth: np.ndarray
    camera_matrix: np.ndarray
    plane: Plane
    segments: Sequence[Segment]
