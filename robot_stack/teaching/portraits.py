"""Colour pictures of shapes against clutter, from which a class is learned for searching photos."""

from collections.abc import Sequence

import cv2
import numpy as np

from recognition.clutter import generated_clutter
from recognition.views import ObjectView
from robot_stack.teaching.views import random_light, random_table
from simulation.camera import look_at, pinhole
from simulation.shape import Shape
from simulation.studio import Studio

SIZE = (256, 256)
FIELD_DEG = 35.0
ELEVATION_DEG = (5, 72)  # people photograph from the side, and the robot looks from above
FILLS = (0.65, 0.95)  # of the picture, by the object's bounding sphere
BLURS = (0.5, 0.6, 0.8, 1.3)  # pixels: a lens leaves no jagged edge, and a far object little detail
ON_CLUTTER = 0.5  # of the pictures; the others show the bare table


def portraits(shapes: Sequence[Shape], count: int, seed: int = 0) -> list[ObjectView]:
    """About `count` pictures, with the same number of each shape in turn."""
    rng = np.random.default_rng(seed)
    views = []
    with Studio() as studio:
        for shape in shapes:
            world_from_object = np.eye(4)
            world_from_object[2, 3] = -shape.bounds[0, 2]
            studio.show([shape], [world_from_object])
            views += [_portrait(studio, shape, world_from_object, rng) for _ in range(-(-count // len(shapes)))]
    return [view for view in views if view.mask.any()]


def _portrait(studio: Studio, shape: Shape, world_from_object: np.ndarray, rng: np.random.Generator) -> ObjectView:
    middle = shape.bounds.mean(axis=0) + world_from_object[:3, 3]
    azimuth, elevation = rng.uniform(0, 2 * np.pi), np.radians(rng.uniform(*ELEVATION_DEG))
    toward = np.array([np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth), np.sin(elevation)])
    distance = shape.radius / np.sin(np.radians(FIELD_DEG / 2)) / rng.uniform(*FILLS)
    camera_from_world, camera_matrix = look_at(middle + distance * toward, middle), pinhole(*SIZE, FIELD_DEG)
    studio.table = None if rng.random() < ON_CLUTTER else random_table(rng)
    view = studio.render(camera_from_world, camera_matrix, SIZE, random_light(rng))
    rgb = view.rgb if studio.table else np.where(view.mask[..., None], view.rgb, generated_clutter(rng, SIZE))
    softened = cv2.GaussianBlur(rgb, (0, 0), rng.choice(BLURS))
    return ObjectView(softened, view.mask, view.depth * view.mask, camera_matrix, camera_from_world @ world_from_object)
