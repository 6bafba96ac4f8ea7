"""Everything that the servo has learned about one category, and the controllers that use it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from servoing.arrays import Arrays, nested, within
from servoing.cascade.controller import CascadeController
from servoing.cascade.pose_estimator import Cascade
from servoing.control import Controller, Limits
from servoing.paper.classifiers import GoalClassifiers
from servoing.paper.controller import HandoverController, PaperController
from servoing.poses import goal_ring

LAWS = ("cascade", "linear", "kernel", "exemplar")
_SIGHTS = ("with_depth", "without_depth")


@dataclass(frozen=True, eq=False)
class ServoModel:
    """A category's machines for every law.

    Attributes:
        goal: 4x4 `camera_from_object`.
        symmetry_deg: the least among the category's members; 0 if all are round.
        radius: the members' usual bounding-sphere radius in metres, which stands in for depth when there is none.
        with_depth, without_depth: the cascade's machines, which serve every goal of the ring.
        paper: the paper's machines, with and without depth, for each of some goals spread evenly over one symmetry.
    """

    goal: np.ndarray
    symmetry_deg: int
    radius: float
    with_depth: Cascade
    without_depth: Cascade
    paper: tuple[tuple[GoalClassifiers, GoalClassifiers], ...] = ()

    @property
    def goals(self) -> list[np.ndarray]:
        """The goal, and its copies round the object's vertical axis."""
        return goal_ring(self.goal)

    def to_arrays(self) -> Arrays:
        arrays = {"goal": self.goal, "symmetry_deg": np.array(self.symmetry_deg), "radius": np.array(self.radius)}
        arrays |= nested("with_depth", self.with_depth.to_arrays())
        for index, pair in enumerate(self.paper):
            for sight, machines in zip(_SIGHTS, pair, strict=True):
                arrays |= nested(f"paper.{index}.{sight}", machines.to_arrays())
        return arrays | nested("without_depth", self.without_depth.to_arrays())

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> ServoModel:
        with_depth, without_depth = (Cascade.from_arrays(within(sight, arrays)) for sight in _SIGHTS)
        paper: list[tuple[GoalClassifiers, GoalClassifiers]] = []
        while pair := within(f"paper.{len(paper)}", arrays):
            plans, grey = (GoalClassifiers.from_arrays(within(sight, pair), sight == "with_depth") for sight in _SIGHTS)
            paper.append((plans, grey))
        symmetry_deg, radius = int(arrays["symmetry_deg"]), float(arrays["radius"])
        return cls(arrays["goal"], symmetry_deg, radius, with_depth, without_depth, tuple(paper))


def make_controller(
    model: ServoModel, law: str = "cascade", *, handover: bool = False, limits: Limits | None = None
) -> Controller:
    """One of LAWS. With `handover`, the cascade first brings the camera into the basin of one of the paper's."""
    if law not in LAWS:
        raise ValueError(f'No law is called "{law}". Choose from: {", ".join(LAWS)}.')
    if law == "cascade":
        return CascadeController(model, limits)
    if not model.paper:
        raise ValueError(f"This model was trained without the paper's laws, so it has no {law} law. Teach it again.")
    return (HandoverController if handover else PaperController)(model, law, limits)
