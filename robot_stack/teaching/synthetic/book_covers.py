"""Generated covers, as of books, discs and cartons: lettering over a ground and a picture."""

from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from recognition.image.backgrounds import dead_leaves
from robot_stack.teaching.synthetic.snapshots import bent
from simulation.textures import cloud, contrasting_colour, label, random_colour

HEIGHT = 480
FONTS = ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif", "DejaVuSerif-Bold", "STIXGeneral", "STIXGeneralBol", "cmss10")
LETTERS = list("eeeeetttaaaoooiiinnnssshhrrddllcumwfgypbvk")  # about as often as in English


def cover(design_seed: int, rng: np.random.Generator) -> np.ndarray:
    """Covers of one `design_seed` are a series: they share colours, type and layout, but no words or picture."""
    design = np.random.default_rng(design_seed)
    width, ground = int(HEIGHT * design.uniform(0.55, 1)), random_colour(design)
    sheet = np.full((HEIGHT, width, 3), ground, np.uint8)
    top, bottom = (HEIGHT * design.uniform((0.15, 0.6), (0.45, 0.9))).astype(int)
    margin = int(width * design.uniform(0.05, 0.3))
    match design.choice(["full", "full", "band", "inset", "inset", "panel", "label"]):
        case "full":
            sheet[:] = _picture(rng, sheet.shape)
        case "band":
            sheet[top:bottom] = _picture(rng, sheet[top:bottom].shape)
        case "inset":
            sheet[top:bottom, margin:-margin] = _picture(rng, (bottom - top, width - 2 * margin))
        case "panel":
            sheet[top:bottom] = random_colour(design)
        case _:
            sheet[:] = cv2.resize(label(rng, ground, HEIGHT), (width, HEIGHT), interpolation=cv2.INTER_AREA)
    return _lettered(sheet, design, rng)


def _picture(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Bent shapes under mottling of every scale; often all in one tint, as artwork is."""
    side = max(shape[:2])
    bend = np.dstack([cloud(rng, side, (6, 6)), cloud(rng, side, (6, 6))]) - 0.5
    shifts = bend * side * rng.uniform(0, 0.2)
    shapes = bent(dead_leaves(rng, (side, side)), shifts)
    roughness = rng.uniform(0.2, 0.8)
    mottling = sum((cloud(rng, side, (cells, cells)) - 0.5) * (4 / cells) ** roughness for cells in (4, 9, 20, 45, 100))
    picture = shapes * np.exp(rng.uniform(0.1, 1.2) * mottling)[..., None]
    if rng.random() < 0.4:
        picture = picture.mean(axis=2, keepdims=True) * (np.array(random_colour(rng)) + 40) / 200
    return np.clip(picture, 0, 255).astype(np.uint8)[: shape[0], : shape[1]]


def _lettered(sheet: np.ndarray, design: np.random.Generator, rng: np.random.Generator) -> np.ndarray:
    """A title, a name and small print, each a block of centred lines."""
    page = Image.fromarray(sheet)
    pen = ImageDraw.Draw(page)
    blocks = zip(design.permutation([0.05, 0.38, 0.72]), ((30, 75), (18, 40), (9, 18)), (3, 2, 4), strict=True)
    for start, sizes, most_lines in blocks:
        size, capitals = int(design.uniform(*sizes)), design.random() < 0.6
        font, top = _font(str(design.choice(FONTS)), size), int(HEIGHT * (start + design.uniform(0, 0.08)))
        ink = contrasting_colour(design, tuple(sheet[top : top + size].mean(axis=(0, 1))))
        for line in range(design.integers(1, most_lines + 1)):
            length = max(int(page.width / size * rng.uniform(0.7, 1.35)), 3)
            words = "".join(rng.choice(LETTERS + [" "] * 7, length))
            place = page.width / 2, top + 1.1 * size * line
            pen.text(place, words.upper() if capitals else words.title(), ink, font, anchor="ma")
    return np.asarray(page)


@cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(matplotlib.get_data_path()) / "fonts" / "ttf" / f"{name}.ttf", size)
