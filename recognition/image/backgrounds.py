"""Backgrounds with no object in them: the dead-leaves model, and pieces of stock photographs."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from recognition.arrays import Rgb
from recognition.detection import Box
from recognition.image.boxes import cut
from recognition.image.resize import resize

# scikit-image installs these public-domain and CC0 samples. Its cup, cat and clock are left out: users teach those.
STOCK_SCENES = ("motorcycle_left.png", "astronaut.png", "camera.png", "rocket.jpg")
STOCK_SURFACES = ("coins.png", "brick.png", "gravel.png", "grass.png", "page.png", "text.png", "ihc.png")
SCENE_SHARE = 0.7  # of stock images; surfaces are easy to reject


def dead_leaves(rng: np.random.Generator, size: tuple[int, int]) -> Rgb:
    """A (width, height) heap of shaded shapes of all sizes, which has a photograph's statistics ("dead leaves")."""
    canvas = shaded(rng, size)
    count = int(np.exp(rng.uniform(0, np.log(30 + max(size) / 4))))
    for radius in np.sort(max(size) * 0.4 * rng.uniform(0.03, 1, count) ** 1.7)[::-1]:
        _draw_leaf(canvas, rng, max(radius, 3))
    noise = rng.standard_normal((*canvas.shape[:2], 1), np.float32) * rng.uniform(0, 4)
    return np.clip(cv2.GaussianBlur(canvas, (0, 0), rng.uniform(0.4, 1.2)) + noise, 0, 255).astype(np.uint8)


def stock_backgrounds(rng: np.random.Generator, size: tuple[int, int], smallest: float) -> Rgb:
    """A (width, height) piece of a stock photograph, from `smallest` of its side to all of it."""
    photo = _stock(str(rng.choice(STOCK_SCENES if rng.random() < SCENE_SHARE else STOCK_SURFACES)))
    piece = cut(photo, random_box(rng, photo.shape, size[0] / size[1], smallest))
    return resize(np.ascontiguousarray(piece[:, :: rng.choice([1, -1])]), size)


def random_box(rng: np.random.Generator, shape: tuple[int, ...], aspect: float, smallest: float) -> Box:
    """A box of this width over height within an image, from `smallest` of the largest that fits to all of it."""
    height = min(shape[0], shape[1] / aspect) * smallest ** rng.random()
    size = max(int(height * aspect), 1), max(int(height), 1)
    return int(rng.integers(shape[1] - size[0] + 1)), int(rng.integers(shape[0] - size[1] + 1)), *size


@cache
def _stock(name: str) -> Rgb:
    package = find_spec("skimage")  # found, not imported: importing it takes longer than reading them all
    if package is None or package.origin is None:
        raise ValueError("Teaching takes its stock negatives from scikit-image. Install it.")
    with Image.open(Path(package.origin).parent / "data" / name) as image:
        return np.asarray(image.convert("RGB"))


def shaded(rng: np.random.Generator, size: tuple[int, int]) -> Rgb:
    """A (width, height) image of one colour, mostly dull as in a room, under uneven light."""
    colour = rng.uniform(20, 250) * (1 + rng.uniform(0, 1) ** 2 * rng.uniform(-0.9, 0.6, 3))
    corners = colour * rng.uniform(0.75, 1.15, (*rng.integers(1, 4, 2), 1))
    return cv2.resize(np.clip(corners, 0, 255).astype(np.uint8), size, interpolation=cv2.INTER_LINEAR)


def _draw_leaf(canvas: Rgb, rng: np.random.Generator, radius: float) -> None:
    side = int(2 * radius)
    shape = np.zeros((side, side), np.uint8)
    angle = 90 * rng.integers(2) + rng.normal(0, 3) if rng.random() < 0.6 else rng.uniform(0, 180)  # rooms are upright
    frame = ((radius, radius), (1.4 * radius, 1.4 * radius * rng.uniform(0.1, 1)), angle)
    match rng.choice(["ellipse", "ring", "slab", "slab", "shard", "slats", "print"]):
        case "ellipse":
            cv2.ellipse(shape, frame, 1, cv2.FILLED)
        case "ring":
            cv2.ellipse(shape, frame, 1, 1 + side // 20)
        case "slab":
            cv2.fillConvexPoly(shape, cv2.boxPoints(frame).astype(np.int32), 1)
        case "shard":
            cv2.fillPoly(shape, [rng.integers(side, size=(rng.integers(3, 7), 2), dtype=np.int32)], 1)
        case "slats":
            period = rng.integers(4, 8 + side // 4)
            (shape.T if rng.integers(2) else shape)[np.arange(side) % period <= period // 4] = 1
        case _:
            letters = "".join(map(chr, rng.integers(ord("A"), ord("z"), 6)))
            cv2.putText(shape, letters, (0, side // 2), cv2.FONT_HERSHEY_SIMPLEX, side / 90, 1, 1 + side // 40)
    x, y = (int(rng.integers(-side // 2, length - side // 2)) for length in canvas.shape[1::-1])
    target = canvas[max(y, 0) : y + side, max(x, 0) : x + side]
    visible = (max(-x, 0), max(-y, 0), target.shape[1], target.shape[0])
    np.copyto(target, cut(shaded(rng, (side, side)), visible), where=cut(shape, visible)[..., None] > 0)
