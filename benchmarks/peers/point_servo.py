"""Classical image-based servoing on matched points: SIFT's, and DINOv2 patches' after the method of ViT-VS."""

from collections.abc import Callable

import cv2
import numpy as np

from servoing.control import ARRIVED, MOVING, NO_OBJECT, Limits, Step
from servoing.interaction import damped_twist, point_interaction
from servoing.view import View, object_view

GAIN = 5.0  # 1/s
DAMPING = 1e-3
SMOOTHING = 0.6  # weight of the newest twist; matches change from frame to frame
STILL = (0.003, 0.02)  # m/s and rad/s
FEWEST_MATCHES = 4
DINO_SIDE = 308  # pixels of the object's crop

Describe = Callable[[View], tuple[np.ndarray, np.ndarray]]
"""Gives (n, 2) pixels and their (n, d) descriptors."""


def sift_points(view: View) -> tuple[np.ndarray, np.ndarray]:
    """With a low contrast threshold, as many cups are plain."""
    grey = cv2.cvtColor(np.ascontiguousarray(view.rgb), cv2.COLOR_RGB2GRAY)
    mask = cv2.dilate(view.mask.astype(np.uint8), np.ones((9, 9)))
    keypoints, descriptors = cv2.SIFT_create(contrastThreshold=0.01).detectAndCompute(grey, mask)
    pixels = np.array([keypoint.pt for keypoint in keypoints]).reshape(-1, 2)
    return pixels, np.zeros((0, 128), np.float32) if descriptors is None else descriptors


def dino_points(view: View) -> tuple[np.ndarray, np.ndarray]:
    """The patches that lie on the object."""
    from recognition.features.dinov2 import PATCH, patch_features

    features, cells = patch_features(np.ascontiguousarray(view.rgb), (DINO_SIDE, DINO_SIDE)), DINO_SIDE // PATCH
    on_object = cv2.resize(view.mask.astype(np.float32), (cells, cells), interpolation=cv2.INTER_AREA) > 0.5
    pixels = (np.argwhere(on_object) + 0.5) * view.mask.shape / cells - 0.5
    return pixels[:, ::-1], features[on_object]


class PointLaw:
    """v = -gain L+ (s - s*), on mutual nearest neighbours, with measured depths and outliers weighed down."""

    def __init__(self, goal_view: View, describe: Describe, ratio: float) -> None:
        self._describe, self._ratio = describe, ratio
        self._goal = self._features(*goal_view)
        self.reset()

    def reset(self, goal: np.ndarray | None = None) -> None:
        self._twist, self._smoothed, self._steps = np.zeros(6), np.zeros(6), 0

    def step(self, rgb, mask, camera_matrix, depth=None, dt=1 / 30) -> Step:
        seen = self._features(rgb, mask, camera_matrix, depth)
        pairs = self._matches(seen[2]) if seen else []
        if len(pairs) < FEWEST_MATCHES:
            self.reset()
            return Step(np.zeros(6), reason=NO_OBJECT)
        now, wanted = np.array(pairs).T
        points, goal_points = seen[0][now], self._goal[0][wanted]
        interaction = point_interaction(*points.T, seen[1][now]) + point_interaction(
            *goal_points.T, self._goal[1][wanted]
        )
        interaction, error = interaction.transpose(2, 0, 1) / 2, points - goal_points
        misses = np.linalg.norm(error - np.median(error, axis=0), axis=1)
        for _ in range(4):
            roots = np.maximum(1 - np.square(misses / (3 * np.median(misses) + 1e-3)), 0)[:, None]
            twist = damped_twist((interaction * roots[..., None]).reshape(-1, 6), (error * roots).ravel(), DAMPING)
            misses = np.linalg.norm(error + interaction @ twist, axis=1)
        self._smoothed += SMOOTHING * (GAIN * twist - self._smoothed)
        self._twist, self._steps = Limits().next_twist(self._twist, self._smoothed, dt), self._steps + 1
        done = self._steps > 10 and bool((np.linalg.norm(self._smoothed.reshape(2, 3), axis=1) < STILL).all())
        return Step(self._twist * (not done), done, float(np.median(np.abs(error))), ARRIVED if done else MOVING)

    def _features(self, rgb, mask, camera_matrix, depth):
        """Normalised points, their depths and their descriptors."""
        roomy = object_view(rgb, cv2.dilate(mask.astype(np.uint8), np.ones((17, 17))), camera_matrix)
        if roomy is None:
            return None
        left, top = np.round(camera_matrix - roomy.camera_matrix)[:2, 2].astype(int)
        box = np.s_[top : top + roomy.mask.shape[0], left : left + roomy.mask.shape[1]]
        pixels, descriptors = self._describe(roomy._replace(mask=mask[box]))
        depths = depth[box][tuple(pixels.astype(int).T[::-1])]
        depths = np.where(depths > 0, depths, np.median(depth[mask]))
        return (pixels - roomy.camera_matrix[:2, 2]) / camera_matrix.diagonal()[:2], depths, descriptors

    def _matches(self, descriptors: np.ndarray) -> list[tuple[int, int]]:
        if min(len(descriptors), len(self._goal[2])) < FEWEST_MATCHES:
            return []
        wanted = self._goal[2]
        squared = (
            np.square(descriptors).sum(axis=1)[:, None] + np.square(wanted).sum(axis=1) - 2 * descriptors @ wanted.T
        )
        best, (first, second) = squared.argmin(axis=1), np.partition(squared, 1, axis=1)[:, :2].T
        kept = (squared.argmin(axis=0)[best] == np.arange(len(best))) & (first <= self._ratio**2 * second)
        return list(zip(np.flatnonzero(kept), best[kept], strict=True))
