"""Generated scenes as a hand-held camera takes them, with the truth of every pixel."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from recognition.image.backgrounds import dead_leaves, shaded, stock_backgrounds
from recognition.sift.homography import corners
from simulation.textures import cloud

SIZE = (640, 480)
FOCAL = 600.0  # px
SPANS = (90, 620)  # px of the scene along a print's longer side
MOST_SLANT_DEG = 55


class Snapshot(NamedTuple):
    """`ids` holds the index of the object at each pixel, or -1."""

    rgb: np.ndarray
    ids: np.ndarray


def laid_out(prints: Sequence[np.ndarray], rng: np.random.Generator) -> Snapshot:
    """Prints on clutter, slanted and a little bent. The first lies on top, and the others mostly out of the frame."""
    rgb = stock_backgrounds(rng, SIZE, 0.4) if rng.random() < 0.4 else dead_leaves(rng, SIZE)
    rgb, ids = rgb.copy(), np.full(SIZE[::-1], -1, np.float32)
    span = rng.triangular(SPANS[0], 0.7 * SPANS[1], SPANS[1])
    for index in reversed(range(len(prints))):
        angle = rng.uniform(0, 2 * np.pi)
        away = span * (rng.uniform(0.6, 1.2) if index else rng.uniform(0, 0.3))
        middle = np.divide(SIZE, 2) + away * np.array([np.cos(angle), np.sin(angle)])
        scale = min(1.3 * span / max(prints[index].shape), 1)  # shrunk first, as a warp does not smooth
        small = cv2.resize(prints[index], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        placed = cv2.warpPerspective(cv2.cvtColor(small, cv2.COLOR_RGB2RGBA), _pose(small, span, middle, rng), SIZE)
        shown = placed[..., 3] == 255
        rgb[shown], ids[shown] = placed[shown, :3], index
    if rng.random() < 0.3:  # a hand or a sticker
        hidden = np.zeros(ids.shape, np.uint8)
        frame = (
            np.divide(SIZE, 2) + rng.normal(0, 0.25 * span, 2),
            span * rng.uniform(0.15, 0.6, 2),
            rng.uniform(0, 180),
        )
        cv2.ellipse(hidden, frame, 1, cv2.FILLED)
        rgb[hidden > 0], ids[hidden > 0] = shaded(rng, SIZE)[hidden > 0], -1
    bend = (np.dstack([_field(rng, 4), _field(rng, 4)]) - 0.5) * span * rng.uniform(0, 0.05)
    return Snapshot(bent(rgb, bend), bent(ids, bend, cv2.INTER_NEAREST).astype(int))


def bent(picture: np.ndarray, shifts: np.ndarray, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
    """A picture in which each pixel is taken from (height, width, 2) `shifts` away, in x and y."""
    places = np.dstack(np.meshgrid(*map(range, picture.shape[1::-1]))) + shifts
    return cv2.remap(picture, places.astype(np.float32), None, interpolation, borderMode=cv2.BORDER_REFLECT)


def photographed(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A perfect picture of `SIZE` under uneven, coloured light and glare, through a cheap camera."""
    lit = rgb / np.float32(255) * np.exp(rng.uniform(0, 1) * (_field(rng, 3) - 0.5))[..., None]
    glare = np.clip(3 * _field(rng, int(rng.integers(3, 9))) - 1.7, 0, 1) * max(rng.uniform(-0.7, 1), 0)
    lit += (1 - lit) * (glare + rng.uniform(0, 0.15))[..., None]
    grey = lit.mean(axis=2, keepdims=True)
    toned = (grey + (lit - grey) * rng.uniform(0.55, 1.3)) * np.exp(rng.normal(0, 0.1, 3)) * rng.uniform(0.45, 1.25)
    toned = 255 * np.clip(toned, 0, 1).astype(np.float32) ** float(np.exp(rng.normal(0, 0.25)))
    shake = np.zeros((15, 15), np.float32)
    reach = np.clip(rng.normal(0, 4, 2) * rng.random() ** 2, -7, 7).round().astype(int)
    cv2.line(shake, (7 - reach).tolist(), (7 + reach).tolist(), 1)
    soft = cv2.GaussianBlur(cv2.filter2D(toned, -1, shake / shake.sum()), (0, 0), 0.5 + 1.5 * rng.random() ** 2)
    noisy = np.clip(soft + rng.standard_normal(soft.shape, np.float32) * rng.uniform(1, 6), 0, 255).astype(np.uint8)
    _, jpeg = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 95))])
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)


def _pose(picture: np.ndarray, span: float, middle: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The homography of a print that is turned at any angle and slanted about any axis."""
    outline = corners(picture.shape)
    turn = Rotation.from_euler("zxz", rng.uniform(0, [360, MOST_SLANT_DEG, 360]), degrees=True).as_matrix()
    points = (outline - outline.mean(axis=0)) * span / outline.max() @ turn[:, :2].T
    seen = middle + points[:, :2] * FOCAL / (FOCAL + points[:, 2:])
    return cv2.getPerspectiveTransform(outline.astype(np.float32), seen.astype(np.float32))


def _field(rng: np.random.Generator, cells: int) -> np.ndarray:
    """Smooth noise from 0 to 1 over the scene."""
    return cloud(rng, SIZE[0], (cells, cells))[: SIZE[1]]
