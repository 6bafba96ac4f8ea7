"""Servoing to a picture of the very same object at the goal, on POG (Pandya et al., eqs. 14 to 17)."""

from collections.abc import Callable

import cv2
import numpy as np

from servoing.control import ARRIVED, MOVING, NO_OBJECT, Limits, Settling, Step, stable_gain
from servoing.interaction import damped_twist, image_interaction, pixel_flow
from servoing.pog import glyph_image, pog, segmented
from servoing.poses import checked_motion, twist_at
from servoing.view import View, object_view, resized

GAIN = 6.0  # 1/s
ASSUMED_DEPTH = 0.3  # metres, if the goal view has none
# Coarse to fine: the object's width in cells, and mu. A level ends when its correction has become small.
LEVELS = ((2.5, 3e-2), (6, 1e-3), (14, 1e-4))
CELL = 6  # pixels
SHRINK = 2
SMALL, SMALL_DEG = 0.0005, 0.2  # metres and degrees at the last level; coarser ones end sooner
MATCHES = 0.1  # squared difference, as a share of the goal image's square, up to which the images match

Describe = Callable[[np.ndarray], np.ndarray]


def glyphs(grey: np.ndarray) -> np.ndarray:
    return glyph_image(pog(grey, CELL), CELL)


class GoalImageLaw:
    """Minimises the squared difference between the blurred glyphs of each frame and of the goal view.

    Args:
        describe: turns a segmented grey image into the image that is compared. The identity gives photometric servoing.
    """

    law = "goal_image"

    def __init__(self, goal_view: View, describe: Describe = glyphs, limits: Limits | None = None) -> None:
        if object_view(*goal_view) is None:
            raise ValueError("The goal view's mask is empty.")
        self._levels = [_Level(goal_view, cells, describe) for cells, _ in LEVELS]
        self.limits = limits or Limits()
        self.reset()

    def reset(self, goal: np.ndarray | None = None) -> None:
        """The goal is the picture, so `goal` is not used."""
        self._twist = np.zeros(6)
        self._enter(0)

    def step(
        self,
        rgb: np.ndarray,
        mask: np.ndarray,
        camera_matrix: np.ndarray,
        depth: np.ndarray | None = None,
        dt: float = 1 / 30,
    ) -> Step:
        view = object_view(rgb, mask, camera_matrix)
        if view is None:
            self.reset()
            return Step(np.zeros(6), reason=NO_OBJECT, law=self.law)
        level = self._levels[self._level]
        image = level.features(view)
        difference = (image - level.wanted).ravel()
        interaction = image_interaction((image + level.wanted) / 2, level.flow)
        twist = damped_twist(interaction, difference, LEVELS[self._level][1])
        score = float(difference @ difference / np.square(level.wanted).sum()) - MATCHES
        settled = self._settling.update(twist_at(level.middle, twist), dt)
        if settled and self._level + 1 < len(LEVELS):
            self._enter(self._level + 1)
            settled = False
        self._twist = self.limits.next_twist(self._twist, np.zeros(6) if settled else stable_gain(GAIN, dt) * twist, dt)
        reason = self._settling.verdict(score) if settled and not self._twist.any() else MOVING
        return Step(self._twist.copy(), reason == ARRIVED, score, reason, law=self.law)

    def moved(self, current_from_previous: np.ndarray) -> None:
        """This law keeps no pose between frames, so the measured motion (4x4) changes nothing."""
        checked_motion(current_from_previous)

    def _enter(self, level: int) -> None:
        coarseness = 3 ** (len(LEVELS) - 1 - level)
        self._level, self._settling = level, Settling(SMALL * coarseness, SMALL_DEG * coarseness)


class _Level:
    """The goal's camera, resized so that the object is some cells wide."""

    def __init__(self, goal: View, cells: float, describe: Describe) -> None:
        self._describe = describe
        known = np.asarray(goal.mask, bool) & (goal.depth is not None and goal.depth > 0)
        nearness = np.zeros(known.shape, np.float32)
        nearness[known] = 1 / np.asarray(goal.depth)[known] if known.any() else 0
        usual = float(nearness[known].mean()) if known.any() else 1 / ASSUMED_DEPTH
        factor = cells * CELL / np.sqrt(np.count_nonzero(goal.mask))
        nearness, self._camera_matrix = resized(nearness, goal.camera_matrix, factor, cv2.INTER_NEAREST_EXACT)
        self._size = tuple(-(-side // CELL) * CELL for side in nearness.shape[::-1])
        nearness = cv2.warpAffine(cv2.dilate(nearness, np.ones((3, 3))), np.eye(2, 3), self._size)
        nearness = (_blurred(nearness) + 1e-3 * usual) / (_blurred((nearness > 0).astype(np.float32)) + 1e-3)
        camera_matrix = resized(np.zeros(self._size[::-1], np.uint8), self._camera_matrix, 1 / SHRINK, cv2.INTER_AREA)[
            1
        ]
        self.flow = pixel_flow(nearness.shape, camera_matrix, 1 / nearness)
        self.middle = np.array([0, 0, 1 / usual])
        self.wanted = self.features(goal)

    def features(self, view: View) -> np.ndarray:
        factor = min(self._camera_matrix[0, 0] / view.camera_matrix[0, 0], 1)
        grey, camera_matrix = resized(segmented(view.rgb, view.mask), view.camera_matrix, factor, cv2.INTER_AREA)
        grey = cv2.warpPerspective(grey, self._camera_matrix @ np.linalg.inv(camera_matrix), self._size)
        return _blurred(self._describe(grey))


def _blurred(image: np.ndarray) -> np.ndarray:
    small = cv2.resize(image, None, fx=1 / SHRINK, fy=1 / SHRINK, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (0, 0), 0.7 * CELL / SHRINK)
