"""Everything that the servo has learned about one category, and the controllers that use it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from servoing.cascade.controller import CascadeController
from servoing.cascade.model import CascadeModel
from servoing.cascade.pose_estimator import Cascade
from servoing.control import Controller, Limits
from servoing.paper.classifiers import ClassifierPair
from servoing.paper.controller import PaperController
from servoing.paper.handover import HandoverController
from servoing.storage import Arrays, add_prefix, strip_prefix

LAWS = ("cascade", "linear", "kernel", "exemplar")


@dataclass(frozen=True, eq=False)
class ServoModel(CascadeModel):
    """A category's models for every law: the cascade's, and the paper's.

    Attributes:
        paper: the paper's classifiers for each of some goals, spread evenly over one period of the symmetry.
    """

    paper: tuple[ClassifierPair, ...] = ()

    def to_arrays(self) -> Arrays:
        """The model as it is stored."""
        arrays = {"goal": self.goal, "symmetry_deg": np.array(self.symmetry_deg), "radius": np.array(self.radius)}
        arrays |= add_prefix("with_depth", self.with_depth.to_arrays())
        for index, pair in enumerate(self.paper):
            arrays |= add_prefix(f"paper.{index}", pair.to_arrays())
        return arrays | add_prefix("without_depth", self.without_depth.to_arrays())

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> ServoModel:
        """The inverse of `to_arrays`."""
        paper: list[ClassifierPair] = []
        while pair := strip_prefix(f"paper.{len(paper)}", arrays):
            paper.append(ClassifierPair.from_arrays(pair))
        return cls(
            goal=arrays["goal"],
            symmetry_deg=int(arrays["symmetry_deg"]),
            radius=float(arrays["radius"]),
            with_depth=Cascade.from_arrays(strip_prefix("with_depth", arrays)),
            without_depth=Cascade.from_arrays(strip_prefix("without_depth", arrays)),
            paper=tuple(paper),
        )


def make_controller(
    model: ServoModel, law: str = "cascade", *, handover: bool = False, limits: Limits | None = None
) -> Controller:
    """A new controller for one of LAWS.

    Args:
        handover: the cascade first brings the camera into the basin of one of the paper's laws, and takes over again
            if that law fails. `Step.law` says which of the two computed each step.
    """
    if law not in LAWS:
        raise ValueError(f'No law is called "{law}". Choose from: {", ".join(LAWS)}.')
    if law == "cascade":
        return CascadeController(model, limits)
    if not model.paper:
        raise ValueError(f"This model was trained without the paper's laws, so it has no {law} law. Teach it again.")
    if handover:
        return HandoverController(model, model.paper, law, limits)
    return PaperController(model, model.paper, law, limits)
