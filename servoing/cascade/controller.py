"""The cascade in closed loop."""

from typing import TYPE_CHECKING

import numpy as np

from servoing.cascade.belief import Belief
from servoing.cascade.cloud import Cloud
from servoing.cascade.picture import Picture
from servoing.cascade.stages import Cascade, Sight
from servoing.control import ARRIVED, MOVING, NO_OBJECT, STALLED, UNFAMILIAR, Limits, Step
from servoing.poses import (
    ASYMMETRIC,
    ROUND,
    checked_pose,
    displaced,
    nearest_twin,
    rescaled,
    rotation_vector,
    turn_towards,
    turned,
)
from servoing.view import object_view

if TYPE_CHECKING:
    from servoing.model import ServoModel

GAIN = 4.0  # 1/s; frames may be 100 ms late before this overshoots
CLOSE = np.repeat([0.001, np.radians(0.6)], 3)  # metres and radians of estimated error at which to stop
NEAR = 8  # times CLOSE: the longer the camera stays within this, the more of it counts as close
PATIENCE = 0.5  # seconds near the goal that widen CLOSE by as much again
LOOK_RISE, LOOK_TURN = np.radians(14), np.radians(45)  # from the goal, to find a hidden handle
LOOKED = np.radians(14)


class CascadeController:
    """Drives the camera to a goal pose on any instance of the model's category."""

    def __init__(self, model: "ServoModel", limits: Limits | None = None) -> None:
        self.model, self.limits = model, limits or Limits()
        self.goals, self.symmetry_deg = model.goals, model.symmetry_deg
        self.seen_symmetry_deg = model.symmetry_deg
        self.reset()

    def reset(self, goal: np.ndarray | None = None) -> None:
        """Forget the last run. The goal is one of `goals`, by default the first."""
        self.goal = self.model.goal.copy() if goal is None else checked_pose(goal)
        self._belief: Belief | None = None
        self._looking = self.symmetry_deg == ASYMMETRIC
        self._halt()

    def estimate(
        self, rgb: np.ndarray, mask: np.ndarray, camera_matrix: np.ndarray, depth: np.ndarray | None = None
    ) -> np.ndarray | None:
        """`camera_from_object` from this frame alone, or None if the mask is empty. It leaves the run as it is."""
        seen = self._see(rgb, mask, camera_matrix, depth)
        if seen is None:
            return None
        cascade, sight, unit_length = seen
        pose, self.seen_symmetry_deg, _ = cascade.estimate(sight)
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
        if seen is None:
            return Step(self._halt(), reason=NO_OBJECT)
        cascade, sight, unit_length = seen
        belief = self._follow(cascade, sight, unit_length)
        pose = nearest_twin(belief.pose, self.goal, belief.symmetry_deg or ASYMMETRIC)
        shown_goal = nearest_twin(self.goal, pose, self.seen_symmetry_deg)
        score = cascade.score(sight, rescaled(shown_goal, 1 / unit_length))
        if belief.strangeness > 0:
            return Step(self._halt(), score=max(score, belief.strangeness), reason=UNFAMILIAR)

        error = offset(pose, self._target(pose, belief))
        settled = self._settled(error, dt) and not belief.heading_in_doubt
        wanted = np.zeros(6) if settled else self._approach(pose, error, dt)
        self._twist = self.limits.next_twist(self._twist, wanted, dt)
        belief.predict(self._twist, dt)
        reason = MOVING
        if settled and not self._twist.any() and (score <= 0 or self._seconds_near > NEAR * PATIENCE / 2):
            reason = ARRIVED if score <= 0 else STALLED
        return Step(self._twist.copy(), reason == ARRIVED, score, reason, pose)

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

    def _follow(self, cascade: Cascade, sight: Sight, unit_length: float) -> Belief:
        belief = self._belief
        guess = rescaled(belief.pose, 1 / unit_length) if belief and belief.strangeness <= 0 else None
        estimate = cascade.estimate(sight, guess)
        estimate = estimate._replace(camera_from_object=rescaled(estimate.camera_from_object, unit_length))
        self._belief = belief or Belief(estimate, self.goal)
        self._belief.update(estimate)
        self.seen_symmetry_deg = estimate.symmetry_deg
        return self._belief

    def _target(self, pose: np.ndarray, belief: Belief) -> np.ndarray:
        """The goal, unless the object should have a front and has shown none: then, once, a place to look from."""
        if not self._looking or belief.heading_in_doubt:
            return self.goal
        lookout = displaced(turned(self.goal, LOOK_TURN), [LOOK_RISE, 0, 0], 0)
        self._looking = belief.symmetry_deg == ROUND and bool(np.linalg.norm(offset(pose, lookout)[3:]) > LOOKED)
        return lookout if self._looking else self.goal

    def _settled(self, error: np.ndarray, dt: float) -> bool:
        """Noise is averaged out, and the bar drops with time, so that a noisy camera comes to rest too."""
        scaled = error / CLOSE
        self._mean_error = scaled if self._mean_error is None else (self._mean_error + scaled) / 2
        size = float(np.linalg.norm(self._mean_error.reshape(2, 3), axis=1).max())
        self._seconds_near = self._seconds_near + dt if size < NEAR else 0.0
        self._resting = size < (NEAR if self._resting else 1 + max(self._seconds_near / PATIENCE - 1, 0))
        return self._resting

    def _approach(self, pose: np.ndarray, error: np.ndarray, dt: float) -> np.ndarray:
        """The origin goes straight to its place in the image as the camera circles it, and so stays in view."""
        drift, spin = min(GAIN, 0.6 / max(dt, 1e-9)) * error.reshape(2, 3)
        up = pose[:3, 2]
        turn = spin @ up  # a long way round must not hold up the centring and the tilt
        spin = spin + (np.clip(turn, -self.limits.turn_rate, self.limits.turn_rate) - turn) * up
        return np.concatenate([np.cross(spin, pose[:3, 3]) - drift, -spin])

    def _halt(self) -> np.ndarray:
        self._twist = np.zeros(6)
        self._mean_error: np.ndarray | None = None
        self._seconds_near, self._resting = 0.0, False
        return np.zeros(6)


def offset(pose: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """(6,) shift and rotation that the object lacks, in the camera's frame; the turn about its vertical is kept apart
    from the tilt, so that the camera goes round the object and not over it."""
    turn = turn_towards(pose, goal)
    tilt = rotation_vector(goal[:3, :3] @ turned(pose, turn)[:3, :3].T)
    return np.concatenate([goal[:3, 3] - pose[:3, 3], tilt + turn * pose[:3, 2]])
