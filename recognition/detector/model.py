"""What is learned about a class from photos: how to judge a crop, and how to find candidates in a scene."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from recognition.classifiers.kpca_svm import KernelModel
from recognition.detector.heatmap import HeatmapProposer
from recognition.detector.pyramid import FeaturePyramid
from recognition.detector.sliding_window import WindowProposer
from recognition.features.crop import FEATURES, Crop, feature_rows

METHODS = ("gabor", "intensity", "learned")
PRESETS = ("default", "paper")


@dataclass(frozen=True)
class DetectorErrorRates:
    """Cross-validated error rates, over so many photos and negatives."""

    miss_rate: float
    false_positive_rate: float
    photos: int
    negatives: int

    @property
    def error(self) -> float:
        return (self.miss_rate + self.false_positive_rate) / 2


@dataclass(frozen=True, eq=False)
class CropClassifier:
    """KPCA+SVM on some of a crop's named features."""

    features: tuple[str, ...]
    machine: KernelModel
    estimate: DetectorErrorRates

    def __call__(self, crops: Sequence[Crop]) -> NDArray:
        """(n,) probability that each crop shows the object."""
        return self.machine.calibrate(self.margins(crops))

    def margins(self, crops: Sequence[Crop]) -> NDArray:
        return self.machine.margin(feature_rows(crops, self.features))

    def to_arrays(self) -> dict[str, NDArray]:
        own = {"features": np.array(self.features), "estimate": np.array(astuple(self.estimate))}
        return self.machine.to_arrays() | own

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Self:
        features = tuple(map(str, arrays["features"]))
        if unknown := set(features) - set(FEATURES):
            raise ValueError(f"This version does not know the features {sorted(unknown)}. Teach the object again.")
        miss, false_positive, photos, negatives = arrays["estimate"].tolist()
        estimate = DetectorErrorRates(miss, false_positive, int(photos), int(negatives))
        return cls(features, KernelModel.from_arrays(arrays), estimate)


@dataclass(frozen=True, eq=False)
class ClassModel:
    """A class, or a specific object too plain for SIFT. Scores are probabilities, accepted from one half.

    Attributes:
        method: one of METHODS.
        preset: one of PRESETS.
        whole: judges a picture as one crop, as the paper does.
        window: judges the candidates of a search. It has learned from look-alikes, and is stricter, because a scene
            offers thousands of chances to be wrong.
        proposer: finds those candidates.
    """

    method: str
    preset: str
    whole: CropClassifier
    window: CropClassifier
    proposer: WindowProposer | HeatmapProposer

    @property
    def estimate(self) -> DetectorErrorRates:
        """How well whole pictures are judged; `window.estimate` is that of a search's candidates."""
        return self.whole.estimate

    def score_whole(self, pictures: Sequence[NDArray]) -> NDArray:
        """(n,) probability that each picture shows the object."""
        return self.whole([Crop(FeaturePyramid(rgb).rgb) for rgb in pictures])

    def score_boxes(self, picture: NDArray | FeaturePyramid, boxes: ArrayLike) -> NDArray:
        """(n,) probability that the object fills each (x, y, width, height) box. Classes may share one Scene."""
        scene = picture if isinstance(picture, FeaturePyramid) else FeaturePyramid(picture)
        margins = self.window.margins([scene.crop(box) for box in np.reshape(boxes, (-1, 4))])
        if isinstance(self.proposer, HeatmapProposer):
            margins += self.proposer.support(scene, boxes)
        return self.window.machine.calibrate(margins)

    def to_arrays(self) -> dict[str, NDArray]:
        parts = {
            "whole": self.whole.to_arrays(),
            "window": self.window.to_arrays(),
            "proposer": {field.name: np.asarray(getattr(self.proposer, field.name)) for field in fields(self.proposer)},
        }
        named = {f"{part}.{key}": value for part, arrays in parts.items() for key, value in arrays.items()}
        return named | {"method": np.array(self.method), "preset": np.array(self.preset)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Self:
        whole, window, proposer = (
            {key.removeprefix(part): value for key, value in arrays.items() if key.startswith(part)}
            for part in ("whole.", "window.", "proposer.")
        )
        method, preset = str(arrays["method"]), str(arrays["preset"])
        kind = HeatmapProposer if method == "learned" else WindowProposer
        return cls(
            method, preset, CropClassifier.from_arrays(whole), CropClassifier.from_arrays(window), kind(**proposer)
        )
