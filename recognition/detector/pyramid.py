"""An image's feature pyramid, and its other features that every class shares."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from recognition.arrays import Floats, Mask, Rgb
from recognition.detection import Box, box_of
from recognition.features.crop import Crop
from recognition.features.dinov2 import Tokens, tokens_at
from recognition.features.gradients import cell_weights, edge_channels, lab_channels
from recognition.features.silhouette import SymmetricBody, measure_body
from recognition.image.boxes import pad_box
from recognition.image.checks import check_picture
from recognition.image.foreground import object_mask
from recognition.image.grabcut import mask_in_box
from recognition.image.resize import resize, shrink

CHANNEL_SIDE = 480  # px along the longer side, at the finest octave
CELL_PIXELS = 4  # a cell is pooled from the coarsest octave that gives it this many pixels a side
LEARNED_PATCHES = 588  # 28 by 21 for a 4:3 image
FINE_MASK_SIDE = 128  # px at which a body is segmented; its profile needs a finer mask than a detection does


class SegmentedInstance(NamedTuple):
    """The object in a box: its tight box, its (h, w) mask and its body."""

    box: Box
    mask: Mask
    body: SymmetricBody


class FeaturePyramid:
    """The features of one (h, w, 3) image, each computed when a class first asks for it."""

    def __init__(self, rgb: Rgb) -> None:
        check_picture(rgb)
        self.rgb = rgb
        self.crops: dict[Box, Crop] = {}  # those that have been asked for
        self._instances: dict[Box, SegmentedInstance] = {}
        self._octaves: dict[int, Floats] = {}
        self._grids: dict[tuple[int, int], Floats] = {}

    def crop(self, box: ArrayLike) -> Crop:
        """The crop for an object that fills the box."""
        key = pad_box(box, 0, self.rgb.shape)
        if key not in self.crops:
            self.crops[key] = Crop.around(self.rgb, key)
        return self.crops[key]

    def instance(self, box: ArrayLike) -> SegmentedInstance:
        """The object that roughly fills the box, segmented coarse to fine."""
        key = pad_box(box, 0, self.rgb.shape)
        if key not in self._instances:
            mask = mask_in_box(self.rgb, box_of(mask_in_box(self.rgb, key)), side=FINE_MASK_SIDE)
            self._instances[key] = SegmentedInstance(box_of(mask), mask, measure_body(self.rgb, mask))
        return self._instances[key]

    @cached_property
    def salient_box(self) -> Box:
        """The box of what stands out from the image's border, as the object of a teaching photo does."""
        return box_of(object_mask(self.rgb))

    def grid(self, rows: int, columns: int) -> Floats:
        """(10, rows, columns) the `channel_features` of the image, pooled into that many cells."""
        if (rows, columns) not in self._grids:
            cell_side = np.sqrt(self._finest.shape[0] * self._finest.shape[1] / (rows * columns))
            octave = max(int(np.log2(cell_side / CELL_PIXELS)), 0)
            if octave not in self._octaves:
                self._octaves[octave] = channel_features(shrink(self._finest, max(self._finest.shape) >> octave))
            self._grids[rows, columns] = pool_cells(self._octaves[octave], rows, columns)
        return self._grids[rows, columns]

    @cached_property
    def tokens(self) -> Tokens:
        """DINOv2's features, from one pass over the image."""
        return tokens_at(self.rgb, LEARNED_PATCHES)

    @cached_property
    def _finest(self) -> Rgb:
        return np.ascontiguousarray(shrink(self.rgb, CHANNEL_SIDE))


def channel_features(rgb: Rgb) -> Floats:
    """(10, h / 2, w / 2) eight channels of gradient orientation and two of colour."""
    half = (max(rgb.shape[1] // 2, 1), max(rgb.shape[0] // 2, 1))
    edges = [resize(channel, half) for channel in edge_channels(rgb, 8, signed=False, reach=8)]
    return np.array([*edges, *lab_channels(resize(rgb, half))[1:]])


def pool_cells(channels: Floats, rows: int, columns: int) -> Floats:
    """(10, rows, columns) the channels' local means, under a signed square root that evens out their spread."""
    means = cell_weights(channels.shape[1], rows) @ channels @ cell_weights(channels.shape[2], columns).T
    return means / np.sqrt(np.abs(means) + 0.01)
