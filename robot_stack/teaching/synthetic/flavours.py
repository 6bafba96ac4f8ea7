"""Generated labels of a product range: one design, whose flavours differ in a word, a picture, a colour or a badge."""

from collections.abc import Mapping

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw
from scipy.spatial.transform import Rotation

from recognition.arrays import Rgb
from recognition.image.backgrounds import stock_backgrounds
from robot_stack.teaching.synthetic.book_covers import FONTS, artwork, font, random_words
from simulation.textures import Colour, contrasting_colour, random_colour, value_noise

HEIGHT = 320  # px
# The chance that a flavour has its own of each part; it shares the others with its range.
OWN = {"flavour": 0.8, "name": 0.15, "picture": 0.35, "tint": 0.25, "accent": 0.25, "badge": 0.15, "layout": 0.2}
ROWS = {"logo": 0.2, "name": 0.14, "flavour": 0.12, "picture": 0.36, "small print": 0.08}  # usual shares of the height
HUE_TURNS = (0.3, np.pi)  # radians between the colours of two flavours
SIDE_WIDTH = 128  # px


def flavour(design_seed: int, aspect: float, rng: Generator | None = None) -> tuple[Rgb, Rgb]:
    """The front, `aspect` times as wide as high, and the side of a package. Without `rng`, the first flavour."""
    own: dict[str, int] = {}
    while rng and not own.keys() & {"flavour", "name", "picture", "badge"}:
        own = {part: int(rng.integers(2**31)) for part, chance in OWN.items() if rng.random() < chance}
    parts = {part: np.random.default_rng([design_seed, number, own.get(part, 0)]) for number, part in enumerate(OWN)}
    design = np.random.default_rng(design_seed)
    ground = (245, 245, 240) if design.random() < 0.3 else random_colour(design)
    accent = contrasting_colour(design, ground)
    if "accent" in own:
        accent = tuple(_turn_hue(np.array([[accent]], np.uint8), parts["accent"])[0, 0].tolist())
    front = np.full((HEIGHT, round(HEIGHT * aspect), 3), ground, np.uint8)
    _draw_bands(front, accent, design)
    side = cv2.resize(front, (SIDE_WIDTH, HEIGHT))
    _write(side[HEIGHT // 6 : -HEIGHT // 8], int(design.integers(8, 30)), accent, design, design)

    for name, row in _lay_out_rows(front, design, parts["layout"]).items():
        ink = accent if design.random() < 0.5 else contrasting_colour(design, ground)
        style = np.random.default_rng(design.integers(2**31))
        match name:
            case "logo":
                _draw_badge(row, style)
            case "picture":
                _draw_picture(row, style, parts["picture"], parts["tint"] if "tint" in own else None)
            case _:
                lines = 3 if name == "small print" else int(style.integers(1, 3))
                _write(row, lines, ink, style, parts.get(name, style))
    if "badge" in own:
        size = (np.sqrt(aspect) * HEIGHT * parts["badge"].uniform(0.2, 0.4, 2)).astype(int)
        top, left = ((front.shape[:2] - size) * parts["badge"].uniform(0.25, 0.75, 2)).astype(int)
        _draw_badge(front[top : top + size[0], left : left + size[1]], parts["badge"])
    return front, side


def _lay_out_rows(front: Rgb, design: Generator, layout: Generator) -> Mapping[str, Rgb]:
    """Views of the front, one for each of `ROWS`."""
    names = list(ROWS) if design.random() < 0.4 else design.permutation(list(ROWS)).tolist()
    heights = np.array([ROWS[name] for name in names]) * design.uniform(0.6, 1.5, len(names))
    heights *= layout.uniform(0.85, 1.15, len(names))
    top, bottom = design.uniform(0.03, 0.2), design.uniform(0.85, 0.98)
    edges = HEIGHT * (top + (bottom - top) * np.r_[0, heights.cumsum()] / heights.sum())
    margins = (front.shape[1] * design.uniform(0.02, 0.22, len(names))).astype(int)
    return {
        name: front[int(start) : int(end), margin:-margin]
        for name, start, end, margin in zip(names, edges[:-1], edges[1:], margins, strict=True)
    }


def _draw_bands(front: Rgb, accent: Colour, design: Generator) -> None:
    """Wavy bands at the top and the bottom, or neither."""
    rows, columns = np.indices(front.shape[:2]) / HEIGHT
    for distance in (rows, 1 - rows):
        depth, wave, frequency = design.uniform((-0.1, 0, 5), (0.2, 0.03, 50))
        front[distance < depth + wave * np.sin(frequency * columns)] = accent


def _draw_badge(area: Rgb, rng: Generator) -> None:
    """A word on an oval or a slab."""
    height, width = area.shape[:2]
    ground = random_colour(rng)
    if rng.random() < 0.6:
        cv2.ellipse(area, ((width / 2, height / 2), (0.95 * width, 0.9 * height), 0), ground, cv2.FILLED, cv2.LINE_AA)
    else:
        area[2:-2] = ground
    inner = area[height // 6 : -height // 6, width // 10 : -width // 10]
    _write(inner, int(rng.integers(1, 3)), contrasting_colour(rng, ground), rng, rng)


def _draw_picture(area: Rgb, style: Generator, rng: Generator, tint: Generator | None) -> None:
    """A photograph or a drawing, square or cut out; a flavour may have only a part of it to itself."""
    height, width = area.shape[:2]
    side = max(height, width)

    def picture(source: Generator) -> Rgb:
        if source.random() < 0.6:
            return artwork(source, area.shape)
        grey = stock_backgrounds(source, (width, height), 0.3).mean(axis=2, keepdims=True)
        return (grey * (np.array(random_colour(source)) + 60) / 200).clip(0, 255).astype(np.uint8)

    own = picture(rng) if tint is None else _turn_hue(picture(rng), tint)
    is_own = value_noise(style, side, (3, 3))[:height, :width] > style.uniform(-0.5, 0.5)
    drawn = np.where(is_own[..., None], own, picture(style))
    radius = np.hypot(*np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height)))
    outline = radius < style.choice([0.2, 0.5, 2]) + 0.7 * value_noise(style, side, (6, 6))[:height, :width]
    area[outline] = drawn[outline]


def _write(area: Rgb, lines: int, ink: Colour, style: Generator, rng: Generator) -> None:
    """Fill an area with centred lines of random words."""
    height, width = area.shape[:2]
    size = max(int(height / lines * style.uniform(0.6, 0.95)), 5)
    typeface, capitals = font(str(style.choice(FONTS)), size), style.random() < 0.5
    stretch = style.uniform(1, 1.7)  # type on packages is often condensed
    page = Image.new("L", (round(width * stretch), height))
    for line in range(lines):
        length = max(int(page.width / size * rng.uniform(0.8, 1.5)), 3)
        place = page.width / 2, (line + 0.5) * height / lines
        ImageDraw.Draw(page).text(place, random_words(rng, length, capitals), 255, typeface, anchor="mm")
    coverage = cv2.resize(np.asarray(page), (width, height), interpolation=cv2.INTER_AREA)[..., None] / 255
    area[:] = area * (1 - coverage) + coverage * ink


def _turn_hue(rgb: Rgb, rng: Generator) -> Rgb:
    angle = rng.choice([-1, 1]) * np.exp(rng.uniform(*np.log(HUE_TURNS)))
    return cv2.transform(rgb, Rotation.from_rotvec(np.full(3, angle / np.sqrt(3))).as_matrix())
