"""Contact sheets that show what an object was learned from."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageOps

from recognition.arrays import Mask, Rgb

TILE = 200  # pixels a side
GUTTER = 4  # pixels between two photos
COLUMNS = 5
OUTLINE = (0, 230, 90)


def regions_sheet(photos: Sequence[Rgb], regions: Sequence[Mask]) -> Rgb:
    """Every photo, numbered, with the region that was learned outlined and the rest dimmed."""
    return contact_sheet([_outlined(photo, region) for photo, region in zip(photos, regions, strict=True)])


def contact_sheet(tiles: Sequence[Rgb]) -> Rgb:
    """Pictures of at most `TILE` pixels a side, in a grid and numbered from 1."""
    columns = min(len(tiles), COLUMNS)
    rows = math.ceil(len(tiles) / columns)
    sheet = Image.new("RGB", (columns * TILE, rows * TILE), "white")
    pen = ImageDraw.Draw(sheet)
    for index, tile in enumerate(tiles):
        left, top = index % columns * TILE, index // columns * TILE
        height, width = tile.shape[:2]
        sheet.paste(Image.fromarray(tile), (left + (TILE - width) // 2, top + (TILE - height) // 2))
        pen.text((left + 6, top + 4), str(index + 1), "black", font_size=16, stroke_width=2, stroke_fill="white")
    return np.asarray(sheet)


def _outlined(photo: Rgb, region: Mask) -> Rgb:
    tile = np.array(ImageOps.contain(Image.fromarray(photo), (TILE - GUTTER, TILE - GUTTER)))
    height, width = tile.shape[:2]
    inside = cv2.resize(region.astype(np.uint8), (width, height), interpolation=cv2.INTER_NEAREST)
    tile[inside == 0] //= 2
    contours, _ = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(tile, contours, -1, OUTLINE, 2)
