"""Training the two judges of a class: which features each reads, which crops it sees, and where it draws the line."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from recognition.classifiers import kpca_svm
from recognition.detector.model import METHODS, PRESETS, CropClassifier, DetectorErrorRates
from recognition.detector.training.impostors import recoloured, remoulded, reshaped
from recognition.detector.training.negatives import Negatives, spread, surroundings
from recognition.detector.training.samples import TrainingImage
from recognition.features.crop import LEARNED, Crop, feature_rows

PAPER_COMPONENTS = 20  # from each side, for each orientation map
RICH = ("texture", "outline", "shading", "parts")
GAMMA = 1.5
MIRRORED_UP_TO = 300  # photos; more hold enough variety as they are
IMPOSTORS = 24  # of each kind
# Supplied negatives are easier than the world's. So the threshold lies at least this far along the way from the
# negatives' median margin to the positives'.
UNSEEN_WORLD = {"classical": 0.68, "learned": 0.47}
# The SVM puts its training positives at margin 1 or more. Photos that are all alike, or a negative that holds the
# object after all, would push the threshold up towards that, where no new view reaches.
STRICTEST = 0.4


@dataclass(frozen=True)
class TrainingConfig:
    """The choices that fix a class model's form.

    Attributes:
        method: one of METHODS.
        preset: one of PRESETS.
        specific: one object and not a class, so colour counts.
        components: KPCA components; None for the preset's own number, which for the default is all.
    """

    method: str = "gabor"
    preset: str = "default"
    specific: bool = False
    components: int | None = None

    def __post_init__(self) -> None:
        for name, value, valid in (("method", self.method, METHODS), ("preset", self.preset, PRESETS)):
            if value not in valid:
                raise ValueError(f"There is no {name} {value!r} for KPCA+SVM. Choose from: {', '.join(valid)}.")
        if self.preset == "paper" and self.method == "learned":
            raise ValueError("The paper has no learned features. Drop --preset paper, or use --features classical.")

    @property
    def family(self) -> str:
        return "learned" if self.method == "learned" else "classical"

    @property
    def features(self) -> tuple[str, ...]:
        if self.preset == "paper":
            return (f"paper_{self.method}",)
        shape = LEARNED if self.method == "learned" else (self.method, *RICH)
        return (*shape, "colour") if self.specific else shape


@dataclass
class LabelledCrops:
    """Labelled crops. Those of one group are held out together, and `counted` ones make the estimate."""

    crops: list[Crop] = field(default_factory=list)
    labels: list[bool] = field(default_factory=list)
    groups: list[int] = field(default_factory=list)
    counted: list[bool] = field(default_factory=list)
    _numbers: dict[Hashable, int] = field(default_factory=dict)

    def add(self, crop: Crop, label: bool, group: Hashable = None, counted: bool = True) -> None:
        self.crops.append(crop)
        self.labels.append(label)
        self.groups.append(self._numbers.setdefault(id(crop) if group is None else group, len(self._numbers)))
        self.counted.append(counted)


def group_of(photo: TrainingImage) -> Hashable:
    return id(photo) if photo.group is None else ("named", photo.group)


def train_whole(
    photos: Sequence[TrainingImage],
    negatives: Negatives,
    recipe: TrainingConfig,
    rng: np.random.Generator,
    max_bytes: int | None = None,
) -> CropClassifier:
    """The judge of whole pictures."""
    examples, plain = LabelledCrops(), recipe.preset == "paper"
    for photo in photos:
        views = [photo.whole]
        if not plain and not photo.is_close_up:
            views.append(photo.region)
        if len(photos) < 3 or (not plain and recipe.family == "classical" and len(photos) <= MIRRORED_UP_TO):
            views += [view.mirrored for view in views]
        for view in views:
            examples.add(view, True, group_of(photo), counted=view is photo.whole)
    for photo in negatives.given:
        examples.add(photo.region if photo.is_marked else photo.whole, False, group_of(photo))

    trusted = negatives.are_enough
    if not plain or len(negatives.given) < 2:
        for photo in negatives.other_objects:
            examples.add(photo.region if photo.is_marked else photo.whole, False, group_of(photo))
        add_supplied(examples, photos, negatives, recipe, rng, counted=not trusted)
    # Drawn negatives differ from all photos in their spectra, so only real ones can teach what those say.
    spectral = trusted and not plain and recipe.family == "classical"
    judge, held_out = fit_judge(examples, recipe, max_bytes, ("spectrum",) * spectral)
    if plain:
        return with_threshold(judge, examples, held_out, 0.0)
    floor = -np.inf if trusted else min(part_way(examples, held_out, UNSEEN_WORLD[recipe.family]), STRICTEST)
    return with_threshold(judge, examples, held_out, max(judge.machine.threshold, floor))


def add_supplied(
    examples: LabelledCrops,
    photos: Sequence[TrainingImage],
    negatives: Negatives,
    recipe: TrainingConfig,
    rng: np.random.Generator,
    counted: bool,
) -> None:
    """Add the negatives that need no one's help: clutter, the photos' surroundings, and impostors."""
    for crop in negatives.clutter():
        examples.add(crop, False, counted=counted)
    if recipe.method == "learned":  # to edges alone, a drawn solid and a real one are the same
        for crop in negatives.solids(unlike=list(compress(examples.crops, examples.labels))):
            examples.add(crop, False, counted=counted)
    for index, crop in surroundings(photos, rng):
        examples.add(crop, False, group_of(photos[index]), counted)
    if recipe.specific:
        for photo in spread(list(photos) * IMPOSTORS, IMPOSTORS):
            examples.add(recoloured(photo.region, rng), False, counted=counted)
            examples.add(reshaped(photo, rng), False, counted=counted)
            examples.add(remoulded(photo.region, rng), False, counted=False)


def fit_judge(
    examples: LabelledCrops, recipe: TrainingConfig, max_bytes: int | None, more_features: tuple[str, ...] = ()
) -> tuple[CropClassifier, NDArray]:
    """A judge calibrated on the counted examples, and every example's held-out margin."""
    features = recipe.features + more_features
    rows, paper = feature_rows(examples.crops, features), recipe.preset == "paper"
    machine, held_out = kpca_svm.train(
        rows,
        examples.labels,
        examples.groups,
        blocks=[len(block) for block in examples.crops[0].blocks(features)],
        components=recipe.components or (PAPER_COMPONENTS if paper else None),
        per_side=paper,
        gamma=1.0 if paper else GAMMA,
        max_landmarks=None if max_bytes is None else max(max_bytes // rows.shape[1] - kpca_svm.OVERHEAD, 4),
        calibrate_on=examples.counted,
    )
    return CropClassifier(features, machine, _estimate(examples, held_out > machine.threshold)), held_out


def part_way(examples: LabelledCrops, margins: NDArray, share: float) -> float:
    """The margin that lies `share` of the way from the counted negatives' median to the positives'."""
    positive, counted = np.array(examples.labels), np.array(examples.counted)
    low, high = (np.median(margins[counted & side]) for side in (~positive, positive))
    return float(low + share * (high - low))


def with_threshold(
    judge: CropClassifier, examples: LabelledCrops, held_out: NDArray, threshold: float
) -> CropClassifier:
    machine = replace(judge.machine, threshold=threshold)
    return replace(judge, machine=machine, estimate=_estimate(examples, held_out > threshold))


def _estimate(examples: LabelledCrops, accepted: NDArray) -> DetectorErrorRates:
    positive, counted = np.array(examples.labels), np.array(examples.counted)
    hits, false_alarms = accepted[counted & positive], accepted[counted & ~positive]
    return DetectorErrorRates(float(1 - hits.mean()), float(false_alarms.mean()), len(hits), len(false_alarms))
