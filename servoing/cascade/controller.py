"""The cascade in closed loop."""

from typing import TYPE_CHECKING

import numpy as np

from servoing.cascade.cloud_features import Cloud
from servoing.cascade.image_features import Picture
from servoing.cascade.pose_estimator import Cascade, Sight, facing
from servoing.cascade.pose_filter import PoseFilter
from servoing.control import ARRIVED, MOVING, NO_OBJECT, UNFAMILIAR, Limits, Settling, Step, checked_dt, stable_gain
from servoing.poses import (
    ASYMMETRIC,
    checked_motion,
    checked_pose,
    displaced,
    moved,
    nearest_twin,
    offset,
    rescaled,
    turned,
)
from servoing.view import object_view

if TYPE_CHECKING:
    from servoing.model import ServoModel

GAIN = 4.0  # 1/s; frames may be 100 ms late before this overshoots
CLOSE, CLOSE_DEG = 0.001, 0.6  # metres and degrees of estimated error at which to stop
STRICTER = 0.5  # added to an object's strangeness at the goal
LOOK_RISE = np.radians(12)  # from the goal, to see a handle that is behind its cup
LOOK_TURNS = np.radians([60, -60])  # or behind something else
LOOKED = np.radians(14)  # from a lookout, which is near enough


class CascadeController:
    """Drives the camera to a goal pose on any instance of the model's category."""

    law = "cascade"
    _twist: np.ndarray
    _settling: Settling

    def __init__(self, model: ServoModel, limits: Limits | None = None) -> None:
        self.model, self.limits = model, limits or Limits()
        self.goals, self.symmetry_deg = model.goals, model.symmetry_deg
        self.seen_symmetry_deg = model.symmetry_deg
        self.reset()

    def reset(self, goal: np.ndarray | None = None) -> None:
        """Forget the last run. The goal is one of `goals`, by default the first."""
        self.goal = self.model.goal.copy() if goal is None else checked_pose(goal)
        self._belief: PoseFilter | None = None
        self._measured_motion: np.ndarray | None = None
        self._lookouts = [
            displaced(turned(self.goal, turn), [LOOK_RISE, 0, 0], 0)
            for turn in (LOOK_TURNS if self.symmetry_deg == ASYMMETRIC else ())
        ]
        self._halt()

    def estimate(
        self, rgb: np.ndarray, mask: np.ndarray, camera_matrix: np.ndarray, depth: np.ndarray | None = None
    ) -> np.ndarray | None:
        """`camera_from_object` from this frame alone, or None if the mask is empty. It leaves the run as it is."""
        seen = self._see(rgb, mask, camera_matrix, depth)
        if seen is None:
            return None
        cascade, sight, unit_length = seen
        pose, self.seen_symmetry_deg, *_ = cascade.estimate(sight)
        return rescaled(pose, unit_length)

    def step(
        self,
        rgb: np.ndarray,
        mask: np.ndarray,
        camera_matrix: np.ndarray,
        depth: np.ndarray | None = None,
        dt: float = 1 / 30,
    ) -> Step:
        """The twist to follow for the next `dt` seconds. Without depth the object is taken to be of the usual size."""
        seen = self._see(rgb, mask, camera_matrix, depth)
        self._predict(dt)
        if seen is None:
            return Step(self._halt(), reason=NO_OBJECT, law=self.law)
        cascade, sight, unit_length = seen
        belief = self._follow(cascade, sight, unit_length)
        pose = nearest_twin(belief.pose, self.goal, belief.symmetry_deg or ASYMMETRIC)
        judged_from = nearest_twin(self.goal, facing(self.goal), self.seen_symmetry_deg)
        score = cascade.score(sight, rescaled(judged_from, 1 / unit_length))
        # Near the goal the machines are at their surest, so less is forgiven there.
        is_there = score <= 0 and not self._lookouts
        if (strangeness := belief.strangeness + STRICTER * is_there) > 0:
            return Step(self._halt(), score=max(score, strangeness), reason=UNFAMILIAR, law=self.law)

        error = offset(pose, self._target(pose, belief))
        settled = self._settling.update(error, dt) and not belief.heading_in_doubt
        wanted = np.zeros(6) if settled else self._approach(pose, error, dt)
        self._twist = self.limits.next_twist(self._twist, wanted, dt)
        reason = self._settling.verdict(score) if settled and not self._twist.any() else MOVING
        return Step(self._twist.copy(), reason == ARRIVED, score, reason, pose, self.law)

    def moved(self, current_from_previous: np.ndarray) -> None:
        """Use this measured motion (4x4) in the next `step`, instead of assuming that the last twist was followed."""
        self._measured_motion = checked_motion(current_from_previous)

    @property
    def looking(self) -> bool:
        """Still finding out which way the object is turned."""
        return bool(self._lookouts) or self._belief is None or self._belief.heading_in_doubt

    def carry_on_from(self, twist: np.ndarray) -> None:
        """Tell the controller that the camera follows this twist instead of the one from its last step."""
        self._twist = twist.copy()

    def _predict(self, dt: float) -> None:
        motion, self._measured_motion = self._measured_motion, None
        if self._belief:
            self._belief.predict(moved(np.eye(4), self._twist, checked_dt(dt)) if motion is None else motion)

    def _see(
        self, rgb: np.ndarray, mask: np.ndarray, camera_matrix: np.ndarray, depth: np.ndarray | None
    ) -> tuple[Cascade, Sight, float] | None:
        """The machines that suit this frame, what they read, and their unit of length in metres."""
        view = object_view(rgb, mask, camera_matrix, depth)
        if view is None:
            return None
        if cloud := Cloud.of(view):
            return self.model.with_depth, cloud, 1.0
        return self.model.without_depth, Picture.of(view), self.model.radius

    def _follow(self, cascade: Cascade, sight: Sight, unit_length: float) -> PoseFilter:
        belief = self._belief
        guess = rescaled(belief.pose, 1 / unit_length) if belief and belief.strangeness <= 0 else None
        estimate = cascade.estimate(sight, guess)
        estimate = estimate._replace(camera_from_object=rescaled(estimate.camera_from_object, unit_length))
        self._belief = belief or PoseFilter(estimate, self.goal)
        self._belief.update(estimate)
        self.seen_symmetry_deg = estimate.symmetry_deg
        return self._belief

    def _target(self, pose: np.ndarray, belief: PoseFilter) -> np.ndarray:
        """The goal, unless the object should have a front and has not shown it clearly: then where to look from."""
        if belief.is_heading_clear:
            self._lookouts.clear()
        elif self._lookouts and np.linalg.norm(offset(pose, self._lookouts[0])[3:]) < LOOKED:
            del self._lookouts[0]
        return self._lookouts[0] if self._lookouts and not belief.heading_in_doubt else self.goal

    def _approach(self, pose: np.ndarray, error: np.ndarray, dt: float) -> np.ndarray:
        """The origin goes straight to its place in the image as the camera circles it, and so stays in view."""
        drift, spin = stable_gain(GAIN, dt) * error.reshape(2, 3)
        up = pose[:3, 2]
        turn = spin @ up  # a long way round must not hold up the centring and the tilt
        spin = spin + (np.clip(turn, -self.limits.turn_rate, self.limits.turn_rate) - turn) * up
        return np.concatenate([np.cross(spin, pose[:3, 3]) - drift, -spin])

    def _halt(self) -> np.ndarray:
        self._twist = np.zeros(6)
        self._settling = Settling(CLOSE, CLOSE_DEG)
        return np.zeros(6)
