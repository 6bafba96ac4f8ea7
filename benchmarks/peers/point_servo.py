"""Classical image-based servoing on matched points: SIFT's, and DINOv2 patches' after the method of ViT-VS."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from servoing.arrays import CameraMatrix, Depth, Floats, Mask, Matrix, Pose, Rgb, Twist, Vector
from servoing.control import ARRIVED, MOVING, NO_OBJECT, Limits, Step
from servoing.interaction import damped_twist, point_interaction
from servoing.view import View, object_view

GAIN = 5.0  # 1/s
DAMPING = 1e-3
SMOOTHING = 0.6  # weight of the newest twist; matches change from frame to frame
STILL = (0.003, 0.02)  # m/s and rad/s
MIN_STEPS = 10  # before it may stop, as the smoothed twist starts at zero
MIN_MATCHES = 4
REWEIGHTINGS = 4
TUKEY_MEDIANS = 3  # the residual, in medians, at which a match has no weight
CROP_MARGIN = 8  # pixels round the mask
DINO_SIDE = 308  # pixels of the object's crop

type DescribePoints = Callable[[View], tuple[Matrix, Matrix]]
"""Gives (n, 2) pixels and their (n, d) descriptors."""


class PointFeatures(NamedTuple):
    """(n, 2) normalised image points, their (n,) depths in metres, and their (n, d) descriptors."""

    points: Matrix
    depths: Vector
    descriptors: Matrix

    def interaction(self, chosen: np.ndarray) -> Floats:
        """(m, 2, 6) of the chosen points."""
        return point_interaction(*self.points[chosen].T, self.depths[chosen]).transpose(2, 0, 1)


def sift_points(view: View) -> tuple[Matrix, Matrix]:
    """SIFT on the mask, with a low contrast threshold, as many cups are plain."""
    grey = cv2.cvtColor(np.ascontiguousarray(view.rgb), cv2.COLOR_RGB2GRAY)
    mask = cv2.dilate(view.mask.astype(np.uint8), np.ones((9, 9)))
    keypoints, descriptors = cv2.SIFT_create(contrastThreshold=0.01).detectAndCompute(grey, mask)
    pixels = np.array([keypoint.pt for keypoint in keypoints]).reshape(-1, 2)
    return pixels, np.zeros((0, 128), np.float32) if descriptors is None else descriptors


def dino_points(view: View) -> tuple[Matrix, Matrix]:
    """The DINOv2 patches that lie on the mask."""
    from recognition.features.dinov2 import PATCH, patch_features

    features = patch_features(np.ascontiguousarray(view.rgb), (DINO_SIDE, DINO_SIDE))
    cells = DINO_SIDE // PATCH
    on_object = cv2.resize(view.mask.astype(np.float32), (cells, cells), interpolation=cv2.INTER_AREA) > 0.5
    pixels = (np.argwhere(on_object) + 0.5) * view.mask.shape / cells - 0.5
    return pixels[:, ::-1], features[on_object]


class PointLaw:
    """v = -gain L+ (s - s*) on mutual nearest neighbours, with measured depths and Tukey weights.

    Args:
        ratio: of Lowe's test; 1 turns it off.
    """

    def __init__(self, goal_view: View, describe: DescribePoints, ratio: float) -> None:
        self._describe = describe
        self._ratio = ratio
        self._goal = self._features(goal_view)
        self.reset()

    def reset(self, goal: Pose | None = None) -> None:
        """The goal is the picture, so `goal` is not used."""
        self._twist = np.zeros(6)
        self._smoothed = np.zeros(6)
        self._steps = 0

    def step(
        self, rgb: Rgb, mask: Mask, camera_matrix: CameraMatrix, depth: Depth | None = None, dt: float = 1 / 30
    ) -> Step:
        """As `Law.step`; it needs depth."""
        seen = self._features(View(rgb, mask, camera_matrix, depth))
        pairs = self._matches(seen.descriptors) if seen else []
        if len(pairs) < MIN_MATCHES:
            self.reset()
            return Step(np.zeros(6), reason=NO_OBJECT)
        current, desired = np.array(pairs).T
        error = seen.points[current] - self._goal.points[desired]
        interaction = (seen.interaction(current) + self._goal.interaction(desired)) / 2
        self._smoothed += SMOOTHING * (GAIN * _robust_twist(interaction, error) - self._smoothed)
        self._twist = Limits().next_twist(self._twist, self._smoothed, dt)
        self._steps += 1

        score = float(np.median(np.abs(error)))
        is_still = (np.linalg.norm(self._smoothed.reshape(2, 3), axis=1) < STILL).all()
        if self._steps > MIN_STEPS and is_still:
            return Step(np.zeros(6), True, score, ARRIVED)
        return Step(self._twist.copy(), False, score, MOVING)

    def _features(self, view: View) -> PointFeatures | None:
        rgb, mask, camera_matrix, depth = view
        padded = cv2.dilate(mask.astype(np.uint8), np.ones((2 * CROP_MARGIN + 1,) * 2))
        crop = object_view(rgb, padded, camera_matrix)
        if crop is None:
            return None
        left, top = np.round(camera_matrix - crop.camera_matrix)[:2, 2].astype(int)
        box = np.s_[top : top + crop.mask.shape[0], left : left + crop.mask.shape[1]]
        pixels, descriptors = self._describe(crop._replace(mask=mask[box]))
        columns, rows = pixels.astype(int).T
        depths = depth[box][rows, columns]
        depths = np.where(depths > 0, depths, np.median(depth[mask]))
        points = (pixels - crop.camera_matrix[:2, 2]) / camera_matrix.diagonal()[:2]
        return PointFeatures(points, depths, descriptors)

    def _matches(self, descriptors: Matrix) -> list[tuple[int, int]]:
        desired = self._goal.descriptors
        if min(len(descriptors), len(desired)) < MIN_MATCHES:
            return []
        lengths = np.square(descriptors).sum(axis=1)[:, None] + np.square(desired).sum(axis=1)
        squared = lengths - 2 * descriptors @ desired.T
        nearest = squared.argmin(axis=1)
        first, second = np.partition(squared, 1, axis=1)[:, :2].T
        is_mutual = squared.argmin(axis=0)[nearest] == np.arange(len(nearest))
        kept = is_mutual & (first <= self._ratio**2 * second)
        return list(zip(np.flatnonzero(kept), nearest[kept], strict=True))


def _robust_twist(interaction: Floats, error: Matrix) -> Twist:
    """Iteratively reweighted least squares on an (n, 2, 6) interaction matrix and (n, 2) errors."""
    residuals = np.linalg.norm(error - np.median(error, axis=0), axis=1)
    for _ in range(REWEIGHTINGS):
        cutoff = TUKEY_MEDIANS * np.median(residuals) + 1e-3
        roots = np.maximum(1 - np.square(residuals / cutoff), 0)[:, None]
        twist = damped_twist((interaction * roots[..., None]).reshape(-1, 6), (error * roots).ravel(), DAMPING)
        residuals = np.linalg.norm(error + interaction @ twist, axis=1)
    return twist
