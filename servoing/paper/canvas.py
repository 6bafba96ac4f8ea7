"""What the paper's laws see without depth: the grey image, in a fixed virtual camera whatever the real one's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from servoing.interaction import pixel_flow
from servoing.paper.glyphs import CELL, DAMPING, SHRINK, blurred
from servoing.pog import Pog, pog, segmented
from servoing.view import View, resized

CELLS = 20  # each way
OBJECT_CELLS = 7.0  # square root of the object's area at the goal: it can move by its own width and stay in view
CENTRED = 0.5  # cells from the middle of the canvas at which mu has doubled for turning
SIDE = CELLS * CELL


@dataclass(frozen=True, eq=False)
class Canvas:
    """A camera with the real one's axes, zoomed to the object as it appears at one goal.

    Attributes:
        centre: (2,) normalised image point in the middle of the canvas.
        focal: pixels.
        depth: for each pixel of the blurred glyph, the usual depth of the edges at the goal, where the paper takes 1 m.
    """

    centre: np.ndarray
    focal: float
    depth: np.ndarray

    @classmethod
    def around(cls, goal_views: Sequence[View]) -> Canvas:
        """The canvas for a goal, from views of instances there, with depth."""
        angles = np.array([_angular_width(view) for view in goal_views])
        centre = np.median([_centre(view) for view in goal_views], axis=0)
        canvas = cls(centre, OBJECT_CELLS * CELL / float(np.median(angles)), np.ones(1))
        weights, nearness = np.zeros((2, SIDE, SIDE), np.float32)
        for view, zoom in zip(goal_views, np.median(angles) / angles, strict=True):
            assert view.depth is not None
            drawn = canvas._warp(view.mask / np.maximum(view.depth, np.float32(1e-3)), view, zoom)
            edges = cv2.morphologyEx(drawn, cv2.MORPH_GRADIENT, np.ones((3, 3)))
            weights += edges
            nearness += edges * cv2.dilate(drawn, np.ones((5, 5)))  # an edge moves with its nearer side
        usual, prior = nearness.sum() / weights.sum(), 0.02 * weights.max()
        return replace(canvas, depth=blurred(weights + prior) / blurred(nearness + prior * usual))

    @cached_property
    def flow(self) -> np.ndarray:
        """The blurred glyph's `pixel_flow`."""
        return pixel_flow(self.depth.shape, self._camera_matrix(SIDE // SHRINK), self.depth)

    def pog(self, view: View, rotation: np.ndarray | None = None, zoom: float = 1.0) -> Pog:
        """Of the object as the camera would see it after a rotation, were it `zoom` times as large."""
        return pog(self._warp(segmented(view.rgb, view.mask), view, zoom, rotation), CELL)

    def damping(self, glyph: np.ndarray) -> np.ndarray:
        """(6,) mu for each axis. A shifted image drowns the parallax, so turning is damped until it is centred."""
        places = (np.arange(len(glyph)) + 0.5) * CELLS / len(glyph) - CELLS / 2
        shift = np.hypot(places @ glyph.sum(axis=0), places @ glyph.sum(axis=1)) / (glyph.sum() + 1e-9)
        extra = (shift / CENTRED) ** 4
        return DAMPING * (1 + np.array([0, 0, 0, extra, extra, 20 * extra]))

    def _warp(self, image: np.ndarray, view: View, zoom: float, rotation: np.ndarray | None = None) -> np.ndarray:
        shrink = min(1.3 * zoom * self.focal / view.camera_matrix[0, 0], 1)
        image, camera_matrix = resized(image.astype(np.float32), view.camera_matrix, shrink, cv2.INTER_AREA)
        rays = np.linalg.inv(camera_matrix) if rotation is None else rotation @ np.linalg.inv(camera_matrix)
        return cv2.warpPerspective(image, self._camera_matrix(SIDE, zoom) @ rays, (SIDE, SIDE))

    def _camera_matrix(self, side: int, zoom: float = 1.0) -> np.ndarray:
        focal = self.focal * side / SIDE
        x, y = (side - 1) / 2 - focal * self.centre
        return np.array([[focal * zoom, 0, x], [0, focal * zoom, y], [0, 0, 1]])


def _angular_width(view: View) -> float:
    return float(np.sqrt(np.count_nonzero(view.mask) / view.camera_matrix.diagonal().prod()))


def _centre(view: View) -> np.ndarray:
    rows, columns = np.nonzero(view.mask)
    return np.linalg.solve(view.camera_matrix, [columns.mean(), rows.mean(), 1])[:2]
