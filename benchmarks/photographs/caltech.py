"""The Caltech classes of Mansur and Kuno: their published figures, and random splits."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from recognition.detector.training.colocalisation import colocalise
from recognition.detector.training.fit import TrainingConfig, train_whole
from recognition.detector.training.negatives import Negatives
from recognition.detector.training.samples import TrainingImage
from robot_stack.files.images import read_picture

BACKGROUNDS = "caltech101/BACKGROUND_Google"
SPLITS = 5

Rates = tuple[float, float]  # detection and false-positive rates


class CaltechClass(NamedTuple):
    """A class, with the paper's category, training size and rates where it has them."""

    folder: str
    training: int
    category: int | None = None
    gabor: Rates | None = None
    intensity: Rates | None = None

    @property
    def method(self) -> str:
        """The method that the paper's category is routed to."""
        return "intensity" if self.category == 3 else "gabor"


TABLE_2 = {
    "car": CaltechClass("caltech101/car_side", 50, 2, (0.91, 0.10), (0.41, 0.06)),
    "leopard": CaltechClass("caltech101/Leopards", 50, 3, (0.91, 0.40), (0.99, 0.06)),
    "sunflower": CaltechClass("caltech101/sunflower", 42, 3, (0.90, 0.40), (0.84, 0.31)),
    "umbrella": CaltechClass("caltech101/umbrella", 37, 2, (0.86, 0.21), (0.70, 0.30)),
    "scissors": CaltechClass("caltech101/scissors", 25, 2, (0.79, 0.30), (0.83, 0.51)),
    "pizza": CaltechClass("caltech101/pizza", 25, 2, (0.93, 0.40), (0.70, 0.59)),
    "keyboard": CaltechClass("caltech256/computer-keyboard", 22, 4, (0.79, 0.15), (0.73, 0.52)),
}
TABLE_3 = {
    "watch": CaltechClass("caltech101/watch", 25, 2, (0.88, 0.125)),
    "ewer": CaltechClass("caltech101/ewer", 25, 2, (0.815, 0.225)),
    "lamp": CaltechClass("caltech101/lamp", 25, 2, (0.77, 0.285)),
    "chair": CaltechClass("caltech101/chair", 25, 2, (0.68, 0.246)),
}
PAPER = TABLE_2 | TABLE_3
DEVELOPMENT = {
    "cup": CaltechClass("caltech101/cup", 25),
    "coffee mug": CaltechClass("caltech256/coffee-mug", 25),
    "computer mouse": CaltechClass("caltech256/computer-mouse", 25),
}


@cache
def album(data: Path, folder: str) -> list[TrainingImage]:
    """A folder's photos, which keep their features from one split to the next. Near duplicates share a group."""
    photos = data / "photos"
    twins = {pair["b"]: pair["a"] for pair in json.loads((photos / "near_duplicates.json").read_text())}
    names = [f"{folder}/{path.name}" for path in sorted((photos / folder).glob("*.jpg"))]
    return [TrainingImage(read_picture(photos / name), group=twins.get(name, name)) for name in names]


def split(photos: list[TrainingImage], count: int, seed: int) -> tuple[list[TrainingImage], list[TrainingImage]]:
    """`count` photos, at most half, and the rest without the near duplicates of those."""
    order = [photos[index] for index in np.random.default_rng([seed, len(photos)]).permutation(len(photos))]
    training = order[: min(count, len(photos) // 2)]
    seen = {photo.group for photo in training}
    return training, [photo for photo in order if photo.group not in seen]


def trials(
    data: Path, kind: CaltechClass, config: TrainingConfig, negatives: int | None, photos: int | None
) -> Iterator[Rates]:
    """Each split's rates with the classifier of `find --whole`."""
    for seed in range(SPLITS):
        shown, unseen = split(album(data, kind.folder), photos or kind.training, seed)
        given, backgrounds = split(album(data, BACKGROUNDS), len(shown) if negatives is None else negatives, seed)
        if config.method == "learned":
            shown = colocalise(shown)
        classifier = train_whole(shown, Negatives(given), config, np.random.default_rng(seed))
        found, false = (np.mean(classifier([photo.whole for photo in side]) >= 0.5) for side in (unseen, backgrounds))
        yield float(found), float(false)


@cache
def rates(
    data: Path, kind: CaltechClass, config: TrainingConfig, negatives: int | None = 200, photos: int | None = None
) -> Rates:
    """Mean rates over the splits. With `negatives` None there are as many as photos."""
    found, false = np.mean(list(trials(data, kind, config, negatives, photos)), axis=0)
    return float(found), float(false)


def error(pair: Rates) -> float:
    """The mean of the miss and false-positive rates."""
    return (1 - pair[0] + pair[1]) / 2
