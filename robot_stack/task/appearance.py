"""Whether an object that was seen once is what a later frame shows: its coloured point cloud, projected into that."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from recognition.arrays import Floats, Mask, Matrix, Points, Pose, Rgb
from robot_stack.robot.protocol import Frame
from robot_stack.robot.self_filter import FilteredFrame
from robot_stack.robot.transforms import pixel_points, project, transformed

SAMPLES = 500  # points that stand for an object
NORMAL_SPAN = 0.003  # metres to each side, over which a normal is taken
FACING = 0.3  # cosine of the most oblique view of a surface that shows its colour
SAME_SURFACE, SEEN_THROUGH = 0.012, 0.025  # metres of depth
MISPLACED_BY = 0.006  # metres across the image, by calibration error or slip
# Differences of logarithms. Shading changes the brightness by up to 1.8 times as an object turns, and hardly the hue.
SAME_BRIGHTNESS, SAME_HUE = 0.65, 0.25
DARK = 16  # grey levels added before the logarithm, so that noise gives black no hue
FEWEST_POINTS = 30
NEAR_FIELD = 0.03  # metres beyond the nearest depth, where the fingers are and half of a surface may be unmeasured
LEAST_IN_VIEW = 0.15  # share of the points; the colours of a smaller part say nothing
RECOLOURED = 0.4  # share of the points, from which it is another object


class Reprojection(NamedTuple):
    """Counts of an object's points in a frame.

    Attributes:
        present: on a measured surface.
        too_near: unmeasured, as they lie within the camera's nearest depth.
        missing: seen through.
        coloured: present, and facing the camera.
        recoloured: those of them that are in another colour.
    """

    present: int
    too_near: int
    missing: int
    coloured: int
    recoloured: int

    @property
    def missing_share(self) -> float | None:
        """None if too little of the object is in view to tell."""
        judged = self.present + self.too_near + self.missing
        return self.missing / judged if judged >= FEWEST_POINTS else None

    @property
    def looks_different(self) -> bool:
        return self.coloured >= FEWEST_POINTS and self.recoloured > RECOLOURED * self.coloured


@dataclass(frozen=True, eq=False)
class Appearance:
    """Points of an object's surface in the table frame, with their unit normals and the logarithms of their colours."""

    points: Points
    normals: Points
    colours: Matrix

    @classmethod
    def of(cls, frame: Frame, mask: Mask) -> Appearance:
        """From the pixels of the mask that lie on a smooth surface."""
        rows, columns = np.nonzero(mask & (frame.depth > 0))
        span = max(2, round(NORMAL_SPAN * frame.camera_matrix[0, 0] / np.median(frame.depth[rows, columns])))
        thinned = np.random.default_rng(0).permutation(len(rows))[:SAMPLES]
        steps = span * np.array([[0, 0, 0, -1, 1], [0, -1, 1, 0, 0]])
        rows = np.clip(rows[thinned, None] + steps[0], 0, mask.shape[0] - 1)
        columns = np.clip(columns[thinned, None] + steps[1], 0, mask.shape[1] - 1)
        depths = cv2.medianBlur(frame.depth, 5)[rows, columns]
        smooth = mask[rows, columns].all(axis=1) & (np.ptp(depths, axis=1) < 2 * SAME_SURFACE)
        rows, columns, depths = rows[smooth], columns[smooth], depths[smooth]
        centre, left, right, above, below = pixel_points(frame, columns, rows, depths).transpose(1, 0, 2)
        normals = np.cross(below - above, right - left)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
        return cls(centre, normals, _log_colours(frame.rgb, rows[:, 0], columns[:, 0]))

    def moved(self, new_from_old: Pose) -> Appearance:
        return Appearance(transformed(new_from_old, self.points), self.normals @ new_from_old[:3, :3].T, self.colours)

    def compare(self, frame: FilteredFrame, nearest_depth: float) -> Reprojection:
        """A point agrees if it does at its own pixel or at one of eight round it."""
        inside, (rows, columns), depths = project(frame, self.points)
        steps = np.indices((3, 3)).reshape(2, 1, 9) - 1
        steps = np.rint(steps * (MISPLACED_BY * frame.camera_matrix[0, 0] / depths)[:, None]).astype(int)
        rows = np.clip(rows[:, None] + steps[0], 0, frame.depth.shape[0] - 1)
        columns = np.clip(columns[:, None] + steps[1], 0, frame.depth.shape[1] - 1)
        measured = frame.raw_depth[rows, columns]
        behind = measured - depths[:, None]
        on_surface = np.abs(behind) < SAME_SURFACE
        present = on_surface.any(axis=1)
        too_near = ~present & (depths < nearest_depth + SAME_SURFACE) & (measured == 0).any(axis=1)
        missing = (behind > SEEN_THROUGH).all(axis=1)

        to_camera = frame.base_from_camera[:3, 3] - self.points[inside]
        facing = np.sum(self.normals[inside] * to_camera, axis=1) > FACING * np.linalg.norm(to_camera, axis=1)
        change = _log_colours(frame.rgb, rows, columns) - self.colours[inside, None]
        brightness = change.mean(axis=-1)
        hue = np.linalg.norm(change - brightness[..., None], axis=-1)
        alike = (on_surface & (np.abs(brightness) < SAME_BRIGHTNESS) & (hue < SAME_HUE)).any(axis=1)
        coloured = present & facing & (depths > nearest_depth + NEAR_FIELD)
        if np.count_nonzero(coloured) < LEAST_IN_VIEW * len(self.points):
            coloured[:] = False
        return Reprojection(*(int(flags.sum()) for flags in (present, too_near, missing, coloured, coloured & ~alike)))


def _log_colours(rgb: Rgb, rows: np.ndarray, columns: np.ndarray) -> Floats:
    return np.log(rgb[rows, columns].astype(np.float32) + DARK)
