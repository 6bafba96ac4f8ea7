"""Two-stage detection in a colour image: propose boxes from cheap features, classify their crops, then segment."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from recognition.arrays import Rgb
from recognition.detection import ACCEPTED, Detection, box_of
from recognition.detector.model import ClassModel
from recognition.detector.pyramid import FeaturePyramid
from recognition.features.crop import Crop
from recognition.image.boxes import cut, overlaps, pad_box
from recognition.image.checks import check_picture
from recognition.image.grabcut import CRISP, edge_support

SAME_OBJECT = 0.5  # share of the smaller box that two detections of one object have in common
SECOND_CHANCE = 0.3  # of the threshold; a proposal this good may pass once its box is refined


def search(rgb: Rgb, models: Mapping[str, ClassModel], *, threshold: float = ACCEPTED) -> list[Detection]:
    """Every object of these classes in the image, best first.

    Args:
        rgb: (h, w, 3) uint8.
        models: By label. They share the image's features.
        threshold: The least probability reported.
    """
    pyramid = FeaturePyramid(rgb)
    found = [each for label, model in models.items() for each in _detect(pyramid, label, model, threshold)]
    return sorted(found, key=lambda detection: -detection.score)


def judge_whole(rgb: Rgb, models: Mapping[str, ClassModel]) -> dict[str, float]:
    """Image classification: the probability of each class, taking the whole (h, w, 3) image as one crop."""
    check_picture(rgb)
    crop = Crop(rgb)
    return {label: float(model.whole([crop])[0]) for label, model in models.items()}


def _detect(pyramid: FeaturePyramid, label: str, model: ClassModel, threshold: float) -> list[Detection]:
    boxes = [pad_box(box, 0, pyramid.rgb.shape) for box in model.proposer.propose(pyramid)]
    scores = model.score_boxes(pyramid, boxes)
    kept: list[Detection] = []
    for index in np.argsort(-scores):
        box, score = boxes[index], float(scores[index])
        if score < SECOND_CHANCE * threshold:
            break
        if not overlaps(box, [better.box for better in kept], SAME_OBJECT).any():
            rough = Detection(label, score, box, model.proposer.segment(pyramid, box), model.method)
            kept.append(_refine_box(pyramid, model, rough))
    return [detection for detection in kept if detection.score >= threshold]


def _refine_box(pyramid: FeaturePyramid, model: ClassModel, rough: Detection) -> Detection:
    """The detection in its mask's own box, if that mask is crisp and still holds the object, not just its label."""
    box = box_of(rough.mask)
    if edge_support(pyramid.rgb, rough.mask) > CRISP:
        score = float(model.score_boxes(pyramid, box)[0])
        if score >= min(rough.score, ACCEPTED):
            return replace(rough, box=box, score=score)
    inside = np.zeros_like(rough.mask)
    cut(inside, rough.box)[:] = cut(rough.mask, rough.box)
    return replace(rough, mask=inside) if inside.any() else replace(rough, box=box)
