"""The three classifiers of one goal, as they are stored."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import cached_property

import numpy as np

from servoing.arrays import Arrays, nested, within
from servoing.paper.canvas import CELLS, Canvas, soft_glyph
from servoing.paper.costs import ExemplarCost, KernelCost, LinearCost
from servoing.pog import Pog

DAMPING = 3e-4  # the least mu of eq. 17; any more hides the parallax by which circling the object shows
CENTRED = 0.5  # cells from the middle of the canvas at which mu has doubled for turning


def damping_for(glyph: np.ndarray) -> np.ndarray:
    """(6,) mu for each axis. A shifted image drowns the parallax, so turning is damped until the object is centred."""
    places = (np.arange(len(glyph)) + 0.5) * CELLS / len(glyph) - CELLS / 2
    shift = np.hypot(places @ glyph.sum(axis=0), places @ glyph.sum(axis=1)) / (glyph.sum() + 1e-9)
    extra = (shift / CENTRED) ** 4
    return DAMPING * (1 + np.array([0, 0, 0, extra, extra, 20 * extra]))


@dataclass(frozen=True, eq=False)
class GoalMachines:
    """
    Attributes:
        goal: 4x4 `camera_from_object`.
        curvature: of the scores about the goal, against the Hessian of eq. 17; the laws' gains divide by it.
        support: (m, 2, rows, columns) the kernel law's support vectors as POGs, a small part of their glyphs' size.
        dual: (m + 2,) their coefficients, the bias and gamma.
    """

    goal: np.ndarray
    canvas: Canvas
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
        for name in _PARTS:
            arrays |= nested(name, {key: np.asarray(value) for key, value in asdict(getattr(self, name)).items()})
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "GoalMachines":
        parts = {
            name: part(*(within(name, arrays)[field.name][()] for field in fields(part)))
            for name, part in _PARTS.items()
        }
        return cls(
            arrays["goal"],
            curvature=float(arrays["curvature"]),
            support=arrays["support"],
            dual=arrays["dual"],
            **parts,
        )


_PARTS: dict[str, type] = {"canvas": Canvas, "linear": LinearCost, "exemplar": ExemplarCost}
