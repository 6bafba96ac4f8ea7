"""Everything that the servo has learned about one category, and the controllers that use it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from servoing.arrays import Arrays, nested, within
from servoing.cascade.controller import CascadeController
from servoing.cascade.stages import Cascade
from servoing.control import Controller, Limits
from servoing.poses import goal_ring

LAWS = ("cascade", "linear", "kernel", "exemplar")


@dataclass(frozen=True, eq=False)
class ServoModel:
    """
    Attributes:
        goal: 4x4 `camera_from_object`.
        symmetry_deg: the least among the category's members; 0 if all are round.
        radius: the members' usual bounding-sphere radius in metres, which stands in for depth when there is none.
    """

    goal: np.ndarray
    symmetry_deg: int
    radius: float
    with_depth: Cascade
    without_depth: Cascade

    @property
    def goals(self) -> list[np.ndarray]:
        """The goal, and its copies round the object's vertical axis."""
        return goal_ring(self.goal)

    def to_arrays(self) -> Arrays:
        arrays = {"goal": self.goal, "symmetry_deg": np.array(self.symmetry_deg), "radius": np.array(self.radius)}
        arrays |= nested("with_depth", self.with_depth.to_arrays())
        return arrays | nested("without_depth", self.without_depth.to_arrays())

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "ServoModel":
        return cls(
            arrays["goal"],
            int(arrays["symmetry_deg"]),
            float(arrays["radius"]),
            Cascade.from_arrays(within("with_depth", arrays)),
            Cascade.from_arrays(within("without_depth", arrays)),
        )


def make_controller(
    model: ServoModel, law: str = "cascade", *, handover: bool = False, limits: Limits | None = None
) -> Controller:
    return CascadeController(model, limits)
