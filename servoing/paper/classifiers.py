"""The paper's three classifiers for one goal, and how they are stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from servoing.arrays import Pose, Vector
from servoing.paper.canvas import Canvas
from servoing.paper.costs import Cost, ExemplarCost, KernelCost, LinearCost
from servoing.paper.glyphs import soft_glyph
from servoing.paper.plans import Plans
from servoing.pog import Pog
from servoing.storage import Arrays, add_prefix, strip_prefix


@dataclass(frozen=True, eq=False)
class GoalClassifiers:
    """The linear, kernel and exemplar SVMs that tell one goal from other poses, on one kind of input.

    Attributes:
        goal: 4x4 `camera_from_object`.
        canvas: what the glyphs are taken from.
        curvature: of the scores about the goal, against the Hessian of eq. 17; the laws' gains divide by it.
        support: (m, 2, rows, columns) the kernel law's support vectors as POGs, a small part of their glyphs' size.
        dual: (m + 2,) their coefficients, the bias and gamma.
    """

    goal: Pose
    canvas: Canvas | Plans
    curvature: float
    linear: LinearCost
    exemplar: ExemplarCost
    support: NDArray[np.uint8]
    dual: Vector

    @cached_property
    def kernel(self) -> KernelCost:
        """The kernel SVM, with its support vectors drawn as glyphs."""
        glyphs = np.array([soft_glyph(Pog(*features)).ravel() for features in self.support])
        return KernelCost(glyphs, self.dual[:-2], bias=float(self.dual[-2]), gamma=float(self.dual[-1]))

    def cost_of(self, law: str) -> Cost:
        """The classifier of "linear", "kernel" or "exemplar"."""
        cost: Cost = getattr(self, law)
        return cost

    def to_arrays(self) -> Arrays:
        """The classifiers as they are stored."""
        return {
            "goal": self.goal,
            "curvature": np.array(self.curvature),
            "support": self.support,
            "dual": self.dual,
            **add_prefix("canvas", self.canvas.to_arrays()),
            "linear.weights": self.linear.weights,
            "linear.bias": np.array(self.linear.bias),
            "exemplar.weights": self.exemplar.weights,
            "exemplar.bias": np.array(self.exemplar.bias),
            "exemplar.slope": np.array(self.exemplar.slope),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], canvas_type: type[Canvas | Plans]) -> GoalClassifiers:
        """The inverse of `to_arrays`."""
        return cls(
            goal=arrays["goal"],
            canvas=canvas_type.from_arrays(strip_prefix("canvas", arrays)),
            curvature=float(arrays["curvature"]),
            linear=LinearCost(arrays["linear.weights"], arrays["linear.bias"][()]),
            exemplar=ExemplarCost(
                arrays["exemplar.weights"], arrays["exemplar.bias"][()], arrays["exemplar.slope"][()]
            ),
            support=arrays["support"],
            dual=arrays["dual"],
        )


class ClassifierPair(NamedTuple):
    """One goal's classifiers, on projections of the point cloud and on the grey image."""

    with_depth: GoalClassifiers
    without_depth: GoalClassifiers

    def to_arrays(self) -> Arrays:
        """The pair as it is stored."""
        with_depth = add_prefix("with_depth", self.with_depth.to_arrays())
        return with_depth | add_prefix("without_depth", self.without_depth.to_arrays())

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> ClassifierPair:
        """The inverse of `to_arrays`."""
        return cls(
            GoalClassifiers.from_arrays(strip_prefix("with_depth", arrays), Plans),
            GoalClassifiers.from_arrays(strip_prefix("without_depth", arrays), Canvas),
        )
