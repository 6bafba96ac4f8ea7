"""Data augmentation: generated scenes as a hand-held camera takes them, with an instance label for every pixel."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from recognition.arrays import Floats, Indices, Mask, Matrix, Rgb, Vector
from recognition.image.backgrounds import dead_leaves, shaded, stock_backgrounds
from recognition.sift.homography import corners
from simulation.textures import value_noise

SIZE = (640, 480)
FOCAL = 600.0  # px
SPANS = (90, 620)  # px of the scene along a print's longer side
MAX_SLANT_DEG = 55
STOCK_SHARE = 0.4  # of backgrounds that are photographs
OCCLUDED_SHARE = 0.3  # of scenes of prints
MAX_BEND = 0.05  # of a print's span
SHAKE_REACH = 7  # px of motion blur to either side, at most
SKIN = np.array([205, 150, 120])


class Snapshot(NamedTuple):
    """An image, and the (h, w) index of the object at each of its pixels, or -1."""

    rgb: Rgb
    ids: Indices


def background(rng: Generator, size: tuple[int, int]) -> Rgb:
    """Clutter of this width and height."""
    rgb = stock_backgrounds(rng, size, 0.4) if rng.random() < STOCK_SHARE else dead_leaves(rng, size)
    return rgb.copy()


def lay_out(prints: Sequence[Rgb], rng: Generator) -> Snapshot:
    """Prints on clutter, slanted and a little bent. The first lies on top, and the others mostly out of the frame."""
    rgb, ids = background(rng, SIZE), np.full(SIZE[::-1], -1, np.float32)
    span = rng.triangular(SPANS[0], 0.7 * SPANS[1], SPANS[1])
    for index in reversed(range(len(prints))):
        angle = rng.uniform(0, 2 * np.pi)
        away = span * (rng.uniform(0.6, 1.2) if index else rng.uniform(0, 0.3))
        centre = np.divide(SIZE, 2) + away * np.array([np.cos(angle), np.sin(angle)])
        scale = min(1.3 * span / max(prints[index].shape), 1)  # shrunk first, as a warp does not smooth
        small = cv2.resize(prints[index], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        homography = _random_homography(small.shape, span, centre, rng)
        placed = cv2.warpPerspective(cv2.cvtColor(small, cv2.COLOR_RGB2RGBA), homography, SIZE)
        shown = placed[..., 3] == 255
        rgb[shown], ids[shown] = placed[shown, :3], index
    if rng.random() < OCCLUDED_SHARE:
        centre = np.divide(SIZE, 2) + rng.normal(0, 0.25 * span, 2)
        ellipse = centre, span * rng.uniform(0.15, 0.6, 2), rng.uniform(0, 180)
        hidden = cv2.ellipse(np.zeros(ids.shape, np.uint8), ellipse, 1, cv2.FILLED) > 0
        rgb[hidden], ids[hidden] = shaded(rng, SIZE)[hidden], -1
    shifts = random_shifts(rng, ids.shape, 4) * span * rng.uniform(0, MAX_BEND)
    return Snapshot(bend(rgb, shifts), bend(ids, shifts, cv2.INTER_NEAREST).astype(int))


def occlude(rgb: Rgb, mask: Mask, rng: Generator) -> tuple[Rgb, Mask]:
    """Put a finger, a label or another object over the outline of the masked object; also returns what still shows."""
    rim = np.argwhere(cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_GRADIENT, None))[:, ::-1]
    start, centre = rim[rng.integers(len(rim))], np.argwhere(mask).mean(axis=0)[::-1]
    extent, size = np.sqrt(mask.sum()), mask.shape[::-1]
    inward = (centre - start) / np.linalg.norm(centre - start)
    hidden = np.zeros(mask.shape, np.uint8)
    match rng.choice(["finger", "finger", "label", "object"]):
        case "finger":
            tip = start + extent * rng.uniform(0.1, 0.5) * (inward + rng.normal(0, 0.4, 2))
            ends = np.array([start - extent * inward, tip], int).tolist()
            cv2.line(hidden, *ends, 1, round(extent * rng.uniform(0.12, 0.26)))
            cover = SKIN * rng.uniform(0.4, 1.15) * (0.6 + 0.5 * _noise(rng, mask.shape, 14))[..., None]
        case "label":
            sides = extent * rng.uniform(0.15, 0.35, 2)
            box = start + 0.3 * sides.min() * inward, sides, np.degrees(np.arctan2(inward[1], inward[0]))
            cv2.fillConvexPoly(hidden, cv2.boxPoints(box).astype(np.int32), 1)
            ink = (_noise(rng, mask.shape, 110) > 0.6) & (_noise(rng, mask.shape, 20) > 0.4)
            cover = np.dstack([rng.uniform(190, 255) - rng.uniform(30, 160) * ink] * 3)
        case _:
            ellipse = start - 0.1 * extent * inward, extent * rng.uniform(0.4, 1.3, 2), rng.uniform(0, 180)
            cv2.ellipse(hidden, ellipse, 1, cv2.FILLED)
            cover = dead_leaves(rng, size).astype(float)
    return np.where(hidden[..., None], cover.clip(0, 255), rgb).astype(np.uint8), mask & (hidden == 0)


def random_shifts(rng: Generator, shape: tuple[int, ...], cells: int) -> Floats:
    """(h, w, 2) smooth displacements from -0.5 to 0.5, with `cells` independent values along the longer side."""
    return np.dstack([_noise(rng, shape, cells), _noise(rng, shape, cells)]) - 0.5


def bend(image: np.ndarray, shifts: Floats, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
    """Elastic deformation: each pixel is taken from (h, w, 2) `shifts` px away, in x and y."""
    places = np.dstack(np.meshgrid(*map(range, image.shape[1::-1]))) + shifts
    return cv2.remap(image, places.astype(np.float32), None, interpolation, borderMode=cv2.BORDER_REFLECT)


def misrender_colours(rgb: Rgb, rng: Generator) -> Rgb:
    """As another printer and camera render them, and with the room reflected in a glossy surface."""
    hue_turn = Rotation.from_rotvec(np.full(3, rng.laplace(0, 0.06))).as_matrix()
    crosstalk = rng.normal(0, 0.1 * rng.random(), (3, 3))
    mixed = cv2.transform(rgb.astype(np.float32), hue_turn + crosstalk - crosstalk.mean(axis=1, keepdims=True))
    mixed = 128 + (mixed - 128) * (1 + 0.5 * rng.random() ** 3)
    if rng.random() < 0.3:
        room = cv2.GaussianBlur(dead_leaves(rng, rgb.shape[1::-1]), (0, 0), rng.uniform(1.5, 6))
        mixed += (255 - mixed) * room * (rng.uniform(0.1, 0.5) / 255)
    return mixed.clip(0, 255).astype(np.uint8)


def retone(rgb: Rgb, rng: Generator) -> Rgb:
    """Under a much flatter or harder tone curve and another saturation, and often overexposed."""
    levels = rgb.astype(np.float32) / 255
    grey = levels.mean(axis=2, keepdims=True)
    curved = np.clip(grey + (levels - grey) * np.exp(rng.normal(-0.1, 0.35)), 0, 1) ** np.exp(rng.normal(0.3, 0.4))
    gain = rng.uniform(0.7, 1.4) / max(float(np.quantile(curved[::8, ::8], 0.98)), 0.3)
    return np.clip(255 * gain * curved, 0, 255).astype(np.uint8)


def photograph(rgb: Rgb, rng: Generator) -> Rgb:
    """A perfect image under uneven, coloured light and glare, through a cheap camera."""
    return compress(_blur(_expose(_light(rgb, rng), rng), rng), rng)


def compress(image: Floats | Rgb, rng: Generator) -> Rgb:
    """An image of grey levels from 0 to 255, with sensor noise and JPEG artefacts."""
    noisy = image + rng.standard_normal(image.shape, np.float32) * rng.uniform(1, 6)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 95))]
    _, jpeg = cv2.imencode(".jpg", np.clip(noisy, 0, 255).astype(np.uint8), quality)
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)


def _light(rgb: Rgb, rng: Generator) -> Floats:
    """Radiance from 0 to about 1, under shading, patches of glare and haze."""
    shading = np.exp(rng.uniform(0, 1) * (_noise(rng, rgb.shape, 3) - 0.5))
    lit = rgb / np.float32(255) * shading[..., None]
    patches = np.clip(3 * _noise(rng, rgb.shape, int(rng.integers(3, 9))) - 1.7, 0, 1)
    glare = patches * max(rng.uniform(-0.7, 1), 0)
    haze = rng.uniform(0, 0.15)
    return lit + (1 - lit) * (glare + haze)[..., None]


def _expose(lit: Floats, rng: Generator) -> Floats:
    """Grey levels, after a camera's saturation, white balance, exposure and gamma."""
    grey = lit.mean(axis=2, keepdims=True)
    saturated = grey + (lit - grey) * rng.uniform(0.55, 1.3)
    exposed = saturated * np.exp(rng.normal(0, 0.1, 3)) * rng.uniform(0.45, 1.25)
    gamma = float(np.exp(rng.normal(0, 0.25)))
    return 255 * np.clip(exposed, 0, 1).astype(np.float32) ** gamma


