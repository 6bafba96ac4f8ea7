"""Segmentation by colour with GrabCut (Rother et al., 2004), and a measure of how far to trust the result."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from recognition.arrays import Floats, Mask, Rgb
from recognition.detection import Box, box_of
from recognition.image.boxes import cut, pad_box
from recognition.image.morphology import dilate, distance_inside, fill_components
from recognition.image.resize import shrink

SURROUND = 0.25  # of the box's size on each side, from which the background's colours are taken
WORKING_SIDE = 80  # px at which a box is segmented; GrabCut's time grows with the pixels
BOX_ITERATIONS = 2
FEWEST_PIXELS = 10  # on either side, to fit GrabCut's colour mixtures to
CLEAR_EDGE = 30  # grey levels across an edge
CRISP = 0.75  # `edge_support` from which a mask is trusted
CORE = 0.75  # of the first guess's greatest inner distance, from which a pixel is surely the object
SURE_OF_BOX, SURE_OF_PRIOR = 0.75, 0.7  # prior from which a pixel may be fixed as object: a box's, and a given one
POSSIBLE = 0.2  # prior below which a pixel is fixed as background
SMALLEST = 0.12  # of the first guess; a cut that keeps less has lost the object to look-alike surroundings


def grab_cut(rgb: Rgb, labels: NDArray[np.uint8], iterations: int) -> Mask:
    """The foreground, from (h, w) initial `labels`, which are OpenCV's GC_BGD, GC_PR_BGD, GC_PR_FGD and GC_FGD."""
    labels = labels.copy()
    foreground = (cv2.GC_FGD, cv2.GC_PR_FGD)
    count = np.isin(labels, foreground).sum()
    if min(count, labels.size - count) >= FEWEST_PIXELS:
        cv2.setRNGSeed(0)
        cv2.grabCut(rgb, labels, (0, 0, 0, 0), *np.zeros((2, 1, 65)), iterations, cv2.GC_INIT_WITH_MASK)
    return np.isin(labels, foreground)


def mask_in_box(rgb: Rgb, box: ArrayLike, prior: Floats | None = None, *, side: int = WORKING_SIDE) -> Mask:
    """The mask of the object in a box, the size of the image. It is never empty.

    Args:
        rgb: The image.
        box: x, y, width and height in px; it may be a little off.
        prior: A map of any size that covers the box padded by SURROUND: 1 on the object, 0 off it. Colour then
            settles only what the map leaves in doubt.
        side: The padded box is segmented at this many px along its longer side, at most.
    """
    window = pad_box(box, SURROUND, rgb.shape)
    small = np.ascontiguousarray(shrink(cut(rgb, window), side))
    from_box = prior is None
    if prior is None:
        prior = _box_prior(box, window, small.shape)
    prior = cv2.resize(prior.astype(np.float32), small.shape[1::-1], interpolation=cv2.INTER_CUBIC)

    guess = prior >= min(0.5, prior.max())
    if from_box:
        distance = distance_inside(guess)
        core = (prior >= SURE_OF_BOX) & (distance >= CORE * distance.max())
    else:
        core = prior >= SURE_OF_PRIOR
    labels = np.select([core, guess, prior >= POSSIBLE], [cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD], cv2.GC_BGD)
    inside = grab_cut(small, labels.astype(np.uint8), BOX_ITERATIONS)
    if inside.sum() < SMALLEST * guess.sum():
        inside = guess

    largest = fill_components(inside, least_share=1).astype(np.float32)
    enlarged = cv2.resize(largest, window[2:], interpolation=cv2.INTER_LINEAR)
    mask = np.zeros(rgb.shape[:2], bool)
    cut(mask, window)[:] = enlarged >= 0.5 * enlarged.max()
    return mask


def edge_support(rgb: Rgb, mask: Mask) -> float:
    """The share of the mask's contour that lies on a colour edge, less the share of its surroundings that does."""
    window = pad_box(box_of(mask), SURROUND, rgb.shape)
    small = np.ascontiguousarray(shrink(cut(rgb, window), WORKING_SIDE))
    inside = cv2.resize(cut(mask, window).astype(np.uint8), small.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    contour = cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, np.ones((2, 2))) > 0
    around = ~dilate(inside, 3)
    edges = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((5, 5))).max(axis=2) > CLEAR_EDGE
    return float(edges[contour].sum() / max(contour.sum(), 1) - edges[around].sum() / max(around.sum(), 1))


def _box_prior(box: ArrayLike, window: Box, shape: tuple[int, ...]) -> Floats:
    """Sure of the box's very middle and of what lies well outside it; its corners are more likely background."""
    x, y, width, height = np.asarray(box, float)
    columns = window[0] + (np.arange(shape[1]) + 0.5) * window[2] / shape[1]
    rows = window[1] + (np.arange(shape[0]) + 0.5) * window[3] / shape[0]
    across = np.abs(columns - x - width / 2) / max(width / 2, 1)
    down = np.abs(rows - y - height / 2) / max(height / 2, 1)
    radius = (across[None] ** 4 + down[:, None] ** 4) ** 0.25  # 1 on the rounded rectangle that fills the box
    return np.interp(radius, [0, 0.9, 1.25, 1.3], [1, 0.5, 0.25, 0])
