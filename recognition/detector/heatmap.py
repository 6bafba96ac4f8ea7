"""Box proposals and masks from a class heatmap: a linear score of each DINOv2 patch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from recognition.arrays import Floats, Mask, Matrix, Rgb, Vector
from recognition.detection import Box, box_of
from recognition.detector.pyramid import FeaturePyramid
from recognition.features.dinov2 import Tokens
from recognition.image.boxes import box_iou, cut, frame, overlaps, pad_box
from recognition.image.grabcut import SURROUND, mask_in_box
from recognition.image.morphology import convex_hull, dilate, fill_components

UPSAMPLING = 4  # the heatmap has this many cells along a patch's side
SMOOTHING = 0.6 * UPSAMPLING  # σ in cells; single patches are noisy
MAX_PEAKS = 8  # the most objects of one class that an image yields
MIN_PEAK = 0.3  # a lower peak is not worth classifying
MIN_PEAK_SHARE = 0.7  # nor is one with less than this share of the image's highest
SAME_OBJECT = 0.7  # share of the smaller box that a second peak of one object has in common with the first
GROWING_ROUNDS = 4  # of growing a region from its peak; many more would let it spread to its neighbours
HEAT_EXPONENT = 0.3  # of the heatmap in a cell's membership of a region; its affinity with the region has the rest
MEMBERSHIP = 0.47  # at which a region ends
SAME_REGION = 0.5  # IoU
NEUTRAL_HEAT = 0.77  # the upper quartile within a box that speaks neither for nor against the class


@dataclass(frozen=True, eq=False)
class HeatmapProposer:
    """A linear score of patch features: about 0 on the background and 1 on the object.

    Attributes:
        weights: (384,).
        bias: A scalar.
        margin_weight: How many units of an SVM's margin one unit of the heatmap is worth.
    """

    weights: Vector
    bias: Floats
    margin_weight: float = 0.0

    def propose(self, pyramid: FeaturePyramid) -> Matrix:
        """(n, 4) boxes that may hold the object: those of the regions about the heatmap's peaks."""
        heatmap = self.heatmap(pyramid.tokens.patches)
        peaks = _smooth(heatmap)
        least = max(MIN_PEAK, MIN_PEAK_SHARE * min(float(peaks.max()), 1))
        boxes: list[Box] = []
        for _ in range(MAX_PEAKS):
            if peaks.max() < least:
                break
            region = grow_region(pyramid.tokens, heatmap, peaks > 0)
            box = _region_box(region, pyramid.rgb)
            if not overlaps(box, boxes, SAME_OBJECT).any():
                boxes.append(box)
            peaks[dilate(convex_hull(region), UPSAMPLING)] = 0
        return np.array(boxes, float).reshape(-1, 4)

    def context_margins(self, pyramid: FeaturePyramid, boxes: ArrayLike) -> Vector:
        """(n,) what to add to the SVM's margin for each of (n, 4) boxes.

        A crop alone makes little of an object that is cut off or seen from a new side, and takes a bottle's belly
        for a mug. Patches of the whole image know what they are part of.
        """
        heatmap = _smooth(self.heatmap(pyramid.tokens.patches))
        within = [cut(heatmap, _box_on_grid(box, pyramid.rgb, heatmap)) for box in np.reshape(boxes, (-1, 4))]
        quartiles = np.array([np.quantile(cells, 0.75) for cells in within], float)
        return self.margin_weight * (quartiles - NEUTRAL_HEAT)

    def segment(self, pyramid: FeaturePyramid, box: Box) -> Mask:
        """The mask of the object in the box: its patches, with colour to settle the edge."""
        heatmap = self.heatmap(pyramid.tokens.patches)
        within = np.zeros(heatmap.shape, bool)
        cut(within, _box_on_grid(box, pyramid.rgb, heatmap))[:] = True
        region = grow_region(pyramid.tokens, heatmap, within)
        if box_iou(_region_box(region, pyramid.rgb), box)[0, 0] < SAME_REGION:  # a neighbour's peak lay in the box
            return mask_in_box(pyramid.rgb, box)
        return region_mask(pyramid.rgb, region)

    def heatmap(self, patches: Floats) -> Floats:
        """The score of (rows, columns, 384) patches, on a grid UPSAMPLING times as fine."""
        return _upsample(patches @ self.weights + self.bias)

    def to_arrays(self) -> dict[str, NDArray]:
        """The stored form. Its keys are part of the library's format."""
        return {"weights": self.weights, "bias": np.asarray(self.bias), "trust": np.asarray(self.margin_weight)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Self:
        """The inverse of `to_arrays`."""
        return cls(arrays["weights"], arrays["bias"], float(arrays.get("trust", 0.0)))


def grow_region(tokens: Tokens, heatmap: Floats, within: Mask | bool = True) -> Mask:
    """The one object that has the heatmap's peak `within`, on the heatmap's grid.

    It is grown by the network's self-attention. A threshold on the heatmap would join it to any other that it touches.
    """
    peaks = np.where(within, _smooth(heatmap), -np.inf)
    peak = int(peaks.argmax())
    relative_heat = np.clip(heatmap / max(peaks.flat[peak], 0.1), 0, 1)
    seed = np.zeros(heatmap.shape, np.float32)
    seed.flat[peak] = 1
    region: NDArray = _smooth(seed)
    for _ in range(GROWING_ROUNDS):
        members = coverage(region, tokens.patches).ravel()
        affinity = members @ tokens.affinity
        affinity /= np.average(affinity, weights=members)
        affinity = np.minimum(_upsample(affinity.reshape(tokens.patches.shape[:2])), 1)
        membership = affinity ** (1 - HEAT_EXPONENT) * relative_heat**HEAT_EXPONENT
        membership.flat[peak] = 1
        region = component_at(membership, peak, MEMBERSHIP)
    return region


def coverage(mask: NDArray, grid: NDArray) -> Floats:
    """(rows, columns) the share of each cell of a (rows, columns, ...) grid that the mask covers."""
    return cv2.resize(mask.astype(np.float32), grid.shape[1::-1], interpolation=cv2.INTER_AREA)


def component_at(values: Floats, peak: int, share: float) -> Mask:
    """The connected area about the flat index `peak` whose values are at least `share` of the peak's."""
    high = values >= min(share * values.flat[peak], values.flat[peak])
    labels = cv2.connectedComponents(high.astype(np.uint8), connectivity=4)[1]
    return labels == labels.flat[peak]


def region_mask(rgb: Rgb, region: Mask) -> Mask:
    """The mask in the image of a region on the heatmap's grid. Colour decides only within a patch of its edge."""
    soft = cv2.GaussianBlur(fill_components(region).astype(np.float32), (0, 0), UPSAMPLING)
    prior = cv2.resize(soft, rgb.shape[1::-1])
    box = _region_box(region, rgb)
    return mask_in_box(rgb, box, cut(prior, pad_box(box, SURROUND, rgb.shape)) / prior.max())


def _region_box(region: Mask, rgb: Rgb) -> Box:
    scale = np.tile(np.divide(frame(rgb)[2:], region.shape[::-1]), 2)
    x, y, width, height = np.rint(box_of(region) * scale).astype(int).tolist()
    return x, y, max(width, 1), max(height, 1)


def _box_on_grid(box: ArrayLike, rgb: Rgb, grid: Floats) -> Box:
    scale = np.tile(np.divide(grid.shape[::-1], rgb.shape[1::-1]), 2)
    return pad_box(np.asarray(box) * scale, 0, grid.shape)


def _upsample(grid: Floats) -> Floats:
    return cv2.resize(grid, None, fx=UPSAMPLING, fy=UPSAMPLING, interpolation=cv2.INTER_LINEAR)


def _smooth(heatmap: Floats) -> Floats:
    return cv2.GaussianBlur(heatmap, (0, 0), SMOOTHING)
