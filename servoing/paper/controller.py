"""The paper's laws in closed loop, alone or as the last part of the cascade's approach."""

from typing import TYPE_CHECKING

import numpy as np

from servoing.cascade.controller import CascadeController
from servoing.control import ARRIVED, MOVING, NO_OBJECT, STALLED, UNFAMILIAR, Limits, Settling, Step, stable_gain
from servoing.interaction import damped_twist, image_interaction
from servoing.paper.costs import Cost
from servoing.paper.glyphs import soft_glyph
from servoing.poses import ASYMMETRIC, ROUND, checked_motion, checked_pose, goal_ring, pose_error, twist_at
from servoing.view import View, object_view

if TYPE_CHECKING:
    from servoing.model import ServoModel

GAIN = 6.0  # 1/s; the machines ask for about half of the way
CLOSE, CLOSE_DEG = 0.0008, 0.4  # metres and degrees of correction at which to stop
# Outside the desired class the score is nearly flat, so a short correction is stretched towards this many metres.
STRIDE, MOST_STRETCH = 0.012, 4.0
PATIENCE = 0.4  # seconds without a new lowest score after which the descent is over
FALL, RISE = 0.003, 0.1  # the least fall that counts, and the rise that means that the object has moved
BASIN = (0.03, 10.0)  # metres and degrees from the goal at which the cascade hands over
OUTSIDE = (0.05, 20.0)  # and at which it takes back
AGREED = (0.02, 7.0)  # and within which it must put the camera for a law to have arrived
AGREED_WITHOUT_DEPTH = (0.008, 5.0)  # the cascade's own error takes up the rest
CHANCES = 2  # handovers in a run; after that the cascade finishes


