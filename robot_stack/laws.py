"""Control laws by name, and researchers' own."""

from collections.abc import Callable
from typing import Any

import numpy as np

from robot_stack.errors import InputError
from robot_stack.plugins import load_factory
from servoing.arrays import CameraMatrix, Depth, Mask, Pose, Rgb
from servoing.control import ARRIVED, MOVING, Controller, Law, Limits, Step
from servoing.model import LAWS, ServoModel, make_controller

type LawSpec = str | Law | Callable[[ServoModel], Law]


def resolve_law(law: LawSpec, model: ServoModel, handover: bool = False, limits: Limits | None = None) -> Controller:
    """A controller for a law's name, for MODULE:FACTORY, for a factory that takes the model, or for a ready object.

    Args:
        handover: let the cascade bring the camera into the basin of one of the paper's laws.
        limits: the arm's, for the built-in laws, which keep within them.
    """
    if isinstance(law, str) and ":" not in law:
        if law not in LAWS:
            raise InputError(f'No law is called "{law}". Choose from {", ".join(LAWS)}, or give MODULE:FACTORY.')
        return make_controller(model, law, handover=handover, limits=limits)
    own: Any = load_factory(law) if isinstance(law, str) else law
    is_factory = isinstance(own, type) or (callable(own) and not hasattr(own, "step"))
    if is_factory:
        own = own(model)
    if not all(callable(getattr(own, method, None)) for method in ("reset", "step")):
        raise InputError(
            f"A law needs reset(goal) and step(rgb, mask, camera_matrix, depth, dt), which {type(own).__name__} lacks. "
            "See examples/own_law.py."
        )
    return OwnLaw(own, model)


class OwnLaw:
    """A user's law as a full controller: the model supplies what the law leaves out, and each twist is checked."""

    def __init__(self, law: Law, model: ServoModel) -> None:
        self.law = law
        self._estimator: Any = law if hasattr(law, "estimate") else make_controller(model)
        self.goals = list(getattr(law, "goals", model.goals))
        self.goal = getattr(law, "goal", self.goals[0])
        self.symmetry_deg = self.seen_symmetry_deg = getattr(law, "symmetry_deg", model.symmetry_deg)

    def reset(self, goal: Pose | None = None) -> None:
        """Start a run. The law is always told its goal, by default the first of `goals`."""
        self.goal = self.goals[0] if goal is None else goal
        self.law.reset(self.goal)

    def estimate(self, rgb: Rgb, mask: Mask, camera_matrix: CameraMatrix, depth: Depth | None = None) -> Pose | None:
        """The law's own `camera_from_object`, or the cascade's if it makes none."""
        pose: Pose | None = self._estimator.estimate(rgb, mask, camera_matrix, depth)
        self.seen_symmetry_deg = getattr(self._estimator, "seen_symmetry_deg", self.symmetry_deg)
        return pose

    def step(
        self, rgb: Rgb, mask: Mask, camera_matrix: CameraMatrix, depth: Depth | None = None, dt: float = 1 / 30
    ) -> Step:
        """The law's step as a whole `Step`. It may return any object with a `twist`."""
        step = self.law.step(rgb, mask, camera_matrix, depth, dt=dt)
        twist = np.asarray(getattr(step, "twist", ()), float)
        if twist.shape != (6,) or not np.isfinite(twist).all():
            raise InputError(
                f"{type(self.law).__name__}.step must return a servoing.control.Step whose twist is six finite numbers."
            )
        done = bool(getattr(step, "done", False))
        reason = ARRIVED if done else getattr(step, "reason", MOVING)
        return Step(
            twist,
            done,
            score=getattr(step, "score", np.nan),
            reason=reason,
            camera_from_object=getattr(step, "camera_from_object", None),
            law=getattr(step, "law", None),
        )

    def moved(self, current_from_previous: Pose) -> None:
        """Pass the camera's measured motion (4x4) on, if the law takes it."""
        if hasattr(self.law, "moved"):
            self.law.moved(current_from_previous)
