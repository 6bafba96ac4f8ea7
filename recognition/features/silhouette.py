"""The profile of an object's body: the part of its silhouette that is mirror-symmetric about an upright axis.

A handle or a spout sticks out on one side only, so the profile changes little as the object turns.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from recognition.arrays import Indices, Mask, Matrix, Rgb, Vector
from recognition.detection import box_of
from recognition.image.boxes import cut, pad_box
from recognition.image.morphology import distance_inside
from recognition.image.resize import resize

SIDE = 160  # px along the longer side of the silhouette's padded box, at which it is measured
PADDING = 0.1  # of the box's size; gives the background's colours
CANVAS = 200  # px; holds the silhouette at any of the tilts
TILTS_DEG = np.arange(-15, 15.1, 1.5)  # of the axis
TILT_PRIOR = 0.01  # share of its votes that an axis loses for each degree of tilt
NEAR_TIE = 0.8  # of the best axis's votes, from which another counts too
AXIS_TOLERANCE = 1.0  # σ in px, within which a row's midpoint votes for an axis
THIN = 0.4  # of the body's thickness; thinner parts have no say in where the axis is
COLOUR_BINS = 16  # for each channel, in the histograms that tell a handle's gap from the object
LEVELS = 32  # heights at which the width is taken
BANDS = 8  # and the colour
BAND_SAMPLES = (5, 24)  # rows and columns of each band
INTERIOR = 0.85  # share of the body's height and width from which colours are taken


class SymmetricBody(NamedTuple):
    """An object's symmetric part.

    Attributes:
        profile: (LEVELS,) its width over its height, from top to bottom.
        colours: (BANDS, 3) its median RGB in level bands, from top to bottom.
    """

    profile: Vector
    colours: Matrix


def measure_body(rgb: Rgb, mask: Mask) -> SymmetricBody:
    """The body of the object under a mask that is not empty."""
    box = pad_box(box_of(mask), PADDING, rgb.shape)
    scale = SIDE / max(box[2:])
    size = max(round(box[2] * scale), 4), max(round(box[3] * scale), 4)
    pixels = resize(cut(rgb, box), size)
    alpha = resize(cut(mask, box).astype(np.float32), size)
    silhouette = alpha >= alpha.max() / 2

    weights, axes = _symmetry_axes(_without_thin_parts(_without_gaps(pixels, silhouette)))
    profiles, colours = zip(*(_body_about(pixels, silhouette, *axis) for axis in axes), strict=True)
    return SymmetricBody(np.average(profiles, 0, weights), np.average(colours, 0, weights))


def _body_about(pixels: Rgb, silhouette: Mask, tilt_deg: float, axis: float) -> SymmetricBody:
    rows, left, right = _row_extents(silhouette, tilt_deg)
    half_widths = np.minimum(axis - left, right - axis)
    on_axis = half_widths >= min(0.5, half_widths.max())
    rows, half_widths = rows[on_axis], np.maximum(half_widths[on_axis], 0.5)
    middle, height = (rows[0] + rows[-1]) / 2, rows[-1] + 1 - rows[0]
    profile = 2 * np.interp(middle + height / 2 * _steps(LEVELS), rows, half_widths) / height

    y = middle + INTERIOR * height / 2 * _steps(BANDS * BAND_SAMPLES[0])
    x = axis + INTERIOR * np.outer(np.interp(y, rows, half_widths), _steps(BAND_SAMPLES[1]))
    samples = _rotate(pixels, tilt_deg)[np.rint(y).astype(int)[:, None], np.rint(x).astype(int)]
    return SymmetricBody(profile, np.median(samples.reshape(BANDS, -1, 3), axis=1))


def _without_gaps(rgb: Rgb, silhouette: Mask) -> Mask:
    """The silhouette less the pixels whose colour is commoner outside it: the background, seen through a handle."""
    if silhouette.all():
        return silhouette
    shape = (COLOUR_BINS,) * 3
    bins = np.ravel_multi_index(tuple(np.moveaxis(rgb // (256 // COLOUR_BINS), 2, 0)), shape)
    inside, outside = (
        gaussian_filter(np.bincount(bins[part], minlength=COLOUR_BINS**3).reshape(shape) / part.sum(), 0.7).ravel()
        for part in (silhouette, ~silhouette)
    )
    solid = silhouette & (inside > outside)[bins]
    return solid if solid.sum() > silhouette.sum() / 2 else silhouette  # else it has its background's colours


def _without_thin_parts(mask: Mask) -> Mask:
    """A morphological opening, a little generous so that corners stay."""
    distance = distance_inside(mask)
    radius = THIN * distance.max()
    from_core = cv2.distanceTransform((distance < radius).astype(np.uint8), cv2.DIST_L2, 3)
    return mask & (from_core <= 1.5 * radius)


def _symmetry_axes(mask: Mask) -> tuple[Vector, Matrix]:
    """The axes that the most rows have as their midpoint, by a Hough transform.

    Returns:
        (n,) weights, and (n, 2) each axis's tilt in degrees and its column in the rotated mask. Near ties all count,
        so that one changed pixel cannot tip the result.
    """
    candidates = []
    for tilt_deg in TILTS_DEG:
        _, left, right = _row_extents(mask, tilt_deg)
        midpoints = (left + right) / 2
        votes = np.exp(-0.5 * ((midpoints[:, None] - midpoints) / AXIS_TOLERANCE) ** 2)
        best = votes[votes.sum(axis=1).argmax()]
        axis = float(np.average(midpoints, weights=best))
        candidates.append((best.sum() * (1 - TILT_PRIOR * abs(tilt_deg)), float(tilt_deg), axis))
    table = np.array(candidates)
    weights = table[:, 0] - NEAR_TIE * table[:, 0].max()
    return weights[weights > 0], table[weights > 0, 1:]


def _row_extents(mask: Mask, tilt_deg: float) -> tuple[Indices, Vector, Vector]:
    """The rows that the rotated mask reaches, and its left and right edges in each."""
    alpha = _rotate(mask.astype(np.uint8) * 255, tilt_deg)
    rotated = alpha > alpha.max() // 2
    rows = np.flatnonzero(rotated.any(axis=1))
    return rows, rotated[rows].argmax(axis=1) - 0.5, CANVAS - rotated[rows, ::-1].argmax(axis=1) - 0.5


def _rotate(image: NDArray, tilt_deg: float) -> NDArray:
    centre = (np.array(image.shape[1::-1]) - 1) / 2
    transform = cv2.getRotationMatrix2D(centre.tolist(), float(tilt_deg), 1)
    transform[:, 2] += np.rint(CANVAS / 2 - centre)
    return cv2.warpAffine(image, transform, (CANVAS, CANVAS))


def _steps(count: int) -> Vector:
    """The middles of `count` equal steps from -1 to 1."""
    return (2 * np.arange(count) + 1) / count - 1
