"""Practice scenes: the taught object pasted among other things, as small and as poorly lit as in a room."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.detection import Box
from recognition.detector.pyramid import FeaturePyramid
from recognition.detector.training.samples import TrainingImage
from recognition.features.intensity import resized
from recognition.image.boxes import cut, intersections, pad_box

SIZE = (640, 480)  # px
OBJECT_SIDES = (45, 170)  # px, the geometric mean of a pasted object's width and height
PLACINGS = 30  # tries at finding a free place


@dataclass(frozen=True)
class LabelledScene:
    """A scene whose answer is known.

    Attributes:
        scene: the picture.
        mask: where the taught object is.
        boxes: each of its instances.
        sources: for each box, the index of the photo that it shows.
    """

    scene: FeaturePyramid
    mask: NDArray
    boxes: list[Box] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)


def collage(
    backdrop: NDArray,
    photos: Sequence[TrainingImage],
    chosen: Sequence[int],
    decoys: Sequence[TrainingImage],
    rng: np.random.Generator,
) -> LabelledScene:
    """The backdrop with the decoys' objects pasted on it, and then those of the chosen photos, none hiding another."""
    canvas, mask = backdrop.copy(), np.zeros(backdrop.shape[:2], bool)
    for decoy in decoys:
        _paste(canvas, decoy, next(_places(decoy, canvas.shape, rng)), rng)
    boxes: list[Box] = []
    sources = []
    for index in chosen:
        places = _places(photos[index], canvas.shape, rng)
        box = next((b for b in places if not intersections(pad_box(b, 0.15, canvas.shape), boxes).any()), None)
        if box is not None:
            cut(mask, box)[:] = _paste(canvas, photos[index], box, rng)
            boxes.append(box)
            sources.append(int(index))
    return LabelledScene(FeaturePyramid(cv2.GaussianBlur(canvas, (0, 0), 0.5)), mask, boxes, sources)


def _places(photo: TrainingImage, shape: tuple[int, ...], rng: np.random.Generator) -> Iterator[Box]:
    for _ in range(PLACINGS):
        side = np.exp(rng.uniform(*np.log(OBJECT_SIDES)))
        stretch = np.sqrt(photo.bounds[2] / photo.bounds[3]) * np.exp(rng.normal(0, 0.06))
        width, height = int(np.clip(side * stretch, 4, shape[1])), int(np.clip(side / stretch, 4, shape[0]))
        yield int(rng.integers(shape[1] - width + 1)), int(rng.integers(shape[0] - height + 1)), width, height


def _paste(canvas: NDArray, photo: TrainingImage, box: Box, rng: np.random.Generator) -> NDArray:
    """Blend the photo's object into the box, and return its mask there."""
    source, flip = pad_box(photo.bounds, 0, photo.rgb.shape), rng.choice([1, -1])
    pixels = resized(cut(photo.rgb, source), box[2:])[:, ::flip]
    cover = resized(cut(photo.outline, source).astype(np.uint8) * 255, box[2:])[:, ::flip, None] / 255
    lit = np.minimum(pixels * rng.uniform(0.6, 1.1) * rng.uniform(0.94, 1.06, 3), 255)
    target = cut(canvas, box)
    target[:] = cover * lit + (1 - cover) * target
    return cover[..., 0] > 0.5
