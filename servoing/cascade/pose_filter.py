"""The object's pose as followed over frames.

One frame settles everything but the turn about the vertical, which a hidden handle takes with it. So that turn is
carried forward by the camera's own motion, and changed only by frames that agree with each other.
"""

import numpy as np

from servoing.cascade.pose_estimator import PoseEstimate
from servoing.poses import ROUND, nearest_twin, turn_towards, turned

FRESH = 0.35  # weight of the newest frame
CONVINCED = 0.55  # agreement, out of 1, at which a heading is taken up: two frames in a row
CLEAR = 0.65  # the clarity of a heading that can be relied on; a glimpse of a handle may be 20° off


class PoseFilter:
    """`pose` is `camera_from_object`; `symmetry_deg` stays round until a heading has been seen."""

    def __init__(self, first: PoseEstimate, goal: np.ndarray) -> None:
        self.pose = nearest_twin(first.camera_from_object, goal, ROUND)
        self.symmetry_deg = ROUND
        self.is_heading_clear = False
        self.strangeness = first.strangeness
        self._candidate_deg, self._agreement = ROUND, 0j

    @property
    def heading_in_doubt(self) -> bool:
        """A heading has been glimpsed that is not yet taken up."""
        return self.symmetry_deg == ROUND and abs(self._agreement) > FRESH / 2

    def predict(self, current_from_previous: np.ndarray) -> None:
        self.pose = current_from_previous @ self.pose

    def update(self, estimate: PoseEstimate) -> None:
        seen = estimate.camera_from_object
        self.pose = nearest_twin(seen, self.pose, ROUND)
        self.strangeness += FRESH * (estimate.strangeness - self.strangeness)
        self._agreement *= 1 - FRESH
        if estimate.symmetry_deg == ROUND or (self.is_heading_clear and estimate.clarity < CLEAR):
            return
        if estimate.symmetry_deg != self._candidate_deg:
            self._candidate_deg, self._agreement = estimate.symmetry_deg, 0j
        harmonic = 360 // estimate.symmetry_deg
        self._agreement += FRESH * np.exp(1j * harmonic * turn_towards(self.pose, seen))
        if abs(self._agreement) > CONVINCED:
            self.pose = turned(self.pose, float(np.angle(self._agreement)) / harmonic)
            self.symmetry_deg, self._agreement = estimate.symmetry_deg, abs(self._agreement)
            self.is_heading_clear = estimate.clarity >= CLEAR
