"""Candidates and masks for a class, from a map of how much each learned patch looks like it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.boxes import cut, frame, grown
from recognition.collage import Practice
from recognition.crops import MARGIN, Crop
from recognition.detection import Box, box_of
from recognition.discriminant import discriminants
from recognition.masks import SURROUND, mask_in_box
from recognition.regions import Photo
from recognition.scene import Scene

SHRINKAGE = 1.0
BLOBS = 4
FAINTEST = 0.35  # heat; a lower peak is not worth a closer look
OVERSHADOWED = 0.5  # nor is one with less than this share of the scene's best
SEED_LEVEL = 0.6  # of a peak's heat: the patches that are surely of its object
LEVEL = 0.53  # and where the object ends
CORE_LEVEL = 0.7
WAIST = 0.5  # of a blob's greatest thickness; where it is thinner, two objects are touching
LOBE = 0.4  # of a blob's largest lobe; a smaller one is a part, such as a handle
SMALL = 25  # patches; a blob's box with fewer is too coarse to trust
FINER = 4  # heat is interpolated to this many points a patch
LOOK_AROUND = 0.15  # of a candidate's size on each side, beyond a crop's own margin


@dataclass(frozen=True, eq=False)
class Heat:
    """A linear score of patch features: about 0 on the background and 1 on the object."""

    weights: NDArray
    bias: NDArray

    @classmethod
    def fit(cls, photos: Sequence[Photo], practices: Sequence[Practice], negatives: Sequence[Crop]) -> Self:
        """From the object's close-ups, its small copies in the practice scenes, and crops without it."""
        views = [(practice.scene.patches, practice.mask) for practice in practices]
        views += [(p.region.tokens.patches, cut(p.outline, grown(p.bounds, MARGIN, p.rgb.shape))) for p in photos]
        inside, outside = [], [crop.tokens.patches.reshape(-1, crop.tokens.whole.size) for crop in negatives]
        for patches, mask in views:
            cover = coverage(mask, patches)
            inside.append(patches[cover >= max(0.6 * cover.max(), 1e-6)])
            outside.append(patches[cover == 0])
        weights, biases = discriminants(np.concatenate(inside).mean(axis=0)[None], np.concatenate(outside), SHRINKAGE)
        return cls(weights[0], biases[0])

    def propose(self, scene: Scene) -> NDArray:
        """(n, 4) boxes that may hold the object: the hottest blobs, the small ones boxed afresh from a closer look."""
        heat, everything = self.of(scene.patches), frame(scene.rgb)
        peaks = cv2.GaussianBlur(heat, (0, 0), FINER / 2)
        faintest = max(FAINTEST, OVERSHADOWED * min(float(peaks.max()), 1))
        boxes: list[Box] = []
        taken = np.zeros(heat.shape, bool)
        for _ in range(BLOBS):
            peak = int(np.where(taken, 0, peaks).argmax())
            if taken.flat[peak] or peaks.flat[peak] < faintest:
                break
            blob = hot_blob(np.where(taken, 0, _likeness(scene.patches, heat, peak)), peak, LEVEL)
            lobes = _lobes(blob) or [blob]
            for lobe in lobes:
                box = blob_box(lobe, everything)
                boxes.append(self._closer_look(scene, box) if np.prod(box_of(lobe)[2:]) < SMALL * FINER**2 else box)
            if len(lobes) == 1:  # a huddle of objects may part only where it is hottest
                cores = _lobes(blob & (heat >= CORE_LEVEL * heat.flat[peak]))
                boxes += [blob_box(core, everything) for core in cores]
            taken |= cv2.dilate(_hull(blob), np.ones((2 * FINER + 1, 2 * FINER + 1))) > 0
        return np.array(boxes, float).reshape(-1, 4)

    def outline(self, scene: Scene, box: Box) -> NDArray:
        """The mask of the object in the box: its patches, with colour to settle the edge."""
        return mask_from_heat(
            scene.rgb, box, self.of(scene.crop(box).tokens.patches), grown(box, MARGIN, scene.rgb.shape)
        )

    def of(self, patches: NDArray) -> NDArray:
        """The patches' heat, on a grid FINER times as fine."""
        return _finer(patches @ self.weights + self.bias)

    def _closer_look(self, scene: Scene, box: Box) -> Box:
        around = grown(box, LOOK_AROUND, scene.rgb.shape)
        heat = self.of(scene.crop(around).tokens.patches)
        y, x = np.ogrid[-1 : 1 : heat.shape[0] * 1j, -1 : 1 : heat.shape[1] * 1j]
        peak = int((heat * np.exp(-0.5 * (x * x + y * y))).argmax())  # a neighbour at the edge must not take over
        return blob_box(hot_blob(heat, peak, LEVEL), grown(around, MARGIN, scene.rgb.shape))


