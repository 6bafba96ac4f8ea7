"""Textbook SIFT: Lowe's ratio test, a RANSAC homography and a count of inliers, one reference at a time."""

import cv2
import numpy as np

from recognition.arrays import Matrix, Pixels, Rgb

RATIO = 0.8
REPROJECTION_ERROR = 5.0  # px
INLIERS = 10

type Features = tuple[Pixels, Matrix]


def features(rgb: Rgb) -> Features:
    """(n, 2) keypoints and their (n, 128) descriptors."""
    keypoints, descriptors = cv2.SIFT.create().detectAndCompute(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), None)
    return cv2.KeyPoint.convert(keypoints), descriptors


def is_found(reference: Features, scene: Features) -> bool:
    """Whether enough matches agree on one homography."""
    pairs = cv2.BFMatcher().knnMatch(reference[1], scene[1], 2)
    good = np.array([(a.queryIdx, a.trainIdx) for a, b in pairs if a.distance < RATIO * b.distance])
    if len(good) < INLIERS:
        return False
    _, inliers = cv2.findHomography(reference[0][good[:, 0]], scene[0][good[:, 1]], cv2.RANSAC, REPROJECTION_ERROR)
    return inliers is not None and inliers.sum() >= INLIERS
