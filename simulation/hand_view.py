"""The gripper as its own wrist camera sees it."""

import numpy as np
from scipy.spatial import ConvexHull

from simulation.rendering import Light
from simulation.shape import Shape
from simulation.studio import Render, Studio

HAND_COLOUR = (205, 205, 210)


class HandView:
    """Draws the convex hull of each link of the gripper into the images of a camera that is fixed to it."""

    def __init__(self, links: list[np.ndarray], light: Light) -> None:
        """`links` holds the (n, 3) vertices of each link, in its own frame."""
        self._studio, self._light = Studio(), light
        self._studio.show([_hull(vertices) for vertices in links])

    def render(self, camera_from_links: list[np.ndarray], camera_matrix: np.ndarray, size: tuple[int, int]) -> Render:
        """The hand alone, at `size` = (width, height)."""
        self._studio.place(camera_from_links)
        return self._studio.render(np.eye(4), camera_matrix, size, self._light)

    def close(self) -> None:
        self._studio.close()


def overlay(scene: Render, hand: Render) -> None:
    """Draw the hand into the scene's colour and depth, wherever it is the nearer."""
    rows = np.flatnonzero(hand.mask.any(axis=1))
    if len(rows):
        band = np.s_[rows[0] : rows[-1] + 1]
        nearer = hand.mask[band] & ((hand.depth[band] < scene.depth[band]) | (scene.depth[band] == 0))
        np.copyto(scene.rgb[band], hand.rgb[band], where=nearer[..., None])
        np.copyto(scene.depth[band], hand.depth[band], where=nearer)


def _hull(vertices: np.ndarray) -> Shape:
    hull = ConvexHull(vertices)
    a, b, c = vertices[hull.simplices].transpose(1, 0, 2)
    outwards = np.sum(np.cross(b - a, c - a) * hull.equations[:, :3], axis=1) > 0
    faces = np.where(outwards[:, None], hull.simplices, hull.simplices[:, ::-1])
    return Shape(vertices, faces, np.zeros((len(vertices), 2)), np.array([[HAND_COLOUR]], np.uint8))
