"""Hard-negative mining: the proposer runs on labelled scenes, and its false positives train the window classifier."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recognition.arrays import Vector
from recognition.detection import Box
from recognition.detector.heatmap import HeatmapProposer
from recognition.detector.model import CropClassifier, Proposer
from recognition.detector.pyramid import FeaturePyramid
from recognition.detector.training import copy_paste
from recognition.detector.training.copy_paste import LabelledScene
from recognition.detector.training.fit import (
    MAX_THRESHOLD,
    LabelledCrops,
    TrainingConfig,
    add_generated_negatives,
    fit_classifier,
    margin_between_medians,
    with_threshold,
)
from recognition.detector.training.negatives import ENOUGH, Negatives, spread
from recognition.detector.training.proposers import fit_heatmap_proposer, fit_window_proposer
from recognition.detector.training.samples import TrainingImage
from recognition.features.crop import Crop
from recognition.image.boxes import areas, box_iou, intersections

PASTED = 8  # copies of the object in a composite
DISTRACTORS = 5  # other objects in it
NEGATIVE_IOU = 0.3  # with the object, below which a proposal is a false positive
POSITIVE_IOU = 0.6  # and above which it is a positive
PART = 0.2  # share of a proposal that lies on the object, from which it shows a part of it
JITTER = 0.05  # σ, of a box's size; proposals are never exact
AUGMENTED_BELOW = 100  # photos; more hold enough variety as they are
HARD_QUANTILE = 0.99  # of the negatives' out-of-fold margins, that the threshold must pass
HEATMAP_NEGATIVES = 100  # of the given ones; their patches only have to show what the background is like

# Least thresholds, as margins. Without real negatives, rooms hold edges more like the object's than any composite's.
WITHOUT_NEGATIVES = 0.35
BROAD_CLASS, BROAD_WITHOUT_NEGATIVES = 15, 0.55  # a class of this many photos resembles still more of a room
FOR_AN_INSTANCE = 0.2  # others of a specific object's kind are nearer to it than any negative

# Set on real rooms, as composites are too easy to fit them on.
HEATMAP_SLOPE = 10.0  # log-odds per unit of the heatmap
HEATMAP_WEIGHT, HEATMAP_WEIGHT_ALONE = 4.0, 10.0  # margin per unit of it: if the SVM saw real negatives, and if not


class MiningBudget(NamedTuple):
    """How many scenes of each kind to mine, and how strict to be."""

    composites: int
    empty: int  # scenes without the object: the user's negatives, or else clutter
    photos: int  # teaching photos that have surroundings
    strictness: float  # the threshold's least share of the way from the negatives' median margin to the positives'


BUDGETS = {"classical": MiningBudget(8, 16, 8, 0.8), "learned": MiningBudget(4, 2, 2, 0.77)}


def train_detector(
    photos: Sequence[TrainingImage],
    negatives: Negatives,
    config: TrainingConfig,
    rng: np.random.Generator,
    max_bytes: int,
) -> tuple[Proposer, CropClassifier]:
    """A box proposer, and the classifier of its proposals, whose arrays take about `max_bytes` at most."""
    budget = BUDGETS[config.family]
    composites = _composites(photos, negatives, budget.composites, rng)
    scenes = composites + _real_scenes(photos, negatives, budget, rng)
    examples = _positives(photos, composites, config, rng)
    given = [(photo, photo.marked_or_whole) for photo in negatives.given]
    given += [(photo, photo.region) for photo in negatives.other_objects]

    proposer: Proposer
    if config.method == "learned":
        background = negatives.clutter() + negatives.solids(unlike=examples.crops)
        background += [crop for _, crop in spread(given, HEATMAP_NEGATIVES)]
        proposer = fit_heatmap_proposer(photos, scenes, background, _heatmap_weight(config, negatives))
    else:
        proposer = fit_window_proposer(examples.crops, scenes, rng)

    for scene in scenes:
        _add_proposals(examples, scene, proposer, photos)
    for photo, crop in given:
        examples.add(crop, False, photo.fold_group)
    add_generated_negatives(examples, photos, negatives, config, rng, counted=True)

    classifier, held_out = fit_classifier(examples, config, max_bytes)
    if isinstance(proposer, HeatmapProposer) and proposer.margin_weight:
        return proposer, _calibrate_with_heatmap(classifier, examples, held_out, scenes, proposer)
    hardest = float(np.quantile(held_out[~np.array(examples.labels)], HARD_QUANTILE))
    fitted = max(classifier.svm.threshold, hardest, margin_between_medians(examples, held_out, budget.strictness))
    threshold = max(min(fitted, MAX_THRESHOLD), _least_threshold(len(photos), negatives, config))
    return proposer, with_threshold(classifier, examples, held_out, threshold)


def _least_threshold(photos: int, negatives: Negatives, config: TrainingConfig) -> float:
    if config.family == "classical" and not negatives.are_enough:
        is_broad = photos >= BROAD_CLASS and not config.specific and len(negatives.others) < ENOUGH
        return BROAD_WITHOUT_NEGATIVES if is_broad else WITHOUT_NEGATIVES
    return FOR_AN_INSTANCE if config.specific else -np.inf


def _heatmap_weight(config: TrainingConfig, negatives: Negatives) -> float:
    if config.specific:  # the heatmap cannot tell it from others of its kind
        return 0.0
    return HEATMAP_WEIGHT if negatives.given or negatives.others else HEATMAP_WEIGHT_ALONE


def _calibrate_with_heatmap(
    classifier: CropClassifier,
    examples: LabelledCrops,
    held_out: Vector,
    scenes: Sequence[LabelledScene],
    proposer: HeatmapProposer,
) -> CropClassifier:
    """The classifier for margins that have the heatmap's added, as those of the scenes' crops do."""
    context: dict[Crop, float] = {}
    for scene in scenes:
        crops = scene.pyramid.crops
        context |= zip(crops.values(), proposer.context_margins(scene.pyramid, list(crops)), strict=True)
    margins = held_out + [context.get(crop, 0) for crop in examples.crops]
    svm = replace(classifier.svm, slope=HEATMAP_SLOPE / proposer.margin_weight)
    return with_threshold(replace(classifier, svm=svm), examples, margins, 0.0)


def _composites(
    photos: Sequence[TrainingImage], negatives: Negatives, count: int, rng: np.random.Generator
) -> list[LabelledScene]:
    others = negatives.other_objects + [photo for photo in negatives.given if photo.is_marked]
    scenes = []
    for chosen in np.resize(rng.permutation(len(photos)), (count, PASTED)):
        backdrop = negatives.backdrop(rng, copy_paste.SIZE)
        distractors = [others[index] for index in rng.permutation(len(others))[:DISTRACTORS]]
        scenes.append(copy_paste.composite(backdrop, photos, chosen.tolist(), distractors, rng))
    return scenes


def _real_scenes(
    photos: Sequence[TrainingImage], negatives: Negatives, budget: MiningBudget, rng: np.random.Generator
) -> list[LabelledScene]:
    empty = [photo.rgb for photo in spread(negatives.given, budget.empty)]
    empty += [negatives.backdrop(rng, copy_paste.SIZE) for _ in range(budget.empty // 2 - len(empty))]
    scenes = [LabelledScene(FeaturePyramid(rgb), np.zeros(rgb.shape[:2], bool)) for rgb in empty]
    with_surroundings = [(index, photo) for index, photo in enumerate(photos) if not photo.is_close_up]
    for index, photo in spread(with_surroundings, budget.photos):
        scenes.append(LabelledScene(FeaturePyramid(photo.rgb), photo.outline, [photo.bounds], [index]))
    return scenes


def _positives(
    photos: Sequence[TrainingImage],
    composites: Sequence[LabelledScene],
    config: TrainingConfig,
    rng: np.random.Generator,
) -> LabelledCrops:
    examples = LabelledCrops()
    for photo in photos:
        examples.add(photo.region, True, photo.fold_group)
        if config.family == "classical" and len(photos) < AUGMENTED_BELOW:
            loose = Crop.around(photo.rgb, _jitter(photo.bounds, rng))
            examples.add(loose.mirrored, True, photo.fold_group, counted=False)
    for scene in composites:
        for box, source in zip(scene.boxes, scene.sources, strict=True):
            examples.add(scene.pyramid.crop(_jitter(box, rng)), True, photos[source].fold_group)
    return examples


def _add_proposals(
    examples: LabelledCrops, scene: LabelledScene, proposer: Proposer, photos: Sequence[TrainingImage]
) -> None:
    """Label what the proposer finds. Its false positives are the hard negatives."""
    for box in proposer.propose(scene.pyramid):
        ious = box_iou(box, scene.boxes)[0]
        if ious.max(initial=0) > POSITIVE_IOU:
            source = photos[scene.sources[ious.argmax()]]
            examples.add(scene.pyramid.crop(box), True, source.fold_group, counted=False)
            continue
        # Learned features know a part of an object for what it is, and teaching them otherwise does harm.
        is_part = isinstance(proposer, HeatmapProposer) and (intersections(box, scene.boxes) > PART * areas(box)).any()
        if ious.max(initial=0) < NEGATIVE_IOU and not is_part:
            examples.add(scene.pyramid.crop(box), False, id(scene))


def _jitter(box: Box, rng: np.random.Generator) -> Vector:
    corner, size = np.array(box[:2]), np.array(box[2:])
    new_size = size * np.exp(rng.normal(0, JITTER, 2))
    new_corner = corner + (size - new_size) / 2 + size * rng.normal(0, JITTER, 2)
    return np.concatenate([new_corner, new_size])
