"""A class's trained detector: a classifier of whole images, and a box proposer with its own classifier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from recognition.arrays import Rgb, Vector, under_prefix, with_prefix
from recognition.classifiers.kpca_svm import KernelModel
from recognition.detector.exemplars import Exemplars
from recognition.detector.heatmap import HeatmapProposer
from recognition.detector.pyramid import FeaturePyramid
from recognition.detector.sliding_window import WindowProposer
from recognition.error_rates import ErrorRates
from recognition.features.crop import FEATURES, Crop, feature_rows
from recognition.image.colour import is_grey

METHODS = ("gabor", "intensity", "learned")
PRESETS = ("default", "paper")

type Proposer = WindowProposer | HeatmapProposer


@dataclass(frozen=True)
class CrossValidatedRates(ErrorRates):
    """Out-of-fold error rates, with the numbers of photos and negatives that they were measured on."""

    photos: int
    negatives: int

    @classmethod
    def of(cls, miss_rate: float, false_positive_rate: float, photos: int, negatives: int) -> Self:
        """The rates, with their basis in words."""
        basis = f"cross-validation on {photos} pictures of it and {negatives} without it"
        return cls(miss_rate, false_positive_rate, basis, photos, negatives)


@dataclass(frozen=True, eq=False)
class CropClassifier:
    """KPCA+SVM on the named `features` of a crop."""

    features: tuple[str, ...]
    svm: KernelModel
    estimate: CrossValidatedRates

    def __call__(self, crops: Sequence[Crop]) -> Vector:
        """(n,) probability that each crop shows the object."""
        return self.svm.calibrate(self.margins(crops))

    def margins(self, crops: Sequence[Crop]) -> Vector:
        """(n,) the SVM's decision value for each crop."""
        return self.svm.margin(feature_rows(crops, self.features))

    def to_arrays(self) -> dict[str, NDArray]:
        """The stored form. Its keys are part of the library's format."""
        rates = self.estimate
        estimate = np.array([rates.miss_rate, rates.false_positive_rate, rates.photos, rates.negatives])
        return self.svm.to_arrays() | {"features": np.array(self.features), "estimate": estimate}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Self:
        """The inverse of `to_arrays`."""
        features = tuple(map(str, arrays["features"]))
        if unknown := set(features) - set(FEATURES):
            raise ValueError(f"This version does not know the features {sorted(unknown)}. Teach the object again.")
        miss_rate, false_positive_rate, photos, negatives = arrays["estimate"].tolist()
        estimate = CrossValidatedRates.of(miss_rate, false_positive_rate, int(photos), int(negatives))
        return cls(features, KernelModel.from_arrays(arrays), estimate)


@dataclass(frozen=True, eq=False)
class ClassModel:
    """A class, or a specific object too plain for SIFT. Scores are probabilities, accepted from one half.

    Attributes:
        method: One of METHODS.
        preset: One of PRESETS.
        whole: Classifies an image as one crop, as the paper does.
        window: Classifies the proposals. It has learned from hard negatives, and is stricter, because an image offers
            thousands of chances to be wrong.
        proposer: Proposes boxes, and segments those that are accepted.
        exemplars: For a specific object taught from photos, the views that a box must match.
    """

    method: str
    preset: str
    whole: CropClassifier
    window: CropClassifier
    proposer: Proposer
    exemplars: Exemplars | None = None

    @property
    def estimate(self) -> CrossValidatedRates:
        """The error rates on whole images; `window.estimate` has those on proposals."""
        return self.whole.estimate

    def score_whole(self, images: Sequence[Rgb]) -> Vector:
        """(n,) the `whole` classifier's probability that each image shows the object."""
        return self.whole([Crop(FeaturePyramid(rgb).rgb) for rgb in images])

    def score_boxes(self, image: Rgb | FeaturePyramid, boxes: ArrayLike) -> Vector:
        """(n,) probability that the object fills each of (n, 4) boxes. Classes may share one `FeaturePyramid`."""
        pyramid = image if isinstance(image, FeaturePyramid) else FeaturePyramid(image)
        if self.exemplars:
            return np.array([self._verify(self.exemplars, pyramid, box) for box in np.reshape(boxes, (-1, 4))])
        return self.classify_boxes(pyramid, boxes)

    def classify_boxes(self, pyramid: FeaturePyramid, boxes: ArrayLike) -> Vector:
        """(n,) as `score_boxes`, but by the `window` classifier alone, without the exemplars."""
        margins = self.window.margins([pyramid.crop(box) for box in np.reshape(boxes, (-1, 4))])
        if isinstance(self.proposer, HeatmapProposer) and self.proposer.margin_weight:
            margins += self.proposer.context_margins(pyramid, boxes)
        return self.window.svm.calibrate(margins)

    def _verify(self, exemplars: Exemplars, pyramid: FeaturePyramid, box: ArrayLike) -> float:
        instance = pyramid.instance(box)
        margin = self.window.margins([pyramid.crop(instance.box)])[0] - self.window.svm.threshold
        return exemplars.probability(instance.body, margin, in_colour=not is_grey(pyramid.rgb))

    def to_arrays(self) -> dict[str, NDArray]:
        """The stored form. Its keys are part of the library's format."""
        return {
            **with_prefix("whole", self.whole.to_arrays()),
            **with_prefix("window", self.window.to_arrays()),
            **with_prefix("proposer", self.proposer.to_arrays()),
            **with_prefix("exemplars", self.exemplars.to_arrays() if self.exemplars else {}),
            "method": np.array(self.method),
            "preset": np.array(self.preset),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Self:
        """The inverse of `to_arrays`."""
        method = str(arrays["method"])
        proposer = HeatmapProposer if method == "learned" else WindowProposer
        exemplars = under_prefix("exemplars", arrays)
        return cls(
            method,
            str(arrays["preset"]),
            CropClassifier.from_arrays(under_prefix("whole", arrays)),
            CropClassifier.from_arrays(under_prefix("window", arrays)),
            proposer.from_arrays(under_prefix("proposer", arrays)),
            Exemplars.from_arrays(exemplars) if exemplars else None,
        )
