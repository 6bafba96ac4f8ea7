"""The paper's laws in closed loop: Levenberg-Marquardt descent of a classifier's score."""

from collections.abc import Sequence

import numpy as np

from servoing.arrays import CameraMatrix, Depth, Mask, Pose, Rgb, Twist
from servoing.cascade.controller import CascadeController
from servoing.cascade.model import CascadeModel
from servoing.control import (
    ARRIVED,
    MOVING,
    NO_OBJECT,
    STALLED,
    UNFAMILIAR,
    ConvergenceMonitor,
    Limits,
    Step,
    stable_gain,
)
from servoing.interaction import damped_twist, image_interaction
from servoing.paper.classifiers import ClassifierPair
from servoing.paper.glyphs import soft_glyph
from servoing.poses import ROUND, checked_motion, checked_pose, goal_ring, is_within, twist_at
from servoing.view import View, object_view

GAIN = 6.0  # 1/s; the classifiers ask for about half of the way
TOLERANCE, TOLERANCE_DEG = 0.0008, 0.4  # metres and degrees of correction at which to stop
SAME_GOAL = (0.002, 1.0)  # metres and degrees
# Outside the desired class the score is nearly flat, so a short correction is stretched towards this many metres.
STRIDE = 0.012
MAX_STRETCH = 4.0
PLATEAU_SECONDS = 0.4  # without a new lowest score, after which the descent is over
MIN_FALL = 0.003  # of the score, that counts as a new lowest
DISTURBANCE_RISE = 0.1  # of the score, which means that the object has moved
# Metres and degrees from the goal within which the cascade must put the camera for a law to have arrived.
CONFIRMED = (0.02, 7.0)
CONFIRMED_WITHOUT_DEPTH = (0.008, 5.0)  # the cascade's own error takes up the rest


