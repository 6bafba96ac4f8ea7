"""What a frame shows that the occupancy map does not hold."""

from typing import NamedTuple

import cv2
import numpy as np

from recognition.arrays import Points, Vector
from robot_stack.planning.occupancy import OccupancyMap
from robot_stack.robot.self_filter import FilteredFrame, pixel_grid
from robot_stack.robot.transforms import pixel_points

TOLERANCE = (0.01, 0.02)  # metres, plus a share of the depth: noise, and about 1° of calibration error
BESIDE = 0.016  # metres from a mapped object within which a point may be a part of it
EDGE = 0.03  # metres of depth across a pixel's neighbours; flying pixels lie on such edges
LEAST_AREA = 4e-4  # square metres; less is taken for noise


class Novelty(NamedTuple):
    """Points in the table frame, and the square metres of surface that each stands for."""

    points: Points
    areas: Vector

    def __bool__(self) -> bool:
        """Whether it is more than noise."""
        return bool(self.areas.sum() > LEAST_AREA)

    def where(self, which: np.ndarray) -> Novelty:
        return Novelty(self.points[which], self.areas[which])


def find_novelty(frame: FilteredFrame, occupancy: OccupancyMap) -> Novelty:
    """The surfaces in a frame that lie clear of everything mapped."""
    depths = frame.coarse_depth
    smooth = (cv2.erode(depths, None) > 0) & (cv2.morphologyEx(depths, cv2.MORPH_GRADIENT, np.ones((3, 3))) < 2 * EDGE)
    rows, columns = pixel_grid(frame)
    points, depths = pixel_points(frame, columns, rows, depths)[smooth], depths[smooth]
    novel = points[:, 2] > occupancy.highest(points, BESIDE) + TOLERANCE[0] + TOLERANCE[1] * depths
    points, depths = points[novel], depths[novel]
    pitch = frame.depth.shape[1] / columns.size / frame.camera_matrix[0, 0]
    return Novelty(points, (pitch * depths) ** 2).where(occupancy.covers(points) & ~occupancy.is_seen_overhead(points))
