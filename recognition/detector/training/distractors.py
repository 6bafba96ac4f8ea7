"""Synthetic negatives that are plainly objects, yet not the one being taught.

Against clutter alone, learned features take any object on a table for the taught one, so they also meet drawn solids
of revolution. A plain specific object meets its own shape in other colours, and its colours in other shapes.
"""

import cv2
import numpy as np

from recognition.arrays import Floats, Mask, Pixels, Rgb, Vector
from recognition.detector.training.samples import TrainingImage
from recognition.features.crop import Crop
from recognition.image.backgrounds import dead_leaves, shaded
from recognition.image.boxes import cut
from recognition.image.resize import shrink

SIDE = 128  # px
ROUND = 64  # texture columns about the visible half
LOG_SLENDERNESS = (-1.9, -0.9, 0.5, 0.9, 1.1)  # height over width of a dish, a bowl, a jar and two bottles
LABELLED_FROM = 60  # px of height; a taller solid has a label and a cap
COLOURFUL = 60  # saturation out of 255, from which turning the hue makes another object
WARP = (0.15, 0.1, 0.26), (0.3, 0.3, 0.47)  # the least and most taper, belly and stretch, as log ratios


def solid_of_revolution(rng: np.random.Generator) -> tuple[Rgb, Mask]:
    """A lit solid of revolution, SIDE px square, seen from a little above, and its mask."""
    slenderness = np.exp(rng.choice(LOG_SLENDERNESS) + rng.normal(0, 0.15))
    tilt = rng.uniform(0.05, 0.45) if slenderness > 1 else rng.uniform(0.35, 0.8)  # sine of the elevation
    width = (SIDE - 4) / max(1, slenderness + tilt)
    radii = width / 2 * _profile(rng, max(int(width * slenderness), 4), slenderness)
    texture = _texture(rng, len(radii)) * _light(rng)

    rgb, mask = np.zeros((SIDE, SIDE, 3), np.float32), np.zeros((SIDE, SIDE), bool)
    y, x = np.mgrid[:SIDE, :SIDE].astype(np.float32)
    x -= SIDE / 2
    for level, radius in enumerate(radii):  # discs from the foot upwards, each hiding the last
        disc = x**2 + ((y - (SIDE + len(radii)) / 2 + level) / tilt) ** 2 <= radius**2
        rgb[disc] = texture[level, ((x[disc] / radius + 1) * (ROUND - 1) / 2).astype(int)]
        mask |= disc
    hollow = cv2.erode(disc.astype(np.uint8), np.ones((3, 5))) > 0
    rgb[hollow] = (shaded(rng, (SIDE, SIDE)) if slenderness > 1 else 0.8 * rgb[:, ::-1])[hollow]
    return np.clip(rgb, 0, 255).astype(np.uint8), mask


def _profile(rng: np.random.Generator, levels: int, slenderness: float) -> Vector:
    """The radius at each level, 1 at its widest."""
    height = np.linspace(0, 1, levels)
    if slenderness < 1:
        return np.interp(np.sqrt(height), [0, 1], [rng.uniform(0.3, 0.7), 1])
    shoulder, neck = rng.uniform(0.5, 0.8), rng.uniform(0.25, 0.5) if slenderness > 2 else rng.uniform(0.7, 1)
    return np.interp(height, [0, 0.04, shoulder, shoulder + 0.05, shoulder + 0.18], [0.9, 1, 1, 0.88, neck])


