"""An object's mask from its box, by colour alone."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from recognition.detection import box_of
from recognition.features.intensity import shrunk
from recognition.image.boxes import cut, pad_box

SURROUND = 0.25  # of the box's size on each side, from which the background's colours are taken
CUT_SIDE = 80  # px at which GrabCut runs; its time grows with the pixels
ITERATIONS = 2
CLEAR_EDGE = 30  # grey levels
CRISP = 0.75  # crispness from which a mask is trusted
CORE = 0.75  # of the first guess's greatest depth, from which a pixel is surely the object
SURE = 0.7  # and the same for a given belief
SMALLEST = 0.12  # of the first guess; a cut that keeps less has lost the object to look-alike surroundings


def mask_in_box(rgb: NDArray, box: ArrayLike, belief: NDArray | None = None) -> NDArray:
    """(height, width) bool mask of the object in a box. It is never empty.

    Args:
        rgb: the picture.
        box: x, y, width, height; it may be a little off.
        belief: a map of any size that covers the box grown by SURROUND: 1 on the object, 0 off it. Colour then
            settles only what the map leaves in doubt.
    """
    window = pad_box(box, SURROUND, rgb.shape)
    small = np.ascontiguousarray(shrunk(cut(rgb, window), CUT_SIDE))
    from_box = belief is None
    if belief is None:
        belief = _belief_from_box(box, window, small.shape)
    belief = cv2.resize(belief.astype(np.float32), small.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    guess = belief >= min(0.5, belief.max())
    depth = cv2.distanceTransform(np.pad(guess, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    core = (belief >= 0.75) & (depth >= CORE * depth.max()) if from_box else belief >= SURE
    sure = [core, guess, belief >= 0.2]
    labels = np.select(sure, [cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD], cv2.GC_BGD)
    inside = _grab_cut(small, labels.astype(np.uint8))
    if inside.sum() < SMALLEST * guess.sum():
        inside = guess

    outlines, _ = cv2.findContours(inside.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    whole = np.zeros(inside.shape, np.float32)
    cv2.drawContours(whole, [max(outlines, key=cv2.contourArea)], -1, 1, cv2.FILLED)
    enlarged = cv2.resize(whole, window[2:], interpolation=cv2.INTER_LINEAR)
    mask = np.zeros(rgb.shape[:2], bool)
    cut(mask, window)[:] = enlarged >= 0.5 * enlarged.max()
    return mask


def crispness(rgb: NDArray, mask: NDArray) -> float:
    """How far a mask can be trusted: the share of its outline on a change of colour, less that of its surroundings."""
    window = pad_box(box_of(mask), SURROUND, rgb.shape)
    small = np.ascontiguousarray(shrunk(cut(rgb, window), CUT_SIDE))
    inside = cv2.resize(cut(mask, window).astype(np.uint8), small.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    outline = cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, np.ones((2, 2))) > 0
    around = cv2.dilate(inside, np.ones((7, 7))) == 0
    changes = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((5, 5))).max(axis=2) > CLEAR_EDGE
    return float(changes[outline].sum() / max(outline.sum(), 1) - changes[around].sum() / max(around.sum(), 1))


def _belief_from_box(box: ArrayLike, window: tuple[int, ...], shape: tuple[int, ...]) -> NDArray:
    """Sure of the box's very middle and of what lies well outside it; its corners are more likely background."""
    x, y, width, height = np.asarray(box, float)
    across = np.abs(window[0] + (np.arange(shape[1]) + 0.5) * window[2] / shape[1] - x - width / 2) / max(width / 2, 1)
    down = np.abs(window[1] + (np.arange(shape[0]) + 0.5) * window[3] / shape[0] - y - height / 2) / max(height / 2, 1)
    radius = (across[None] ** 4 + down[:, None] ** 4) ** 0.25
    return np.interp(radius, [0, 0.9, 1.25, 1.3], [1, 0.5, 0.25, 0])


def _grab_cut(rgb: NDArray, labels: NDArray) -> NDArray:
    likely = (labels == cv2.GC_FGD) | (labels == cv2.GC_PR_FGD)
    if min(likely.sum(), (~likely).sum()) < 10:  # too few pixels to fit GrabCut's colour mixtures to
        return likely
    cv2.setRNGSeed(0)
    cv2.grabCut(rgb, labels, (0, 0, 0, 0), *np.zeros((2, 1, 65)), ITERATIONS, cv2.GC_INIT_WITH_MASK)
    return (labels == cv2.GC_FGD) | (labels == cv2.GC_PR_FGD)
