"""The three classifiers of one goal, as they are stored."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import cached_property

import numpy as np

from servoing.arrays import Arrays, nested, within
from servoing.paper.canvas import Canvas
from servoing.paper.costs import ExemplarCost, KernelCost, LinearCost
from servoing.paper.glyphs import soft_glyph
from servoing.paper.plans import Plans
from servoing.pog import Pog


@dataclass(frozen=True, eq=False)
class GoalClassifiers:
    """
    Attributes:
        goal: 4x4 `camera_from_object`.
        canvas: what the glyphs are taken from.
        curvature: of the scores about the goal, against the Hessian of eq. 17; the laws' gains divide by it.
        support: (m, 2, rows, columns) the kernel law's support vectors as POGs, a small part of their glyphs' size.
        dual: (m + 2,) their coefficients, the bias and gamma.
    """

    goal: np.ndarray
    canvas: Canvas | Plans
    curvature: float
    linear: LinearCost
    exemplar: ExemplarCost
    support: np.ndarray
    dual: np.ndarray

    @cached_property
    def kernel(self) -> KernelCost:
        glyphs = np.array([soft_glyph(Pog(*features)).ravel() for features in self.support])
        return KernelCost(glyphs, self.dual[:-2], float(self.dual[-2]), float(self.dual[-1]))

    def to_arrays(self) -> Arrays:
        arrays = {"goal": self.goal, "curvature": np.array(self.curvature), "support": self.support, "dual": self.dual}
        for name in ("canvas", "linear", "exemplar"):
            arrays |= nested(name, {key: np.asarray(value) for key, value in asdict(getattr(self, name)).items()})
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], use_depth: bool) -> GoalClassifiers:
        kinds: dict[str, type] = {
            "canvas": Plans if use_depth else Canvas,
            "linear": LinearCost,
            "exemplar": ExemplarCost,
        }
        parts = {
            name: part(*(within(name, arrays)[field.name][()] for field in fields(part)))
            for name, part in kinds.items()
        }
        return cls(
            arrays["goal"],
            curvature=float(arrays["curvature"]),
            support=arrays["support"],
            dual=arrays["dual"],
            **parts,
        )
