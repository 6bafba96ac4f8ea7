"""Generated covers, as of books and discs: lettering over a ground and artwork."""

from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from recognition.arrays import Rgb
from recognition.image.backgrounds import dead_leaves
from robot_stack.teaching.synthetic.snapshots import bend, random_shifts
from simulation.textures import contrasting_colour, label, random_colour, value_noise

HEIGHT = 480  # px
FONTS = ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif", "DejaVuSerif-Bold", "STIXGeneral", "STIXGeneralBol", "cmss10")
LETTERS = list("eeeeetttaaaoooiiinnnssshhrrddllcumwfgypbvk" + " " * 7)  # about as often as in English
BLOCK_TOPS = (0.05, 0.38, 0.72)  # of the height
BLOCKS = (((30, 75), 3), ((18, 40), 2), ((9, 18), 4))  # title, author and small print: type sizes in px, most lines
MOTTLE_CELLS = (4, 9, 20, 45, 100)  # across the artwork, for each octave of noise
TINTED_SHARE = 0.4  # of artwork that is all in one hue


def cover(design_seed: int, rng: Generator) -> Rgb:
    """Covers of one `design_seed` are a series: they share colours, type and layout, but no words or artwork."""
    design = np.random.default_rng(design_seed)
    width, ground = int(HEIGHT * design.uniform(0.55, 1)), random_colour(design)
    sheet = np.full((HEIGHT, width, 3), ground, np.uint8)
    top, bottom = (HEIGHT * design.uniform((0.15, 0.6), (0.45, 0.9))).astype(int)
    margin = int(width * design.uniform(0.05, 0.3))
    match design.choice(["full", "full", "band", "inset", "inset", "panel", "label"]):
        case "full":
            sheet[:] = artwork(rng, sheet.shape)
        case "band":
            sheet[top:bottom] = artwork(rng, sheet[top:bottom].shape)
        case "inset":
            sheet[top:bottom, margin:-margin] = artwork(rng, (bottom - top, width - 2 * margin))
        case "panel":
            sheet[top:bottom] = random_colour(design)
        case _:
            sheet[:] = cv2.resize(label(rng, ground, HEIGHT), (width, HEIGHT), interpolation=cv2.INTER_AREA)
    return _add_lettering(sheet, design, rng)


def artwork(rng: Generator, shape: tuple[int, ...]) -> Rgb:
    """An image of this height and width: bent shapes under mottling of every scale."""
    side = max(shape[:2])
    shifts = random_shifts(rng, (side, side), 6) * side * rng.uniform(0, 0.2)
    shapes = bend(dead_leaves(rng, (side, side)), shifts)
    roughness = rng.uniform(0.2, 0.8)
    mottling = sum((value_noise(rng, side, (cells, cells)) - 0.5) * (4 / cells) ** roughness for cells in MOTTLE_CELLS)
    image = shapes * np.atleast_3d(np.exp(rng.uniform(0.1, 1.2) * mottling))
    if rng.random() < TINTED_SHARE:
        image = image.mean(axis=2, keepdims=True) * (np.array(random_colour(rng)) + 40) / 200
    return np.clip(image, 0, 255).astype(np.uint8)[: shape[0], : shape[1]]


def random_words(rng: Generator, length: int, capitals: bool) -> str:
    """A line of so many letters and spaces."""
    words = "".join(rng.choice(LETTERS, length))
    return words.upper() if capitals else words.title()


@cache
def font(name: str, size: int) -> ImageFont.FreeTypeFont:
    """One of `FONTS`, which matplotlib installs, at a size in px."""
    return ImageFont.truetype(Path(matplotlib.get_data_path()) / "fonts" / "ttf" / f"{name}.ttf", size)


def _add_lettering(sheet: Rgb, design: Generator, rng: Generator) -> Rgb:
    """Each of `BLOCKS` as centred lines."""
    page = Image.fromarray(sheet)
    pen = ImageDraw.Draw(page)
    for start, (sizes, most_lines) in zip(design.permutation(BLOCK_TOPS), BLOCKS, strict=True):
        size, capitals = int(design.uniform(*sizes)), design.random() < 0.6
        typeface = font(str(design.choice(FONTS)), size)
        top = int(HEIGHT * (start + design.uniform(0, 0.08)))
        ink = contrasting_colour(design, tuple(sheet[top : top + size].mean(axis=(0, 1))))
        for line in range(design.integers(1, most_lines + 1)):
            length = max(int(page.width / size * rng.uniform(0.7, 1.35)), 3)
            place = page.width / 2, top + 1.1 * size * line
            pen.text(place, random_words(rng, length, capitals), ink, typeface, anchor="ma")
    return np.asarray(page)
