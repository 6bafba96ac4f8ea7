"""The input of the paper's laws with depth: orthographic top, front and side projections of the object's point cloud.

The paper itself is monocular. But in the camera's own image circling the object hardly moves an edge, whereas here
every rotation turns one of the projections.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from servoing.arrays import FloatImage, Flow, Matrix, Pose, Vector
from servoing.cascade.cloud_features import ObjectCloud
from servoing.paper.glyphs import CELL, DAMPING, SHRINK
from servoing.pog import Pog, pog
from servoing.storage import Arrays
from servoing.view import View

CELLS = 14  # each way, in each projection
SIDE = CELLS * CELL
OBJECT_CELLS = 5.5  # the object's width: it can move by most of that and stay in view
AXES = ((1, 0), (1, 2), (0, 2))  # of the object's frame, along the columns and the rows of each projection
MAGNIFICATION = (0.3, 3)  # the least and most by which an instance is scaled to the usual width
SMOOTHING = 1.2  # pixels; closes the gaps between points
HALF_DENSITY = 1.2  # of points, against that of a flat disc, at which a pixel is half as bright as it gets
BRIGHTEST = 0.85


@dataclass(frozen=True, eq=False)
class Plans:
    """Three orthographic projections that are fixed to the camera, and lie along the object's axes at one goal.

    Each instance is magnified to the usual width. A white cup has a rim here, and a label has no edges.

    Attributes:
        goal: 4x4 `camera_from_object`.
        width: the members' usual width in metres.
        middle: (3,) the point in the middle of every projection, in the object's frame.
    """

    goal: Pose
    width: float
    middle: Vector

    @classmethod
    def around(cls, goal_views: Sequence[View], goal: Pose) -> Plans:
        """The projections for a goal, from views of instances there, with depth."""
        clouds = [cloud.points for cloud in map(ObjectCloud.from_view, goal_views) if cloud]
        width = float(np.median([_width(points) for points in clouds]))
        middle_in_camera = np.median([points.mean(axis=1) for points in clouds], axis=0)
        return cls(goal, width, (middle_in_camera - goal[:3, 3]) @ goal[:3, :3])

    @cached_property
    def flow(self) -> Flow:
        """(2, 6, rows, columns) pixels that each pixel of the blurred glyph moves per unit of twist."""
        side = SIDE // SHRINK
        pixel = self._pixel * SHRINK
        rows, columns = (np.indices((side, side)) - (side - 1) / 2) * pixel
        flows = []
        for axes in AXES:
            in_object = self.middle + np.dstack([columns, rows]) @ np.eye(3)[list(axes)]
            in_camera = in_object @ self.goal[:3, :3].T + self.goal[:3, 3]
            by_rotation = np.cross(np.eye(3), in_camera[..., None, :])
            by_translation = np.broadcast_to(np.eye(3), by_rotation.shape)
            velocities = -np.concatenate([by_translation, by_rotation], axis=2)
            flows.append((velocities @ self.goal[:3, axes] / pixel).transpose(3, 2, 0, 1))
        return np.concatenate(flows, axis=3, dtype=np.float32)

    def draw(self, view: View, rotation: Matrix | None = None) -> FloatImage:
        """(SIDE, 3 * SIDE) the projections, after a 3x3 rotation of the camera; blank if too little has depth."""
        if (cloud := ObjectCloud.from_view(view)) is None:
            return np.zeros((SIDE, len(AXES) * SIDE), np.float32)
        points = cloud.points if rotation is None else rotation @ cloud.points
        magnification = np.clip(self.width / _width(points), *MAGNIFICATION)
        in_object = self.goal[:3, :3].T @ (points - self.goal[:3, 3:]) * magnification
        pixels = (in_object - self.middle[:, None]) / self._pixel + SIDE / 2
        counts = np.hstack([_count_points(pixels[list(axes)]) for axes in AXES])
        flat_disc = points.shape[1] / (np.pi * (OBJECT_CELLS * CELL / 2) ** 2)
        density = cv2.GaussianBlur(counts.astype(np.float32), (0, 0), SMOOTHING) / flat_disc
        return BRIGHTEST * density / (density + HALF_DENSITY)

    def pog(self, view: View, rotation: Matrix | None = None, zoom: float = 1.0) -> Pog:
        """As `Canvas.pog`; depth shows the size, so `zoom` changes nothing."""
        return pog(self.draw(view, rotation), CELL)

    def damping(self, glyph: FloatImage) -> Vector:
        """(6,) mu for each axis."""
        return np.full(6, DAMPING)

    def to_arrays(self) -> Arrays:
        """The projections as they are stored."""
        return {"goal": self.goal, "width": np.array(self.width), "middle": self.middle}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Plans:
        """The inverse of `to_arrays`."""
        return cls(arrays["goal"], arrays["width"][()], arrays["middle"])

    @property
    def _pixel(self) -> float:
        """Metres."""
        return self.width / (OBJECT_CELLS * CELL)


def _count_points(pixels: Matrix) -> np.ndarray:
    """(SIDE, SIDE) how many of the (2, n) columns and rows fall in each pixel."""
    columns, rows = np.floor(pixels).astype(np.intp)
    inside = (np.minimum(columns, rows) >= 0) & (np.maximum(columns, rows) < SIDE)
    return np.bincount((rows * SIDE + columns)[inside], minlength=SIDE**2).reshape(SIDE, SIDE)


def _width(points: Matrix) -> float:
    """The diameter of a disc that faces the camera and spreads as much as (3, n) points do."""
    return float(np.sqrt(8 * points[:2].var(axis=1).sum())) + 1e-6
