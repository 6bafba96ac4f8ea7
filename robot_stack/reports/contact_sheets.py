"""Contact sheets that show what an object was learned from."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageOps

from robot_stack.teaching.sources import as_jpeg

if TYPE_CHECKING:
    from simulation.shape import Shape

TILE = 200  # pixels
COLUMNS = 5
OUTLINE = (0, 230, 90)
MAX_RENDERS = 40


def regions_sheet(photos: Sequence[np.ndarray], regions: Sequence[np.ndarray]) -> bytes:
    """Every photo, numbered, with the region that was learned outlined and the rest dimmed."""
    return _sheet([_outlined(photo, region) for photo, region in zip(photos, regions, strict=True)])


def renders_sheet(shapes: Sequence[Shape]) -> bytes:
    """The shapes from their +X side and above: each should stand upright, with any handle on the right."""
    from simulation.camera import look_at, pinhole
    from simulation.studio import Studio

    tiles = []
    with Studio() as studio:
        for shape in shapes[:MAX_RENDERS]:
            studio.show([shape])
            middle = shape.bounds.mean(axis=0)
            camera_from_object = look_at(middle + shape.radius * np.array([3.3, 0, 1.7]), middle)
            tiles.append(studio.render(camera_from_object, pinhole(TILE, TILE, 35), (TILE, TILE)).rgb)
    return _sheet(tiles)


def _outlined(photo: np.ndarray, region: np.ndarray) -> np.ndarray:
    tile = np.array(ImageOps.contain(Image.fromarray(photo), (TILE - 4, TILE - 4)))
    inside = cv2.resize(region.astype(np.uint8), tile.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    tile[inside == 0] //= 2
    contours, _ = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(tile, contours, -1, OUTLINE, 2)


def _sheet(tiles: Sequence[np.ndarray]) -> bytes:
    columns = min(len(tiles), COLUMNS)
    sheet = Image.new("RGB", (columns * TILE, math.ceil(len(tiles) / columns) * TILE), "white")
    pen = ImageDraw.Draw(sheet)
    for index, tile in enumerate(tiles):
        left, top = index % columns * TILE, index // columns * TILE
        sheet.paste(Image.fromarray(tile), (left + (TILE - tile.shape[1]) // 2, top + (TILE - tile.shape[0]) // 2))
        pen.text((left + 6, top + 4), str(index + 1), "black", font_size=16, stroke_width=2, stroke_fill="white")
    return as_jpeg(np.asarray(sheet), quality=80)
