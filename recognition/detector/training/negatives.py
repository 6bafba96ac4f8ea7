"""The pool of negatives: the user's, the other objects' photos, and generated ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from recognition.arrays import Rgb
from recognition.detector.training.distractors import solid_of_revolution
from recognition.detector.training.samples import TrainingImage
from recognition.features.crop import LEARNED, Crop, feature_rows
from recognition.image.backgrounds import dead_leaves, random_box, stock_backgrounds
from recognition.image.boxes import areas, cut, intersections

ENOUGH = 20  # given negatives, from which they can set a threshold alone
SOLIDS = 30  # drawn for learned features
TOO_SIMILAR = 0.45  # of the way from clutter's similarity to the object's own
CLASS_SIMILARITY = 1.1  # out of 2: that of one class's members, which a few similar photos would overstate
CLUTTER = 70  # crops of clutter; fewer are added the more negatives the user gives
SURROUNDINGS = 30  # crops from around the object, in all
MAX_OTHERS = 150  # photos of the library's other objects
STOCK_SHARE = 0.6  # of clutter, which is otherwise drawn
CROP_SIDE = 128  # px
CLEAR = 0.1  # share of a crop that may overlap the object's box


@dataclass(frozen=True)
class Negatives:
    """The sources of one object's negatives.

    Attributes:
        given: Images without the object.
        others: Photos of other objects.
        stock_photos: Whether photographs, and not only generated clutter, may be added.
    """

    given: Sequence[TrainingImage] = ()
    others: Sequence[TrainingImage] = ()
    stock_photos: bool = True

    @property
    def are_enough(self) -> bool:
        """Whether the given ones can set a threshold alone."""
        return len(self.given) >= ENOUGH

    @property
    def other_objects(self) -> list[TrainingImage]:
        """At most MAX_OTHERS of `others`."""
        return spread(self.others, MAX_OTHERS)

    def clutter(self) -> list[Crop]:
        """Crops of stock photos and dead leaves; fewer, the more negatives are given."""
        count = max(CLUTTER - len(self.given) // 2, 0)
        return [_clutter_crop(index, self.stock_photos) for index in range(count)]

    def solids(self, unlike: Sequence[Crop]) -> list[Crop]:
        """Drawn solids for learned features, but none that looks like these crops: a bottle may be what is taught."""
        solids = [_solid(index, self.stock_photos) for index in range(SOLIDS)]
        clutter = [_clutter_crop(index, self.stock_photos) for index in range(SOLIDS)]
        mean = feature_rows(unlike, LEARNED).mean(axis=0)
        chance = np.median(feature_rows(clutter, LEARNED) @ mean)
        limit = chance + TOO_SIMILAR * (min(mean @ mean, CLASS_SIMILARITY) - chance)
        return [crop for crop, row in zip(solids, feature_rows(solids, LEARNED), strict=True) if row @ mean < limit]

    def backdrop(self, rng: np.random.Generator, size: tuple[int, int]) -> Rgb:
        """A new (width, height) scene that holds no object."""
        return _clutter(rng, size, self.stock_photos, smallest=0.7)


def surroundings(photos: Sequence[TrainingImage], rng: np.random.Generator) -> list[tuple[TrainingImage, Crop]]:
    """Crops from beside the object, each with its photo."""
    crops = []
    with_surroundings = [index for index, photo in enumerate(photos) if not photo.is_close_up]
    for index in rng.permutation(with_surroundings * 3)[:SURROUNDINGS].tolist():
        photo = photos[index]
        boxes = [random_box(rng, photo.rgb.shape, np.exp(rng.normal(0, 0.3)), smallest=0.2) for _ in range(12)]
        clear = np.flatnonzero(intersections(boxes, photo.bounds)[:, 0] <= CLEAR * areas(boxes))
        crops += [(photo, Crop(cut(photo.rgb, boxes[choice]))) for choice in clear[:1]]
    return crops


def spread[Item](items: Sequence[Item], count: int) -> list[Item]:
    """At most `count` of the items, evenly spaced."""
    return [items[index] for index in np.linspace(0, len(items) - 1, min(count, len(items))).astype(int)]


@lru_cache(maxsize=2 * CLUTTER)
def _clutter_crop(index: int, stock_photos: bool) -> Crop:
    """Always the same crop, so that its features serve every object taught in one run."""
    rng = np.random.default_rng(index)
    stretch = np.exp(rng.normal(0, 0.15))
    size = round(CROP_SIDE * stretch), round(CROP_SIDE / stretch)
    return Crop(_clutter(rng, size, stock_photos, smallest=0.15))


@lru_cache(maxsize=2 * SOLIDS)
def _solid(index: int, stock_photos: bool) -> Crop:
    rng = np.random.default_rng(CLUTTER + index)
    rgb, mask = (np.pad(part, [(16, 16)] * 2 + [(0, 0)] * (part.ndim - 2)) for part in solid_of_revolution(rng))
    backdrop = cv2.GaussianBlur(_clutter(rng, (len(rgb), len(rgb)), stock_photos, smallest=0.1), (0, 0), 1.5)
    return TrainingImage(
        cv2.GaussianBlur(np.where(mask[..., None], rgb, backdrop), (0, 0), 0.6), mask=mask.astype(bool)
    ).region


def _clutter(rng: np.random.Generator, size: tuple[int, int], stock_photos: bool, smallest: float) -> Rgb:
    if stock_photos and rng.random() < STOCK_SHARE:
        return stock_backgrounds(rng, size, smallest)
    return dead_leaves(rng, size)
