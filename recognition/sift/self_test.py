"""An estimate of Method 1's error rates for one object, by cross-validation on its teaching pictures."""

from collections.abc import Sequence

import cv2
import numpy as np

from recognition.arrays import Mask, Rgb
from recognition.detection import box_of
from recognition.error_rates import MIN_VIEWS_TO_HOLD_OUT, ErrorRates
from recognition.image.backgrounds import dead_leaves
from recognition.image.resize import shrink
from recognition.sift.homography import corners
from recognition.sift.model import SiftModel
from recognition.sift.search import SiftSearch

TRIALS = 6  # with the object, and as many without
SIDE = 320  # px of a test scene
SPANS = (0.6, 0.8)  # of that, which the object covers
MAX_ROLL_DEG = 40
FORESHORTENING = 0.75  # along one axis: a surface turned by 41 degrees
CORNER_JITTER = 0.1  # of each corner's distance from the centre, for perspective
EXPOSURES = (0.6, 1.0)
BLUR, NOISE = 0.7, 2.0  # standard deviations, in px and in grey levels


def estimate(
    model: SiftModel,
    pictures: Sequence[Rgb],
    masks: Sequence[Mask],
    negatives: Sequence[Rgb],
    rng: np.random.Generator,
) -> ErrorRates | None:
    """Look for the object in held-out pictures, pasted at a slant on clutter, and in pictures without it.

    The miss rate is Laplace's rule of succession, as a few trials without a miss do not show that there are none.

    Args:
        model: Has one reference for each of the pictures.

    Returns:
        None if there are too few pictures to hold any out. A copy of a reference is always found, whatever a real
        view of the object would give.
    """
    if len(pictures) < MIN_VIEWS_TO_HOLD_OUT:
        return None
    chosen = np.linspace(0, len(pictures), TRIALS, endpoint=False).astype(int)
    misses = 0
    for fold in (chosen[::2], chosen[1::2]):
        rest = SiftModel(tuple(each for index, each in enumerate(model.references) if index not in fold))
        search = SiftSearch({"object": rest})
        scenes = (_paste(pictures[index], masks[index], rng) for index in fold.tolist())
        misses += sum(not search.find(scene, search.names) for scene in scenes)
    without = [shrink(negatives[index], 2 * SIDE) for index in rng.permutation(len(negatives))[:TRIALS].tolist()]
    without += [dead_leaves(rng, (SIDE, SIDE)) for _ in range(TRIALS - len(without))]
    false_positives = sum(bool(search.find(rgb, search.names)) for rgb in without)
    return ErrorRates(
        miss_rate=(misses + 1) / (TRIALS + 2),
        false_positive_rate=false_positives / TRIALS,
        basis=f"rough, and only for the sides that were shown: missed in {misses} of {TRIALS} held-out pictures, "
        f"slanted and dimmed on clutter; accepted in {false_positives} of {TRIALS} without it",
    )


def _paste(rgb: Rgb, mask: Mask, rng: np.random.Generator) -> Rgb:
    """A test scene: the masked object under a random homography, on clutter, dimmed, blurred and noisy."""
    x, y, width, height = box_of(mask)
    cutout = shrink(np.dstack([rgb, mask.astype(np.uint8) * 255])[y : y + height, x : x + width], SIDE)
    source = corners(cutout.shape)
    roll, scale = rng.uniform(-MAX_ROLL_DEG, MAX_ROLL_DEG), rng.uniform(*SPANS) * SIDE / source.max()
    similarity = cv2.getRotationMatrix2D((0, 0), roll, scale)[:, :2]
    slanted = (source - source.mean(axis=0)) * rng.permutation([1, FORESHORTENING])
    slanted *= rng.uniform(1 - CORNER_JITTER, 1 + CORNER_JITTER, (4, 1))
    target = slanted @ similarity.T + SIDE / 2
    homography = cv2.getPerspectiveTransform(source.astype(np.float32), target.astype(np.float32))
    placed = cv2.warpPerspective(cutout, homography, (SIDE, SIDE))
    scene = np.where(placed[..., 3:] > 127, placed[..., :3], dead_leaves(rng, (SIDE, SIDE))) * rng.uniform(*EXPOSURES)
    noisy = cv2.GaussianBlur(scene, (0, 0), BLUR) + rng.normal(0, NOISE, scene.shape)
    return np.clip(noisy, 0, 255).astype(np.uint8)
