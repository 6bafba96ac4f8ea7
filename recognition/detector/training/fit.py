"""Fitting a crop classifier: its features, its training crops and its threshold."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from recognition.arrays import Flags, Vector
from recognition.classifiers import kpca_svm
from recognition.detector.model import METHODS, PRESETS, CropClassifier, CrossValidatedRates
from recognition.detector.training.distractors import lump_in_its_colours, recolour, warp_shape
from recognition.detector.training.negatives import Negatives, spread, surroundings
from recognition.detector.training.samples import TrainingImage
from recognition.features.crop import LEARNED, Crop, feature_rows

PAPER_COMPONENTS = 20  # from each class, for each orientation map
SECOND_ORDER = ("texture", "outline", "shading", "parts")  # features that go beside Gabor or intensity by default
GAMMA, PAPER_GAMMA = 1.5, 1.0  # RBF parameter, over a block's mean squared distance
ALWAYS_MIRRORED_BELOW = 3  # photos; cross-validation needs more positives than that
MIRRORED_UP_TO = 300  # photos; more hold enough variety as they are
LOOK_ALIKES = 24  # of each kind, for a specific object
# Generated negatives are easier than the world's. So the threshold lies at least this far along the way from the
# negatives' median margin to the positives'.
STRICTNESS = {"classical": 0.68, "learned": 0.47}
# The SVM puts its training positives at margin 1 or more. Photos that are all alike, or a negative that holds the
# object after all, would push the threshold up towards that, where no new view reaches.
MAX_THRESHOLD = 0.4


@dataclass(frozen=True)
class TrainingConfig:
    """The choices that fix a class model's form.

    Attributes:
        method: One of METHODS.
        preset: One of PRESETS.
        specific: One object and not a class, so colour counts.
        components: KPCA components; None for the preset's own number, which for the default is all.
        has_exemplars: Its detections will be verified against exemplars.
    """

    method: str = "gabor"
    preset: str = "default"
    specific: bool = False
    components: int | None = None
    has_exemplars: bool = False

    def __post_init__(self) -> None:
        for name, value, valid in (("method", self.method, METHODS), ("preset", self.preset, PRESETS)):
            if value not in valid:
                raise ValueError(f"There is no {name} {value!r} for KPCA+SVM. Choose from: {', '.join(valid)}.")
        if self.is_paper and self.method == "learned":
            raise ValueError("The paper has no learned features. Drop --preset paper, or use --features classical.")

    @property
    def is_paper(self) -> bool:
        """Whether to keep to Mansur and Kuno's features and settings."""
        return self.preset == "paper"

    @property
    def family(self) -> str:
        """The kind of features: "learned" or "classical"."""
        return "learned" if self.method == "learned" else "classical"

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the crop features that the classifiers read."""
        if self.is_paper:
            return (f"paper_{self.method}",)
        shape = LEARNED if self.method == "learned" else (self.method, *SECOND_ORDER)
        return (*shape, "colour") if self.specific else shape


@dataclass
class LabelledCrops:
    """A training set. Crops of one group are held out together; the `counted` ones calibrate, and make the estimate."""

    crops: list[Crop] = field(default_factory=list)
    labels: list[bool] = field(default_factory=list)
    groups: list[int] = field(default_factory=list)
    counted: list[bool] = field(default_factory=list)
    _group_numbers: dict[Hashable, int] = field(default_factory=dict)

    def add(self, crop: Crop, label: bool, group: Hashable = None, counted: bool = True) -> None:
        """Add one crop; without a `group` it is a group of its own."""
        key = id(crop) if group is None else group
        self.crops.append(crop)
        self.labels.append(label)
        self.groups.append(self._group_numbers.setdefault(key, len(self._group_numbers)))
        self.counted.append(counted)

    def counted_sides(self) -> tuple[Flags, Flags]:
        """Which crops are counted positives, and which counted negatives."""
        positive, counted = np.array(self.labels), np.array(self.counted)
        return counted & positive, counted & ~positive


def train_whole(
    photos: Sequence[TrainingImage],
    negatives: Negatives,
    config: TrainingConfig,
    rng: np.random.Generator,
    max_bytes: int | None = None,
) -> CropClassifier:
    """The classifier of whole images, whose arrays take about `max_bytes` at most."""
    examples = LabelledCrops()
    for photo in photos:
        for crop in _augment(photo, len(photos), config):
            examples.add(crop, True, photo.fold_group, counted=crop is photo.whole)
    for photo in negatives.given:
        examples.add(photo.marked_or_whole, False, photo.fold_group)
    if not config.is_paper or len(negatives.given) < 2:
        for photo in negatives.other_objects:
            examples.add(photo.marked_or_whole, False, photo.fold_group)
        add_generated_negatives(examples, photos, negatives, config, rng, counted=not negatives.are_enough)

    # Drawn negatives differ from all photos in their spectra, so only real ones can teach what those say.
    with_spectrum = negatives.are_enough and not config.is_paper and config.family == "classical"
    classifier, held_out = fit_classifier(examples, config, max_bytes, ("spectrum",) if with_spectrum else ())
    if config.is_paper:
        return with_threshold(classifier, examples, held_out, 0.0)
    if negatives.are_enough:
        return classifier
    least = min(margin_between_medians(examples, held_out, STRICTNESS[config.family]), MAX_THRESHOLD)
    return with_threshold(classifier, examples, held_out, max(classifier.svm.threshold, least))


def add_generated_negatives(
    examples: LabelledCrops,
    photos: Sequence[TrainingImage],
    negatives: Negatives,
    config: TrainingConfig,
    rng: np.random.Generator,
    counted: bool,
) -> None:
    """Add clutter, drawn solids, the photos' surroundings and, for a specific object, its drawn look-alikes."""
    for crop in negatives.clutter():
        examples.add(crop, False, counted=counted)
    if config.method == "learned":  # to edges alone, a drawn solid and a real one are the same
        for crop in negatives.solids(unlike=list(compress(examples.crops, examples.labels))):
            examples.add(crop, False, counted=counted)
    for photo, crop in surroundings(photos, rng):
        examples.add(crop, False, photo.fold_group, counted)
    if config.specific:
        for photo in spread(list(photos) * LOOK_ALIKES, LOOK_ALIKES):
            # Were they never mirrored, the side that a handle is on would tell them from the positives.
            crop = photo.region.mirrored if rng.integers(2) else photo.region
            examples.add(recolour(crop, rng), False, counted=counted)
            examples.add(lump_in_its_colours(photo, rng), False, counted=counted)
            if not config.has_exemplars:  # which tell proportions far better, and let a new view pass
                examples.add(warp_shape(crop, rng), False, counted=False)


