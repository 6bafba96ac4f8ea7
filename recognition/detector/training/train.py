"""Training a detector from photos, and the choice between classical and learned features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from recognition.arrays import Rgb
from recognition.detector.model import ClassModel, CropClassifier
from recognition.detector.training.colocalisation import colocalise
from recognition.detector.training.exemplars import with_exemplars
from recognition.detector.training.fit import TrainingConfig, train_whole
from recognition.detector.training.hard_negatives import train_detector
from recognition.detector.training.negatives import Negatives
from recognition.detector.training.samples import TrainingImage, as_training_image
from recognition.features import dinov2

MAX_PICTURES = 2000  # photos, and as many negatives; the kernel matrix grows with their square
WINDOW_BYTES = 4_000_000  # without a stated limit; more landmarks only slow the search
FEW_PHOTOS = 3

type Photos = Sequence[TrainingImage | Rgb]


class TrainedDetector(NamedTuple):
    """A model, why its features were chosen, and each photo with the region that was learned from."""

    model: ClassModel
    reason: str
    photos: list[TrainingImage]


def train_class(
    photos: Photos,
    negatives: Photos = (),
    *,
    method: str = "gabor",
    preset: str = "default",
    others: Photos = (),
    specific: bool = False,
    stock_photos: bool = True,
    max_bytes: int | None = None,
    seed: int = 0,
) -> ClassModel:
    """Train one method.

    Args:
        photos: Of the object. It is located in those that do not say where it is.
        negatives: Images without it. More are always generated.
        method: "gabor", "intensity" or "learned".
        preset: "paper" keeps to the paper's features and settings.
        others: Photos of other objects that it must not be taken for.
        specific: One object and not a class, so that another colour is another object.
        stock_photos: False to add synthetic negatives only.
        max_bytes: Roughly the most that the model's arrays may take.
        seed: The same seed gives the same model.
    """
    config = TrainingConfig(method, preset, specific)
    training = _TrainingRun.of(photos, negatives, others, stock_photos, config, max_bytes, seed)
    return training.train_model(training.train_whole())


def train_best(
    photos: Photos,
    negatives: Photos = (),
    *,
    method: str = "gabor",
    features: str | None = None,
    preset: str = "default",
    others: Photos = (),
    specific: bool = False,
    seed: int = 0,
) -> TrainedDetector:
    """Train `method` or learned features: as `features` says, else whichever cross-validates better.

    If the pretrained network cannot be downloaded it trains `method`, unless `features` is "learned". The other
    arguments are those of `train_class`. A `specific` object also gets its exemplars.
    """
    if features not in (None, "classical", "learned"):
        raise ValueError(f"There are no features {features!r}. Choose from: classical, learned.")
    first = "learned" if features == "learned" else method
    config = TrainingConfig(first, preset, specific, has_exemplars=specific and preset != "paper")
    training = _TrainingRun.of(photos, negatives, others, True, config, None, seed)
    whole = training.train_whole()
    if features or preset == "paper":
        reason = f"Using {config.method} features, as asked."
    elif dinov2.has_weights():
        training, whole, reason = _compare_with_learned(training, whole)
    else:
        reason = f"Using {method} features. Teach it again once learned ones can be had: they do far better in rooms."
    if len(photos) < FEW_PHOTOS:
        reason += " So few photos cannot show how well new views will do: add some from other sides."
    model = training.train_model(whole)
    if config.has_exemplars:
        model, unseen = with_exemplars(model, training.photos)
        reason += " It is known by its outline, so it needs photos from each height that it will be seen from."
        if unseen:
            numbers = ", ".join(str(index + 1) for index in unseen)
            reason += f" It does not stand out in photo {numbers}: take that again, closer or on a plainer ground."
    return TrainedDetector(model, reason, [photo.located() for photo in training.photos])


@dataclass(frozen=True)
class _TrainingRun:
    photos: list[TrainingImage]
    negatives: Negatives
    config: TrainingConfig
    max_bytes: int | None
    seed: int

    @classmethod
    def of(
        cls,
        photos: Photos,
        negatives: Photos,
        others: Photos,
        stock_photos: bool,
        config: TrainingConfig,
        max_bytes: int | None,
        seed: int,
    ) -> Self:
        if not len(photos):
            raise ValueError("Teaching needs at least one photo of the object.")
        if max(len(photos), len(negatives)) > MAX_PICTURES:
            raise ValueError(f"Teach from at most {MAX_PICTURES} photos and as many negatives.")
        positives, given, other = (list(map(as_training_image, each)) for each in (photos, negatives, others))
        training = cls(positives, Negatives(given, other, stock_photos), config, max_bytes, seed)
        return training.with_learned_features() if config.method == "learned" else training

    def with_learned_features(self) -> Self:
        return replace(self, photos=colocalise(self.photos), config=replace(self.config, method="learned"))

    def train_whole(self) -> CropClassifier:
        limit = None if self.max_bytes is None else self.max_bytes // 3
        return train_whole(self.photos, self.negatives, self.config, np.random.default_rng(self.seed), limit)

    def train_model(self, whole: CropClassifier) -> ClassModel:
        limit = WINDOW_BYTES if self.max_bytes is None else self.max_bytes * 3 // 5
        rng = np.random.default_rng(self.seed)
        proposer, window = train_detector(self.photos, self.negatives, self.config, rng, limit)
        return ClassModel(self.config.method, self.config.preset, whole, window, proposer)


def _compare_with_learned(classical: _TrainingRun, whole: CropClassifier) -> tuple[_TrainingRun, CropClassifier, str]:
    """Learned features carry over to new rooms far better, so they win unless they lose by more than chance."""
    name = classical.config.method
    learned = classical.with_learned_features()
    learned_whole = learned.train_whole()
    old, new = whole.estimate, learned_whole.estimate
    errors = f"cross-validated error {new.error:.1%} with learned features and {old.error:.1%} with {name}"
    chance = 1 / new.photos + 1 / new.negatives  # the change in error that two photos and two negatives would make
    if new.error > old.error + chance:
        return classical, whole, f"Using {name} features: {errors}."
    verdict = "" if new.error < old.error else "; that is a tie, and learned features do better in new rooms"
    return learned, learned_whole, f"Using learned features: {errors}{verdict}."
