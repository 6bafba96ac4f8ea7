"""The fixed virtual camera in which the paper's laws see every frame, whatever its size and intrinsics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from servoing.interaction import pixel_flow
from servoing.pog import Pog, glyph_image, pog, segmented
from servoing.view import View, resized

CELLS = 20  # each way
CELL = 6  # pixels
SHRINK = 3  # from the canvas to the blurred glyph
BLUR = 0.5  # cells
OBJECT_CELLS = 7.0  # square root of the object's area at the goal: it can move by its own width and stay in view
# Depth behind the nearest part, in object widths, over which the relief darkens by 1/e. A gentler relief shows more of
# the body, and then a low cup looks like a tilted one.
RELIEF = 0.25
SIDE = CELLS * CELL
GLYPH_SIDE = SIDE // SHRINK


@dataclass(frozen=True, eq=False)
class Canvas:
    """A camera with the real one's axes, zoomed to the object as it appears at one goal.

    Without depth it shows the object's grey levels, as in the paper. With depth it shows a relief, in which a white
    cup has a rim and a label has no edges, and magnifies each instance to the usual width.

    Attributes:
        centre: (2,) normalised image point in the middle of the canvas.
        focal: pixels.
        width: the members' usual width in metres.
        depth: (GLYPH_SIDE, GLYPH_SIDE) usual depth of the edges at the goal, where the paper takes 1 m.
    """

    centre: np.ndarray
    focal: float
    width: float
    depth: np.ndarray

    @classmethod
    def around(cls, goal_views: Sequence[View]) -> "Canvas":
        """The canvas for a goal, from views of instances there, with depth."""
        angles = np.array([_angular_width(view) for view in goal_views])
        width = float(np.median(angles * [_nearest(view) for view in goal_views]))
        centre = np.median([_centre(view) for view in goal_views], axis=0)
        canvas = cls(centre, OBJECT_CELLS * CELL / float(np.median(angles)), width, np.ones(1))
        weights, nearness = np.zeros((2, SIDE, SIDE), np.float32)
        for view in goal_views:
            assert view.depth is not None
            relief, zoom = canvas._relief(view)
            edges = cv2.morphologyEx(canvas._warp(relief, view, zoom), cv2.MORPH_GRADIENT, np.ones((3, 3)))
            drawn = canvas._warp(view.mask / np.maximum(view.depth, np.float32(1e-3)), view, zoom)
            weights += edges
            nearness += edges * cv2.dilate(drawn, np.ones((5, 5)))  # an edge moves with its nearer side
        usual, prior = nearness.sum() / weights.sum(), 0.02 * weights.max()
        return replace(canvas, depth=_blurred(weights + prior) / _blurred(nearness + prior * usual))

    @cached_property
    def flow(self) -> np.ndarray:
        """The blurred glyph's `pixel_flow`."""
        return pixel_flow(self.depth.shape, self._camera_matrix(GLYPH_SIDE), self.depth)

    def draw(self, view: View, rotation: np.ndarray | None = None, zoom: float = 1.0) -> np.ndarray:
        """The object as the camera would see it after a rotation. `zoom` is for views without depth."""
        image, zoom = (segmented(view.rgb, view.mask), zoom) if view.depth is None else self._relief(view)
        return self._warp(image, view, zoom, rotation)

    def pog(self, view: View, rotation: np.ndarray | None = None, zoom: float = 1.0) -> Pog:
        return pog(self.draw(view, rotation, zoom), CELL)

    def _relief(self, view: View) -> tuple[np.ndarray, float]:
        """Brighter where nearer, and the zoom to the usual width."""
        assert view.depth is not None
        nearest = _nearest(view)
        width = _angular_width(view) * nearest
        known = (view.mask & (view.depth > 0)).astype(np.float32)
        shade = known * np.exp(np.minimum(nearest - view.depth, 0) / np.float32(RELIEF * width))
        patch = (int(np.sqrt(known.size) / 16) * 2 + 3,) * 2
        holes = cv2.blur(shade, patch) / np.maximum(cv2.blur(known, patch), 1e-3)
        return view.mask * (0.15 + np.where(known, shade, holes)), float(np.clip(self.width / width, 0.3, 3))

    def _warp(self, image: np.ndarray, view: View, zoom: float, rotation: np.ndarray | None = None) -> np.ndarray:
        shrink = min(1.3 * zoom * self.focal / view.camera_matrix[0, 0], 1)
        image, camera_matrix = resized(image.astype(np.float32), view.camera_matrix, shrink, cv2.INTER_AREA)
        rays = np.linalg.inv(camera_matrix) if rotation is None else rotation @ np.linalg.inv(camera_matrix)
        return cv2.warpPerspective(image, self._camera_matrix(SIDE, zoom) @ rays, (SIDE, SIDE))

    def _camera_matrix(self, side: int, zoom: float = 1.0) -> np.ndarray:
        focal = self.focal * side / SIDE
        x, y = (side - 1) / 2 - focal * self.centre
        return np.array([[focal * zoom, 0, x], [0, focal * zoom, y], [0, 0, 1]])


def soft_glyph(features: Pog) -> np.ndarray:
    """The glyph image that the laws work on: blurred, as strokes must overlap for a gradient to mean anything."""
    return _blurred(glyph_image(features, CELL))


def _nearest(view: View) -> float:
    """Depth of the object's nearest part, with a tenth of it left for noise."""
    assert view.depth is not None
    depths = view.depth[view.mask & (view.depth > 0)]
    return float(np.partition(depths, len(depths) // 10)[len(depths) // 10])


def _angular_width(view: View) -> float:
    return float(np.sqrt(np.count_nonzero(view.mask) / view.camera_matrix.diagonal().prod()))


def _centre(view: View) -> np.ndarray:
    rows, columns = np.nonzero(view.mask)
    return np.linalg.solve(view.camera_matrix, [columns.mean(), rows.mean(), 1])[:2]


def _blurred(image: np.ndarray) -> np.ndarray:
    small = cv2.resize(image, (GLYPH_SIDE, GLYPH_SIDE), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (0, 0), BLUR * CELL / SHRINK)
