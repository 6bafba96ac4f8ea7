"""A free-flying camera over shapes that stand still: rendering without physics."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray

from simulation.arrays import CameraMatrix, Depth, Pose, Rgb
from simulation.bodies import add_body
from simulation.bullet import Client, from_matrix
from simulation.rendering import NEAR, Light, render_bodies
from simulation.shape import Shape
from simulation.table import Table

__all__ = ["Light", "Render", "Studio", "Table"]

HIDDEN_BEYOND = 0.02  # metres behind the table's top, from where a shape has fallen off it
BACKDROP = 255  # grey level behind the shapes where there is no table
DAYLIGHT = Light()


@dataclass(frozen=True)
class Render:
    """A noiseless image. `ids` holds each pixel's index among the shapes shown, or -1."""

    rgb: Rgb
    depth: Depth
    ids: NDArray[np.int32]

    @property
    def mask(self) -> NDArray[np.bool_]:
        """(h, w) true on any shape."""
        return self.ids >= 0


class Studio:
    """Shows shapes, alone or on a table whose top is at z = 0."""

    def __init__(self, table: Table | None = None) -> None:
        self.table = table
        self._client = Client()
        self._corners = np.empty((0, 8, 4))
        self._poses = np.empty((0, 4, 4))
        self._in_view = np.ones(0, bool)

    def show(self, shapes: Sequence[Shape], world_from_objects: Sequence[Pose] | None = None) -> None:
        """Replace what is shown. Without poses, each object's frame is the world's."""
        self._client.close()  # meshes and textures outlive their bodies, and even a reset
        self._client = Client()
        self._client.setPhysicsEngineParameter(enableFileCaching=0)
        for shape in shapes:
            add_body(self._client, shape)
        self._corners = np.array([list(product(*shape.bounds.T, [1])) for shape in shapes]).reshape(-1, 8, 4)
        self._poses = np.tile(np.eye(4), (len(shapes), 1, 1))
        self._in_view = np.ones(len(shapes), bool)
        if world_from_objects is not None:
            self.place(world_from_objects)

    def place(self, world_from_objects: Sequence[Pose]) -> None:
        """Move the shapes that are shown."""
        for body, pose in enumerate(world_from_objects):
            if not np.array_equal(pose, self._poses[body]):
                self._poses[body] = pose
                self._client.resetBasePositionAndOrientation(body, *from_matrix(pose))

    def render(
        self, camera_from_world: Pose, camera_matrix: CameraMatrix, size: tuple[int, int], light: Light = DAYLIGHT
    ) -> Render:
        """The view at `size` = (width, height)."""
        width, height = size
        if self.table is None:
            rgb: Rgb = np.full((height, width, 3), BACKDROP, np.uint8)
            depth: Depth = np.zeros((height, width), np.float32)
        else:
            rgb, depth = self.table.draw(camera_from_world, camera_matrix, size, light)
        ids = np.full((height, width), -1, np.int32)
        left, top, right, bottom = self._cull(camera_from_world, camera_matrix, size)
        if right > left and bottom > top:
            shifted = camera_matrix - np.array([[0, 0, left], [0, 0, top], [0, 0, 0]])
            colours, depths, bodies = render_bodies(
                self._client, camera_from_world, shifted, (right - left, bottom - top), light
            )
            window = np.s_[top:bottom, left:right]
            if self.table is not None:
                is_hidden = (depth[window] > 0) & (depths > depth[window] + HIDDEN_BEYOND)
                bodies = np.where(is_hidden, -1, bodies)
            seen = bodies >= 0
            rgb[window][seen] = colours[seen]
            np.copyto(depth[window], depths, where=seen)
            ids[window] = bodies
        return Render(rgb, depth, ids)

    def close(self) -> None:
        """Free the renderer."""
        self._client.close()

    def _cull(self, camera_from_world: Pose, camera_matrix: CameraMatrix, size: tuple[int, int]) -> list[int]:
        """Hide the shapes that are out of view, and give left, top, right and bottom of the pixels of the others.

        The renderer pays for every triangle and every pixel, in view or not.
        """
        projections = camera_matrix @ (camera_from_world @ self._poses)[:, :3]
        corners = self._corners @ projections.transpose(0, 2, 1)
        scaled, depths = corners[..., :2], corners[..., 2:]
        beyond_sides = np.concatenate([scaled < -2 * depths, scaled > np.add(size, 1) * depths, depths < NEAR], axis=-1)
        in_view = ~beyond_sides.all(axis=1).any(axis=1)
        for body in np.flatnonzero(in_view != self._in_view):
            for link in range(-1, self._client.getNumJoints(body)):
                self._client.changeVisualShape(body, link, rgbaColor=(1, 1, 1, float(in_view[body])))
        self._in_view = in_view
        if not in_view.any():
            return [0, 0, 0, 0]
        if depths[in_view].min() < NEAR:
            return [0, 0, *size]
        pixels = (scaled[in_view] / depths[in_view]).reshape(-1, 2)
        low, high = np.clip([pixels.min(axis=0) - 1, pixels.max(axis=0) + 2], 0, size)
        return [int(edge) for edge in (*low, *high)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
