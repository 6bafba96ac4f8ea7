"""Candidates and masks for a class, from a map of how much each learned patch looks like it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.boxes import cut, grown, overlaps
from recognition.collage import Practice
from recognition.crops import MARGIN, Crop
from recognition.detection import Box, box_of
from recognition.discriminant import discriminants
from recognition.masks import SURROUND, mask_in_box
from recognition.regions import Photo
from recognition.scene import Scene

SHRINKAGE = 1.0
CANDIDATES = 4
FAINTEST = 0.25  # heat; a lower peak is not worth a closer look
LEVEL = 0.55  # of a peak's heat, where its object ends
FINER = 4  # heat is interpolated to this many points a patch
LOOK_AROUND = 0.15  # of a candidate's size on each side, beyond a crop's own margin


@dataclass(frozen=True, eq=False)
class Heat:
    """A linear score of patch features: about 0 on the background and 1 on the object."""

    weights: NDArray
    bias: NDArray

    @classmethod
    def fit(cls, views: Sequence[tuple[NDArray, NDArray]], negatives: Sequence[Crop]) -> Self:
        """From (patches, mask) pairs that show the object, and crops that do not."""
        inside, outside = [], [crop.tokens.patches.reshape(-1, crop.tokens.whole.size) for crop in negatives]
        for patches, mask in views:
            cover = cv2.resize(mask.astype(np.float32), patches.shape[1::-1], interpolation=cv2.INTER_AREA)
            inside.append(patches[cover >= max(0.6 * cover.max(), 1e-6)])
            outside.append(patches[cover == 0])
        weights, biases = discriminants(np.concatenate(inside).mean(axis=0)[None], np.concatenate(outside), SHRINKAGE)
        return cls(weights[0], biases[0])

    def propose(self, scene: Scene) -> NDArray:
        """(n, 4) boxes that may hold the object: the hottest blobs, each boxed afresh from a closer look."""
        heat, everything = self.of(scene.patches), (0, 0, *scene.rgb.shape[1::-1])
        boxes: list[Box] = []
        for _ in range(CANDIDATES):
            if heat.max() < FAINTEST:
                break
            blob = _blob(heat, int(heat.argmax()))
            box = self._closer_look(scene, _placed(blob, everything))
            if overlaps(box, boxes).max(initial=0) < 0.7:
                boxes.append(box)
            heat[cv2.dilate(blob.astype(np.uint8), np.ones((FINER + 1, FINER + 1))) > 0] = 0
        return np.array(boxes, float).reshape(-1, 4)

    def outline(self, scene: Scene, box: Box) -> NDArray:
        """The mask of the object in the box: its patches, with colour to settle the edge."""
        return _mask(scene.rgb, box, self.of(scene.crop(box).tokens.patches), grown(box, MARGIN, scene.rgb.shape))

    def of(self, patches: NDArray) -> NDArray:
        """The patches' heat, on a grid FINER times as fine."""
        return cv2.resize(patches @ self.weights + self.bias, None, fx=FINER, fy=FINER, interpolation=cv2.INTER_LINEAR)

    def _closer_look(self, scene: Scene, box: Box) -> Box:
        around = grown(box, LOOK_AROUND, scene.rgb.shape)
        heat = self.of(scene.crop(around).tokens.patches)
        y, x = np.ogrid[-1 : 1 : heat.shape[0] * 1j, -1 : 1 : heat.shape[1] * 1j]
        peak = int((heat * np.exp(-0.5 * (x * x + y * y))).argmax())  # a neighbour at the edge must not take over
        return _placed(_blob(heat, peak), grown(around, MARGIN, scene.rgb.shape))


def fit_heat(photos: Sequence[Photo], practices: Sequence[Practice], negatives: Sequence[Crop]) -> Heat:
    """From the object's close-ups and its small copies in the practice scenes."""
    views = [(practice.scene.patches, practice.mask) for practice in practices]
    views += [(p.region.tokens.patches, cut(p.outline, grown(p.bounds, MARGIN, p.rgb.shape))) for p in photos]
    return Heat.fit(views, negatives)


def common_regions(photos: Sequence[Photo], negatives: Sequence[Crop]) -> list[Photo]:
    """The photos, each marked where it shows what they all have in common. Colour gives the first guess."""
    patches = [photo.whole.tokens.patches for photo in photos]
    model = Heat.fit([(each, photo.outline) for each, photo in zip(patches, photos, strict=True)], negatives)
    blobs = [_blob(heat, int(heat.argmax())) for heat in map(model.of, patches)]
    model = Heat.fit(list(zip(patches, blobs, strict=True)), negatives)
    return [photo if photo.is_marked else _marked(photo, model) for photo in photos]


def _marked(photo: Photo, model: Heat) -> Photo:
    heat, everything = model.of(photo.whole.tokens.patches), (0, 0, *photo.rgb.shape[1::-1])
    mask = _mask(photo.rgb, _placed(_blob(heat, int(heat.argmax())), everything), heat, everything)
    return replace(photo, box=box_of(mask), mask=mask)


def _blob(heat: NDArray, peak: int) -> NDArray:
    """The connected hot area about a flat index."""
    hot = heat >= min(LEVEL * heat.flat[peak], heat.flat[peak])
    labels = cv2.connectedComponents(hot.astype(np.uint8), connectivity=4)[1]
    return labels == labels.flat[peak]


def _placed(blob: NDArray, extent: Box) -> Box:
    """The blob's box in the picture, its grid covering `extent`."""
    scale = np.tile(np.divide(extent[2:], blob.shape[::-1]), 2)
    x, y, width, height = np.rint(box_of(blob) * scale).astype(int).tolist()
    return extent[0] + x, extent[1] + y, max(width, 1), max(height, 1)


def _mask(rgb: NDArray, box: Box, heat: NDArray, extent: Box) -> NDArray:
    """Cut out the object in the box, given heat that covers `extent`."""
    window, side = grown(box, SURROUND, rgb.shape), 48
    steps = (np.arange(side, dtype=np.float32) + 0.5) / side
    x, y = ((window[i] + steps * window[i + 2] - extent[i]) / extent[i + 2] * heat.shape[1 - i] - 0.5 for i in (0, 1))
    belief = cv2.remap(heat, *np.meshgrid(x, y), cv2.INTER_LINEAR, borderMode=cv2.BORDER_CONSTANT)
    return mask_in_box(rgb, box, belief / max(float(belief.max()), 1e-6))
