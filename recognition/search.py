"""Find classes in a scene: cheap features everywhere, rich ones on the candidates, masks for what is accepted."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from recognition.boxes import areas, cut, grown, intersections
from recognition.class_model import ClassModel
from recognition.crops import Crop
from recognition.detection import ACCEPTED, Detection
from recognition.scene import Scene

SAME_OBJECT = 0.5  # share of the smaller box that two answers about one object have in common


def search(
    rgb: NDArray, models: Mapping[str, ClassModel], *, threshold: float = ACCEPTED, masks: bool = True
) -> list[Detection]:
    """Every object of these classes in the picture, best first; none if there is none.

    Args:
        rgb: the picture.
        models: by label. They share the picture's features.
        threshold: the least probability reported.
        masks: whether to cut out each object; without it a mask fills its box.
    """
    scene = Scene(rgb)
    found = [each for label, model in models.items() for each in _find(scene, label, model, threshold, masks)]
    return sorted(found, key=lambda detection: -detection.score)


def judge_whole(rgb: NDArray, models: Mapping[str, ClassModel]) -> dict[str, float]:
    """The probability of each class, taking the whole picture as one crop."""
    crop = Crop(Scene(rgb).rgb)
    return {label: float(model.whole([crop])[0]) for label, model in models.items()}


def _find(scene: Scene, label: str, model: ClassModel, threshold: float, masks: bool) -> list[Detection]:
    boxes = [grown(box, 0, scene.rgb.shape) for box in model.proposer.propose(scene)]
    scores = model.score_boxes(scene, boxes)
    found: list[Detection] = []
    for index in np.argsort(-scores):
        box, better = boxes[index], [detection.box for detection in found]
        repeats = intersections(box, better)[0] > SAME_OBJECT * np.minimum(areas(box), areas(better))
        if scores[index] < threshold or repeats.any():
            continue
        if masks:
            mask = model.proposer.outline(scene, box)
        else:
            mask = np.zeros(scene.rgb.shape[:2], bool)
            cut(mask, box)[:] = True
        found.append(Detection(label, float(scores[index]), box, mask, model.method))
    return found
