"""What a real RGB-D camera adds to a perfect image."""

from dataclasses import dataclass

import cv2
import numpy as np

HOLE_PIXELS = 4  # depth drops out in patches about this wide


@dataclass(frozen=True)
class Noise:
    """Mild by default.

    Attributes:
        depth: standard deviation of each pixel's depth, in metres.
        holes: share of the depth image that is missing.
        colour: standard deviation of each channel, in grey levels.
    """

    depth: float = 0.0015
    holes: float = 0.01
    colour: float = 2.0

    def apply(self, rgb: np.ndarray, depth: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        height, width = depth.shape
        cv2.setRNGSeed(int(rng.integers(2**31)))  # OpenCV draws normal numbers several times faster than NumPy
        grain = cv2.randn(np.empty((height, 3 * width), np.int16), 0, self.colour).reshape(rgb.shape)
        noisy = depth + cv2.randn(np.empty_like(depth), 0, self.depth)
        patches = rng.random((height // HOLE_PIXELS + 1, width // HOLE_PIXELS + 1), np.float32) >= self.holes
        kept = cv2.resize(patches.view(np.uint8), (width, height), interpolation=cv2.INTER_NEAREST).view(bool)
        return cv2.add(rgb, grain, dtype=cv2.CV_8U), noisy * (kept & (depth > 0))
