"""Teach a class from photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognition import learned
from recognition.detector.model import ClassModel, CropClassifier, DetectorErrorRates
from recognition.detector.training.colocalisation import common_regions
from recognition.detector.training.fit import TrainingConfig, train_whole
from recognition.detector.training.hard_negatives import train_search
from recognition.detector.training.negatives import Negatives
from recognition.detector.training.samples import TrainingImage, as_photo, locate

MAX_PICTURES = 2000  # photos, and as many negatives; the kernel matrix grows with their square
WINDOW_BYTES = 4_000_000  # without a stated limit; more landmarks only slow the search
FEW_PHOTOS = 3
POOR_ERROR = 0.05
POOR_SEARCH_MISSES = 0.2

Pictures = Sequence[TrainingImage | NDArray]


class TrainedDetector(NamedTuple):
    """A model, why its features were chosen, and each photo with the region that was learned from."""

    model: ClassModel
    reason: str
    photos: list[TrainingImage]


def train_class(
    photos: Pictures,
    negatives: Pictures = (),
    *,
    method: str = "gabor",
    preset: str = "default",
    others: Pictures = (),
    specific: bool = False,
    stock_photos: bool = True,
    max_bytes: int | None = None,
    seed: int = 0,
) -> ClassModel:
    """Train one method.

    Args:
        photos: of the object. It is located in those that do not say where it is.
        negatives: pictures without it. More are always supplied.
        method: "gabor", "intensity" or "learned".
        preset: "paper" keeps to the paper's features and settings.
        others: photos of other objects that it must not be taken for.
        specific: one object and not a class, so that another colour is another object.
        stock_photos: false to supply generated negatives only.
        max_bytes: roughly the most that the model's arrays may take.
        seed: the same seed gives the same model.
    """
    lesson = _TrainingSet.of(
        photos, negatives, others, stock_photos, TrainingConfig(method, preset, specific), max_bytes, seed
    )
    return lesson.finish(lesson.whole())


def train_best(
    photos: Pictures,
    negatives: Pictures = (),
    *,
    method: str = "gabor",
    features: str | None = None,
    preset: str = "default",
    others: Pictures = (),
    specific: bool = False,
    seed: int = 0,
) -> TrainedDetector:
    """Train `method` or learned features: as `features` says, else whichever cross-validates better.

    The other arguments are those of `train_class`.
    """
    if features not in (None, "classical", "learned"):
        raise ValueError(f"There are no features {features!r}. Choose from: classical, learned.")
    recipe = TrainingConfig("learned" if features == "learned" else method, preset, specific)
    lesson = _TrainingSet.of(photos, negatives, others, True, recipe, None, seed)
    whole = lesson.whole()
    if features or preset == "paper":
        reason = f"Using {recipe.method} features, as asked."
    elif learned.available():
        lesson, whole, reason = _better(lesson, whole)
    else:
        reason = f"Using {method} features."
    model = lesson.finish(whole)
    if len(photos) < FEW_PHOTOS:
        reason += " So few photos cannot show how well new views will do: add some from other sides."
    poor = model.estimate.error > POOR_ERROR or model.window.estimate.miss_rate > POOR_SEARCH_MISSES
    if poor and not learned.available():
        reason += f" The estimate is poor; the extra `learned` does far better in real rooms: {learned.INSTALL}"
    return TrainedDetector(model, reason, [locate(photo) for photo in lesson.photos])


@dataclass(frozen=True)
class _TrainingSet:
    photos: list[TrainingImage]
    negatives: Negatives
    recipe: TrainingConfig
    max_bytes: int | None
    seed: int

    @classmethod
    def of(
        cls,
        photos: Pictures,
        negatives: Pictures,
        others: Pictures,
        stock_photos: bool,
        recipe: TrainingConfig,
        max_bytes: int | None,
        seed: int,
    ) -> _TrainingSet:
        if not len(photos):
            raise ValueError("Teaching needs at least one photo of the object.")
        if max(len(photos), len(negatives)) > MAX_PICTURES:
            raise ValueError(f"Teach from at most {MAX_PICTURES} photos and as many negatives.")
        shown, given, other = ([as_photo(picture) for picture in each] for each in (photos, negatives, others))
        lesson = cls(shown, Negatives(given, other, stock_photos), recipe, max_bytes, seed)
        return lesson.with_learned_features() if recipe.method == "learned" else lesson

    def with_learned_features(self) -> _TrainingSet:
        learned.require("Teaching with learned features")
        return replace(self, photos=common_regions(self.photos), recipe=replace(self.recipe, method="learned"))

    def whole(self) -> CropClassifier:
        limit = None if self.max_bytes is None else self.max_bytes // 3
        return train_whole(self.photos, self.negatives, self.recipe, np.random.default_rng(self.seed), limit)

    def finish(self, whole: CropClassifier) -> ClassModel:
        limit = WINDOW_BYTES if self.max_bytes is None else self.max_bytes * 3 // 5
        proposer, window = train_search(
            self.photos, self.negatives, self.recipe, np.random.default_rng(self.seed), limit
        )
        return ClassModel(self.recipe.method, self.recipe.preset, whole, window, proposer)


def _better(classical: _TrainingSet, whole: CropClassifier) -> tuple[_TrainingSet, CropClassifier, str]:
    """Learned features carry over to new rooms far better, so they win unless they lose by more than chance."""
    name = classical.recipe.method
    try:
        rival = classical.with_learned_features()
        rival_whole = rival.whole()
    except learned.MissingExtra as error:
        return classical, whole, f"Using {name} features. {error}"
    old, new = whole.estimate, rival_whole.estimate
    errors = f"cross-validated error {new.error:.1%} with learned features and {old.error:.1%} with {name}"
    if new.error > old.error + _chance(new):
        return classical, whole, f"Using {name} features: {errors}."
    verdict = "" if new.error < old.error else "; that is a tie, and learned features do better in new rooms"
    return rival, rival_whole, f"Using learned features: {errors}{verdict}."


def _chance(estimate: DetectorErrorRates) -> float:
    """The change in error that two photos and two negatives would make."""
    return 1 / estimate.photos + 1 / estimate.negatives
