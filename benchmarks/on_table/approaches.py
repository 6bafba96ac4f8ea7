"""A camera closing in on one object among others, as in a fetch."""

from collections.abc import Iterator, Sequence

import numpy as np

from robot_stack.teaching.synthetic.table_scenes import TableView, arrange, random_table
from simulation.camera import look_at, pinhole
from simulation.sensor import Noise
from simulation.shape import Shape
from simulation.studio import Studio

PUSH = 0.05  # metres
GAP = (0.06, 0.09)  # metres, which leaves room for the push


def approach(
    shapes: Sequence[Shape], frames: int, size: tuple[int, int], rng: np.random.Generator
) -> Iterator[TableView]:
    """From 0.55 m to 0.3 m above the first shape and 50° round it. Halfway, the shape is pushed 5 cm at once."""
    poses, camera_matrix = arrange(shapes, GAP, rng), pinhole(*size)
    start, heading = rng.uniform(0, 2 * np.pi, 2)
    top = poses[0][:3, 3].copy()
    with Studio(random_table(rng)) as studio:
        studio.show(shapes, poses)
        for frame, way in enumerate(np.linspace(0, 1, frames)):
            if frame == frames // 2:
                poses = [pose.copy() for pose in poses]
                poses[0][:2, 3] += PUSH * np.array([np.cos(heading), np.sin(heading)])
                studio.place(poses)
            azimuth, elevation = start + np.radians(50) * way, np.radians(50 + 12 * way)
            toward = np.array([np.cos(azimuth), np.sin(azimuth), np.tan(elevation)]) * np.cos(elevation)
            camera_from_world = look_at(top + (0.55 - 0.25 * way) * toward, top + np.array([0.06 * (1 - way), 0, 0]))
            view = studio.render(camera_from_world, camera_matrix, size)
            rgb, depth = Noise().apply(view.rgb, view.depth, rng)
            yield TableView(rgb, depth, camera_matrix, camera_from_world, view.ids, poses)
