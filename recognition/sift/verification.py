"""Photometric verification: the scene is warped onto the reference, and compared with it pixel by pixel."""

from typing import NamedTuple

import cv2
import numpy as np

from recognition.arrays import Floats, Mask, Rgb, Vector
from recognition.image import colour
from recognition.sift.homography import Homography, corners, jacobian
from recognition.sift.model import BORDER, Reference

# Lengths are in pixels of the thumbnail, in which the object is about 128 px across.
SMALLEST_LEVEL = 64  # px along the shorter side at which the scene's pyramid ends
LEVEL_BIAS = 0.3  # of an octave, towards the smoother level
MIN_VISIBLE = 100  # px; fewer say nothing
FLOW_SMOOTHING = (15, 15)  # px; the flow may follow a curved surface, but not bend one letter into another
REALIGN_BETWEEN = (0.2, 0.5)  # agreement of patterns that a second alignment may settle
SUBSAMPLE = np.s_[::2, ::2]  # windows overlap, so more of them would say the same

WINDOW = (11, 11)  # px of the normalised cross-correlation (NCC)
NOISE_VARIANCE = 2.0  # grey levels²; regularises the NCC
BLANK_VARIANCE = 25.0  # grey levels² below which a window shows only noise
TEXTURED_VARIANCE = 200.0  # grey levels² above that, from which a window counts in full
MATCHING_NCC = (0.5, 0.8)  # at which a window begins to match, and matches in full

CORNER_WINDOW = (15, 15)  # px: about a letter of a title
CORNER_NOISE = 0.2  # (grey levels / px)²; regularises the correlation of gradients
CORNER_STRENGTH = (1.0, 9.0)  # (grey levels / px)² along a window's edges at which it begins to count, and in full
MATCHING_CORNER_NCC = (0.4, 0.8)

# A few windows' worth of disagreement is added to each share, so that a sliver cannot agree in full.
PATTERN_PRIOR, CORNER_PRIOR, CLASH_PRIOR = 4, 5, 1
BLANK_WEIGHT = 0.05  # of a pixel without matched texture, in fitting the colour transfer
WRONG_COLOUR = (0.6, 1.4)  # `colour.difference` at which a pixel begins to be wrong, and is wholly so


class Agreement(NamedTuple):
    """How far a scene bears a reference out. All but `area_scale` are at most 1.

    Attributes:
        pattern: Share of the reference's visible texture that correlates with the scene.
        extent: Share of the whole reference that is such texture; less if it spans few pixels of the scene.
        colour: Share of the visible area that has the right colour.
        clash: Share of the area around matched texture that has another hue.
        chroma: Correlation of chroma over the object, which keypoints know nothing of.
        corners: As `pattern`, for gradients along the reference's edges. Any band or line of text repeats
            another's edges; only the same letters repeat its corners.
        corner_extent: As `extent`, for those.
        area_scale: Pixels of the scene for each of the thumbnail. The closer the view, the more should agree.
    """

    pattern: float
    extent: float
    colour: float
    clash: float
    chroma: float
    corners: float
    corner_extent: float
    area_scale: float


