"""Domain-randomised RGB-D frames of shapes on a table, with ground-truth instance masks and poses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, get_args

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from recognition.arrays import CameraMatrix, Depth, Indices, Mask, Points, Pose, Rgb, Vector
from recognition.geometry import project, transform
from simulation.camera import look_at, pinhole
from simulation.sensor import Noise
from simulation.shape import Shape
from simulation.studio import Light, Studio
from simulation.table import Surface, Table

type Range = tuple[float, float]  # the least and the most

NEAREST_TOP = 0.2  # metres between the camera and any object's top
RETREAT = 0.05  # metres by which a camera that is nearer steps back
AIM_HEIGHT = (0.4, 1)  # of the object's, at which the camera is aimed
AIM_ERROR = 0.06  # standard deviation of that aim, as a share of the distance
SLIDE_STEP, SLIDE_MARGIN = 0.002, 0.02  # metres between the places tried for a shape, and past the farthest needed
TABLES = 8
AMBIENT, DIFFUSE = (0.35, 0.7), (0.25, 0.55)  # ranges of the light's strength
_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


@dataclass(frozen=True)
class ViewConditions:
    """The ranges from which tables and views are drawn; by default a little wider than a fetch meets."""

    gap: Range = (0.02, 0.12)  # metres from an object to its nearest neighbour
    distance: Range = (0.3, 0.85)  # metres from the camera to the top of the object that it looks at
    elevation_deg: Range = (35, 85)
    depth_noise: Range = (0.0003, 0.0033)  # metres
    sizes: tuple[tuple[int, int], ...] = ((320, 240), (320, 240), (320, 240), (640, 480))


class TableView(NamedTuple):
    """A noisy frame. `ids` holds the index of the shape at each pixel, or -1."""

    rgb: Rgb
    depth: Depth
    camera_matrix: CameraMatrix
    camera_from_world: Pose
    ids: Indices
    world_from_objects: list[Pose]

    def shape_in(self, mask: Mask) -> tuple[int, float]:
        """The index of the shape that fills most of a mask (-1 for the table), and the share that it fills."""
        counts = np.bincount(self.ids[mask] + 1)
        return int(counts.argmax()) - 1, float(counts.max() / counts.sum())

    def share_seen(self, shape: Shape, index: int, mask: Mask) -> float:
        """How much of a shape's convex silhouette a mask covers: 1 unless it is occluded or truncated."""
        camera_from_object = self.camera_from_world @ self.world_from_objects[index]
        whole = project(transform(camera_from_object, shape.vertices), self.camera_matrix).astype(np.float32)
        outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        seen = cv2.convexHull(np.concatenate(outlines))
        area = cv2.contourArea(seen) + cv2.arcLength(seen, True) / 2  # an outline runs through the pixels' centres
        return float(area / cv2.contourArea(cv2.convexHull(whole)))


def arrange(shapes: Sequence[Shape], gap: Range, rng: np.random.Generator) -> list[Pose]:
    """`world_from_object` of each shape, upright at any yaw, in a group about the origin."""
    poses: list[Pose] = []
    supports = np.empty((0, len(_ANGLES)))  # how far each shape so far reaches in each direction
    for shape in shapes:
        pose = np.eye(4)
        pose[:3, :3] = Rotation.from_euler("z", rng.uniform(0, 2 * np.pi)).as_matrix()
        extent = (shape.vertices @ (pose[:2, :3].T @ _DIRECTIONS)).max(axis=0)
        reach = supports.max(initial=0) + extent.max() + gap[1] + SLIDE_MARGIN
        # Slide it out from the middle until, for each of the others, there is a separating axis.
        spots = np.arange(0, reach, SLIDE_STEP)[:, None] * _DIRECTIONS[:, rng.integers(len(_ANGLES))]
        near_sides = spots @ _DIRECTIONS - np.roll(extent, len(_ANGLES) // 2)
        clear = ((near_sides[:, None] - supports).max(axis=2) >= rng.uniform(*gap)).all(axis=1)
        spot = spots[clear.argmax()]
        pose[:3, 3] = *spot, -shape.bounds[0, 2]
        poses.append(pose)
        supports = np.vstack([supports, spot @ _DIRECTIONS + extent])
    return poses


def table_views(
    shapes: Sequence[Shape], count: int, rng: np.random.Generator, conditions: ViewConditions = ViewConditions()
) -> Iterator[TableView]:
    """`count` views of the shapes together, each aimed near the next shape, in a new arrangement and light."""
    with Studio(random_table(rng)) as studio:
        studio.show(shapes)
        for index in range(count):
            order = rng.permutation(len(shapes))
            placed = arrange([shapes[i] for i in order.tolist()], conditions.gap, rng)
            poses = [placed[i] for i in np.argsort(order)]
            studio.place(poses)
            camera_from_world = _viewpoint(np.array(poses)[:, :3, 3], index % len(shapes), conditions, rng)
            size = conditions.sizes[rng.integers(len(conditions.sizes))]
            view = studio.render(camera_from_world, pinhole(*size), size, random_light(rng))
            rgb, depth = Noise(depth=rng.uniform(*conditions.depth_noise)).apply(view.rgb, view.depth, rng)
            yield TableView(rgb, depth, pinhole(*size), camera_from_world, view.ids, poses)


def random_table(rng: np.random.Generator) -> Table:
    """One of a few tables, whose textures are drawn once."""
    return _table(int(rng.integers(TABLES)))


@cache
def _table(seed: int) -> Table:
    surfaces = get_args(Surface)
    return Table(surfaces[seed % len(surfaces)], seed)


def random_light(rng: np.random.Generator) -> Light:
    """A lamp somewhere overhead."""
    toward_lamp = (rng.uniform(-1, 1), rng.uniform(-1, 1), 1.0)
    return Light(toward_lamp, ambient=rng.uniform(*AMBIENT), diffuse=rng.uniform(*DIFFUSE))


def direction(elevation_deg: Range, rng: np.random.Generator) -> Vector:
    """(3,) a random unit vector, at any azimuth."""
    return unit_vector(rng.uniform(0, 2 * np.pi), np.radians(rng.uniform(*elevation_deg)))


def unit_vector(azimuth: float, elevation: float) -> Vector:
    """(3,) at these angles, in radians, with z up."""
    return np.array([np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth), np.sin(elevation)])


def _viewpoint(tops: Points, index: int, conditions: ViewConditions, rng: np.random.Generator) -> Pose:
    toward = direction(conditions.elevation_deg, rng)
    distance = rng.uniform(*conditions.distance)
    while np.linalg.norm(tops[index] + distance * toward - tops, axis=1).min() < NEAREST_TOP:
        distance += RETREAT
    target = tops[index] * [1, 1, rng.uniform(*AIM_HEIGHT)] + rng.normal(0, AIM_ERROR * distance, 3)
    return look_at(tops[index] + distance * toward, target)