def fit_classifier(
    examples: LabelledCrops, config: TrainingConfig, max_bytes: int | None, more_features: tuple[str, ...] = ()
) -> tuple[CropClassifier, Vector]:
    """A classifier calibrated on the counted examples, and (n,) every example's out-of-fold margin."""
    features = config.features + more_features
    rows = feature_rows(examples.crops, features)
    svm, held_out = kpca_svm.train(
        rows,
        examples.labels,
        examples.groups,
        blocks=[len(block) for block in examples.crops[0].blocks(features)],
        components=config.components or (PAPER_COMPONENTS if config.is_paper else None),
        per_side=config.is_paper,
        gamma=PAPER_GAMMA if config.is_paper else GAMMA,
        max_landmarks=None if max_bytes is None else max(max_bytes // rows.shape[1] - kpca_svm.OVERHEAD, 4),
        calibrate_on=examples.counted,
    )
    return CropClassifier(features, svm, _error_rates(examples, held_out > svm.threshold)), held_out


def margin_between_medians(examples: LabelledCrops, margins: Vector, share: float) -> float:
    """The margin that lies `share` of the way from the counted negatives' median to the positives'."""
    high, low = (np.median(margins[side]) for side in examples.counted_sides())
    return float(low + share * (high - low))


def with_threshold(
    classifier: CropClassifier, examples: LabelledCrops, held_out: Vector, threshold: float
) -> CropClassifier:
    """The classifier with another threshold, and the error rates of the (n,) out-of-fold margins at it."""
    svm = replace(classifier.svm, threshold=threshold)
    return replace(classifier, svm=svm, estimate=_error_rates(examples, held_out > threshold))


def _augment(photo: TrainingImage, photos: int, config: TrainingConfig) -> list[Crop]:
    """Data augmentation: the photo, its object if that is small, and their mirror images."""
    crops = [photo.whole]
    if not config.is_paper and not photo.is_close_up:
        crops.append(photo.region)
    gains_by_mirroring = not config.is_paper and config.family == "classical" and photos <= MIRRORED_UP_TO
    if gains_by_mirroring or photos < ALWAYS_MIRRORED_BELOW:
        crops += [crop.mirrored for crop in crops]
    return crops


def _error_rates(examples: LabelledCrops, accepted: Flags) -> CrossValidatedRates:
    hits, false_alarms = (accepted[side] for side in examples.counted_sides())
    return CrossValidatedRates.of(float(1 - hits.mean()), float(false_alarms.mean()), len(hits), len(false_alarms))
