"""Books, boxes, cartons, cans and bottles as a few textured quadrilaterals, and a quick renderer for them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from recognition.arrays import Mask, Matrix, Pixels, Points, Rgb

# Lengths are in heights of the package. Its frame is a level camera's: x to the right, y down, and the front at -z.
KINDS = ("flat", "flat", "box", "carton", "carton", "can", "bottle")
ROUND_FACETS = 5  # in each quarter of a round package
# From the top down: how far down the label each ring is, its y, and its width and depth as shares of the body's.
PROFILES = {
    "box": ((0, -0.5, 1, 0.02), (0.12, -0.5, 1, 1), (1, 0.5, 1, 1)),
    "carton": ((0, -0.5, 1, 0.05), (0.18, -0.35, 1, 1), (1, 0.5, 1, 1)),
    "can": ((0, -0.5, 0.02, 0.02), (0.08, -0.5, 1, 1), (1, 0.5, 1, 1)),
    "bottle": ((0, -0.75, 0.25, 0.3), (0.04, -0.55, 0.3, 0.4), (0.25, -0.25, 1, 1), (1, 0.5, 0.9, 0.9)),
}


class Face(NamedTuple):
    """(4, 3) corners, clockwise from outside; their (4, 2) places from 0 to 1 on a label; and which label that is."""

    corners: Points
    places: Pixels
    is_front: bool


class Viewpoint(NamedTuple):
    """Angles in degrees; `distance` in heights of the package, and `span` as the px that its height covers."""

    azimuth: float
    elevation: float
    roll: float
    distance: float
    span: float


def package_faces(kind: str, aspect: float, rng: Generator) -> list[Face]:
    """A package of one of `KINDS`, whose front label is `aspect` times as wide as high."""
    if kind == "flat":
        places = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], float)
        return [Face(np.c_[(places - 0.5) * [aspect, 1], np.zeros(4)], places, True)]
    if kind in ("box", "carton"):
        facets, depth = 1, aspect * rng.uniform(0.3, 1)
        section = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]], float) * [aspect / 2, depth / 2]
    else:
        facets, angles = ROUND_FACETS, np.radians(np.interp(np.arange(21), range(0, 21, 5), (-65, 65, 115, 245, 295)))
        flattening = 1 if kind == "can" else rng.uniform(0.5, 1)
        section = np.c_[np.sin(angles), -np.cos(angles) * flattening] * aspect / 2.1
    return list(_loft(section, facets, PROFILES[kind]))


def render(
    faces: list[Face], labels: tuple[Rgb, Rgb], viewpoint: Viewpoint, canvas: Rgb, light: Points | None = None
) -> tuple[Rgb, Mask]:
    """Draw a package with its front and side labels in the middle of a canvas; also returns its mask.

    Args:
        light: (3,) the gain in brightness of a face is its normal's product with this, in the camera's frame.
    """
    angles = viewpoint.azimuth, viewpoint.elevation, viewpoint.roll
    rotation: Matrix = Rotation.from_euler("yxz", angles, degrees=True).as_matrix()
    scale = min(1.3 * viewpoint.span / len(labels[0]), 1)  # shrunk first, as a warp does not smooth
    front, side = (cv2.resize(label, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) for label in labels)
    size = canvas.shape[1::-1]
    rgb, mask = canvas.copy(), np.zeros(canvas.shape[:2], np.uint8)
    for face in sorted(faces, key=lambda face: -rotation[2] @ face.corners.mean(axis=0)):
        points = face.corners @ rotation.T
        pixels = np.divide(size, 2) + viewpoint.span * points[:, :2] / (1 + points[:, 2:] / viewpoint.distance)
        if cv2.contourArea(pixels.astype(np.float32), oriented=True) < 1:
            continue
        label = front if face.is_front else side
        normal = np.cross(points[2] - points[0], points[3] - points[1])
        gain = 1 if light is None else 1 + light @ normal / np.linalg.norm(normal)
        source = face.places * label.shape[1::-1] - 0.5
        homography = cv2.getPerspectiveTransform(source.astype(np.float32), pixels.astype(np.float32))
        drawn = cv2.warpPerspective(
            cv2.convertScaleAbs(label, alpha=gain), homography, size, borderMode=cv2.BORDER_REPLICATE
        )
        covered = cv2.fillConvexPoly(np.zeros_like(mask), pixels.round().astype(np.int32), 1)
        cv2.copyTo(drawn, covered, rgb)
        mask |= covered
    return rgb, mask > 0


def _loft(section: Pixels, facets: int, profile: tuple[tuple[float, ...], ...]) -> Iterator[Face]:
    """The faces between rings of a closed (x, z) section, which has `facets` to each of its four sides."""
    for number, (left, right) in enumerate(pairwise(section)):
        side, facet = divmod(number, facets)
        start, end = facet / facets, (facet + 1) / facets
        for upper, lower in pairwise(profile):
            quad = (left, start, upper), (right, end, upper), (right, end, lower), (left, start, lower)
            corners = [(x * width, y, z * depth) for (x, z), _, (_, y, width, depth) in quad]
            places = [(across, ring[0]) for _, across, ring in quad]
            yield Face(np.array(corners), np.array(places), side == 0)