def _texture(rng: np.random.Generator, levels: int) -> Rgb:
    """(levels, ROUND, 3) the solid's texture."""
    texture = shaded(rng, (ROUND, levels))
    if levels > LABELLED_FROM:
        label, cap = texture[int(levels * rng.uniform(0.05, 0.3)) : levels // 2], texture[-levels // 9 :]
        label[:] = dead_leaves(rng, (ROUND, len(label)))
        cap[:] = shaded(rng, (ROUND, len(cap)))
    return texture


def _light(rng: np.random.Generator) -> Floats:
    """(ROUND, 1) matt shading and a highlight, from left to right."""
    facing = np.cos(np.arcsin(np.linspace(-1, 1, ROUND)) - rng.uniform(-0.9, 0.9)).clip(0)
    return (0.5 + 0.55 * facing + rng.uniform(0, 0.7) * facing**60)[:, None]


def recolour(crop: Crop, rng: np.random.Generator) -> Crop:
    """The same shape in another colour."""
    hsv = cv2.cvtColor(crop.rgb, cv2.COLOR_RGB2HSV_FULL)
    middle = cv2.resize(hsv, (9, 9), interpolation=cv2.INTER_NEAREST)[3:6, 3:6]
    if np.median(middle[..., 1]) >= COLOURFUL:
        hsv[..., 0] += np.uint8(rng.integers(30, 226))  # wraps round
    else:
        hsv[..., 0], hsv[..., 1] = rng.integers(256), rng.integers(130, 230)
        hsv[..., 2] = np.maximum(hsv[..., 2], 110)
    return Crop(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL))


def warp_shape(crop: Crop, rng: np.random.Generator) -> Crop:
    """Another of its kind and colour: taller or lower, tapered and bellied."""
    height, width = crop.rgb.shape[:2]
    y, x = np.indices((height, width), np.float32)
    level = 2 * y / height - 1
    taper, belly, stretch = rng.choice([-1, 1], 3) * rng.uniform(*WARP)
    narrowing = np.exp(taper * level + belly * (level**2 - 0.5), dtype=np.float32)
    bent = cv2.remap(crop.rgb, (x - width / 2) * narrowing + width / 2, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return Crop(cv2.resize(bent, (round(width * np.exp(stretch / 2)), round(height * np.exp(-stretch / 2)))))


def lump_in_its_colours(photo: TrainingImage, rng: np.random.Generator) -> Crop:
    """The same colours in another shape: a faceted lump, whole or in part, on the photo's ground."""
    pixels = cut(photo.rgb, photo.bounds)[cut(photo.outline, photo.bounds)]
    ground = np.median(shrink(photo.rgb, 16), axis=(0, 1)).astype(np.uint8)
    canvas = shaded(rng, (SIDE, SIDE)) if rng.random() < 0.3 else np.full((SIDE, SIDE, 3), ground)
    corners = _lump(rng)
    apex = corners.mean(axis=0) + 0.5 * (corners[0] - corners.mean(axis=0))
    for facet in np.array_split(np.arange(len(corners)), rng.integers(1, 4)):
        points = np.vstack([apex, corners[facet], corners[(facet[-1] + 1) % len(corners)]])
        cv2.fillPoly(canvas, [points.astype(np.int32)], pixels[rng.integers(len(pixels))].tolist())
    x, y, width, height = cv2.boundingRect(corners)
    trim = rng.uniform(0, 0.3, 4) * rng.integers(2)
    box = x + trim[0] * width, y + trim[1] * height, width * (1 - trim[0] - trim[2]), height * (1 - trim[1] - trim[3])
    return Crop.around(cv2.GaussianBlur(canvas, (0, 0), 0.7), box)


def _lump(rng: np.random.Generator) -> Pixels:
    """(n, 2) the outline of a tilted block, or of a rough stone."""
    if rng.random() < 0.6:
        block = np.mgrid[-1:2:2, -1:2:2, -1:2:2].reshape(3, -1).T * rng.uniform(0.2, 1, 3)
        points = (block @ cv2.Rodrigues(rng.normal(0, 0.4, 3))[0])[:, :2]
    else:
        points = rng.uniform(-1, 1, (9, 2))
    return cv2.convexHull((SIDE / 2 + 0.38 * SIDE * points / np.abs(points).max()).astype(np.float32))[:, 0]
