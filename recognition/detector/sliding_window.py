"""Candidates for a class at all scales, from linear templates slid over cheap edge and colour cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from recognition.classifiers.lda import discriminants
from recognition.detection import Box
from recognition.detector.pyramid import FeaturePyramid, cheap_cells, cheap_channels
from recognition.detector.training.copy_paste import LabelledScene
from recognition.features.crop import MARGIN, Crop
from recognition.features.intensity import resized
from recognition.image.boxes import strongest
from recognition.image.grabcut import mask_in_box

CELLS = 8  # along each side of a window
OVERHANG = 1  # cells by which a window may leave the picture, so that an object may touch its edge
SMALLEST = 1 / 15  # of the picture's longer side: the smallest object looked for, 43 px in 640
SCALE_STEP = 2 ** (1 / 3)
ASPECT_STEP = 2 ** (1 / 2)
MAX_TEMPLATES = 3
CANDIDATES = 16
SAME_CANDIDATE = 0.55  # IoU; boxes that differ more are both kept, and the rich features choose between them
PER_LEVEL = 24  # windows of each scale that go on to be ranked
BACKGROUND_WINDOWS = 4000
SIZE_BONUS = 0.2  # for each doubling of the side: small windows are many, and some score well by chance
SHRINKAGE = 0.5


@dataclass(frozen=True, eq=False)
class WindowProposer:
    """One template for each of a class's usual proportions.

    Attributes:
        weights: (k, channels, 8, 8).
        biases: (k,) such that background scores about 0, and the object about 1.
        aspects: (k,) each one's width over height, as a power of ASPECT_STEP.
    """

    weights: NDArray
    biases: NDArray
    aspects: NDArray

    @classmethod
    def fit(cls, crops: Sequence[Crop], practices: Sequence[LabelledScene], rng: np.random.Generator) -> Self:
        """From crops of the object, against the windows of the practice scenes."""
        ratios = np.array([crop.rgb.shape[1] / crop.rgb.shape[0] for crop in crops])
        steps, options = np.log(ratios) / np.log(ASPECT_STEP), np.arange(-6, 7)
        nearness = np.exp(-((steps.clip(-6, 6) - options[:, None]) ** 2))
        chosen = _covering(nearness)
        cells = np.array([_crop_cells(crop) for crop in crops])
        shares = nearness[chosen] + 0.05  # every view lends a little to every template
        means = shares @ cells.reshape(len(crops), -1) / shares.sum(axis=1, keepdims=True)

        grids = [grid for practice in practices for grid, _ in _levels(practice.scene, int(options[chosen[0]]))]
        background = np.concatenate([_sample(grid, 1 + BACKGROUND_WINDOWS // len(grids), rng) for grid in grids])
        weights, biases = discriminants(means, background, SHRINKAGE)
        return cls(weights.reshape(-1, *cells.shape[1:]), biases, options[chosen])

    def propose(self, scene: FeaturePyramid) -> NDArray:
        """(n, 4) boxes that may hold the object, best first."""
        boxes, scores = [np.empty((0, 4))], [np.empty(0)]
        for weights, bias, aspect in zip(self.weights, self.biases, self.aspects, strict=True):
            for grid, cell in _levels(scene, int(aspect)):
                response = _correlated(grid, weights) + bias
                best = np.argpartition(-response, min(PER_LEVEL, response.size - 1), axis=None)[:PER_LEVEL]
                row, column = np.unravel_index(best, response.shape)
                size = CELLS * cell / (1 + 2 * MARGIN)
                corners = (np.column_stack([column, row]) - OVERHANG) * cell + MARGIN * size
                boxes.append(np.column_stack([corners, np.tile(size, (len(best), 1))]))
                scores.append(response[row, column] + SIZE_BONUS * np.log2(cell.prod()) / 2)
        found = np.concatenate(boxes)
        return found[strongest(found, np.concatenate(scores), CANDIDATES, SAME_CANDIDATE)]

    def outline(self, scene: FeaturePyramid, box: Box) -> NDArray:
        """The mask of the object that was found in the box."""
        return mask_in_box(scene.rgb, box)


def _covering(nearness: NDArray) -> list[int]:
    """The few aspects (rows) that between them come nearest to every view (columns)."""
    chosen, covered = [int(nearness.sum(axis=1).argmax())], np.zeros(nearness.shape[1])
    while len(chosen) < MAX_TEMPLATES:
        covered = np.maximum(covered, nearness[chosen[-1]])
        gains = np.maximum(nearness - covered, 0).mean(axis=1)
        if gains.max() < 0.03:
            break
        chosen.append(int(gains.argmax()))
    return chosen


def _levels(scene: FeaturePyramid, aspect: int) -> Iterator[tuple[NDArray, NDArray]]:
    """Each scale's grid of cells, and a cell's width and height in pixels."""
    size = np.array(scene.rgb.shape[1::-1])
    side = max(SMALLEST * size.max(), 16) * (1 + 2 * MARGIN) / CELLS
    cell = side * ASPECT_STEP ** np.array([aspect / 2, -aspect / 2])
    while (counts := np.rint(size / cell).astype(int)).min() >= CELLS - 2 * OVERHANG:
        grid = scene.grid(int(counts[1]), int(counts[0]))
        yield np.pad(grid, ((0, 0), (OVERHANG, OVERHANG), (OVERHANG, OVERHANG)), mode="edge"), size / counts
        cell = cell * SCALE_STEP


def _correlated(grid: NDArray, weights: NDArray) -> NDArray:
    """The template's response at every place: each cell's weights meet the whole grid in one product."""
    parts = np.tensordot(weights, grid, axes=(0, 0))
    return np.einsum("ijyxij->yx", sliding_window_view(parts, (CELLS, CELLS), axis=(2, 3)))


def _crop_cells(crop: Crop) -> NDArray:
    stretch = np.sqrt(crop.rgb.shape[1] / crop.rgb.shape[0])
    small = resized(crop.rgb, (max(round(48 * stretch), 2), max(round(48 / stretch), 2)))
    return cheap_cells(cheap_channels(small), CELLS, CELLS)


def _sample(grid: NDArray, count: int, rng: np.random.Generator) -> NDArray:
    windows = sliding_window_view(grid, (CELLS, CELLS), axis=(1, 2))
    rows, columns = (rng.integers(length, size=count) for length in windows.shape[1:3])
    return windows[:, rows, columns].transpose(1, 0, 2, 3).reshape(count, -1)
