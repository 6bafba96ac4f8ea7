"""Negatives for one plain object, which only its shape and its colour together tell from others."""

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.detector.training.samples import TrainingImage
from recognition.features.crop import Crop
from recognition.features.intensity import shrunk
from recognition.image.backgrounds import shaded
from recognition.image.boxes import cut

COLOURFUL = 60  # saturation out of 255, from which turning the hue makes another object
SIDE = 128  # px
REMOULDING = (0.15, 0.1, 0.26), (0.3, 0.3, 0.47)  # the least and most taper, belly and stretch, as log ratios


def recoloured(crop: Crop, rng: np.random.Generator) -> Crop:
    """The same shape in another colour."""
    hsv = cv2.cvtColor(crop.rgb, cv2.COLOR_RGB2HSV_FULL)
    middle = cv2.resize(hsv, (9, 9), interpolation=cv2.INTER_NEAREST)[3:6, 3:6]
    if np.median(middle[..., 1]) >= COLOURFUL:
        hsv[..., 0] += np.uint8(rng.integers(30, 226))  # wraps round
    else:
        hsv[..., 0], hsv[..., 1] = rng.integers(256), rng.integers(130, 230)
        hsv[..., 2] = np.maximum(hsv[..., 2], 110)
    return Crop(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL))


def remoulded(crop: Crop, rng: np.random.Generator) -> Crop:
    """Another of its kind and colour: taller or lower, tapered and bellied."""
    height, width = crop.rgb.shape[:2]
    y, x = np.indices((height, width), np.float32)
    level = 2 * y / height - 1
    taper, belly, stretch = rng.choice([-1, 1], 3) * rng.uniform(*REMOULDING)
    narrowing = np.exp(taper * level + belly * (level**2 - 0.5), dtype=np.float32)
    bent = cv2.remap(crop.rgb, (x - width / 2) * narrowing + width / 2, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return Crop(cv2.resize(bent, (round(width * np.exp(stretch / 2)), round(height * np.exp(-stretch / 2)))))


def reshaped(photo: TrainingImage, rng: np.random.Generator) -> Crop:
    """The same colours in another shape: a faceted lump, whole or in part, on the photo's ground."""
    pixels = cut(photo.rgb, photo.bounds)[cut(photo.outline, photo.bounds)]
    ground = np.median(shrunk(photo.rgb, 16), axis=(0, 1)).astype(np.uint8)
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


def _lump(rng: np.random.Generator) -> NDArray:
    """(n, 2) the outline of a tilted block, or of a rough stone."""
    if rng.random() < 0.6:
        block = np.mgrid[-1:2:2, -1:2:2, -1:2:2].reshape(3, -1).T * rng.uniform(0.2, 1, 3)
        points = (block @ cv2.Rodrigues(rng.normal(0, 0.4, 3))[0])[:, :2]
    else:
        points = rng.uniform(-1, 1, (9, 2))
    return cv2.convexHull((SIDE / 2 + 0.38 * SIDE * points / np.abs(points).max()).astype(np.float32))[:, 0]
