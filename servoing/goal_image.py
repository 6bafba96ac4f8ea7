"""Direct image-based visual servoing to a picture of the very same object, on POG (Pandya et al., eqs. 14 to 17)."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from servoing.arrays import CameraMatrix, Depth, FloatImage, Mask, Pose, Rgb, Twist
from servoing.control import ARRIVED, MOVING, NO_OBJECT, ConvergenceMonitor, Limits, Step, stable_gain
from servoing.interaction import damped_twist, image_interaction, pixel_flow
from servoing.pog import glyph_image, pog, segmented, shrink_and_blur
from servoing.poses import checked_motion, twist_at
from servoing.view import View, object_view, resized

type DescribeImage = Callable[[FloatImage], FloatImage]


class PyramidSetting(NamedTuple):
    """One level of the coarse-to-fine pyramid. A level ends when its correction is within its tolerance."""

    object_cells: float  # the object's width, in POG cells
    damping: float  # mu of eq. 17
    tolerances: int  # times the finest level's


PYRAMID = (PyramidSetting(2.5, 3e-2, 9), PyramidSetting(6, 1e-3, 3), PyramidSetting(14, 1e-4, 1))
TOLERANCE, TOLERANCE_DEG = 0.0005, 0.2  # metres and degrees, at the finest level
GAIN = 6.0  # 1/s
ASSUMED_DEPTH = 0.3  # metres, if the goal view has none
CELL = 6  # pixels
SHRINK = 2  # from a level's image to the blurred one that is compared
BLUR = 0.7  # cells
MAX_RESIDUAL = 0.1  # squared difference, as a share of the goal image's square, up to which the images match


def glyphs(grey: FloatImage) -> FloatImage:
    """The glyph image of a segmented grey image, at the same size."""
    return glyph_image(pog(grey, CELL), CELL)


class GoalImageLaw:
    """Minimises the squared difference between the blurred glyphs of each frame and of the goal view.

    Args:
        describe: turns a segmented grey image into the image that is compared. The identity gives photometric servoing.
    """

    law = "goal_image"
    _twist: Twist

    def __init__(self, goal_view: View, describe: DescribeImage = glyphs, limits: Limits | None = None) -> None:
        if object_view(*goal_view) is None:
            raise ValueError("The goal view's mask is empty.")
        self._levels = [_PyramidLevel(goal_view, setting.object_cells, describe) for setting in PYRAMID]
        self.limits = limits or Limits()
        self.reset()

    def reset(self, goal: Pose | None = None) -> None:
        """Start a run. The goal is the picture, so `goal` is not used."""
        self._twist = np.zeros(6)
        self._enter_level(0)

    def step(
        self, rgb: Rgb, mask: Mask, camera_matrix: CameraMatrix, depth: Depth | None = None, dt: float = 1 / 30
    ) -> Step:
        """As `Law.step`. The frame's depth is not used: the interaction matrix takes the goal view's."""
        view = object_view(rgb, mask, camera_matrix)
        if view is None:
            self.reset()
            return Step(np.zeros(6), reason=NO_OBJECT, law=self.law)
        level = self._levels[self._level]
        image = level.features(view)
        difference = (image - level.desired).ravel()
        interaction = image_interaction((image + level.desired) / 2, level.flow)
        correction = damped_twist(interaction, difference, PYRAMID[self._level].damping)
        score = float(difference @ difference / np.square(level.desired).sum()) - MAX_RESIDUAL

        settled = self._convergence.update(twist_at(level.object_position, correction), dt)
        if settled and self._level + 1 < len(PYRAMID):
            self._enter_level(self._level + 1)
            settled = False
        wanted = np.zeros(6) if settled else stable_gain(GAIN, dt) * correction
        self._twist = self.limits.next_twist(self._twist, wanted, dt)
        reason = self._convergence.reason_at_rest(score) if settled and not self._twist.any() else MOVING
        return Step(self._twist.copy(), reason == ARRIVED, score, reason, law=self.law)

    def moved(self, current_from_previous: Pose) -> None:
        """This law keeps no pose between frames, so the measured motion (4x4) changes nothing."""
        checked_motion(current_from_previous)

    def _enter_level(self, level: int) -> None:
        tolerances = PYRAMID[level].tolerances
        self._level = level
        self._convergence = ConvergenceMonitor(TOLERANCE * tolerances, TOLERANCE_DEG * tolerances)


class _PyramidLevel:
    """The goal's camera, resized so that the object is `object_cells` wide."""

    def __init__(self, goal: View, object_cells: float, describe: DescribeImage) -> None:
        self._describe = describe
        inverse_depth, usual = _inverse_depth(goal)
        factor = object_cells * CELL / np.sqrt(np.count_nonzero(goal.mask))
        inverse_depth, self._camera_matrix = resized(inverse_depth, goal.camera_matrix, factor, cv2.INTER_NEAREST_EXACT)
        self._size = tuple(-(-side // CELL) * CELL for side in inverse_depth.shape[::-1])  # whole cells

        inverse_depth = cv2.dilate(inverse_depth, np.ones((3, 3)))  # an edge moves with its nearer side
        inverse_depth = cv2.warpAffine(inverse_depth, np.eye(2, 3), self._size)
        coverage = _blurred((inverse_depth > 0).astype(np.float32))
        inverse_depth = (_blurred(inverse_depth) + 1e-3 * usual) / (coverage + 1e-3)
        blank = np.zeros(self._size[::-1], np.uint8)
        _, blurred_camera_matrix = resized(blank, self._camera_matrix, 1 / SHRINK, cv2.INTER_AREA)

        self.flow = pixel_flow(inverse_depth.shape, blurred_camera_matrix, 1 / inverse_depth)
        self.object_position = np.array([0, 0, 1 / usual])
        self.desired = self.features(goal)

    def features(self, view: View) -> FloatImage:
        factor = min(self._camera_matrix[0, 0] / view.camera_matrix[0, 0], 1)
        grey, camera_matrix = resized(segmented(view.rgb, view.mask), view.camera_matrix, factor, cv2.INTER_AREA)
        grey = cv2.warpPerspective(grey, self._camera_matrix @ np.linalg.inv(camera_matrix), self._size)
        return _blurred(self._describe(grey))


def _inverse_depth(view: View) -> tuple[FloatImage, float]:
    """1 / depth on the object and 0 elsewhere, and its mean on the object."""
    inverse = np.zeros(view.mask.shape, np.float32)
    if view.depth is not None and (known := np.asarray(view.mask, bool) & (view.depth > 0)).any():
        inverse[known] = 1 / view.depth[known]
        return inverse, float(inverse[known].mean())
    return inverse, 1 / ASSUMED_DEPTH


def _blurred(image: FloatImage) -> FloatImage:
    return shrink_and_blur(image, SHRINK, BLUR * CELL)
