"""What the paper's laws see with depth: the object's points, drawn from the top, the front and the side.

In the camera's own image, circling the object hardly moves an edge. Here every rotation turns one of the drawings.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from servoing.cascade.cloud_features import Cloud
from servoing.paper.glyphs import CELL, DAMPING, SHRINK
from servoing.pog import Pog, pog
from servoing.view import View

CELLS = 14  # each way, in each drawing
OBJECT_CELLS = 5.5  # the object's width: it can move by most of that and stay in view
AXES = ((1, 0), (1, 2), (0, 2))  # of the object's frame, along the columns and the rows of each drawing
SMOOTHING = 1.2  # pixels; closes the gaps between points
HALF_INK = 1.2  # density of points, against that of a flat disc, at which a pixel is half as bright as it gets
BRIGHTEST = 0.85
SIDE = CELLS * CELL


@dataclass(frozen=True, eq=False)
class Plans:
    """Three parallel projections that are fixed to the camera, and lie along the object's axes at one goal.

    Each instance is magnified to the usual width. A white cup has a rim here, and a label has no edges.

    Attributes:
        goal: 4x4 `camera_from_object`.
        width: the members' usual width in metres.
        middle: (3,) the point in the middle of every drawing, in the object's frame.
    """

    goal: np.ndarray
    width: float
    middle: np.ndarray

    @classmethod
    def around(cls, goal_views: Sequence[View], goal: np.ndarray) -> Plans:
        """The drawings for a goal, from views of instances there, with depth."""
        clouds = [cloud.points for cloud in map(Cloud.of, goal_views) if cloud]
        middle = np.median([points.mean(axis=1) for points in clouds], axis=0)
        return cls(goal, float(np.median([_width(points) for points in clouds])), (middle - goal[:3, 3]) @ goal[:3, :3])

    @cached_property
    def flow(self) -> np.ndarray:
        """(2, 6, rows, columns) pixels that each pixel of the blurred glyph moves per unit of twist."""
        side, pixel = SIDE // SHRINK, self._pixel * SHRINK
        rows, columns = (np.indices((side, side)) - (side - 1) / 2) * pixel
        flows = []
        for axes in AXES:
            in_object = self.middle + np.dstack([columns, rows]) @ np.eye(3)[list(axes)]
            points = in_object @ self.goal[:3, :3].T + self.goal[:3, 3]
            spun = np.cross(np.eye(3), points[..., None, :])
            velocities = -np.concatenate([np.broadcast_to(np.eye(3), spun.shape), spun], axis=2)
            flows.append((velocities @ self.goal[:3, axes] / pixel).transpose(3, 2, 0, 1))
        return np.concatenate(flows, axis=3, dtype=np.float32)

    def draw(self, view: View, rotation: np.ndarray | None = None) -> np.ndarray:
        """The drawings side by side, after a rotation of the camera. They are blank if too little has depth."""
        if (cloud := Cloud.of(view)) is None:
            return np.zeros((SIDE, len(AXES) * SIDE), np.float32)
        points = cloud.points if rotation is None else rotation @ cloud.points
        in_object = self.goal[:3, :3].T @ (points - self.goal[:3, 3:]) * np.clip(self.width / _width(points), 0.3, 3)
        places = (in_object - self.middle[:, None]) / self._pixel + SIDE / 2
        counts = []
        for axes in AXES:
            columns, rows = np.floor(places[list(axes)]).astype(np.intp)
            inside = (np.minimum(columns, rows) >= 0) & (np.maximum(columns, rows) < SIDE)
            counts.append(np.bincount((rows * SIDE + columns)[inside], minlength=SIDE**2).reshape(SIDE, SIDE))
        flat_disc = points.shape[1] / (np.pi * (OBJECT_CELLS * CELL / 2) ** 2)
        density = cv2.GaussianBlur(np.hstack(counts).astype(np.float32), (0, 0), SMOOTHING) / flat_disc
        return BRIGHTEST * density / (density + HALF_INK)

    def pog(self, view: View, rotation: np.ndarray | None = None, zoom: float = 1.0) -> Pog:
        """As `Canvas.pog`; depth shows the size, so `zoom` changes nothing."""
        return pog(self.draw(view, rotation), CELL)

    def damping(self, glyph: np.ndarray) -> np.ndarray:
        """(6,) mu for each axis."""
        return np.full(6, DAMPING)

    @property
    def _pixel(self) -> float:
        return self.width / (OBJECT_CELLS * CELL)


def _width(points: np.ndarray) -> float:
    """The diameter of a disc that faces the camera and spreads as much as (3, n) points do."""
    return float(np.sqrt(8 * points[:2].var(axis=1).sum())) + 1e-6
