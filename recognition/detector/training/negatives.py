"""What a class is taught not to be: the user's negatives, and those that teaching supplies itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.detector.training.distractors import turned_solid
from recognition.detector.training.samples import TrainingImage
from recognition.features.crop import LEARNED, Crop, feature_rows
from recognition.image.backgrounds import dead_leaves, random_box, stock_backgrounds
from recognition.image.boxes import areas, cut, intersections

ENOUGH = 20
SOLIDS = 30
TOO_ALIKE = 0.45  # of the way from clutter's likeness to the object's own
CLASS_LIKENESS = 1.1  # out of 2: that of one class's members, which a few similar photos would overstate
SUPPLIED = 70  # crops of clutter; fewer are added the more negatives the user gives
SURROUNDINGS = 30  # crops from around the object, in all
MAX_OTHERS = 150  # photos of the library's other objects
STOCK_SHARE = 0.6
CLEAR = 0.1  # share of a crop that may overlap the object's box

Item = TypeVar("Item")


@dataclass(frozen=True)
class Negatives:
    """The sources of one lesson's negatives.

    Attributes:
        given: pictures without the object.
        others: photos of other objects.
        stock_photos: whether photographs, and not only generated clutter, may be added.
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
        return spread(self.others, MAX_OTHERS)

    def clutter(self) -> list[Crop]:
        count = max(SUPPLIED - len(self.given) // 2, 0)
        return [_clutter_crop(index, self.stock_photos) for index in range(count)]

    def solids(self, unlike: Sequence[Crop]) -> list[Crop]:
        """Drawn solids for learned features, but none that looks like these crops: a bottle may be what is taught."""
        solids = [_solid(index, self.stock_photos) for index in range(SOLIDS)]
        clutter = [_clutter_crop(index, self.stock_photos) for index in range(SOLIDS)]
        typical = feature_rows(unlike, LEARNED).mean(axis=0)
        chance = np.median(feature_rows(clutter, LEARNED) @ typical)
        limit = chance + TOO_ALIKE * (min(typical @ typical, CLASS_LIKENESS) - chance)
        return [crop for crop, row in zip(solids, feature_rows(solids, LEARNED), strict=True) if row @ typical < limit]

    def backdrop(self, rng: np.random.Generator, size: tuple[int, int]) -> NDArray:
        """A new (width, height) scene that holds no object."""
        return _clutter(rng, size, self.stock_photos, smallest=0.7)


def surroundings(photos: Sequence[TrainingImage], rng: np.random.Generator) -> list[tuple[int, Crop]]:
    """Crops from beside the object, each with the index of its photo."""
    crops = []
    roomy = [index for index, photo in enumerate(photos) if not photo.is_close_up]
    for index in rng.permutation(roomy * 3)[:SURROUNDINGS]:
        photo = photos[index]
        boxes = [random_box(rng, photo.rgb.shape, np.exp(rng.normal(0, 0.3)), smallest=0.2) for _ in range(12)]
        clear = np.flatnonzero(intersections(boxes, photo.bounds)[:, 0] <= CLEAR * areas(boxes))
        crops += [(int(index), Crop(cut(photo.rgb, boxes[choice]))) for choice in clear[:1]]
    return crops


def spread[Item](items: Sequence[Item], count: int) -> list[Item]:
    """At most `count` of the items, evenly spaced."""
    return [items[index] for index in np.linspace(0, len(items) - 1, min(count, len(items))).astype(int)]


@lru_cache(maxsize=2 * SUPPLIED)
def _clutter_crop(index: int, stock_photos: bool) -> Crop:
    """Always the same crop, so that its features serve every object taught in one run."""
    rng = np.random.default_rng(index)
    stretch = np.exp(rng.normal(0, 0.15))
    return Crop(_clutter(rng, (round(128 * stretch), round(128 / stretch)), stock_photos, smallest=0.15))


@lru_cache(maxsize=2 * SOLIDS)
def _solid(index: int, stock_photos: bool) -> Crop:
    rng = np.random.default_rng(SUPPLIED + index)
    rgb, mask = (np.pad(part, [(16, 16)] * 2 + [(0, 0)] * (part.ndim - 2)) for part in turned_solid(rng))
    backdrop = cv2.GaussianBlur(_clutter(rng, (len(rgb), len(rgb)), stock_photos, smallest=0.1), (0, 0), 1.5)
    return TrainingImage(cv2.GaussianBlur(np.where(mask[..., None], rgb, backdrop), (0, 0), 0.6), mask=mask).region


def _clutter(rng: np.random.Generator, size: tuple[int, int], stock_photos: bool, smallest: float) -> NDArray:
    if stock_photos and rng.random() < STOCK_SHARE:
        return stock_backgrounds(rng, size, smallest)
    return dead_leaves(rng, size)
