"""Candidates and masks for a class, from a map of how much each learned patch looks like it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from recognition.classifiers.lda import discriminants
from recognition.detection import Box, box_of
from recognition.detector.pyramid import FeaturePyramid
from recognition.detector.training.copy_paste import LabelledScene
from recognition.detector.training.samples import TrainingImage
from recognition.features.crop import MARGIN, Crop
from recognition.image.boxes import areas, box_iou, cut, frame, intersections, pad_box
from recognition.image.grabcut import SURROUND, mask_in_box
from recognition.tabletop.occupancy import hull

if TYPE_CHECKING:
    from recognition.features.dinov2 import Tokens

SHRINKAGE = 2.0
IN_SCENES = 0.75  # weight of the object's patches in practice scenes, against those of its close-ups
FINER = 4  # heat is interpolated to this many points a patch
SMOOTHING = 0.6 * FINER  # single patches are noisy
PEAKS = 8  # the most objects of one class that a picture yields
FAINTEST = 0.3  # heat; a lower peak is not worth a closer look
OVERSHADOWED = 0.7  # nor is one with less than this share of the scene's best
REPEATS = 0.7  # share of the smaller box that a second peak of one object has in common with the first
ROUNDS = 4  # of growing an object from its peak; many more would let it spread to its neighbours
HEAT_SHARE = 0.3  # the exponent of heat in a patch's claim to belong; its bond with the object has the rest
LEVEL = 0.47  # the claim at which the object ends
SAME_THING = 0.5  # IoU
EVEN_HEAT = 0.77  # the upper quartile of a box's heat that speaks neither for nor against the class


@dataclass(frozen=True, eq=False)
class HeatmapProposer:
    """A linear score of patch features: about 0 on the background and 1 on the object.

    Attributes:
        weights: (384,).
        bias: a scalar.
        trust: how many units of an SVM's margin one unit of a box's heat is worth.
    """

    weights: NDArray
    bias: NDArray
    trust: float | NDArray = 0.0

    @classmethod
    def fit(
        cls,
        photos: Sequence[TrainingImage],
        practices: Sequence[LabelledScene],
        negatives: Sequence[Crop],
        trust: float,
    ) -> Self:
        """From the object's close-ups, its small copies in the practice scenes, and crops without it."""
        in_scenes, around = _parted([(practice.scene.tokens.patches, practice.mask) for practice in practices])
        close_up, beside = _parted(
            [(p.region.tokens.patches, cut(p.outline, pad_box(p.bounds, MARGIN, p.rgb.shape))) for p in photos]
        )
        typical = IN_SCENES * in_scenes.mean(axis=0) + (1 - IN_SCENES) * close_up.mean(axis=0)
        outside = [around, beside, *(crop.tokens.patches.reshape(-1, len(typical)) for crop in negatives)]
        weights, biases = discriminants(typical[None], np.concatenate(outside), SHRINKAGE)
        return cls(weights[0], biases[0], trust)

    def propose(self, scene: FeaturePyramid) -> NDArray:
        """(n, 4) boxes that may hold the object: those of the things that the hottest patches belong to."""
        heat = self.of(scene.tokens.patches)
        peaks = _smoothed(heat)
        faintest = max(FAINTEST, OVERSHADOWED * min(float(peaks.max()), 1))
        boxes: list[Box] = []
        for _ in range(PEAKS):
            if peaks.max() < faintest:
                break
            thing = hottest_thing(scene.tokens, heat, peaks > 0)
            box = blob_box(thing, frame(scene.rgb))
            if not (intersections(box, boxes)[0] > REPEATS * np.minimum(areas(box), areas(boxes))).any():
                boxes.append(box)
            peaks[cv2.dilate(hull(thing.astype(np.uint8)), np.ones((2 * FINER + 1, 2 * FINER + 1))) > 0] = 0
        return np.array(boxes, float).reshape(-1, 4)

    def support(self, scene: FeaturePyramid, boxes: ArrayLike) -> NDArray:
        """(n,) what to add to the margin of each box's crop.

        A crop alone makes little of an object that is cut off or seen from a new side, and takes a bottle's belly
        for a mug. Patches of the whole scene know what they are part of.
        """
        heat = _smoothed(self.of(scene.tokens.patches))
        within = [cut(heat, _on_grid(box, scene, heat)) for box in np.reshape(boxes, (-1, 4))]
        return self.trust * (np.array([np.quantile(each, 0.75) for each in within]) - EVEN_HEAT)

    def outline(self, scene: FeaturePyramid, box: Box) -> NDArray:
        """The mask of the object in the box: its patches, with colour to settle the edge."""
        heat = self.of(scene.tokens.patches)
        within = np.zeros(heat.shape, bool)
        cut(within, _on_grid(box, scene, heat))[:] = True
        thing = hottest_thing(scene.tokens, heat, within)
        if box_iou(blob_box(thing, frame(scene.rgb)), box)[0, 0] < SAME_THING:  # a neighbour's peak lay in the box
            return mask_in_box(scene.rgb, box)
        return mask_of(scene.rgb, thing)

    def of(self, patches: NDArray) -> NDArray:
        """The patches' heat, on a grid FINER times as fine."""
        return _finer(patches @ self.weights + self.bias)