class PaperController:
    """Descends one classifier's score by eq. 17. It is a `Controller` that converges only from near the goal.

    Args:
        model: the cascade, which estimates poses and confirms an arrival, but never steers.
        classifiers: for each goal.
        law: "linear", "kernel" or "exemplar".
    """

    _twist: Twist
    _convergence: ConvergenceMonitor
    _lowest_score: float
    _plateau_seconds: float

    def __init__(
        self, model: CascadeModel, classifiers: Sequence[ClassifierPair], law: str, limits: Limits | None = None
    ) -> None:
        self.model = model
        self.law = law
        self.limits = limits or Limits()
        self.symmetry_deg = self.seen_symmetry_deg = model.symmetry_deg
        self.goals = model.goals
        if self.symmetry_deg != ROUND:
            self.goals = goal_ring(model.goal, self.symmetry_deg // len(classifiers))
        self._all_classifiers = classifiers
        self._cascade = CascadeController(model, limits)
        self.reset()

    def reset(self, goal: Pose | None = None) -> None:
        """Forget the last run. The goal must be one of `goals`, as each has its own classifiers."""
        goal = self.goals[0].copy() if goal is None else checked_pose(goal)
        self._classifiers = self._classifiers_for(goal)
        self.goal = goal
        self.seen_symmetry_deg = self.symmetry_deg
        self._halt()

    def estimate(self, rgb: Rgb, mask: Mask, camera_matrix: CameraMatrix, depth: Depth | None = None) -> Pose | None:
        """The cascade's `camera_from_object`: these laws estimate no pose."""
        pose = self._cascade.estimate(rgb, mask, camera_matrix, depth)
        self.seen_symmetry_deg = self._cascade.seen_symmetry_deg
        return pose

    def step(
        self, rgb: Rgb, mask: Mask, camera_matrix: CameraMatrix, depth: Depth | None = None, dt: float = 1 / 30
    ) -> Step:
        """As `Law.step`."""
        view = object_view(rgb, mask, camera_matrix, depth)
        if view is None:
            self._halt()
            return Step(np.zeros(6), reason=NO_OBJECT, law=self.law)
        correction, score, steepness = self._descent(view)

        at_object = twist_at(self.goal[:3, 3], correction)
        error = np.zeros(6) if self._has_plateaued(score / steepness, dt) else at_object
        settled = self._convergence.update(error, dt)
        if score > 0:
            correction = correction * _stretch(float(np.linalg.norm(at_object[:3])), dt)
        wanted = np.zeros(6) if settled else stable_gain(GAIN, dt) * correction
        self._twist = self.limits.next_twist(self._twist, wanted, dt)

        reason = self._convergence.reason_at_rest(score) if settled and not self._twist.any() else MOVING
        if reason == ARRIVED:
            reason = self._confirm_arrival(view)
        return Step(self._twist.copy(), reason == ARRIVED, score, reason, law=self.law)

    def moved(self, current_from_previous: Pose) -> None:
        """These laws keep no pose between frames, so the measured motion (4x4) changes nothing."""
        checked_motion(current_from_previous)

    def _classifiers_for(self, goal: Pose) -> ClassifierPair:
        for pair in self._all_classifiers:
            if is_within(goal, pair.with_depth.goal, *SAME_GOAL, self.symmetry_deg):
                return pair
        raise ValueError(f"The {self.law} law was not trained for that goal. Choose one of controller.goals.")

    def _descent(self, view: View) -> tuple[Twist, float, float]:
        """The correction of eq. 17 before its gain, the score less the goal's level, and the score's steepness."""
        classifiers = self._classifiers.without_depth if view.depth is None else self._classifiers.with_depth
        canvas, cost = classifiers.canvas, classifiers.cost_of(self.law)
        glyph = soft_glyph(canvas.pog(view))
        score, gradient = cost.cost(glyph.ravel())
        steepness = cost.steepness(score)
        interaction = image_interaction(glyph, canvas.flow)
        correction = damped_twist(interaction, gradient / (classifiers.curvature * steepness), canvas.damping(glyph))
        if self.seen_symmetry_deg == ROUND:  # circling a round object changes nothing, so it would never end
            origin, up = self.goal[:3, 3], self.goal[:3, 2]
            circling = np.concatenate([np.cross(origin, up), up])
            correction -= (correction[3:] @ up) * circling
        return correction, score - cost.goal_level, steepness

    def _has_plateaued(self, score: float, dt: float) -> bool:
        """Whether the score has stopped falling in the desired class: L is inexact, and would lead past the minimum."""
        is_level = self._lowest_score - MIN_FALL < score < self._lowest_score + DISTURBANCE_RISE
        if score > 0 or not is_level:
            self._lowest_score = score
            self._plateau_seconds = 0.0
        self._plateau_seconds += dt
        return score <= 0 and is_level and self._plateau_seconds >= PLATEAU_SECONDS

    def _confirm_arrival(self, view: View) -> str:
        """These classifiers have seen no other category and tell tilt poorly, so the cascade's may refuse."""
        self._cascade.reset(self.goal)
        step = self._cascade.step(*view)
        if step.reason == UNFAMILIAR:
            return UNFAMILIAR
        pose = self._cascade.estimate(*view)
        bounds = CONFIRMED_WITHOUT_DEPTH if view.depth is None else CONFIRMED
        is_near = pose is not None and is_within(pose, self.goal, *bounds, self._cascade.seen_symmetry_deg)
        return ARRIVED if step.score <= 0 and is_near else STALLED

    def _halt(self) -> None:
        self._twist = np.zeros(6)
        self._convergence = ConvergenceMonitor(TOLERANCE, TOLERANCE_DEG)
        self._lowest_score = np.inf
        self._plateau_seconds = 0.0


def _stretch(metres: float, dt: float) -> float:
    """The factor on a correction of that length. One frame never covers more than the whole unstretched correction."""
    most = min(MAX_STRETCH, 1 / (stable_gain(GAIN, dt) * dt))
    return float(np.clip(STRIDE / (metres + 1e-9), 1, most))
