"""The pixels' verdict on a placement: do pattern and colour agree all over the object?"""

from typing import NamedTuple

import cv2
import numpy as np

from recognition.image import colour
from recognition.sift.homography import corners, local_map
from recognition.sift.model import Reference

WINDOW = (11, 11)  # px of the thumbnail over which patterns are correlated
SAMPLE = np.s_[::2, ::2]  # of the thumbnail: windows overlap, so more would say the same
DOUBTFUL = (0.2, 0.5)  # agreement of patterns that a second alignment may settle
FLAT = 25.0  # variance of grey levels below which a window shows only noise
DETAILED = 200.0  # variance from which a window counts in full
CORNER_WINDOW = (15, 15)  # px of the thumbnail: about a letter of a title
CORNERED = (1.0, 9.0)  # mean square slope, along a window's edges, at which it begins to count and counts in full


class Agreement(NamedTuple):
    """All but `growth` are at most 1.

    Attributes:
        pattern: Of the reference's detail that is in sight, that which the scene repeats.
        extent: Of the whole reference, that which is such repeated detail; less if it spans few pixels of the scene.
        colour: Of its area in sight, that which has the right colour.
        clash: Of the area around repeated detail, that which has another hue: the mark of a look-alike.
        layout: Correlation of the hues over the object, which keypoints know nothing of.
        corners: As `pattern`, for detail that changes along its own edges. Any band or line of text repeats
            another's edges; only the same letters repeat its corners.
        corner_extent: As `extent`, for those.
        rewritten: Of those corners, the ones where the pattern agrees but the scene has other corners, as sharp:
            the mark of another title in a series. Blur leaves no corners, and what hides an object breaks its pattern.
            It is 0 unless the object is flat: no homography lines up all the letters of a can.
        growth: Pixels of the scene for each of the thumbnail. The closer the view, the more should agree.
    """

    pattern: float
    extent: float
    colour: float
    clash: float
    layout: float
    corners: float
    corner_extent: float
    rewritten: float
    growth: float


