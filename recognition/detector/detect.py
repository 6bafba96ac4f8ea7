"""Find classes in a scene: cheap features everywhere, rich ones on the candidates, masks for what is accepted."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from recognition.detection import ACCEPTED, Detection, box_of
from recognition.detector.model import ClassModel
from recognition.detector.pyramid import FeaturePyramid
from recognition.features.crop import Crop
from recognition.image.boxes import areas, cut, intersections, pad_box
from recognition.image.grabcut import CRISP, edge_support

SAME_OBJECT = 0.5  # share of the smaller box that two answers about one object have in common
SECOND_CHANCE = 0.3  # of the threshold; a candidate this good may pass once its box fits better


def search(rgb: NDArray, models: Mapping[str, ClassModel], *, threshold: float = ACCEPTED) -> list[Detection]:
    """Every object of these classes in the picture, best first; none if there is none.

    Args:
        rgb: the picture.
        models: by label. They share the picture's features.
        threshold: the least probability reported.
    """
    scene = FeaturePyramid(rgb)
    found = [each for label, model in models.items() for each in _find(scene, label, model, threshold)]
    return sorted(found, key=lambda detection: -detection.score)


def judge_whole(rgb: NDArray, models: Mapping[str, ClassModel]) -> dict[str, float]:
    """The probability of each class, taking the whole picture as one crop."""
    crop = Crop(FeaturePyramid(rgb).rgb)
    return {label: float(model.whole([crop])[0]) for label, model in models.items()}


def _find(scene: FeaturePyramid, label: str, model: ClassModel, threshold: float) -> list[Detection]:
    boxes = [pad_box(box, 0, scene.rgb.shape) for box in model.proposer.propose(scene)]
    scores = model.score_boxes(scene, boxes)
    examined: list[Detection] = []
    for index in np.argsort(-scores):
        box, better = boxes[index], [detection.box for detection in examined]
        repeats = intersections(box, better)[0] > SAME_OBJECT * np.minimum(areas(box), areas(better))
        if scores[index] >= SECOND_CHANCE * threshold and not repeats.any():
            mask = model.proposer.outline(scene, box)
            examined.append(_refitted(scene, model, Detection(label, float(scores[index]), box, mask, model.method)))
    return [detection for detection in examined if detection.score >= threshold]


def _refitted(scene: FeaturePyramid, model: ClassModel, rough: Detection) -> Detection:
    """The detection in its mask's own box, if that outline is crisp and still holds the object, not just its label."""
    box = box_of(rough.mask)
    if edge_support(scene.rgb, rough.mask) > CRISP:
        score = float(model.score_boxes(scene, box)[0])
        if score >= min(rough.score, ACCEPTED):
            return replace(rough, box=box, score=score)
    inside = np.zeros_like(rough.mask)
    cut(inside, rough.box)[:] = cut(rough.mask, rough.box)
    return replace(rough, mask=inside) if inside.any() else replace(rough, box=box)
