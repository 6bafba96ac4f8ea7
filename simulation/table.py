"""The table top, drawn in closed form: a homography is far cheaper than rasterising a plane."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import cv2
import numpy as np

from simulation.arrays import CameraMatrix, Depth, Pose, Rgb
from simulation.rendering import FAR, Light

Surface = Literal["wood", "plain", "chequered", "speckled"]
FLOOR_DROP = 0.75  # metres below the top
FLOOR_COLOUR = (96, 100, 106)
TEXTURE_PIXELS = 768


@dataclass(frozen=True)
class Table:
    """A rectangle at z = 0, from corner `low` to corner `high` in metres, over an endless floor."""

    surface: Surface = "wood"
    seed: int = 0
    low: tuple[float, float] = (-0.7, -0.8)
    high: tuple[float, float] = (1.3, 0.8)

    @cached_property
    def texture(self) -> Rgb:
        """Columns run along x and rows along y."""
        rng = np.random.default_rng(self.seed)

        def blotches(columns: int, rows: int, interpolation: int = cv2.INTER_CUBIC) -> np.ndarray:
            coarse = rng.standard_normal((rows, columns), np.float32)
            return cv2.resize(coarse, (TEXTURE_PIXELS, TEXTURE_PIXELS), interpolation=interpolation)

        colour = rng.uniform(110, 210) * rng.uniform(0.88, 1.12, 3)
        if self.surface == "wood":
            colour = np.array([200, 168, 128]) * rng.uniform(0.75, 1.1)
            shade = 1 + 0.03 * blotches(200, 8) + 0.025 * blotches(16, 1, cv2.INTER_NEAREST)
        elif self.surface == "chequered":
            squares = np.arange(TEXTURE_PIXELS) // rng.integers(12, 40) % 2
            shade = 0.6 + 0.25 * np.add.outer(squares, squares)
        else:
            shade = 1 + (0.15 if self.surface == "speckled" else 0.004) * blotches(200, 200)
        return np.clip(shade[..., None] * colour, 0, 255).astype(np.uint8)

    def draw(
        self, camera_from_world: Pose, camera_matrix: CameraMatrix, size: tuple[int, int], light: Light
    ) -> tuple[Rgb, Depth]:
        """Colour and depth of the bare table and floor, seen from above the top; `size` is (width, height)."""
        step = np.subtract(self.high, self.low) / TEXTURE_PIXELS
        plane_from_texel = np.array([[step[0], 0, self.low[0]], [0, step[1], self.low[1]], [0, 0, 1]])
        image_from_texel = camera_matrix @ camera_from_world[:3, [0, 1, 3]] @ plane_from_texel
        rgba = cv2.warpPerspective(self._opaque_texture, image_from_texel, size, borderValue=(*FLOOR_COLOUR, 0))
        on_top = rgba[..., 3] > 127

        up = camera_from_world[:3, 2]
        eye_height = float(-up @ camera_from_world[:3, 3])
        per_column, per_row, offset = (-up @ np.linalg.inv(camera_matrix)).astype(np.float32)
        columns, rows = (np.arange(count, dtype=np.float32) for count in size)
        descent = per_column * columns + (per_row * rows + offset)[:, None]  # metres per metre of depth
        drop = np.where(on_top, np.float32(eye_height), np.float32(eye_height + FLOOR_DROP))
        depth = drop / np.maximum(descent, 1e-6)

        rgb = cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB)
        rgb[descent <= 0] = FLOOR_COLOUR
        diffuse = light.diffuse * light.direction[2] / np.linalg.norm(light.direction)
        lit = light.ambient + diffuse * np.array(light.colour)
        return cv2.transform(rgb, np.diag(lit)), depth * (depth < FAR)

    @cached_property
    def _opaque_texture(self) -> np.ndarray:
        return cv2.cvtColor(self.texture, cv2.COLOR_RGB2RGBA)
