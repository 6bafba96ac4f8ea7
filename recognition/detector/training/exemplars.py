"""Collecting a plain specific object's exemplars from its teaching photos."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from recognition.detection import ACCEPTED
from recognition.detector.detect import instance_candidates
from recognition.detector.exemplars import Exemplars
from recognition.detector.model import ClassModel
from recognition.detector.pyramid import FeaturePyramid
from recognition.detector.training.samples import TrainingImage
from recognition.features.silhouette import SymmetricBody
from recognition.image.boxes import box_iou
from recognition.image.colour import is_grey

ON_THE_OBJECT = 0.5  # IoU of a candidate with the photo's object


def with_exemplars(model: ClassModel, photos: Sequence[TrainingImage]) -> tuple[ClassModel, list[int]]:
    """The model with its exemplars, and the indices of the photos in which the detector proposes no box for it.

    An exemplar is the body just as the detector will segment it, so the object is accepted in its own photos. The
    model's miss rate becomes that of each photo against the exemplars of the others, if that is higher.
    """
    bodies, unseen = [], []
    for index, photo in enumerate(photos):
        pyramid = FeaturePyramid(photo.rgb)
        instances = [pyramid.instance(box) for box in instance_candidates(pyramid, model)]
        ious = box_iou([instance.box for instance in instances], photo.bounds)[:, 0]
        if ious.max() >= ON_THE_OBJECT:
            bodies.append(instances[ious.argmax()].body)
        else:
            bodies.append(pyramid.instance(photo.bounds).body)
            unseen.append(index)
    in_colour = not all(is_grey(photo.rgb) for photo in photos)
    estimate = replace(model.estimate, miss_rate=max(model.estimate.miss_rate, _leave_one_out(bodies, in_colour)))
    whole = replace(model.whole, estimate=estimate)
    return replace(model, whole=whole, exemplars=Exemplars.of(bodies, in_colour)), unseen


def _leave_one_out(bodies: list[SymmetricBody], in_colour: bool) -> float:
    """The share of the views that the others' exemplars refuse."""
    if len(bodies) == 1:
        return 1.0
    rest = (Exemplars.of(bodies[:index] + bodies[index + 1 :], in_colour) for index in range(len(bodies)))
    return float(np.mean([others.probability(body, 0.0) < ACCEPTED for others, body in zip(rest, bodies, strict=True)]))
