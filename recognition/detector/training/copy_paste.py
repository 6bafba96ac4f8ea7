"""Copy-paste augmentation: the object pasted among other things, as small and as poorly lit as in a room."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from recognition.arrays import Mask, Rgb
from recognition.detection import Box
from recognition.detector.pyramid import FeaturePyramid
from recognition.detector.training.samples import TrainingImage
from recognition.image.boxes import cut, intersections, pad_box
from recognition.image.resize import resize

SIZE = (640, 480)  # px
OBJECT_SIDES = (45, 170)  # px, the geometric mean of a pasted object's width and height
PLACINGS = 30  # tries at finding a free place
CLEARANCE = 0.15  # of a copy's size, between it and the next
ASPECT_JITTER = 0.06  # σ of the log of the stretch
EXPOSURES, TINTS = (0.6, 1.1), (0.94, 1.06)  # gains on a copy: on all channels, and on each
BLUR = 0.5  # σ in px, which hides the seams


@dataclass(frozen=True)
class LabelledScene:
    """An image with its ground truth.

    Attributes:
        pyramid: The image, and its features.
        mask: Where the taught object is.
        boxes: Each of its instances.
        sources: For each box, the index of the photo that it shows.
    """

    pyramid: FeaturePyramid
    mask: Mask
    boxes: list[Box] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)


def composite(
    backdrop: Rgb,
    photos: Sequence[TrainingImage],
    chosen: Sequence[int],
    distractors: Sequence[TrainingImage],
    rng: np.random.Generator,
) -> LabelledScene:
    """The backdrop with the distractors pasted on it, and then the chosen photos' objects, none hiding another."""
    canvas, mask = backdrop.copy(), np.zeros(backdrop.shape[:2], bool)
    for distractor in distractors:
        _paste(canvas, distractor, next(_places(distractor, canvas.shape, rng)), rng)
    boxes: list[Box] = []
    sources = []
    for index in chosen:
        for box in _places(photos[index], canvas.shape, rng):
            if not intersections(pad_box(box, CLEARANCE, canvas.shape), boxes).any():
                cut(mask, box)[:] = _paste(canvas, photos[index], box, rng)
                boxes.append(box)
                sources.append(int(index))
                break
    return LabelledScene(FeaturePyramid(cv2.GaussianBlur(canvas, (0, 0), BLUR)), mask, boxes, sources)


def _places(photo: TrainingImage, shape: tuple[int, ...], rng: np.random.Generator) -> Iterator[Box]:
    for _ in range(PLACINGS):
        side = np.exp(rng.uniform(*np.log(OBJECT_SIDES)))
        stretch = np.sqrt(photo.bounds[2] / photo.bounds[3]) * np.exp(rng.normal(0, ASPECT_JITTER))
        width, height = int(np.clip(side * stretch, 4, shape[1])), int(np.clip(side / stretch, 4, shape[0]))
        yield int(rng.integers(shape[1] - width + 1)), int(rng.integers(shape[0] - height + 1)), width, height


def _paste(canvas: Rgb, photo: TrainingImage, box: Box, rng: np.random.Generator) -> Mask:
    """Blend the photo's object into the box, and return its mask there."""
    source, flip = pad_box(photo.bounds, 0, photo.rgb.shape), rng.choice([1, -1])
    pixels = resize(cut(photo.rgb, source), box[2:])[:, ::flip]
    alpha = resize(cut(photo.outline, source).astype(np.uint8) * 255, box[2:])[:, ::flip, None] / 255
    lit = np.minimum(pixels * rng.uniform(*EXPOSURES) * rng.uniform(TINTS[0], TINTS[1], 3), 255)
    target = cut(canvas, box)
    target[:] = alpha * lit + (1 - alpha) * target
    return alpha[..., 0] > 0.5
