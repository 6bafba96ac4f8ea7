"""Domain-randomised renders of single shapes, from which a class is learned for images that have no depth."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from recognition.arrays import Pose, Rgb
from recognition.geometry import PosedView
from recognition.image.backgrounds import dead_leaves
from robot_stack.reports.contact_sheets import TILE
from robot_stack.teaching.synthetic.table_scenes import Range, direction, random_light, random_table
from simulation.camera import look_at, pinhole
from simulation.sensor import Noise
from simulation.shape import Shape
from simulation.studio import Studio

FILLS = (0.6, 0.9)  # of the picture's side, by the object's bounding sphere
COLOUR_NOISE = (0, 3)  # range of its standard deviation, in grey levels

MAX_THUMBNAILS = 40
THUMBNAIL_EYE = (3.3, 0, 1.7)  # from the object's centre, in radii of the object
THUMBNAIL_FIELD_DEG = 35


@dataclass(frozen=True)
class ViewStyle:
    """How views are rendered; each range is sampled uniformly."""

    side: Range  # pixels
    distance: Range  # in radii of the object
    elevation_deg: Range
    roll_deg: float  # standard deviation
    on_clutter: float  # share of the pictures; the others show a table
    blur: Range  # standard deviation, in pixels


PHOTO = ViewStyle((200, 256), (3.5, 7), (5, 50), 2, 0.75, (0.5, 1.1))  # as a person takes them
WRIST = ViewStyle((64, 150), (3, 9), (35, 78), 10, 0.1, (0.1, 0.6))  # the part of a robot's frame round one object
CLOSE_UP = ViewStyle((384, 384), (3.5, 7), (5, 50), 2, 0, (0.3, 0.5))  # sharp enough for the categoriser to see a print


def render_object_views(shapes: Sequence[Shape], styles: Sequence[ViewStyle], seed: int = 0) -> list[list[PosedView]]:
    """For each shape, one view in each of `styles`, with its true mask, depth and pose."""
    rng = np.random.default_rng(seed)
    views = []
    with Studio() as studio:
        for shape in shapes:
            world_from_object = np.eye(4)
            world_from_object[2, 3] = -shape.bounds[0, 2]
            studio.show([shape], [world_from_object])
            views.append([_render_view(studio, shape, world_from_object, style, rng) for style in styles])
    return views


def render_thumbnails(shapes: Sequence[Shape]) -> list[Rgb]:
    """Tiles for a contact sheet, from +X and above: each shape should stand upright, with any handle on the right."""
    camera_matrix = pinhole(TILE, TILE, THUMBNAIL_FIELD_DEG)
    tiles = []
    with Studio() as studio:
        for shape in shapes[:MAX_THUMBNAILS]:
            studio.show([shape])
            centre = shape.bounds.mean(axis=0)
            camera_from_object = look_at(centre + shape.radius * np.array(THUMBNAIL_EYE), centre)
            tiles.append(studio.render(camera_from_object, camera_matrix, (TILE, TILE)).rgb)
    return tiles


def _render_view(
    studio: Studio, shape: Shape, world_from_object: Pose, style: ViewStyle, rng: np.random.Generator
) -> PosedView:
    centre = shape.bounds.mean(axis=0) + world_from_object[:3, 3]
    radii_away = rng.uniform(*style.distance)
    camera_from_world = look_at(centre + radii_away * shape.radius * direction(style.elevation_deg, rng), centre)
    roll = Rotation.from_euler("z", rng.normal(0, style.roll_deg), degrees=True).as_matrix()
    camera_from_world[:3] = roll @ camera_from_world[:3]

    side = round(rng.uniform(*style.side))
    size = (side, side)
    subtended_deg = 2 * np.degrees(np.arcsin(1 / radii_away))
    camera_matrix = pinhole(*size, subtended_deg / rng.uniform(*FILLS))

    studio.table = None if rng.random() < style.on_clutter else random_table(rng)
    view = studio.render(camera_from_world, camera_matrix, size, random_light(rng))
    rgb = view.rgb if studio.table else np.where(view.mask[..., None], view.rgb, dead_leaves(rng, size))
    noise = Noise(colour=rng.uniform(*COLOUR_NOISE))
    blurred = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(*style.blur))
    rgb, _ = noise.apply(blurred, view.depth, rng)
    return PosedView(rgb, view.mask, view.depth * view.mask, camera_matrix, camera_from_world @ world_from_object)
