"""Where the object is in each uncropped photo: the part that all the photos have in common."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from recognition.classifiers.lda import discriminants
from recognition.detection import box_of
from recognition.detector.heatmap import HeatmapProposer, coverage, hot_blob, hottest_thing, mask_of
from recognition.detector.training.samples import TrainingImage, locate

SHRINKAGE = 5.0  # strong, so that the few photos cannot be learned by heart
ROUNDS = 2
LEVEL = 0.5  # of the way from a photo's cold patches to its hottest
HELD = 0.6  # of the hot area must lie in the outline found by colour, for that to be trusted
FILLED = 0.5  # and this much of that outline must be hot


def common_regions(photos: Sequence[TrainingImage]) -> list[TrainingImage]:
    """The photos, each with its object marked. Colour gives the first guess; given marks are kept."""
    if all(photo.is_marked for photo in photos):
        return list(photos)
    grids = [photo.whole.fine_tokens.patches for photo in photos]
    covers = [coverage(photo.outline, grid) for photo, grid in zip(photos, grids, strict=True)]
    background = np.concatenate(
        [grid[_border(cover) & (cover < 0.1)] for grid, cover in zip(grids, covers, strict=True)]
    )
    if len(background) < 8 * len(photos):  # the photos are all object
        return list(photos)
    for _ in range(ROUNDS):
        means = [np.average(grid, (0, 1), cover + 1e-6) for grid, cover in zip(grids, covers, strict=True)]
        weights, biases = discriminants(np.mean(means, axis=0)[None], background, SHRINKAGE)
        model = HeatmapProposer(weights[0], biases[0])
        heats = [_stretched(model.of(grid)) for grid in grids]
        covers = [coverage(heat > LEVEL, grid) for heat, grid in zip(heats, grids, strict=True)]
    return [photo if photo.is_marked else _marked(photo, heat) for photo, heat in zip(photos, heats, strict=True)]


def _border(grid: NDArray) -> NDArray:
    return np.pad(np.zeros(np.subtract(grid.shape, 2), bool), 1, constant_values=True)


def _stretched(heat: NDArray) -> NDArray:
    cold, hot = min(float(np.quantile(heat, 0.2)), 0.2), float(np.quantile(heat, 0.98))
    return np.minimum((heat - cold) / max(hot - cold, 1e-6), 1.1)


def _marked(photo: TrainingImage, heat: NDArray) -> TrainingImage:
    blob, by_colour = hot_blob(heat, int(heat.argmax()), LEVEL), coverage(photo.outline, heat) > 0.5
    shared = (blob & by_colour).sum()
    if shared >= HELD * blob.sum() and shared >= FILLED * by_colour.sum() and not by_colour.all():
        return locate(photo)  # colour agrees, and keeps thin parts such as a handle
    mask = mask_of(photo.rgb, hottest_thing(photo.whole.fine_tokens, heat))
    return photo.marked(box_of(mask), mask)
