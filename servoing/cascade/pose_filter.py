"""A recursive filter of the object's pose.

One frame gives position and tilt, but no yaw while a handle is hidden. So yaw is dead-reckoned from the camera's
motion, and corrected only by frames that agree with each other: by the running circular mean of their innovations.
"""

import numpy as np

from servoing.arrays import Pose
from servoing.cascade.pose_estimator import PoseEstimate
from servoing.poses import ROUND, nearest_equivalent, turned, yaw_towards

SMOOTHING = 0.35  # weight of the newest frame
MIN_AGREEMENT = 0.55  # length of the circular mean, out of 1, at which a yaw is accepted: two frames in a row
RELIABLE_CONFIDENCE = 0.65  # of a yaw that ends the search for one; a glimpse of a handle may be 20° off


class PoseFilter:
    """Follows one object over frames. Until it has seen a yaw, it takes that of `goal`.

    Attributes:
        pose: 4x4 `camera_from_object`.
        symmetry_deg: ROUND until a yaw has been accepted.
        is_yaw_reliable: the accepted yaw came from a clear view, so that mere glimpses are ignored.
        novelty: smoothed `PoseEstimate.novelty`.
    """

    def __init__(self, first: PoseEstimate, goal: Pose) -> None:
        self.pose = nearest_equivalent(first.camera_from_object, goal, ROUND)
        self.symmetry_deg = ROUND
        self.is_yaw_reliable = False
        self.novelty = first.novelty
        self._candidate_symmetry_deg = ROUND
        self._mean_innovation = 0j

    @property
    def is_yaw_pending(self) -> bool:
        """Whether a yaw has been glimpsed that is not yet accepted."""
        return self.symmetry_deg == ROUND and abs(self._mean_innovation) > SMOOTHING / 2

    def pose_nearest(self, goal: Pose) -> Pose:
        """`pose`, or its equivalent that is nearest to the goal. With no yaw seen, the dead-reckoned one stands."""
        if self.symmetry_deg == ROUND:
            return self.pose.copy()
        return nearest_equivalent(self.pose, goal, self.symmetry_deg)

    def predict(self, current_from_previous: Pose) -> None:
        """Apply the camera's motion (4x4) since the last frame."""
        self.pose = current_from_previous @ self.pose

    def update(self, estimate: PoseEstimate) -> None:
        """Take position and tilt from the estimate, and its yaw if recent frames agree."""
        seen = estimate.camera_from_object
        self.pose = nearest_equivalent(seen, self.pose, ROUND)
        self.novelty += SMOOTHING * (estimate.novelty - self.novelty)
        self._mean_innovation *= 1 - SMOOTHING

        is_clear = estimate.yaw_confidence >= RELIABLE_CONFIDENCE
        if estimate.symmetry_deg == ROUND or (self.is_yaw_reliable and not is_clear):
            return
        if estimate.symmetry_deg != self._candidate_symmetry_deg:
            self._candidate_symmetry_deg = estimate.symmetry_deg
            self._mean_innovation = 0j
        harmonic = 360 // estimate.symmetry_deg
        self._mean_innovation += SMOOTHING * np.exp(1j * harmonic * yaw_towards(self.pose, seen))
        if abs(self._mean_innovation) > MIN_AGREEMENT:
            self.pose = turned(self.pose, float(np.angle(self._mean_innovation)) / harmonic)
            self._mean_innovation = abs(self._mean_innovation)
            self.symmetry_deg = estimate.symmetry_deg
            self.is_yaw_reliable = is_clear
