"""A picture being searched, with the work on it that every class shares."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from recognition.detection import Box
from recognition.detector.training.samples import check_picture
from recognition.features.crop import Crop
from recognition.features.gradients import cell_weights, edge_channels, lab_channels
from recognition.features.intensity import resized, shrunk
from recognition.image.boxes import pad_box

if TYPE_CHECKING:
    from recognition.features.dinov2 import Tokens

CHANNEL_SIDE = 480  # px along the longer side, at the finest octave
CELL_PIXELS = 4  # a cell is pooled from the coarsest octave that gives it this many pixels a side
LEARNED_PATCHES = 588  # 28 by 21 for a 4:3 picture


class FeaturePyramid:
    """One picture's features, each computed when a class first asks for it."""

    def __init__(self, rgb: NDArray) -> None:
        check_picture(rgb)
        self.rgb = rgb
        self.crops: dict[Box, Crop] = {}  # those that have been asked for
        self._octaves: dict[int, NDArray] = {}
        self._grids: dict[tuple[int, int], NDArray] = {}

    def crop(self, box: ArrayLike) -> Crop:
        """The crop for an object that fills the box."""
        key = pad_box(box, 0, self.rgb.shape)
        if key not in self.crops:
            self.crops[key] = Crop.around(self.rgb, key)
        return self.crops[key]

    def grid(self, rows: int, columns: int) -> NDArray:
        """(channels, rows, columns) cheap features of the picture cut into that many cells."""
        if (rows, columns) not in self._grids:
            pixels = np.sqrt(self._finest.shape[0] * self._finest.shape[1] / (rows * columns))
            octave = max(int(np.log2(pixels / CELL_PIXELS)), 0)
            if octave not in self._octaves:
                self._octaves[octave] = cheap_channels(shrunk(self._finest, max(self._finest.shape) >> octave))
            self._grids[rows, columns] = cheap_cells(self._octaves[octave], rows, columns)
        return self._grids[rows, columns]

    @cached_property
    def tokens(self) -> Tokens:
        """Learned features, from one pass over the picture."""
        from recognition.features.dinov2 import tokens_at

        return tokens_at(self.rgb, LEARNED_PATCHES)

    @cached_property
    def _finest(self) -> NDArray:
        return np.ascontiguousarray(shrunk(self.rgb, CHANNEL_SIDE))


def cheap_channels(rgb: NDArray) -> NDArray:
    """(10, height / 2, width / 2) eight edge directions and two of colour."""
    half = (max(rgb.shape[1] // 2, 1), max(rgb.shape[0] // 2, 1))
    edges = [resized(channel, half) for channel in edge_channels(rgb, 8, signed=False, reach=8)]
    return np.array([*edges, *lab_channels(resized(rgb, half))[1:]])


def cheap_cells(channels: NDArray, rows: int, columns: int) -> NDArray:
    """(10, rows, columns) the channels' local means, under a signed square root that evens out their spread."""
    means = cell_weights(channels.shape[1], rows) @ channels @ cell_weights(channels.shape[2], columns).T
    return means / np.sqrt(np.abs(means) + 0.01)
