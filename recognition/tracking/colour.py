"""Tracking a mask by colour alone: histogram back-projection finds where it went, and then redraws its outline."""

import cv2
import numpy as np

from recognition.arrays import Floats, Indices, Labels, Mask, Matrix, Rgb, Vector
from recognition.image.morphology import fill_components
from recognition.tabletop.label_image import Window, pad_window, window_of
from recognition.tabletop.occupancy import SQUARE, Binary
from recognition.tracking.signature import MIN_OVERLAP, Signature, same_colours

BINS = 32  # for each colour channel
UNSEEN_COUNT, UNSEEN_EVIDENCE = 2e-5, 0.3  # a colour new to both histograms leans to the object, which turns
LEARNING_RATE = 0.05
# An object's size is the square root of its area.
SEARCH = 0.8  # of its size: how far it may move between two frames
SEARCH_MARGIN = 8  # px more
COARSE = 20  # samples across the object while it is searched for
EDGE_BAND, MIN_EDGE_BAND = 0.04, 2  # of its size, and px: how far its outline may change between two frames
STRIP = 0.12  # of its size: the band round it that counts for neither histogram, as it may be the object's
DISTANCE_COST = 0.25  # of the match, for a move of its own size
MIN_MATCH = 0.3  # mean evidence (-1 to 1) within the mask, below which the object is lost
PRIOR_WEIGHT, MIN_PRIOR = 1.2, 0.03  # of the blurred expected mask against the evidence; and its least in the new mask
MIN_PIECE = 0.2  # of the largest piece of a mask
SCENE_SAMPLES = 2500  # pixels of a frame in which look-alikes are sought
LOOK_ALIKE = 0.6  # evidence from which a pixel elsewhere has the object's colours
VANISHED_SHARE = 0.4  # of the object's area: so much of its colours gone from elsewhere may be what is now followed
MIN_VANISHED = 3  # samples; no more are noise


