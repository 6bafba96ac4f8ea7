"""Two-stage detection in a colour image: propose boxes from cheap features, classify their crops, then segment."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from recognition.arrays import Rgb
from recognition.detection import ACCEPTED, Box, Detection, box_of, one_per_region
from recognition.detector.model import ClassModel
from recognition.detector.pyramid import FeaturePyramid
from recognition.features.crop import Crop
from recognition.image.boxes import cut, overlaps, pad_box
from recognition.image.grabcut import CRISP, edge_support

SAME_OBJECT = 0.5  # share of the smaller box that two detections of one object have in common
SECOND_CHANCE = 0.3  # of the threshold; a proposal this good may pass once its box is refined
ALWAYS_VERIFIED = 2  # proposals for a specific object that meet its exemplars, however the classifier scores them


def search(rgb: Rgb, models: Mapping[str, ClassModel], *, threshold: float = ACCEPTED) -> list[Detection]:
    """Every object of these classes in the image, best first.

    Args:
        rgb: (h, w, 3) uint8.
        models: By label. They share the image's features.
        threshold: The least probability reported.
    """
    pyramid = FeaturePyramid(rgb)
    found = []
    for label, model in models.items():
        detect = _detect_instance if model.exemplars else _detect_class
        found += detect(pyramid, label, model, threshold)
    return sorted(found, key=lambda detection: -detection.score)


def judge_whole(rgb: Rgb, models: Mapping[str, ClassModel]) -> dict[str, float]:
    """Image classification: the probability of each class, taking the whole (h, w, 3) image as one crop."""
    pyramid = FeaturePyramid(rgb)
    crop = Crop(rgb)
    probabilities = {}
    for label, model in models.items():
        if model.exemplars:  # its profile counts, so it has to be segmented all the same
            probabilities[label] = float(model.score_boxes(pyramid, instance_candidates(pyramid, model)).max())
        else:
            probabilities[label] = float(model.whole([crop])[0])
    return probabilities


def instance_candidates(pyramid: FeaturePyramid, model: ClassModel) -> list[Box]:
    """The boxes to verify against a specific object's exemplars: the salient object's, and the best proposals."""
    kept: list[Box] = []
    for box, score in _ranked_proposals(pyramid, model):
        is_promising = score >= SECOND_CHANCE * ACCEPTED or len(kept) < ALWAYS_VERIFIED
        if is_promising and not overlaps(box, kept, SAME_OBJECT).any():
            kept.append(box)
    return [pyramid.salient_box, *kept]


def _ranked_proposals(pyramid: FeaturePyramid, model: ClassModel) -> list[tuple[Box, float]]:
    boxes = [pad_box(box, 0, pyramid.rgb.shape) for box in model.proposer.propose(pyramid)]
    scores = model.classify_boxes(pyramid, boxes)
    return [(boxes[index], float(scores[index])) for index in np.argsort(-scores)]


def _detect_instance(pyramid: FeaturePyramid, label: str, model: ClassModel, threshold: float) -> list[Detection]:
    boxes = instance_candidates(pyramid, model)
    found = []
    for box, score in zip(boxes, model.score_boxes(pyramid, boxes), strict=True):
        instance = pyramid.instance(box)
        if score >= threshold:
            found.append(Detection(label, float(score), instance.box, instance.mask, model.method))
    return one_per_region(sorted(found, key=lambda detection: -detection.score))


def _detect_class(pyramid: FeaturePyramid, label: str, model: ClassModel, threshold: float) -> list[Detection]:
    kept: list[Detection] = []
    for box, score in _ranked_proposals(pyramid, model):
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
