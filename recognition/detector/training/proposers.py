"""Fitting the two box proposers, each by shrinkage LDA against background features."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from recognition.arrays import Floats, Mask, Matrix
from recognition.classifiers.lda import discriminants
from recognition.detector.heatmap import HeatmapProposer, coverage
from recognition.detector.pyramid import channel_features, pool_cells
from recognition.detector.sliding_window import ASPECT_STEP, CELLS, WindowProposer, pyramid_levels
from recognition.detector.training.copy_paste import LabelledScene
from recognition.detector.training.samples import TrainingImage
from recognition.features.crop import MARGIN, Crop
from recognition.image.boxes import cut, pad_box
from recognition.image.resize import resize

ASPECTS = np.arange(-6, 7)  # that a template may have, as powers of ASPECT_STEP
MAX_TEMPLATES = 3
LEAST_GAIN = 0.03  # in the mean nearness of the crops to a template's aspect, for which another template is added
SHARED_WEIGHT = 0.05  # that every crop lends to every template, whatever its aspect
CROP_SIDE = 48  # px, the geometric mean of a crop's sides when its cells are computed
BACKGROUND_WINDOWS = 4000
WINDOW_SHRINKAGE = 0.5

HEATMAP_SHRINKAGE = 2.0
IN_SCENES = 0.75  # weight of the object's patches in scenes, against those of its close-ups
COVERED = 0.6  # of the best-covered patch's coverage, from which a patch is on the object


def fit_window_proposer(
    crops: Sequence[Crop], scenes: Sequence[LabelledScene], rng: np.random.Generator
) -> WindowProposer:
    """Templates from crops of the object, against windows drawn from the scenes."""
    ratios = np.array([crop.rgb.shape[1] / crop.rgb.shape[0] for crop in crops])
    aspects = np.clip(np.log(ratios) / np.log(ASPECT_STEP), ASPECTS[0], ASPECTS[-1])
    nearness = np.exp(-((aspects - ASPECTS[:, None]) ** 2))
    chosen = _greedy_cover(nearness)
    cells = np.array([_crop_cells(crop) for crop in crops])
    shares = nearness[chosen] + SHARED_WEIGHT
    means = shares @ cells.reshape(len(crops), -1) / shares.sum(axis=1, keepdims=True)

    grids = [grid for scene in scenes for grid, _ in pyramid_levels(scene.pyramid, int(ASPECTS[chosen[0]]))]
    background = np.concatenate([_sample_windows(grid, 1 + BACKGROUND_WINDOWS // len(grids), rng) for grid in grids])
    weights, biases = discriminants(means, background, WINDOW_SHRINKAGE)
    return WindowProposer(weights.reshape(-1, *cells.shape[1:]), biases, ASPECTS[chosen])


def fit_heatmap_proposer(
    photos: Sequence[TrainingImage], scenes: Sequence[LabelledScene], negatives: Sequence[Crop], margin_weight: float
) -> HeatmapProposer:
    """A patch score from the object's close-ups and its small copies in the scenes, against all other patches."""
    in_scenes, around = _split_patches([(scene.pyramid.tokens.patches, scene.mask) for scene in scenes])
    masks = [cut(photo.outline, pad_box(photo.bounds, MARGIN, photo.rgb.shape)) for photo in photos]
    close_up, beside = _split_patches(
        [(photo.region.tokens.patches, mask) for photo, mask in zip(photos, masks, strict=True)]
    )
    mean = IN_SCENES * in_scenes.mean(axis=0) + (1 - IN_SCENES) * close_up.mean(axis=0)
    background = [around, beside, *(crop.tokens.patches.reshape(-1, len(mean)) for crop in negatives)]
    weights, biases = discriminants(mean[None], np.concatenate(background), HEATMAP_SHRINKAGE)
    return HeatmapProposer(weights[0], biases[0], margin_weight)


def _greedy_cover(nearness: Matrix) -> list[int]:
    """The few aspects (rows) that between them come nearest to every crop (columns)."""
    chosen, covered = [int(nearness.sum(axis=1).argmax())], np.zeros(nearness.shape[1])
    while len(chosen) < MAX_TEMPLATES:
        covered = np.maximum(covered, nearness[chosen[-1]])
        gains = np.maximum(nearness - covered, 0).mean(axis=1)
        if gains.max() < LEAST_GAIN:
            break
        chosen.append(int(gains.argmax()))
    return chosen


def _crop_cells(crop: Crop) -> Floats:
    stretch = np.sqrt(crop.rgb.shape[1] / crop.rgb.shape[0])
    small = resize(crop.rgb, (max(round(CROP_SIDE * stretch), 2), max(round(CROP_SIDE / stretch), 2)))
    return pool_cells(channel_features(small), CELLS, CELLS)


def _sample_windows(grid: Floats, count: int, rng: np.random.Generator) -> Matrix:
    windows = sliding_window_view(grid, (CELLS, CELLS), axis=(1, 2))
    rows, columns = (rng.integers(length, size=count) for length in windows.shape[1:3])
    return windows[:, rows, columns].transpose(1, 0, 2, 3).reshape(count, -1)


def _split_patches(views: Sequence[tuple[Floats, Mask]]) -> tuple[Matrix, Matrix]:
    """The patches on the object and those clear of it, from grids of patches and their masks."""
    inside, outside = [], []
    for patches, mask in views:
        cover = coverage(mask, patches)
        inside.append(patches[cover >= max(COVERED * float(cover.max()), 1e-6)])
        outside.append(patches[cover == 0])
    return np.concatenate(inside), np.concatenate(outside)