class ColourTracker:
    """Keeps colour histograms of one object and of its surroundings, and the last frame in which it was seen."""

    def __init__(self, rgb: Rgb, mask: Mask) -> None:
        self._rgb, self._mask = rgb.copy(), mask.astype(np.uint8)
        window = _search_window(self._mask)
        self._object, self._surroundings = _histograms(rgb[window], self._mask[window])
        self._signature = _signature(rgb[window], self._mask[window])

    def update(self, rgb: Rgb) -> Mask:
        """The object's (h, w) mask in the next frame; empty when it is lost."""
        if self._mask.shape != rgb.shape[:2]:
            self._mask = cv2.resize(self._mask, rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
            self._rgb = cv2.resize(self._rgb, rgb.shape[1::-1], interpolation=cv2.INTER_AREA)
        mask = np.zeros(rgb.shape[:2], bool)
        if not self._mask.any():
            return mask
        window = _search_window(self._mask)
        crop, last = rgb[window], self._mask[window]
        table = self._evidence_table()
        evidence = table.take(_bins(crop))
        size = np.sqrt(np.count_nonzero(last))
        shift = _best_shift(last, evidence, size)
        expected = _shifted(last, shift)
        if cv2.mean(evidence, expected)[0] < MIN_MATCH:
            return mask
        signature = _signature(crop, expected)
        if not same_colours(self._signature, self._rgb, signature, rgb, MIN_OVERLAP):
            return mask
        if self._may_be_look_alike(rgb, table, shift):
            return mask
        mask[window] = _redrawn(expected, evidence, max(MIN_EDGE_BAND, round(EDGE_BAND * size)))
        if mask.any():
            self._rgb, self._mask, self._signature = rgb.copy(), mask.astype(np.uint8), signature
            histograms = _histograms(crop, self._mask[window])
            for known, seen in zip((self._object, self._surroundings), histograms, strict=True):
                cv2.accumulateWeighted(seen, known, LEARNING_RATE)
        return mask

    def _evidence_table(self) -> Matrix:
        """For each colour bin, from -1 (surroundings) to 1 (object)."""
        difference = self._object - self._surroundings + UNSEEN_EVIDENCE * UNSEEN_COUNT
        return difference / (self._object + self._surroundings + UNSEEN_COUNT)

    def _may_be_look_alike(self, rgb: Rgb, table: Matrix, shift: Indices) -> bool:
        """Whether another patch of the object's colours has vanished, as one does if the camera jumps to a twin.

        The rest of the image may have stood still, or moved with the object, as it does when the camera moves.
        """
        stride = max(1, int(np.sqrt(self._mask.size / SCENE_SAMPLES)))
        grid = np.s_[::stride, ::stride]
        elsewhere = (table.take(_bins(self._rgb[grid])) > LOOK_ALIKE) & (self._mask[grid] == 0)
        allowed = max(VANISHED_SHARE * np.count_nonzero(self._mask[grid]), MIN_VANISHED)
        if np.count_nonzero(elsewhere) <= allowed:
            return False
        now_without = cv2.erode((table.take(_bins(rgb[grid])) < 0).view(np.uint8), SQUARE)
        for move in (0 * shift, shift):
            vanished = elsewhere & _shifted(now_without, np.rint(-move / stride))
            if _piece_areas(vanished)[1].max() <= allowed:
                return False
        return True


def _bins(rgb: Rgb) -> Indices:
    levels = (rgb // (256 // BINS)).astype(np.uint16)
    return cv2.transform(levels, np.array([[BINS * BINS, BINS, 1]], np.float32))


def _histograms(rgb: Rgb, mask: Binary) -> list[Matrix]:
    """The normalised colour histograms inside and outside a mask."""
    bins = _bins(rgb)
    strip = 1 + round(STRIP * np.sqrt(np.count_nonzero(mask)))
    inside = cv2.erode(mask, SQUARE)
    outside = 1 - cv2.dilate(fill_components(mask).view(np.uint8), SQUARE, iterations=strip)
    counts = [cv2.calcHist([bins], [0], side, [BINS**3], [0, BINS**3]) for side in (inside, outside)]
    return [count.reshape(BINS * BINS, BINS) / max(float(count.sum()), 1) for count in counts]


def _signature(rgb: Rgb, mask: Binary) -> Signature:
    """Its area is 1, as an object's size in pixels changes with its distance."""
    step = max(1, round(np.sqrt(np.count_nonzero(mask)) / COARSE))
    colours = rgb[::step, ::step][mask[::step, ::step] > 0]
    return Signature.of(colours, np.full(len(colours), 1 / max(len(colours), 1)))


def _search_window(mask: Binary) -> Window:
    return pad_window(window_of(mask.view(bool)), SEARCH_MARGIN + round(SEARCH * np.sqrt(np.count_nonzero(mask))))


def _best_shift(mask: Binary, evidence: Floats, size: float) -> Indices:
    """(x, y) px by which the mask covers the most evidence, a short move being the likelier."""
    step = max(1, round(size / COARSE))
    template, field = (cv2.blur(image, (step, step))[::step, ::step] for image in (mask.astype(np.float32), evidence))
    reach = round(SEARCH * size / step)
    field = cv2.copyMakeBorder(field, reach, reach, reach, reach, cv2.BORDER_CONSTANT, value=0)
    match = cv2.matchTemplate(field, template, cv2.TM_CCORR) / max(float(template.sum()), 1)
    moves = step * np.arange(-reach, reach + 1)
    match -= DISTANCE_COST * np.hypot(moves, moves[:, None]) / size
    row, column = np.unravel_index(match.argmax(), match.shape)
    return moves[[column, row]]


def _shifted(mask: Binary, shift: Indices | Vector) -> Binary:
    translation = np.array([[1, 0, shift[0]], [0, 1, shift[1]]], np.float32)
    return cv2.warpAffine(mask, translation, mask.shape[::-1], flags=cv2.INTER_NEAREST)


def _redrawn(expected: Binary, evidence: Floats, band: int) -> Mask:
    """Colour decides within `band` px of the expected outline; away from it, the expected mask counts for more."""
    prior = cv2.blur(expected.astype(np.float32), (4 * band + 1, 4 * band + 1))
    posterior = cv2.blur(evidence, (3, 3)) + PRIOR_WEIGHT * (prior - 0.5)
    mask = (posterior > 0) & (prior > MIN_PRIOR)
    pieces, areas = _piece_areas(mask.view(np.uint8))
    return (areas > MIN_PIECE * areas.max()).take(pieces)


def _piece_areas(mask: Binary) -> tuple[Labels, Indices]:
    """The connected components, and the area of each; the background's is given as 0."""
    _, pieces, statistics, _ = cv2.connectedComponentsWithStats(mask)
    areas = statistics[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    return pieces, areas
