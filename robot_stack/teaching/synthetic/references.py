"""Reference views on a viewing sphere round one mesh, from which a specific object is learned."""

import numpy as np

from recognition.geometry import PosedView
from robot_stack.teaching.synthetic.table_scenes import unit_vector
from simulation.camera import look_at, pinhole
from simulation.shape import Shape
from simulation.studio import Light, Studio

RINGS = ((5, 10), (30, 12), (55, 12), (80, 4))  # elevation in degrees, and the views at it
SIZE = (384, 384)
FIELD_DEG = 35.0
EVEN_LIGHT = Light(ambient=1.0, diffuse=0.0)  # shows the object's own colours, with no shading to be learned


def reference_views(shape: Shape) -> list[PosedView]:
    """RGB-D views, in rings at several elevations, that the object fills."""
    camera_matrix = pinhole(*SIZE, FIELD_DEG)
    middle = shape.bounds.mean(axis=0)
    distance = np.linalg.norm(shape.vertices - middle, axis=1).max() / np.sin(np.radians(FIELD_DEG / 2))
    views = []
    with Studio() as studio:
        studio.show([shape])
        for ring, (elevation_deg, count) in enumerate(RINGS):
            for azimuth in 2 * np.pi * (np.arange(count) + ring / 2) / count:
                toward = unit_vector(azimuth, np.radians(elevation_deg))
                camera_from_object = look_at(middle + distance * toward, middle)
                view = studio.render(camera_from_object, camera_matrix, SIZE, EVEN_LIGHT)
                if view.mask.any():
                    views.append(PosedView(view.rgb, view.mask, view.depth, camera_matrix, camera_from_object))
    return views
