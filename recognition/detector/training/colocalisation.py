"""Co-localisation: the object in uncropped photos is the region whose DINOv2 patches they all have in common."""

from collections.abc import Sequence

import numpy as np

from recognition.arrays import Floats, Mask
from recognition.classifiers.lda import discriminants
from recognition.detection import box_of
from recognition.detector.heatmap import HeatmapProposer, component_at, coverage, grow_region, region_mask
from recognition.detector.training.samples import TrainingImage

SHRINKAGE = 5.0  # strong, so that the few photos cannot be learned by heart
ROUNDS = 2
CLEAR = 0.1  # coverage by the object below which a border patch is background
BACKGROUND_PATCHES = 8  # a photo; with fewer, the photos are all object
LEVEL = 0.5  # of the way from a photo's low scores to its highest, from which a patch is the object
HELD = 0.6  # of the heatmap's region must lie in the mask found by colour, for that mask to be trusted
FILLED = 0.5  # and this much of that mask in the region


def colocalise(photos: Sequence[TrainingImage]) -> list[TrainingImage]:
    """The photos, each with its object marked. Colour gives the first guess; given marks are kept."""
    if all(photo.is_marked for photo in photos):
        return list(photos)
    grids = [photo.whole.fine_tokens.patches for photo in photos]
    covers = [coverage(photo.outline, grid) for photo, grid in zip(photos, grids, strict=True)]
    background = np.concatenate(
        [grid[_border(cover) & (cover < CLEAR)] for grid, cover in zip(grids, covers, strict=True)]
    )
    if len(background) < BACKGROUND_PATCHES * len(photos):
        return list(photos)
    for _ in range(ROUNDS):
        means = [np.average(grid, (0, 1), cover + 1e-6) for grid, cover in zip(grids, covers, strict=True)]
        weights, biases = discriminants(np.mean(means, axis=0)[None], background, SHRINKAGE)
        proposer = HeatmapProposer(weights[0], biases[0])
        heatmaps = [_stretch_contrast(proposer.heatmap(grid)) for grid in grids]
        covers = [coverage(heatmap > LEVEL, grid) for heatmap, grid in zip(heatmaps, grids, strict=True)]
    return [_mark(photo, heatmap) for photo, heatmap in zip(photos, heatmaps, strict=True)]


def _border(grid: Floats) -> Mask:
    return np.pad(np.zeros(np.subtract(grid.shape, 2), bool), 1, constant_values=True)


def _stretch_contrast(heatmap: Floats) -> Floats:
    low, high = min(float(np.quantile(heatmap, 0.2)), 0.2), float(np.quantile(heatmap, 0.98))
    return np.minimum((heatmap - low) / max(high - low, 1e-6), 1.1)


def _mark(photo: TrainingImage, heatmap: Floats) -> TrainingImage:
    if photo.is_marked:
        return photo
    region = component_at(heatmap, int(heatmap.argmax()), LEVEL)
    by_colour = coverage(photo.outline, heatmap) > 0.5
    shared = (region & by_colour).sum()
    if shared >= HELD * region.sum() and shared >= FILLED * by_colour.sum() and not by_colour.all():
        return photo.located()  # colour agrees, and keeps thin parts such as a handle
    mask = region_mask(photo.rgb, grow_region(photo.whole.fine_tokens, heatmap))
    return photo.marked(box_of(mask), mask)
