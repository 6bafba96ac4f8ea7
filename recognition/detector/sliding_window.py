"""Box proposals at all scales, from linear templates slid over a pyramid of gradient and colour cells."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from recognition.arrays import Floats, Indices, Mask, Matrix, Vector
from recognition.detection import Box
from recognition.detector.pyramid import FeaturePyramid
from recognition.features.crop import MARGIN
from recognition.image.boxes import non_maximum_suppression
from recognition.image.grabcut import mask_in_box

CELLS = 8  # along each side of a window
OVERHANG = 1  # cells by which a window may leave the image, so that an object may touch its edge
SMALLEST = 1 / 15  # of the image's longer side: the smallest object looked for, 43 px in 640
SMALLEST_PIXELS = 16  # and in px, however small the image
SCALE_STEP = 2 ** (1 / 3)
ASPECT_STEP = 2 ** (1 / 2)
PROPOSALS = 16
SAME_PROPOSAL = 0.55  # IoU; boxes that differ more are both kept, and the classifier chooses between them
PER_LEVEL = 24  # windows of each scale that go on to non-maximum suppression
SIZE_BONUS = 0.2  # for each doubling of the side: small windows are many, and some score well by chance


@dataclass(frozen=True, eq=False)
class WindowProposer:
    """One template for each of a class's usual aspect ratios.

    Attributes:
        weights: (k, channels, 8, 8).
        biases: (k,) such that background scores about 0, and the object about 1.
        aspects: (k,) each one's width over height, as a power of ASPECT_STEP.
    """

    weights: Floats
    biases: Vector
    aspects: Indices

    def propose(self, pyramid: FeaturePyramid) -> Matrix:
        """(n, 4) boxes that may hold the object, best first."""
        boxes, scores = [np.empty((0, 4))], [np.empty(0)]
        for weights, bias, aspect in zip(self.weights, self.biases, self.aspects, strict=True):
            for grid, cell in pyramid_levels(pyramid, int(aspect)):
                response = _correlate(grid, weights) + bias
                best = np.argpartition(-response, min(PER_LEVEL, response.size - 1), axis=None)[:PER_LEVEL]
                row, column = np.unravel_index(best, response.shape)
                size = CELLS * cell / (1 + 2 * MARGIN)
                corners = (np.column_stack([column, row]) - OVERHANG) * cell + MARGIN * size
                boxes.append(np.column_stack([corners, np.tile(size, (len(best), 1))]))
                scores.append(response[row, column] + SIZE_BONUS * np.log2(cell.prod()) / 2)
        windows = np.concatenate(boxes)
        return windows[non_maximum_suppression(windows, np.concatenate(scores), SAME_PROPOSAL)[:PROPOSALS]]

    def segment(self, pyramid: FeaturePyramid, box: Box) -> Mask:
        """The mask of the object in the box."""
        return mask_in_box(pyramid.rgb, box)

    def to_arrays(self) -> dict[str, NDArray]:
        """The stored form. Its keys are part of the library's format."""
        return {"weights": self.weights, "biases": self.biases, "aspects": self.aspects}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Self:
        """The inverse of `to_arrays`."""
        return cls(arrays["weights"], arrays["biases"], arrays["aspects"])


def pyramid_levels(pyramid: FeaturePyramid, aspect: int) -> Iterator[tuple[Floats, Vector]]:
    """For each scale, the (channels, rows, columns) cells for windows of this aspect, and a cell's (w, h) in px."""
    size = np.array(pyramid.rgb.shape[1::-1])
    side = max(SMALLEST * size.max(), SMALLEST_PIXELS) * (1 + 2 * MARGIN) / CELLS
    cell = side * ASPECT_STEP ** np.array([aspect / 2, -aspect / 2])
    while (counts := np.rint(size / cell).astype(int)).min() >= CELLS - 2 * OVERHANG:
        grid = pyramid.grid(int(counts[1]), int(counts[0]))
        yield np.pad(grid, ((0, 0), (OVERHANG, OVERHANG), (OVERHANG, OVERHANG)), mode="edge"), size / counts
        cell = cell * SCALE_STEP


def _correlate(grid: Floats, weights: Floats) -> Floats:
    """The template's response at every place: each cell's weights meet the whole grid in one product."""
    parts = np.tensordot(weights, grid, axes=(0, 0))
    return np.einsum("ijyxij->yx", sliding_window_view(parts, (CELLS, CELLS), axis=(2, 3)))