class PhotometricVerifier:
    """A picture, ready to be compared with many references; outside `region`, the object may be hidden."""

    def __init__(self, rgb: np.ndarray, region: np.ndarray | None = None) -> None:
        self._region = np.ones(rgb.shape[:2], np.uint8) if region is None else region.astype(np.uint8)
        self._levels = [rgb]
        while min(self._levels[-1].shape[:2]) > 64:
            self._levels.append(cv2.pyrDown(self._levels[-1]))
        self._grey = colour.is_grey(rgb)
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(1)
        self._flow.setPatchSize(10)

    def agreement(self, reference: Reference, homography: np.ndarray, flat: bool) -> Agreement:
        """Compare a reference with the part of the scene that the homography lays it on."""
        growth = float(np.linalg.det(local_map(homography, corners(reference.mask.shape).mean(axis=0))))
        seen, inside = self._rectified(homography, reference.mask.shape, growth)
        visible = inside & reference.mask
        core = cv2.erode(visible.astype(np.uint8), np.ones((5, 5))) > 0
        if np.count_nonzero(core) < 100:
            return Agreement(0, 0, 0, 0, 0, 0, 0, 0, growth)
        for _ in range(2):
            seen = self._aligned(seen, reference, core)
            pair = [cv2.GaussianBlur(p.astype(np.float32), (0, 0), 1) for p in (reference.rgb, seen)]
            ours, theirs = (colour.contrast_grey(picture) for picture in pair)
            detail, repeated = _correlation(ours, theirs, core)
            pattern = float((detail * repeated)[core].sum() / (detail[core].sum() + 4))
            if not DOUBTFUL[0] < pattern < DOUBTFUL[1]:
                break
        cornered, recurring, replaced = _corner_correlation(ours, _levelled(theirs, ours, core), core)
        core, detail, repeated = core[SAMPLE], detail[SAMPLE], repeated[SAMPLE]
        expected, found = (cv2.blur(picture, (3, 3))[SAMPLE][core] for picture in pair)
        if self._grey or colour.is_grey(reference.rgb):
            expected, found = (np.repeat(colour.contrast_grey(c[None]).T, 3, axis=1) for c in (expected, found))
        matched = (detail * repeated)[core]
        around = cv2.blur(detail * repeated * core, (11, 11))[core]
        unlike, clash = colour.between_cameras(expected, found, matched + 0.05)
        share = min(2 * growth, 1) / np.count_nonzero(reference.mask[SAMPLE])
        return Agreement(
            pattern,
            float(matched.sum() * share),
            float(1 - np.clip((unlike - 0.6) / 0.8, 0, 1).mean()),
            float(around @ clash / (around.sum() + 1)),
            colour.layout_likeness(expected, found),
            float(cornered @ recurring / (cornered.sum() + 5)),
            float(cornered @ recurring * share),
            float(cornered @ (replaced * repeated[core]) / (cornered.sum() + 5)) if flat else 0,
            growth,
        )

    def _rectified(
        self, homography: np.ndarray, shape: tuple[int, ...], growth: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The scene in the reference's pixels, and which of those are in sight."""
        level = int(np.clip(np.log2(growth) / 2 + 0.3, 0, len(self._levels) - 1))
        source = self._levels[level]
        warp = np.diag([0.5**level, 0.5**level, 1]) @ homography
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        seen = cv2.warpPerspective(source, warp, shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        inside = cv2.warpPerspective(self._region, homography, shape[::-1], flags=cv2.WARP_INVERSE_MAP)
        return seen, inside > 0

    def _aligned(self, seen: np.ndarray, reference: Reference, core: np.ndarray) -> np.ndarray:
        """Take up by optical flow what a homography leaves over on an object that is not flat."""
        expected, found = (colour.contrast_grey(picture).astype(np.float32) for picture in (reference.rgb, seen))
        levelled = np.clip(_levelled(found, expected, core), 0, 255)
        expected = np.where(reference.mask, expected, levelled)
        flow = self._flow.calc(expected.astype(np.uint8), levelled.astype(np.uint8), None)
        flow = cv2.blur(flow, (15, 15))
        flow[..., 0] += np.arange(core.shape[1])
        flow[..., 1] += np.arange(core.shape[0])[:, None]
        return cv2.remap(seen, flow, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _levelled(found: np.ndarray, expected: np.ndarray, core: np.ndarray) -> np.ndarray:
    """A grey picture with the brightness and contrast of the expected one."""
    gain = expected[core].std() / max(found[core].std(), 5)
    return (found - found[core].mean()) * gain + expected[core].mean()


def _correlation(expected: np.ndarray, found: np.ndarray, core: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel's window: how detailed the reference is, and whether the scene repeats it."""
    weight = core.astype(np.float32)
    total = cv2.blur(weight, WINDOW) + 1e-6

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values * weight, WINDOW) / total

    a, b = mean(expected), mean(found)
    variance = np.maximum(mean(expected * expected) - a * a, 0)
    other = np.maximum(mean(found * found) - b * b, 0)
    correlation = (mean(expected * found) - a * b) / np.sqrt((variance + 2) * (other + 2))
    return np.clip((variance - FLAT) / DETAILED, 0, 1), np.clip((correlation - 0.5) / 0.3, 0, 1)


def _corner_correlation(expected: np.ndarray, found: np.ndarray, core: np.ndarray) -> tuple[np.ndarray, ...]:
    """Correlate the slopes along the reference's edges.

    Returns:
        For each window of the core's `SAMPLE`: how cornered the reference is, whether the scene repeats that, and
        whether it has other corners instead.
    """
    weight = core.astype(np.float32)

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values * weight, CORNER_WINDOW)[SAMPLE][core[SAMPLE]]

    ours, theirs = (
        [cv2.Sobel(grey, -1, *axis, scale=1 / 8) for axis in ((1, 0), (0, 1))] for grey in (expected, found)
    )
    pairs = (ours, ours), (theirs, theirs), (ours, theirs)
    tensors = np.array([[mean(ax * bx), mean(ax * by + ay * bx), mean(ay * by)] for (ax, ay), (bx, by) in pairs])
    xx, xy, yy = tensors[0]
    across = np.arctan2(xy, xx - yy) / 2
    x, y = -np.sin(across), np.cos(across)
    variance, other, shared = (tensors * [x * x, x * y, y * y]).sum(axis=1)
    correlation = shared / np.sqrt((variance + 0.2) * (other + 0.2))
    as_sharp = np.interp((other + 0.2) / (variance + 0.2), (0.1, 0.5), (0, 1))
    return (
        np.interp(variance, CORNERED, (0, 1)),
        np.interp(correlation, (0.4, 0.8), (0, 1)),
        np.interp(correlation, (0.3, 0.6), (1, 0)) * as_sharp,
    )
