"""Object classes, by KPCA+SVM (Mansur and Kuno's Methods 2 and 3)."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from recognition.arrays import Rgb
from recognition.detection import ACCEPTED, Detection, Score
from recognition.detector.detect import judge_whole, search
from recognition.detector.model import ClassModel
from recognition.detector.pyramid import FeaturePyramid
from recognition.image.boxes import frame
from recognition.recogniser import Recogniser
from recognition.tabletop import Tabletop
from recognition.tabletop.classifier import classify_segments


class ClassMethod:
    """A `Method`: a detector in colour images, and a classifier of shape and appearance on a table."""

    def __init__(self, recognisers: Mapping[str, Recogniser]) -> None:
        self._image_models = {name: each.photos for name, each in recognisers.items() if each.photos}
        self._segment_models = {name: each.segments for name, each in recognisers.items() if each.segments}
        # What was learned from renders of the same meshes has nothing to add to the classifier of segments.
        self._crop_models = {
            name: each.photos
            for name, each in recognisers.items()
            if each.photos and (each.added_photos or not each.segments)
        }
        self.names: Collection[str] = self._image_models.keys() | self._segment_models.keys()

    def detect(self, rgb: Rgb, names: Sequence[str]) -> list[Detection]:
        models = _among(self._image_models, names)
        return search(rgb, models) if models else []

    def classify(self, rgb: Rgb, names: Sequence[str], rivals: bool) -> list[Detection]:
        models = _among(self._image_models, names)
        everything = np.ones(rgb.shape[:2], bool)
        return [
            Detection(name, probability, frame(rgb), everything, models[name].method)
            for name, probability in judge_whole(rgb, models).items()
            if probability >= ACCEPTED
        ]

    def score_segments(self, table: Tabletop, names: Sequence[str]) -> dict[str, list[Score]]:
        """The meshes and the photos may show different members of a class, so the higher score counts."""
        scores = classify_segments(_among(self._segment_models, names), table)
        for name, by_photos in _score_crops(_among(self._crop_models, names), table).items():
            scores[name] = list(map(max, by_photos, scores.get(name, by_photos), strict=True))
        return scores

    def detect_unsegmented(self, table: Tabletop, names: Sequence[str]) -> list[Detection]:
        """None: the colour detector has far more false positives than the classifier of segments."""
        return []


def _score_crops(models: Mapping[str, ClassModel], table: Tabletop) -> dict[str, list[Score]]:
    """Each segment's score from the colour image within its box."""
    if not models:
        return {}
    pyramid = FeaturePyramid(table.rgb)
    boxes = [segment.box for segment in table.segments]
    return {
        name: [Score(float(probability), model.method) for probability in model.score_boxes(pyramid, boxes)]
        for name, model in models.items()
    }


def _among[Model](models: Mapping[str, Model], names: Sequence[str]) -> dict[str, Model]:
    return {name: models[name] for name in names if name in models}
