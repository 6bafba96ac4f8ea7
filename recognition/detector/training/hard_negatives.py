"""Training a class's search: practise on scenes whose answer is known, and learn from what it gets wrong."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recognition.detector.heatmap import HeatmapProposer
from recognition.detector.model import CropClassifier
from recognition.detector.pyramid import FeaturePyramid
from recognition.detector.sliding_window import WindowProposer
from recognition.detector.training import copy_paste
from recognition.detector.training.copy_paste import LabelledScene
from recognition.detector.training.fit import (
    STRICTEST,
    LabelledCrops,
    TrainingConfig,
    add_supplied,
    fit_judge,
    group_of,
    part_way,
    with_threshold,
)
from recognition.detector.training.negatives import ENOUGH, Negatives, spread
from recognition.detector.training.samples import TrainingImage
from recognition.features.crop import Crop
from recognition.image.boxes import areas, box_iou, intersections

PASTED = 8  # copies of the object in a collage
DECOYS = 5
WRONG = 0.3  # IoU with the object, below which a candidate is a mistake
RIGHT = 0.6  # and above which it is an example
JITTER = 0.05  # of a box's size; candidates are never exact
HARD_QUANTILE = 0.99  # of the negatives' held-out margins, that the threshold must pass
# Without real negatives, rooms hold edges more like the object's than any that practice offered.
UNPRACTISED = 0.35
BROAD, UNPRACTISED_BROAD = 15, 0.55  # a class of this many photos resembles still more of a room
LEAST_FOR_ONE = 0.2  # margin; others of a specific object's kind are nearer to it than any negative
GIVEN_TO_HEAT = 100  # negatives; their patches only have to show what the background is like
ROOM_SLOPE = 10.0  # log-odds per unit of heat in real rooms; practice scenes are too easy to fit it on


class MiningBudget(NamedTuple):
    """How many scenes of each kind to practise on, and how strict to be."""

    collages: int
    empty: int  # scenes without the object: the user's negatives, or else clutter
    photos: int  # teaching photos that have surroundings
    strictness: float  # the threshold's least share of the way from the negatives' median margin to the positives'


EFFORTS = {"classical": MiningBudget(8, 16, 8, 0.8), "learned": MiningBudget(4, 2, 2, 0.77)}


def train_search(
    photos: Sequence[TrainingImage],
    negatives: Negatives,
    recipe: TrainingConfig,
    rng: np.random.Generator,
    max_bytes: int,
) -> tuple[WindowProposer | HeatmapProposer, CropClassifier]:
    """A proposer of candidates, and their judge."""
    effort = EFFORTS[recipe.family]
    collages = _collages(photos, negatives, effort.collages, rng)
    practices = collages + _real_scenes(photos, negatives, effort, rng)
    examples = _positives(photos, collages, recipe, rng)
    given = [(photo, photo.region if photo.is_marked else photo.whole) for photo in negatives.given]
    given += [(photo, photo.region) for photo in negatives.other_objects]
    proposer: WindowProposer | HeatmapProposer
    if recipe.method == "learned":
        unlike = negatives.clutter() + negatives.solids(unlike=examples.crops)
        unlike += [crop for _, crop in spread(given, GIVEN_TO_HEAT)]
        proposer = HeatmapProposer.fit(photos, practices, unlike, _trust(recipe, negatives))
    else:
        proposer = WindowProposer.fit(examples.crops, practices, rng)

    for practice in practices:
        _add_candidates(examples, practice, proposer, photos)
    for photo, crop in given:
        examples.add(crop, False, group_of(photo))
    add_supplied(examples, photos, negatives, recipe, rng, counted=True)

    judge, held_out = fit_judge(examples, recipe, max_bytes)
    if isinstance(proposer, HeatmapProposer) and proposer.trust:
        return proposer, _beside_heat(judge, examples, held_out, practices, proposer)
    hardest = float(np.quantile(held_out[~np.array(examples.labels)], HARD_QUANTILE))
    threshold = max(judge.machine.threshold, hardest, part_way(examples, held_out, effort.strictness))
    threshold = min(max(threshold, LEAST_FOR_ONE if recipe.specific else -np.inf), STRICTEST)
    if recipe.family == "classical" and not negatives.are_enough:
        is_broad = len(photos) >= BROAD and not recipe.specific and len(negatives.others) < ENOUGH
        threshold = max(threshold, UNPRACTISED_BROAD if is_broad else UNPRACTISED)
    return proposer, with_threshold(judge, examples, held_out, threshold)


def _trust(recipe: TrainingConfig, negatives: Negatives) -> float:
    """Heat cannot tell a specific object from its class, and a judge that has seen no real negatives knows little."""
    if recipe.specific:
        return 0.0
    return 4.0 if negatives.given or negatives.others else 10.0


def _beside_heat(
    judge: CropClassifier,
    examples: LabelledCrops,
    held_out: np.ndarray,
    practices: Sequence[LabelledScene],
    heat: HeatmapProposer,
) -> CropClassifier:
    """The judge for margins that have the heat's support added, as those of the practice scenes' crops do."""
    supports = {
        id(crop): support
        for scene in (practice.scene for practice in practices)
        for crop, support in zip(scene.crops.values(), heat.support(scene, list(scene.crops)), strict=True)
    }
    sums = held_out + [supports.get(id(crop), 0) for crop in examples.crops]
    machine = replace(judge.machine, slope=ROOM_SLOPE / float(heat.trust))
    return with_threshold(replace(judge, machine=machine), examples, sums, 0.0)


def _collages(
    photos: Sequence[TrainingImage], negatives: Negatives, count: int, rng: np.random.Generator
) -> list[LabelledScene]:
    order = np.resize(rng.permutation(len(photos)), (count, PASTED))
    others = negatives.other_objects + [photo for photo in negatives.given if photo.is_marked]
    return [
        copy_paste.collage(
            negatives.backdrop(rng, copy_paste.SIZE),
            photos,
            chosen.tolist(),
            [others[index] for index in rng.permutation(len(others))[:DECOYS]],
            rng,
        )
        for chosen in order
    ]


def _real_scenes(
    photos: Sequence[TrainingImage], negatives: Negatives, effort: MiningBudget, rng: np.random.Generator
) -> list[LabelledScene]:
    empty = [photo.rgb for photo in spread(negatives.given, effort.empty)]
    empty += [negatives.backdrop(rng, copy_paste.SIZE) for _ in range(effort.empty // 2 - len(empty))]
    roomy = spread([index for index, photo in enumerate(photos) if not photo.is_close_up], effort.photos)
    return [
        *(LabelledScene(FeaturePyramid(rgb), np.zeros(rgb.shape[:2], bool)) for rgb in empty),
        *(LabelledScene(FeaturePyramid(photos[i].rgb), photos[i].outline, [photos[i].bounds], [i]) for i in roomy),
    ]


def _positives(
    photos: Sequence[TrainingImage], collages: Sequence[LabelledScene], recipe: TrainingConfig, rng: np.random.Generator
) -> LabelledCrops:
    examples = LabelledCrops()
    for photo in photos:
        examples.add(photo.region, True, group_of(photo))
        if recipe.family == "classical" and len(photos) < 100:
            loose = Crop.around(photo.rgb, _jittered(photo.bounds, rng))
            examples.add(loose.mirrored, True, group_of(photo), counted=False)
    for practice in collages:
        for box, source in zip(practice.boxes, practice.sources, strict=True):
            examples.add(practice.scene.crop(_jittered(box, rng)), True, group_of(photos[source]))
    return examples


def _add_candidates(
    examples: LabelledCrops,
    practice: LabelledScene,
    proposer: WindowProposer | HeatmapProposer,
    photos: Sequence[TrainingImage],
) -> None:
    """Label what the proposer finds. Its mistakes are the hard negatives."""
    for box in proposer.propose(practice.scene):
        fits = box_iou(box, practice.boxes)[0]
        # Learned features know a part of an object for what it is, and teaching them otherwise does harm.
        is_part = (
            isinstance(proposer, HeatmapProposer) and (intersections(box, practice.boxes) > 0.2 * areas(box)).any()
        )
        if fits.max(initial=0) < WRONG and not is_part:
            examples.add(practice.scene.crop(box), False, id(practice))
        elif fits.max(initial=0) > RIGHT:
            examples.add(practice.scene.crop(box), True, group_of(photos[practice.sources[fits.argmax()]]), False)


def _jittered(box: Sequence[int], rng: np.random.Generator) -> np.ndarray:
    corner, size = np.array(box[:2]), np.array(box[2:])
    new_size = size * np.exp(rng.normal(0, JITTER, 2))
    return np.concatenate([corner + (size - new_size) / 2 + size * rng.normal(0, JITTER, 2), new_size])
