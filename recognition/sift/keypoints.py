"""SIFT keypoints with affine frames and RootSIFT descriptors (Lowe 2004; Arandjelović and Zisserman 2012)."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.arrays import Floats, Mask, Pixels, Rgb
from recognition.image.colour import contrast_grey

CONTRAST_THRESHOLD = 0.015  # Lowe's 0.04 leaves nothing on a label in a dim room
DESCRIPTOR_NORM = 512  # Euclidean length of a stored descriptor
TILT = 1.8  # foreshortening of a simulated view: a surface turned by 56 degrees
TILT_DIRECTIONS_DEG = (0, 45, 90, 135)
TILT_BLUR = 0.6  # px; anti-aliasing before the foreshortening


class Keypoints(NamedTuple):
    """Keypoints of one image.

    Attributes:
        points: (n, 2) x and y in pixels.
        frames: (n, 2, 2) map from the keypoint's own unit patch to pixels.
        descriptors: (n, 128) RootSIFT, of length `DESCRIPTOR_NORM`.
    """

    points: Pixels
    frames: Floats
    descriptors: NDArray[np.uint8]


def concatenate(parts: Sequence[Keypoints]) -> Keypoints:
    """Several sets of keypoints as one."""
    return Keypoints(*(np.concatenate(field) for field in zip(*parts, strict=True)))


def detect(rgb: Rgb, limit: int, mask: Mask | None = None) -> Keypoints:
    """The strongest `limit` keypoints of an image, within the mask if there is one."""
    sift = cv2.SIFT.create(limit, contrastThreshold=CONTRAST_THRESHOLD, enable_precise_upscale=True)
    found, histograms = sift.detectAndCompute(contrast_grey(rgb), None if mask is None else mask.astype(np.uint8))
    if not found:
        histograms = np.zeros((0, 128), np.float32)
    fields = np.array([(*each.pt, each.size, each.angle) for each in found], np.float32).reshape(-1, 4)
    points, size, angle = fields[:, :2].copy(), fields[:, 2], np.radians(fields[:, 3])
    cos, sin = size * np.cos(angle), size * np.sin(angle)
    frames = np.stack([cos, -sin, sin, cos], axis=1).reshape(-1, 2, 2)
    roots = np.sqrt(histograms / np.maximum(histograms.sum(axis=1, keepdims=True), 1))
    return Keypoints(points, frames, np.minimum(roots * DESCRIPTOR_NORM + 0.5, 255).astype(np.uint8))


def detect_tilted(rgb: Rgb, limit: int, mask: Mask, direction_deg: float) -> Keypoints:
    """Keypoints of a simulated oblique view (ASIFT; Morel and Yu 2009), in the image's own pixels."""
    height, width = mask.shape
    cos, sin = np.cos(np.radians(direction_deg)), np.sin(np.radians(direction_deg))
    linear = np.array([[cos / TILT, sin / TILT], [-sin, cos]])
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]]) @ linear.T
    warp = np.column_stack([linear, -corners.min(axis=0)])
    size = np.ceil(np.ptp(corners, axis=0)).astype(int).tolist()
    smooth = cv2.GaussianBlur(rgb, (0, 0), TILT_BLUR)
    tilted = cv2.warpAffine(smooth, warp, size, borderMode=cv2.BORDER_REPLICATE)
    found = detect(tilted, limit, cv2.warpAffine(mask.astype(np.uint8), warp, size))
    back = cv2.invertAffineTransform(warp).astype(np.float32)
    return Keypoints(found.points @ back[:, :2].T + back[:, 2], back[:, :2] @ found.frames, found.descriptors)
