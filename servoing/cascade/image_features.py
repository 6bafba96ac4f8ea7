"""What the cascade reads without depth: the silhouette and the edges inside it.

An image cannot tell size from distance, so lengths here are in bounding-sphere radii of the object.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from servoing.histograms import orientation_votes, soft_bins
from servoing.poses import frame_at, unit
from servoing.view import View, resized

AREA = 2200  # pixels that the mask is shrunk to, about what it covers of the patch
PATCH = 64
REACH = 2.3  # of the patch, in spreads
STEEPEST = np.radians(42)  # a plane seen more obliquely than this would stretch the image too far
EDGE = 0.025  # grey-level slope, in ranges per pixel, at which an edge counts half
TRUST = (1, 0.15, 1)  # in the outline, the inner edges, which follow paint and light as well as shape, and the area
_PIXELS = np.arange(PATCH, dtype=np.float32)
_CELLS, _FINE_CELLS = soft_bins(_PIXELS, 3, PATCH - 4, 8), soft_bins(_PIXELS, 5, PATCH - 6, 11)


@dataclass(frozen=True, eq=False)
class Picture:
    """`layers` (h, w, 2) holds the mask's coverage and the grey level; `rays` (3, n) go through some of the mask."""

    layers: np.ndarray
    camera_matrix: np.ndarray
    rays: np.ndarray

    @classmethod
    def of(cls, view: View) -> Picture:
        grey = cv2.cvtColor(np.ascontiguousarray(view.rgb), cv2.COLOR_RGB2GRAY) * view.mask
        area = np.count_nonzero(view.mask)
        brightness = 2 * grey.sum() / area + 30
        layers = cv2.merge([view.mask.astype(np.float32), grey * np.float32(1 / brightness)])
        layers, camera_matrix = resized(layers, view.camera_matrix, min(np.sqrt(AREA / area), 1), cv2.INTER_AREA)
        rows, columns = np.nonzero(layers[..., 0] >= layers[..., 0].max() / 2)
        rays = np.linalg.inv(camera_matrix) @ np.array([columns, rows, np.ones_like(rows)])
        return cls(layers, camera_matrix, rays.astype(np.float32))

    def first_frame(self) -> np.ndarray:
        """On the ray through the middle of the mask, with +Z towards the camera and +X down the image."""
        middle = self.rays.mean(axis=1, dtype=float)
        return frame_at(middle, -middle, np.array([0.0, 1, 0]))

    def describe(self, frame: np.ndarray) -> tuple[np.ndarray, float]:
        """Features of the image as it falls on a frame's XY plane, and its spread there about the origin."""
        plane = _plane(frame)
        on_plane = np.linalg.inv(plane).astype(np.float32) @ self.rays
        on_plane = on_plane[:2] / np.maximum(on_plane[2], 0.2)
        spread = float(np.sqrt(np.square(on_plane).mean() * 2)) + 1e-6
        pixel, corner = 2 * REACH * spread / (PATCH - 1), -REACH * spread
        image_from_patch = self.camera_matrix @ plane @ [[pixel, 0, corner], [0, pixel, corner], [0, 0, 1]]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cover, grey = cv2.split(cv2.warpPerspective(self.layers, image_from_patch, (PATCH, PATCH), flags=flags))
        outline = _gradient(cv2.GaussianBlur(cover, (3, 3), 0))
        slopes, turns = _gradient(grey / np.maximum(cover, 0.05))
        slopes *= cv2.erode(cover, None) > 0.3
        cells = [
            _CELLS @ orientation_votes(outline[1], outline[0], 12) @ _CELLS.T,
            _FINE_CELLS @ orientation_votes(2 * turns, slopes / (slopes + EDGE), 6) @ _FINE_CELLS.T / 3,
            _FINE_CELLS @ cover @ _FINE_CELLS.T / 10,
        ]
        layout = [np.log(spread), *unit(frame[:3, 3]) @ frame[:3, :3], *on_plane.mean(axis=1) / spread]
        histograms = [trust * np.sqrt(part.ravel() + 0.02) for part, trust in zip(cells, TRUST, strict=True)]
        return np.concatenate([4 * np.array(layout), *histograms], dtype=np.float32), spread

    @staticmethod
    def encode(frame: np.ndarray, spread: float, origin: np.ndarray) -> np.ndarray:
        """Where the ray to the object's origin meets the plane, and the log of the spread in radii."""
        x, y, along = np.linalg.solve(_plane(frame), origin)
        return np.array([x / along / spread, y / along / spread, np.log(along * spread)])

    @staticmethod
    def decode(frame: np.ndarray, spread: float, code: np.ndarray) -> np.ndarray:
        return _plane(frame) @ [code[0] * spread, code[1] * spread, 1] * np.exp(code[2]) / spread


def _plane(frame: np.ndarray) -> np.ndarray:
    """Columns X, Y and origin of the frame's XY plane, one unit away and tipped towards the camera if need be."""
    sight, normal = unit(frame[:3, 3]), frame[:3, 2]
    if -normal @ sight < np.cos(STEEPEST):
        tipped = np.sin(STEEPEST) * unit(normal - (normal @ sight) * sight) - np.cos(STEEPEST) * sight
        halfway = unit(normal + tipped)
        frame = frame_at(sight, tipped, frame[:3, 0] - 2 * (frame[:3, 0] @ halfway) * halfway)
    return np.array([frame[:3, 0], frame[:3, 1], sight]).T


def _gradient(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Slope per pixel, and direction in whole turns."""
    slopes, angles = cv2.cartToPolar(cv2.Sobel(image, -1, 1, 0, scale=1 / 8), cv2.Sobel(image, -1, 0, 1, scale=1 / 8))
    return slopes, angles / (2 * np.pi)