class PaperController:
    """Descends one classifier's score by eq. 17. It converges only from near the goal."""

    _twist: np.ndarray
    _settling: Settling
    _lowest: float

    def __init__(self, model: ServoModel, law: str, limits: Limits | None = None) -> None:
        self.model, self.law, self.limits = model, law, limits or Limits()
        self.symmetry_deg = self.seen_symmetry_deg = model.symmetry_deg
        self.goals = goal_ring(model.goal, self.symmetry_deg // len(model.paper)) if self.symmetry_deg else model.goals
        self._cascade = CascadeController(model, limits)
        self.reset()

    def reset(self, goal: np.ndarray | None = None) -> None:
        """Forget the last run. The goal must be one of `goals`, as each has its own classifiers."""
        goal = self.goals[0].copy() if goal is None else checked_pose(goal)
        errors = [pose_error(goal, machines.goal, self.symmetry_deg) for machines, _ in self.model.paper]
        matches = [index for index, error in enumerate(errors) if error.rotation_deg < 1 and error.translation < 0.002]
        if not matches:
            raise ValueError(f"The {self.law} law was not trained for that goal. Choose one of controller.goals.")
        self.goal, self._machines, self.seen_symmetry_deg = goal, self.model.paper[matches[0]], self.symmetry_deg
        self._halt()

    def estimate(
        self, rgb: np.ndarray, mask: np.ndarray, camera_matrix: np.ndarray, depth: np.ndarray | None = None
    ) -> np.ndarray | None:
        """The cascade's estimate: these laws make none."""
        pose = self._cascade.estimate(rgb, mask, camera_matrix, depth)
        self.seen_symmetry_deg = self._cascade.seen_symmetry_deg
        return pose

    def step(
        self,
        rgb: np.ndarray,
        mask: np.ndarray,
        camera_matrix: np.ndarray,
        depth: np.ndarray | None = None,
        dt: float = 1 / 30,
    ) -> Step:
        view = object_view(rgb, mask, camera_matrix, depth)
        if view is None:
            return Step(self._halt(), reason=NO_OBJECT, law=self.law)
        machines = self._machines[view.depth is None]
        cost: Cost = getattr(machines, self.law)
        glyph = soft_glyph(machines.canvas.pog(view))
        score, gradient = cost.cost(glyph.ravel())
        interaction = image_interaction(glyph, machines.canvas.flow)
        steepness = cost.steepness(score)
        score -= cost.goal_level
        origin, up = self.goal[:3, 3], self.goal[:3, 2]
        twist = damped_twist(interaction, gradient / (machines.curvature * steepness), machines.canvas.damping(glyph))
        if self.seen_symmetry_deg == ROUND:  # circling a round object changes nothing, so it would never end
            twist -= (twist[3:] @ up) * np.concatenate([np.cross(origin, up), up])
        correction = twist_at(origin, twist)
        if score > 0:
            twist *= np.clip(STRIDE / (np.linalg.norm(correction[:3]) + 1e-9), 1, MOST_STRETCH)
        settled = self._settling.update(correction * self._descending(score / steepness, dt), dt)
        self._twist = self.limits.next_twist(self._twist, np.zeros(6) if settled else stable_gain(GAIN, dt) * twist, dt)
        reason = self._settling.verdict(score) if settled and not self._twist.any() else MOVING
        if reason == ARRIVED:
            reason = self._second_opinion(view)
        return Step(self._twist.copy(), reason == ARRIVED, score, reason, law=self.law)

    def moved(self, current_from_previous: np.ndarray) -> None:
        """These laws keep no pose between frames, so the measured motion (4x4) changes nothing."""
        checked_motion(current_from_previous)

    def _descending(self, score: float, dt: float) -> bool:
        """False once the score stops falling in the desired class: L is inexact, and would lead on past the minimum."""
        if score > 0 or not self._lowest - FALL < score < self._lowest + RISE:
            self._lowest, self._waited = score, 0.0
        self._waited += dt
        return score > 0 or self._waited < PATIENCE

    def _second_opinion(self, view: View) -> str:
        """These classifiers have seen no other category and tell tilt poorly, so the cascade's may refuse."""
        self._cascade.reset(self.goal)
        step = self._cascade.step(*view)
        if step.reason == UNFAMILIAR:
            return UNFAMILIAR
        pose, agreed = self._cascade.estimate(*view), AGREED_WITHOUT_DEPTH if view.depth is None else AGREED
        return ARRIVED if step.score <= 0 and self._within(pose, *agreed, self._cascade.seen_symmetry_deg) else STALLED

    def _within(self, pose: np.ndarray | None, metres: float, degrees: float, symmetry_deg: int = ASYMMETRIC) -> bool:
        error = None if pose is None else pose_error(pose, self.goal, symmetry_deg)
        return error is not None and error.translation < metres and error.rotation_deg < degrees

    def _halt(self) -> np.ndarray:
        self._twist, self._settling = np.zeros(6), Settling(CLOSE, CLOSE_DEG)
        self._lowest, self._waited = np.inf, 0.0
        return np.zeros(6)


class HandoverController(PaperController):
    """The cascade brings the camera into the law's basin, and keeps watch while the law finishes.

    It takes back if the object is pushed away or the law stalls. `handed_over` says who drove the last step.
    """

    def reset(self, goal: np.ndarray | None = None) -> None:
        super().reset(goal)
        self._guide = CascadeController(self.model, self.limits)
        self._guide.reset(self.goal)
        self.handed_over, self._chances = False, CHANCES

    def step(
        self,
        rgb: np.ndarray,
        mask: np.ndarray,
        camera_matrix: np.ndarray,
        depth: np.ndarray | None = None,
        dt: float = 1 / 30,
    ) -> Step:
        coarse = self._guide.step(rgb, mask, camera_matrix, depth, dt)
        pose, self.seen_symmetry_deg = coarse.camera_from_object, self._guide.seen_symmetry_deg
        if self.handed_over:
            self.handed_over = self._within(pose, *OUTSIDE)
        elif self._chances and not self._guide.looking and self._within(pose, *BASIN):
            self.handed_over, self._chances = True, self._chances - 1
        if self.handed_over:
            fine = super().step(rgb, mask, camera_matrix, depth, dt)
            if fine.reason in (MOVING, ARRIVED):
                self._guide.carry_on_from(fine.twist)
                return Step(fine.twist, fine.done, fine.score, fine.reason, pose, fine.law)
            self.handed_over, self._chances = False, 0
        self._halt()
        self._twist = coarse.twist.copy()
        return coarse

    def moved(self, current_from_previous: np.ndarray) -> None:
        """As `CascadeController.moved`."""
        self._guide.moved(current_from_previous)