def hottest_thing(tokens: Tokens, heat: NDArray, within: NDArray | bool = True) -> NDArray:
    """The one object that has the hottest point `within`. Heat alone would join it to any other that it touches."""
    peaks = np.where(within, _smoothed(heat), -np.inf)
    peak = int(peaks.argmax())
    warmth = np.clip(heat / max(peaks.flat[peak], 0.1), 0, 1) ** HEAT_SHARE
    thing = _smoothed((np.arange(heat.size) == peak).astype(np.float32).reshape(heat.shape))
    for _ in range(ROUNDS):
        members = coverage(thing, tokens.patches).ravel()
        bonds = members @ tokens.bonds
        bonds /= np.average(bonds, weights=members)
        claim = np.minimum(_finer(bonds.reshape(tokens.patches.shape[:2])), 1) ** (1 - HEAT_SHARE) * warmth
        claim.flat[peak] = 1
        thing = hot_blob(claim, peak, LEVEL)
    return thing


def coverage(mask: NDArray, patches: NDArray) -> NDArray:
    """The share of each patch that the mask covers."""
    return cv2.resize(mask.astype(np.float32), patches.shape[1::-1], interpolation=cv2.INTER_AREA)


def hot_blob(heat: NDArray, peak: int, level: float) -> NDArray:
    """The area about a flat index that is at least `level` times as hot."""
    hot = heat >= min(level * heat.flat[peak], heat.flat[peak])
    labels = cv2.connectedComponents(hot.astype(np.uint8), connectivity=4)[1]
    return labels == labels.flat[peak]


def blob_box(blob: NDArray, extent: Box) -> Box:
    """The blob's box in the picture, its grid covering `extent`."""
    scale = np.tile(np.divide(extent[2:], blob.shape[::-1]), 2)
    x, y, width, height = np.rint(box_of(blob) * scale).astype(int).tolist()
    return extent[0] + x, extent[1] + y, max(width, 1), max(height, 1)


def mask_of(rgb: NDArray, thing: NDArray) -> NDArray:
    """Cut a thing out of the picture that its grid covers. Colour decides only within a patch or so of its edge."""
    solid = thing.astype(np.uint8)
    cv2.drawContours(solid, cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, 1, cv2.FILLED)
    belief = cv2.resize(cv2.GaussianBlur(solid.astype(np.float32), (0, 0), FINER), rgb.shape[1::-1])
    box = blob_box(thing, frame(rgb))
    return mask_in_box(rgb, box, cut(belief, pad_box(box, SURROUND, rgb.shape)) / belief.max())


def _on_grid(box: ArrayLike, scene: FeaturePyramid, grid: NDArray) -> Box:
    return pad_box(np.asarray(box) * np.tile(np.divide(grid.shape[::-1], scene.rgb.shape[1::-1]), 2), 0, grid.shape)


def _parted(views: Sequence[tuple[NDArray, NDArray]]) -> tuple[NDArray, NDArray]:
    """The patches on the object and those clear of it, from grids of patches and their masks."""
    inside, outside = [], []
    for patches, mask in views:
        cover = coverage(mask, patches)
        inside.append(patches[cover >= max(0.6 * cover.max(), 1e-6)])
        outside.append(patches[cover == 0])
    return np.concatenate(inside), np.concatenate(outside)


def _finer(grid: NDArray) -> NDArray:
    return cv2.resize(grid, None, fx=FINER, fy=FINER, interpolation=cv2.INTER_LINEAR)


def _smoothed(heat: NDArray) -> NDArray:
    return cv2.GaussianBlur(heat, (0, 0), SMOOTHING)