def _blur(image: Floats, rng: Generator) -> Floats:
    """Motion blur and defocus, both mostly slight."""
    shake = np.zeros((2 * SHAKE_REACH + 1,) * 2, np.float32)
    reach = np.clip(rng.normal(0, 4, 2) * rng.random() ** 2, -SHAKE_REACH, SHAKE_REACH).round().astype(int)
    cv2.line(shake, (SHAKE_REACH - reach).tolist(), (SHAKE_REACH + reach).tolist(), 1)
    defocus = 0.5 + 1.5 * rng.random() ** 2
    return cv2.GaussianBlur(cv2.filter2D(image, -1, shake / shake.sum()), (0, 0), defocus)


def _random_homography(shape: tuple[int, ...], span: float, centre: Vector, rng: Generator) -> Matrix:
    """Of a print that is turned at any angle and slanted about any axis."""
    outline = corners(shape)
    rotation = Rotation.from_euler("zxz", rng.uniform(0, [360, MAX_SLANT_DEG, 360]), degrees=True).as_matrix()
    points = (outline - outline.mean(axis=0)) * span / outline.max() @ rotation[:, :2].T
    seen = centre + points[:, :2] * FOCAL / (FOCAL + points[:, 2:])
    return cv2.getPerspectiveTransform(outline.astype(np.float32), seen.astype(np.float32))


def _noise(rng: Generator, shape: tuple[int, ...], cells: int) -> Floats:
    """(h, w) smooth noise from 0 to 1."""
    return value_noise(rng, max(shape[:2]), (cells, cells))[: shape[0], : shape[1]]
