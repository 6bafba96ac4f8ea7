"""The cascade's monocular features: HOG of the silhouette and of the edges inside it, on a rectified patch.

An image cannot tell size from distance, so lengths here are in bounding-sphere radii of the object. Stored models
depend on every number here.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from servoing.arrays import CameraMatrix, FloatImage, Floats, Matrix, Pose, Vector
from servoing.cascade.cloud_features import frame_towards_camera, spread_of
from servoing.histograms import orientation_votes, soft_bins
from servoing.pog import image_gradient
from servoing.poses import frame_at, unit
from servoing.view import View, resized

AREA = 2200  # pixels that the mask is shrunk to, about what it covers of the patch
PATCH = 64  # pixels
PATCH_REACH = 2.3  # spreads from the patch's middle to its edge
MAX_OBLIQUITY = np.radians(42)  # a plane seen more obliquely than this would stretch the image too far
EDGE_SLOPE = 0.025  # grey-level slope, in ranges per pixel, at which an edge counts half
INNER_EDGE_WEIGHT = 0.15  # against the silhouette's 1: inner edges follow paint and light as well as shape
MIN_COVERAGE = 0.3  # of a pixel and its neighbours by the mask, for an edge there to be an inner one
_PIXELS = np.arange(PATCH, dtype=np.float32)
_CELLS = soft_bins(_PIXELS, 3, PATCH - 4, 8)
_FINE_CELLS = soft_bins(_PIXELS, 5, PATCH - 6, 11)


@dataclass(frozen=True, eq=False)
class ObjectImage:
    """The object's segmented grey image.

    Attributes:
        layers: (h, w, 2) the mask's coverage of each pixel, and the grey level normalised by the object's brightness.
        rays: (3, n) through the mask's pixels, at z = 1.
    """

    layers: Floats
    camera_matrix: CameraMatrix
    rays: Matrix

    @classmethod
    def from_view(cls, view: View) -> ObjectImage:
        """The view shrunk until its mask covers at most AREA pixels. Depth is not used."""
        grey = cv2.cvtColor(np.ascontiguousarray(view.rgb), cv2.COLOR_RGB2GRAY) * view.mask
        area = np.count_nonzero(view.mask)
        brightness = 2 * grey.sum() / area + 30  # the offset keeps a black object's noise small
        layers = cv2.merge([view.mask.astype(np.float32), grey * np.float32(1 / brightness)])
        layers, camera_matrix = resized(layers, view.camera_matrix, min(np.sqrt(AREA / area), 1), cv2.INTER_AREA)
        coverage = layers[..., 0]
        rows, columns = np.nonzero(coverage >= coverage.max() / 2)
        rays = np.linalg.inv(camera_matrix) @ np.array([columns, rows, np.ones_like(rows)])
        return cls(layers, camera_matrix, rays.astype(np.float32))

    def initial_frame(self) -> Pose:
        """On the ray through the middle of the mask, with +Z towards the camera and +X down the image."""
        return frame_towards_camera(self.rays)

    def features(self, frame: Pose) -> tuple[Vector, float]:
        """Features of the image as it falls on the XY plane of a `camera_from_frame`, and its spread there."""
        camera_from_plane = _plane_homography(frame)
        on_plane = np.linalg.inv(camera_from_plane).astype(np.float32) @ self.rays
        on_plane = on_plane[:2] / np.maximum(on_plane[2], 0.2)  # a ray near the plane's horizon would dominate
        spread = spread_of(on_plane)

        pixel = 2 * PATCH_REACH * spread / (PATCH - 1)
        corner = -PATCH_REACH * spread
        plane_from_patch = np.array([[pixel, 0, corner], [0, pixel, corner], [0, 0, 1]])
        image_from_patch = self.camera_matrix @ camera_from_plane @ plane_from_patch
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        coverage, grey = cv2.split(cv2.warpPerspective(self.layers, image_from_patch, (PATCH, PATCH), flags=flags))

        line_of_sight = unit(frame[:3, 3]) @ frame[:3, :3]
        layout = np.array([np.log(spread), *line_of_sight, *on_plane.mean(axis=1) / spread])
        return np.concatenate([4 * layout, *_histograms(coverage, grey)], dtype=np.float32), spread

    @staticmethod
    def encode_origin(frame: Pose, spread: float, origin: Vector) -> Vector:
        """The object's (3,) origin as the regression target: where its ray meets the plane, and the log scale."""
        x, y, along = np.linalg.solve(_plane_homography(frame), origin)
        return np.array([x / along / spread, y / along / spread, np.log(along * spread)])

    @staticmethod
    def decode_origin(frame: Pose, spread: float, code: Vector) -> Vector:
        """The inverse of `encode_origin`."""
        ray = _plane_homography(frame) @ np.array([code[0] * spread, code[1] * spread, 1])
        return ray * np.exp(code[2]) / spread


def _histograms(coverage: FloatImage, grey: FloatImage) -> list[Vector]:
    """The silhouette's signed orientations, the inner edges' unsigned ones, and the silhouette's area, by cell."""
    magnitudes, turns = _gradient(cv2.GaussianBlur(coverage, (3, 3), 0))
    outline = _CELLS @ orientation_votes(turns, magnitudes, 12) @ _CELLS.T

    magnitudes, turns = _gradient(grey / np.maximum(coverage, 0.05))
    magnitudes *= cv2.erode(coverage, None) > MIN_COVERAGE
    strengths = magnitudes / (magnitudes + EDGE_SLOPE)
    edges = _FINE_CELLS @ orientation_votes(2 * turns, strengths, 6) @ _FINE_CELLS.T / 3

    area = _FINE_CELLS @ coverage @ _FINE_CELLS.T / 10
    weighted = (1, outline), (INNER_EDGE_WEIGHT, edges), (1, area)
    return [weight * np.sqrt(cells.ravel() + 0.02) for weight, cells in weighted]  # the Hellinger map


def _plane_homography(frame: Pose) -> Matrix:
    """Columns X, Y and origin of the frame's XY plane, one unit away and tipped towards the camera if need be."""
    sight, normal = unit(frame[:3, 3]), frame[:3, 2]
    if -normal @ sight < np.cos(MAX_OBLIQUITY):
        sideways = unit(normal - (normal @ sight) * sight)
        tipped = np.sin(MAX_OBLIQUITY) * sideways - np.cos(MAX_OBLIQUITY) * sight
        halfway = unit(normal + tipped)
        frame = frame_at(sight, tipped, frame[:3, 0] - 2 * (frame[:3, 0] @ halfway) * halfway)
    return np.array([frame[:3, 0], frame[:3, 1], sight]).T


def _gradient(image: FloatImage) -> tuple[FloatImage, FloatImage]:
    """Magnitude per pixel, and direction in whole turns."""
    magnitudes, angles = image_gradient(image)
    return magnitudes, angles / (2 * np.pi)
