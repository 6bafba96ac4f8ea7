"""Operations on binary masks."""

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.arrays import Floats, Mask


def fill_components(mask: NDArray, least_share: float = 0.0) -> Mask:
    """The mask's connected components with their holes filled.

    Args:
        mask: (h, w), non-zero on the object.
        least_share: of the largest component's area; smaller components are dropped, so 1 keeps the largest alone.
    """
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = [cv2.contourArea(contour) for contour in contours]
    least = least_share * max(areas, default=0)
    kept = [contour for contour, area in zip(contours, areas, strict=True) if area >= least]
    return cv2.drawContours(np.zeros(mask.shape, np.uint8), kept, -1, 1, cv2.FILLED) > 0


def convex_hull(mask: NDArray) -> Mask:
    """The smallest convex mask that holds this (h, w) one; empty if it is empty."""
    hull = (mask > 0).astype(np.uint8)
    if hull.any():
        cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(hull)), 1)
    return hull > 0


def dilate(mask: NDArray, radius: int) -> Mask:
    """The (h, w) mask grown by `radius` px along both axes."""
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * radius + 1, 2 * radius + 1))) > 0


def distance_inside(mask: Mask) -> Floats:
    """(h, w) distance in px from each pixel to the nearest one outside the mask, or outside the image."""
    return cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
