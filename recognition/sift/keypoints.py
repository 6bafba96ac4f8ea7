"""SIFT keypoints with affine frames and RootSIFT descriptors."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from recognition.image.colour import contrast_grey

CONTRAST = 0.015  # Lowe's 0.04 leaves nothing on a label in a dim room
TILT = 1.8  # squeeze of a simulated view: a surface turned by 56 degrees
TILT_DIRECTIONS_DEG = (0, 45, 90, 135)


class Keypoints(NamedTuple):
    """Keypoints of one picture.

    Attributes:
        points: (n, 2) x and y in pixels.
        frames: (n, 2, 2) map from the keypoint's own unit patch to pixels.
        descriptors: (n, 128) uint8 RootSIFT, of length `DESCRIPTOR_LENGTH`.
    """

    points: np.ndarray
    frames: np.ndarray
    descriptors: np.ndarray


DESCRIPTOR_LENGTH = 512


def joined(parts: Sequence[Keypoints]) -> Keypoints:
    """Several sets of keypoints as one."""
    return Keypoints(*(np.concatenate(field) for field in zip(*parts, strict=True)))


def detect(rgb: np.ndarray, limit: int, mask: np.ndarray | None = None) -> Keypoints:
    """The strongest `limit` keypoints of a picture, within the mask if there is one."""
    sift = cv2.SIFT.create(limit, contrastThreshold=CONTRAST, enable_precise_upscale=True)
    grey = contrast_grey(rgb)
    found, histograms = sift.detectAndCompute(grey, None if mask is None else mask.astype(np.uint8))
    histograms = histograms if found else np.zeros((0, 128), np.float32)
    fields = np.array([(*k.pt, k.size, k.angle) for k in found], np.float32).reshape(-1, 4)
    angle = np.radians(fields[:, 3])
    cos, sin = fields[:, 2] * np.cos(angle), fields[:, 2] * np.sin(angle)
    roots = np.sqrt(histograms / np.maximum(histograms.sum(axis=1, keepdims=True), 1))
    return Keypoints(
        fields[:, :2].copy(),
        np.stack([cos, -sin, sin, cos], axis=1).reshape(-1, 2, 2),
        np.minimum(roots * DESCRIPTOR_LENGTH + 0.5, 255).astype(np.uint8),
    )


def detect_tilted(rgb: np.ndarray, limit: int, mask: np.ndarray, direction_deg: float) -> Keypoints:
    """Keypoints of the picture seen at a slant (as in ASIFT), in the picture's own pixels."""
    height, width = mask.shape
    cos, sin = np.cos(np.radians(direction_deg)), np.sin(np.radians(direction_deg))
    squeeze = np.array([[cos / TILT, sin / TILT], [-sin, cos]])
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]]) @ squeeze.T
    warp = np.column_stack([squeeze, -corners.min(axis=0)])
    size = np.ceil(np.ptp(corners, axis=0)).astype(int).tolist()
    smooth = cv2.GaussianBlur(rgb, (0, 0), 0.6)
    slanted = cv2.warpAffine(smooth, warp, size, borderMode=cv2.BORDER_REPLICATE)
    found = detect(slanted, limit, cv2.warpAffine(mask.astype(np.uint8), warp, size))
    back = cv2.invertAffineTransform(warp).astype(np.float32)
    return Keypoints(found.points @ back[:, :2].T + back[:, 2], back[:, :2] @ found.frames, found.descriptors)
