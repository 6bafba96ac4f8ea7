"""An estimate of how well Method 1 will find an object, from the pictures that it was taught with."""

from collections.abc import Sequence

import cv2
import numpy as np

from recognition.detection import ACCEPTED, box_of
from recognition.error_rates import ErrorRates
from recognition.image.backgrounds import dead_leaves
from recognition.sift.homography import corners
from recognition.sift.model import SiftModel
from recognition.sift.search import SiftSearch

TRIALS = 6  # with the object, and as many without
SCENE = (320, 320)
FEWEST_TO_HOLD_OUT = 8  # fewer pictures may each show another side, and cannot stand in for one another


def estimate(
    model: SiftModel,
    pictures: Sequence[np.ndarray],
    masks: Sequence[np.ndarray],
    negatives: Sequence[np.ndarray],
    rng: np.random.Generator,
) -> ErrorRates:
    """Look for the object pasted at a slant on clutter, and in pictures without it."""
    chosen = np.linspace(0, len(pictures), TRIALS, endpoint=False).astype(int)
    held_out = len(pictures) >= FEWEST_TO_HOLD_OUT
    if held_out:
        folds = [chosen[::2], chosen[1::2]]
        models = [SiftModel(tuple(r for i, r in enumerate(model.references) if i not in fold)) for fold in folds]
    else:
        folds, models = [chosen], [model]
    found = []
    for fold, rest in zip(folds, models, strict=True):
        search = SiftSearch({"object": rest})
        found += [_is_found(search, _pasted(pictures[i], masks[i], rng)) for i in fold]
    without = [_shrunk(negatives[i]) for i in rng.permutation(len(negatives))[:TRIALS]]
    without += [dead_leaves(rng, SCENE) for _ in range(TRIALS - len(without))]
    source = "pictures held out in turn" if held_out else "copies of its own pictures, so it is optimistic"
    return ErrorRates(
        1 - float(np.mean(found)),
        float(np.mean([_is_found(search, picture) for picture in without])),
        f"{TRIALS} pictures without the object and {TRIALS} with it, slanted and dimmed on clutter, from {source}",
    )


def _is_found(search: SiftSearch, rgb: np.ndarray) -> bool:
    return any(each.score >= ACCEPTED for each in search.hypotheses(rgb, ["object"]))


def _pasted(rgb: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    x, y, width, height = box_of(mask)
    cutout = _shrunk(np.dstack([rgb, mask.astype(np.uint8) * 255])[y : y + height, x : x + width], SCENE[0])
    source = corners(cutout.shape)
    turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(-40, 40), rng.uniform(0.6, 0.8) * SCENE[0] / source.max())[:, :2]
    slanted = (source - source.mean(axis=0)) * rng.permutation([1, 0.75]) * rng.uniform(0.9, 1.1, (4, 1))
    warp = cv2.getPerspectiveTransform(np.float32(source), np.float32(slanted @ turn.T + np.divide(SCENE, 2)))
    placed = cv2.warpPerspective(cutout, warp, SCENE)
    scene = np.where(placed[..., 3:] > 127, placed[..., :3], dead_leaves(rng, SCENE)) * rng.uniform(0.6, 1)
    return np.clip(cv2.GaussianBlur(scene, (0, 0), 0.7) + rng.normal(0, 2, scene.shape), 0, 255).astype(np.uint8)


def _shrunk(picture: np.ndarray, side: int = 2 * SCENE[0]) -> np.ndarray:
    scale = min(1, side / max(picture.shape[:2]))
    return cv2.resize(picture, [max(round(n * scale), 1) for n in picture.shape[1::-1]], interpolation=cv2.INTER_AREA)