class PhotometricVerifier:
    """A scene, ready to be compared with many references; outside `region`, the object may be hidden."""

    def __init__(self, rgb: Rgb, region: Mask | None = None) -> None:
        self._region = np.ones(rgb.shape[:2], np.uint8) if region is None else region.astype(np.uint8)
        self._pyramid = [rgb]
        while min(self._pyramid[-1].shape[:2]) > SMALLEST_LEVEL:
            self._pyramid.append(cv2.pyrDown(self._pyramid[-1]))
        self.is_grey = colour.is_grey(rgb)
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(1)
        self._flow.setPatchSize(10)

    def agreement(self, reference: Reference, homography: Homography) -> Agreement:
        """Compare a reference with the part of the scene that the homography lays it on."""
        area_scale = area_scale_of(reference, homography)
        seen, visible = self.rectify(reference, homography)
        if not visible.any():
            return Agreement(0, 0, 0, 0, 0, 0, 0, area_scale)

        for _ in range(2):
            seen = self._align(seen, reference, visible)
            pair = [cv2.GaussianBlur(rgb.astype(np.float32), (0, 0), 1) for rgb in (reference.rgb, seen)]
            expected_grey, seen_grey = (_grey(rgb) for rgb in pair)
            texture, matching = correlate(expected_grey, seen_grey, visible)
            pattern = float((texture * matching)[visible].sum() / (texture[visible].sum() + PATTERN_PRIOR))
            if not REALIGN_BETWEEN[0] < pattern < REALIGN_BETWEEN[1]:
                break
        seen_grey = match_levels(seen_grey, expected_grey, visible)
        cornerness, same_corners = _correlate_corners(expected_grey, seen_grey, visible)

        visible, matched = visible[SUBSAMPLE], (texture * matching)[SUBSAMPLE]
        expected, found = (cv2.blur(rgb, (3, 3))[SUBSAMPLE][visible] for rgb in pair)
        if self.is_grey or colour.is_grey(reference.rgb):
            expected, found = _as_grey(expected), _as_grey(found)
        difference, clash = colour.between_cameras(expected, found, matched[visible] + BLANK_WEIGHT)
        near_matched = cv2.blur(matched * visible, WINDOW)[visible]
        per_sample = min(2 * area_scale, 1) / np.count_nonzero(reference.mask[SUBSAMPLE])
        all_corners = cornerness.sum() + CORNER_PRIOR
        return Agreement(
            pattern=pattern,
            extent=float(matched[visible].sum() * per_sample),
            colour=float(1 - ramp(difference, *WRONG_COLOUR).mean()),
            clash=float(near_matched @ clash / (near_matched.sum() + CLASH_PRIOR)),
            chroma=colour.layout_likeness(expected, found),
            corners=float(cornerness @ same_corners / all_corners),
            corner_extent=float(cornerness @ same_corners * per_sample),
            area_scale=area_scale,
        )

    def rectify(self, reference: Reference, homography: Homography) -> tuple[Rgb, Mask]:
        """The scene in the thumbnail's pixels, and those of the object that are in view; none if they are too few."""
        octaves = np.log2(area_scale_of(reference, homography)) / 2
        level = int(np.clip(octaves + LEVEL_BIAS, 0, len(self._pyramid) - 1))
        warp, size = np.diag([0.5**level, 0.5**level, 1]) @ homography, reference.mask.shape[::-1]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        seen = cv2.warpPerspective(self._pyramid[level], warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        in_view = cv2.warpPerspective(self._region, homography, size, flags=cv2.WARP_INVERSE_MAP)
        visible = reference.interior & (cv2.erode(in_view, BORDER) > 0)
        return seen, visible & (np.count_nonzero(visible) >= MIN_VISIBLE)

    def _align(self, seen: Rgb, reference: Reference, visible: Mask) -> Rgb:
        """Take up by dense optical flow (DIS) what a homography leaves over on an object that is not planar."""
        expected, found = (colour.contrast_grey(rgb).astype(np.float32) for rgb in (reference.rgb, seen))
        found = np.clip(match_levels(found, expected, visible), 0, 255)
        expected = np.where(reference.mask, expected, found)
        flow = self._flow.calc(expected.astype(np.uint8), found.astype(np.uint8), None)
        flow = cv2.blur(flow, FLOW_SMOOTHING)
        flow[..., 0] += np.arange(visible.shape[1])
        flow[..., 1] += np.arange(visible.shape[0])[:, None]
        return cv2.remap(seen, flow, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def area_scale_of(reference: Reference, homography: Homography) -> float:
    """Pixels of the scene for each of the thumbnail, at its centre."""
    centre = corners(reference.mask.shape).mean(axis=0)
    return float(np.linalg.det(jacobian(homography, centre)))


def ramp(values: Floats, low: float, high: float) -> Floats:
    """A soft threshold: 0 up to `low`, 1 from `high`, and linear between."""
    return np.clip((values - low) / (high - low), 0, 1)


def _grey(rgb: np.ndarray) -> np.ndarray:
    """`contrast_grey` keeps its input's type, which here is float."""
    return colour.contrast_grey(rgb)


def _as_grey(colours: Floats) -> Floats:
    """(n, 3) colours without their hue."""
    return np.repeat(_grey(colours[None]).T, 3, axis=1)


def match_levels(found: Floats, expected: Floats, visible: Mask) -> Floats:
    """A grey image with the mean and standard deviation of the expected one."""
    gain = expected[visible].std() / max(found[visible].std(), BLANK_VARIANCE**0.5)
    return (found - found[visible].mean()) * gain + expected[visible].mean()


def correlate(expected: Floats, found: Floats, visible: Mask) -> tuple[Floats, Floats]:
    """Windowed NCC of two grey images: at each pixel, how textured the reference is and how well the scene matches."""
    weight = visible.astype(np.float32)
    total = cv2.blur(weight, WINDOW) + 1e-6

    def mean(values: Floats) -> Floats:
        return cv2.blur(values * weight, WINDOW) / total

    expected_mean, found_mean = mean(expected), mean(found)
    expected_variance = np.maximum(mean(expected * expected) - expected_mean**2, 0)
    found_variance = np.maximum(mean(found * found) - found_mean**2, 0)
    covariance = mean(expected * found) - expected_mean * found_mean
    ncc = covariance / np.sqrt((expected_variance + NOISE_VARIANCE) * (found_variance + NOISE_VARIANCE))
    return ramp(expected_variance, BLANK_VARIANCE, BLANK_VARIANCE + TEXTURED_VARIANCE), ramp(ncc, *MATCHING_NCC)


def _correlate_corners(expected: Floats, found: Floats, visible: Mask) -> tuple[Vector, Vector]:
    """Correlate the gradients along the minor axis of the reference's structure tensor.

    Returns:
        For each visible window of `SUBSAMPLE`: how much of a corner the reference has, and how well the scene matches.
    """
    weight = visible.astype(np.float32)

    def mean(values: Floats) -> Vector:
        return cv2.blur(values * weight, CORNER_WINDOW)[SUBSAMPLE][visible[SUBSAMPLE]]

    def gradient(grey: Floats) -> tuple[Floats, Floats]:
        return cv2.Sobel(grey, -1, 1, 0, scale=1 / 8), cv2.Sobel(grey, -1, 0, 1, scale=1 / 8)

    ours, theirs = gradient(expected), gradient(found)
    pairs = (ours, ours), (theirs, theirs), (ours, theirs)
    tensors = np.array([[mean(ax * bx), mean(ax * by + ay * bx), mean(ay * by)] for (ax, ay), (bx, by) in pairs])
    xx, xy, yy = tensors[0]
    major_axis = np.arctan2(xy, xx - yy) / 2
    x, y = -np.sin(major_axis), np.cos(major_axis)
    expected_energy, found_energy, shared = (tensors * [x * x, x * y, y * y]).sum(axis=1)
    ncc = shared / np.sqrt((expected_energy + CORNER_NOISE) * (found_energy + CORNER_NOISE))
    return ramp(expected_energy, *CORNER_STRENGTH), ramp(ncc, *MATCHING_CORNER_NCC)
