"""The monocular input of the paper's laws: the grey image, warped to a fixed virtual camera whatever the real one's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from servoing.arrays import CameraMatrix, Depth, FloatImage, Flow, Matrix, Vector
from servoing.interaction import pixel_flow
from servoing.paper.glyphs import CELL, DAMPING, SHRINK, blurred
from servoing.pog import Pog, pog, segmented
from servoing.storage import Arrays
from servoing.view import View, resized

CELLS = 20  # each way
SIDE = CELLS * CELL
OBJECT_CELLS = 7.0  # square root of the object's area at the goal: it can move by its own width and stay in view
OFF_CENTRE = 0.5  # cells from the middle of the canvas at which mu has doubled for pan and tilt
ROLL_DAMPING = 20  # times the extra damping of pan and tilt
DEPTH_PRIOR = 0.02  # weight of the mean depth at each pixel, against the strongest edge's
OVERSAMPLING = 1.3  # of the image before it is warped


@dataclass(frozen=True, eq=False)
class Canvas:
    """A camera with the real one's axes, zoomed to the object as it appears at one goal.

    Attributes:
        centre: (2,) normalised image point in the middle of the canvas.
        focal: pixels.
        depth: for each pixel of the blurred glyph, the usual depth of the edges at the goal, where the paper takes 1 m.
    """

    centre: Vector
    focal: float
    depth: Depth

    @classmethod
    def around(cls, goal_views: Sequence[View]) -> Canvas:
        """The canvas for a goal, from views of instances there, with depth."""
        widths = np.array([_angular_width(view) for view in goal_views])
        usual_width = np.median(widths)
        centre = np.median([_centre(view) for view in goal_views], axis=0)
        canvas = cls(centre, OBJECT_CELLS * CELL / float(usual_width), np.ones(1))
        weights, weighted_inverse_depth = np.zeros((2, SIDE, SIDE), np.float32)
        for view, zoom in zip(goal_views, usual_width / widths, strict=True):
            assert view.depth is not None
            inverse_depth = canvas._warp(view.mask / np.maximum(view.depth, np.float32(1e-3)), view, zoom)
            edges = cv2.morphologyEx(inverse_depth, cv2.MORPH_GRADIENT, np.ones((3, 3)))
            nearer_side = cv2.dilate(inverse_depth, np.ones((5, 5)))  # with which an edge moves
            weights += edges
            weighted_inverse_depth += edges * nearer_side
        usual = weighted_inverse_depth.sum() / weights.sum()
        prior = DEPTH_PRIOR * weights.max()
        return replace(canvas, depth=blurred(weights + prior) / blurred(weighted_inverse_depth + prior * usual))

    @cached_property
    def flow(self) -> Flow:
        """(2, 6, rows, columns) pixels that each pixel of the blurred glyph moves per unit of twist."""
        return pixel_flow(self.depth.shape, self._camera_matrix(SIDE // SHRINK), self.depth)

    def pog(self, view: View, rotation: Matrix | None = None, zoom: float = 1.0) -> Pog:
        """The POG of the object as the camera would see it after a 3x3 rotation, were it `zoom` times as large."""
        return pog(self._warp(segmented(view.rgb, view.mask), view, zoom, rotation), CELL)

    def damping(self, glyph: FloatImage) -> Vector:
        """(6,) mu for each axis. A shifted image drowns the parallax, so rotation is damped until it is centred."""
        cells = (np.arange(len(glyph)) + 0.5) * CELLS / len(glyph) - CELLS / 2
        shift = np.hypot(cells @ glyph.sum(axis=0), cells @ glyph.sum(axis=1)) / (glyph.sum() + 1e-9)
        extra = (shift / OFF_CENTRE) ** 4
        return DAMPING * (1 + np.array([0, 0, 0, extra, extra, ROLL_DAMPING * extra]))

    def to_arrays(self) -> Arrays:
        """The canvas as it is stored."""
        return {"centre": self.centre, "focal": np.array(self.focal), "depth": self.depth}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Canvas:
        """The inverse of `to_arrays`."""
        return cls(arrays["centre"], arrays["focal"][()], arrays["depth"])

    def _warp(self, image: FloatImage, view: View, zoom: float, rotation: Matrix | None = None) -> FloatImage:
        factor = min(OVERSAMPLING * zoom * self.focal / view.camera_matrix[0, 0], 1)
        image, camera_matrix = resized(image.astype(np.float32), view.camera_matrix, factor, cv2.INTER_AREA)
        rays_from_pixels = np.linalg.inv(camera_matrix)
        if rotation is not None:
            rays_from_pixels = rotation @ rays_from_pixels
        return cv2.warpPerspective(image, self._camera_matrix(SIDE, zoom) @ rays_from_pixels, (SIDE, SIDE))

    def _camera_matrix(self, side: int, zoom: float = 1.0) -> CameraMatrix:
        focal = self.focal * side / SIDE
        x, y = (side - 1) / 2 - focal * self.centre
        return np.array([[focal * zoom, 0, x], [0, focal * zoom, y], [0, 0, 1]])


def _angular_width(view: View) -> float:
    return float(np.sqrt(np.count_nonzero(view.mask) / view.camera_matrix.diagonal().prod()))


def _centre(view: View) -> Vector:
    rows, columns = np.nonzero(view.mask)
    return np.linalg.solve(view.camera_matrix, [columns.mean(), rows.mean(), 1])[:2]