def coverage(mask: NDArray, patches: NDArray) -> NDArray:
    """The share of each patch that the mask covers."""
    return cv2.resize(mask.astype(np.float32), patches.shape[1::-1], interpolation=cv2.INTER_AREA)


def hot_blob(heat: NDArray, peak: int, level: float) -> NDArray:
    """The area about a flat index that is at least `level` times as hot."""
    hot = heat >= min(level * heat.flat[peak], heat.flat[peak])
    labels = cv2.connectedComponents(hot.astype(np.uint8), connectivity=4)[1]
    return labels == labels.flat[peak]


def _finer(grid: NDArray) -> NDArray:
    return cv2.resize(grid, None, fx=FINER, fy=FINER, interpolation=cv2.INTER_LINEAR)


def _likeness(patches: NDArray, heat: NDArray, peak: int) -> NDArray:
    """Half the class's heat, half likeness to the instance at the peak, which takes in its less typical parts."""
    seed = coverage(hot_blob(heat, peak, SEED_LEVEL), patches)
    centred = patches - np.average(patches, (0, 1), (seed == 0) + np.float32(1e-6))
    instance = np.average(centred, (0, 1), seed)
    own = _finer(centred @ instance / (instance @ instance + np.float32(1e-9)))
    return np.minimum((heat / max(heat.flat[peak], FAINTEST) + own) / 2, 1)


def _hull(blob: NDArray) -> NDArray:
    canvas = blob.astype(np.uint8)
    return cv2.fillConvexPoly(canvas, cv2.convexHull(cv2.findNonZero(canvas)), 1)


def _lobes(blob: NDArray) -> list[NDArray]:
    """Two or three like-sized parts of a blob that has narrow waists; otherwise none."""
    solid = np.pad(blob, 1).astype(np.uint8)
    cv2.drawContours(solid, cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, 1, cv2.FILLED)
    thickness = cv2.distanceTransform(solid, cv2.DIST_L2, 5)[1:-1, 1:-1]
    beyond_cores = (thickness < WAIST * thickness.max()).astype(np.uint8)
    distance, nearest = cv2.distanceTransformWithLabels(beyond_cores, cv2.DIST_L2, 5)
    lobes = [blob & (nearest == core) & (distance <= thickness.max()) for core in np.unique(nearest[blob])]
    lobes.sort(key=np.count_nonzero, reverse=True)
    large = [lobe for lobe in lobes[:3] if lobe.sum() > LOBE * lobes[0].sum()]
    return large if len(large) > 1 else []


def blob_box(blob: NDArray, extent: Box) -> Box:
    """The blob's box in the picture, its grid covering `extent`."""
    scale = np.tile(np.divide(extent[2:], blob.shape[::-1]), 2)
    x, y, width, height = np.rint(box_of(blob) * scale).astype(int).tolist()
    return extent[0] + x, extent[1] + y, max(width, 1), max(height, 1)


def mask_from_heat(rgb: NDArray, box: Box, heat: NDArray, extent: Box) -> NDArray:
    """Cut out the object in the box, given heat that covers `extent`."""
    window, side = grown(box, SURROUND, rgb.shape), 48
    steps = (np.arange(side, dtype=np.float32) + 0.5) / side
    x, y = ((window[i] + steps * window[i + 2] - extent[i]) / extent[i + 2] * heat.shape[1 - i] - 0.5 for i in (0, 1))
    belief = cv2.remap(heat, *np.meshgrid(x, y), cv2.INTER_LINEAR, borderMode=cv2.BORDER_CONSTANT)
    return mask_in_box(rgb, box, belief / max(float(belief.max()), 1e-6))
