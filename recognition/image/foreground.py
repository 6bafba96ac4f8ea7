"""Foreground segmentation of a teaching photo: by colour distance from a plain backdrop, or else by GrabCut."""

import cv2
import numpy as np

from recognition.arrays import Floats, Mask, Rgb
from recognition.image.grabcut import grab_cut
from recognition.image.morphology import convex_hull, dilate, fill_components
from recognition.image.text_lines import text_alignment

WORKING_SIDE = 320  # px at which a plain backdrop is removed, and print is looked for
GRABCUT_SIDE = 112  # px; GrabCut's time grows with the pixels
GRABCUT_ITERATIONS = 3
LIKELY_MIDDLE, SURE_MIDDLE = 0.85, 0.25  # of the image's size: ellipses that start as probable and as sure object
PLAIN_SPREAD = 3.0  # Lab units within which most of a plain backdrop's border lies
LEAST_CONTRAST, SPREADS = 2.5, 4  # the object differs from a plain backdrop by these Lab units, and so many spreads
SMALLEST = 0.01  # of the image; less than this is a speck, and the image is all object
PIECE = 0.15  # of the largest component, from which another is part of the object
SCATTERED = 0.05  # of the object's area; more foreground than this outside it is print on a ground like the backdrop

BLACK = 15.0  # Lab lightness
FRAME_FILL, FRAME_OPENING = 0.95, 0.7  # what a black frame holds fills this much of its box, and that of the image
FRAME_BLUR = 0.02 * WORKING_SIDE  # px inside a frame that are left out

# The least `text_alignment` of a scan: of all of it, and of what lies outside GrabCut's foreground.
SCAN_ALIGNMENT, OUTSIDE_ALIGNMENT = 1.2, 1.0
EDGE_MARGIN = 4  # px along the image's border and the foreground's contour, whose own edges are no print


def object_mask(rgb: Rgb) -> Mask:
    """The mask of the main object; all true if nothing stands out."""
    inner = _inside_frame(rgb)
    foreground = _foreground(rgb[inner])
    mask = np.zeros(rgb.shape[:2], bool)
    if foreground.mean() >= SMALLEST:
        mask[inner] = _full_size(fill_components(foreground, PIECE), rgb[inner])
    else:
        mask[inner] = True
    return mask


def reference_mask(rgb: Rgb) -> Mask:
    """As `object_mask`, for a printed object, whose print may have its surroundings' colours.

    A scan of a cover is all object. It is known by lines of print that run square to the image, and by the lack of
    an object that holds them all: outside GrabCut's foreground the lines carry on, or the detail is denser still.
    """
    foreground = _foreground(rgb)
    main = fill_components(foreground, PIECE)
    if not _is_plain(_lab(rgb)):
        hull = convex_hull(main)
        return np.ones(rgb.shape[:2], bool) if _is_scan(rgb, hull) else _full_size(hull, rgb)
    without_specks = cv2.morphologyEx(foreground.astype(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2))) > 0
    if np.count_nonzero(without_specks & ~main) < SCATTERED * main.sum():
        return _full_size(main, rgb)
    return _full_size(convex_hull(without_specks), rgb)


def _is_scan(rgb: Rgb, foreground: Mask) -> bool:
    small = _with_side(rgb, WORKING_SIDE)
    interior = np.zeros(small.shape[:2], bool)
    interior[EDGE_MARGIN:-EDGE_MARGIN, EDGE_MARGIN:-EDGE_MARGIN] = True
    if text_alignment(small, interior) <= SCAN_ALIGNMENT:
        return False
    foreground = _full_size(foreground, small)
    outside = interior & ~dilate(foreground, EDGE_MARGIN - 1)
    if not outside.any() or text_alignment(small, outside) > OUTSIDE_ALIGNMENT:
        return True
    detail = np.abs(cv2.Laplacian(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), cv2.CV_32F))
    return bool(detail[outside].mean() > detail[foreground].mean())


def _inside_frame(rgb: Rgb) -> tuple[slice, slice]:
    """The image within a slide's black mount or a film's bars; all of it if it has none."""
    everything, lab = np.s_[:, :], _lab(rgb)
    (lightness, _, _), spread = _backdrop(lab)
    if spread >= PLAIN_SPREAD or lightness >= BLACK:
        return everything
    main = fill_components(_foreground(rgb), PIECE)
    x, y, width, height = cv2.boundingRect(main.astype(np.uint8))
    if main.sum() <= FRAME_FILL * width * height or width * height <= FRAME_OPENING * main.size:
        return everything
    scale = max(rgb.shape[:2]) / WORKING_SIDE
    left, top = (int((edge + FRAME_BLUR) * scale) for edge in (x, y))
    right, bottom = (int((edge - FRAME_BLUR) * scale) for edge in (x + width, y + height))
    return np.s_[top:bottom, left:right] if right > left and bottom > top else everything


def _foreground(rgb: Rgb) -> Mask:
    """What differs from the border by colour, at a working size."""
    lab = _lab(rgb)
    backdrop, spread = _backdrop(lab)
    if spread < PLAIN_SPREAD:
        differs = np.linalg.norm(cv2.medianBlur(lab, 3) - backdrop, axis=2) > LEAST_CONTRAST + SPREADS * spread
        return cv2.morphologyEx(differs.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3))) > 0
    small = _with_side(rgb, GRABCUT_SIDE)
    foreground = _cut_from_border(small, middle_is_sure=False)
    if foreground.mean() >= 3 * SMALLEST:
        return foreground
    # An object in its surroundings' colours is not worth a contour to GrabCut, unless its middle is given.
    return _cut_from_border(small, middle_is_sure=True)


def _cut_from_border(rgb: Rgb, middle_is_sure: bool) -> Mask:
    labels = np.full(rgb.shape[:2], cv2.GC_BGD, np.uint8)
    labels[1:-1, 1:-1] = cv2.GC_PR_BGD
    size = np.array(labels.shape[::-1], float)
    cv2.ellipse(labels, (size / 2, LIKELY_MIDDLE * size, 0), cv2.GC_PR_FGD, cv2.FILLED)
    if middle_is_sure:
        cv2.ellipse(labels, (size / 2, SURE_MIDDLE * size, 0), cv2.GC_FGD, cv2.FILLED)
    return grab_cut(rgb, labels, GRABCUT_ITERATIONS)


def _backdrop(lab: Floats) -> tuple[Floats, float]:
    """The border's (3,) colour, and the distance from it within which two thirds of the border lie."""
    border = np.concatenate([lab[0], lab[-1], lab[:, 0], lab[:, -1]])
    colour = np.median(border, axis=0)
    return colour, float(np.quantile(np.linalg.norm(border - colour, axis=1), 2 / 3))


def _is_plain(lab: Floats) -> bool:
    return _backdrop(lab)[1] < PLAIN_SPREAD


def _lab(rgb: Rgb) -> Floats:
    return cv2.cvtColor(_with_side(rgb, WORKING_SIDE).astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def _with_side(rgb: Rgb, side: int) -> Rgb:
    """The image enlarged or reduced to `side` px along its longer side, and at least 16 px along the other."""
    size = [max(round(length * side / max(rgb.shape[:2])), 16) for length in rgb.shape[1::-1]]
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)


def _full_size(mask: Mask, rgb: Rgb) -> Mask:
    """The mask at the image's size; all true if nothing is left of it."""
    large = cv2.resize(mask.astype(np.uint8) * 255, rgb.shape[1::-1], interpolation=cv2.INTER_LINEAR) > 127
    return large if large.any() else np.ones(rgb.shape[:2], bool)
