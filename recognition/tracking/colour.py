"""Following a mask from colour alone: find where its colours went, then redraw its edge."""

import cv2
import numpy as np

from recognition.tabletop.occupancy import SQUARE, filled

BINS = 32  # for each colour channel
SEARCH = 0.8  # of the object's size: how far it may move between two frames
COARSE = 20  # pixels across the object while it is searched for
EDGE_BAND = 0.04  # of the object's size: how far its outline may change between two frames
STRIP = 0.12  # of the object's size
LEARNING_RATE = 0.05
LEAST_MATCH = 0.3  # mean evidence (-1 to 1) within the mask, below which the object is lost
DISTANCE_COST = 0.25  # of the match, for a move of the object's own size


class ColourTracker:
    """Keeps colour histograms of one object and of its surroundings, and its last mask."""

    def __init__(self, rgb: np.ndarray, mask: np.ndarray) -> None:
        self._mask = mask.astype(np.uint8)
        window = _surroundings(self._mask)
        self._object, self._around = _histograms(rgb[window], self._mask[window])

    def update(self, rgb: np.ndarray) -> np.ndarray:
        """The object's mask in the next frame; empty when it is not seen."""
        if self._mask.shape != rgb.shape[:2]:
            self._mask = cv2.resize(self._mask, rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        mask = np.zeros_like(self._mask)
        if not self._mask.any():
            return mask.view(bool)
        window = _surroundings(self._mask)
        picture, last = rgb[window], self._mask[window]
        evidence = self._evidence(picture)
        size = np.sqrt(np.count_nonzero(last))
        expected = _shifted_to_fit(last, evidence, size)
        if cv2.mean(evidence, expected)[0] < LEAST_MATCH:
            return mask.view(bool)
        mask[window] = _redrawn(expected, evidence, max(2, round(EDGE_BAND * size)))
        if mask.any():
            self._mask = mask.copy()
            for known, seen in zip((self._object, self._around), _histograms(picture, mask[window]), strict=True):
                cv2.accumulateWeighted(seen, known, LEARNING_RATE)
        return mask.view(bool)

    def _evidence(self, rgb: np.ndarray) -> np.ndarray:
        """From -1 (surroundings) to 1 (object). A colour new to both leans to the object, which turns."""
        unseen = 2e-5
        table = (self._object - self._around + 0.3 * unseen) / (self._object + self._around + unseen)
        return table.take(_bins(rgb))


def _bins(rgb: np.ndarray) -> np.ndarray:
    levels = (rgb // (256 // BINS)).astype(np.uint16)
    return cv2.transform(levels, np.array([[BINS * BINS, BINS, 1]], np.float32))


def _histograms(rgb: np.ndarray, mask: np.ndarray) -> list[np.ndarray]:
    """Colour shares inside and outside a mask. A strip outside counts for neither: it may be the object's."""
    bins = _bins(rgb)
    strip = 1 + round(STRIP * np.sqrt(np.count_nonzero(mask)))
    sides = cv2.erode(mask, SQUARE), 1 - cv2.dilate(filled(mask), SQUARE, iterations=strip)
    counts = [cv2.calcHist([bins], [0], side, [BINS**3], [0, BINS**3]).reshape(BINS * BINS, BINS) for side in sides]
    return [count / max(float(count.sum()), 1) for count in counts]


def _surroundings(mask: np.ndarray) -> tuple[slice, slice]:
    x, y, width, height = cv2.boundingRect(mask)
    margin = 8 + round(SEARCH * np.sqrt(np.count_nonzero(mask)))
    return np.s_[max(y - margin, 0) : y + height + margin, max(x - margin, 0) : x + width + margin]


def _shifted_to_fit(mask: np.ndarray, evidence: np.ndarray, size: float) -> np.ndarray:
    """The mask where it covers the most evidence, a short move being the likelier."""
    step = max(1, round(size / COARSE))
    small, field = (cv2.blur(image, (step, step))[::step, ::step] for image in (mask.astype(np.float32), evidence))
    reach = round(SEARCH * size / step)
    field = cv2.copyMakeBorder(field, reach, reach, reach, reach, cv2.BORDER_CONSTANT, value=0)
    match = cv2.matchTemplate(field, small, cv2.TM_CCORR) / max(float(small.sum()), 1)
    moves = step * np.arange(-reach, reach + 1)
    match -= DISTANCE_COST * np.hypot(moves, moves[:, None]) / size
    row, column = np.unravel_index(match.argmax(), match.shape)
    shift = np.array([[1, 0, moves[column]], [0, 1, moves[row]]], np.float32)
    return cv2.warpAffine(mask, shift, mask.shape[::-1], flags=cv2.INTER_NEAREST)


def _redrawn(expected: np.ndarray, evidence: np.ndarray, band: int) -> np.ndarray:
    """Colour decides near the expected outline; away from it, the expected mask counts for more."""
    prior = cv2.blur(expected.astype(np.float32), (4 * band + 1, 4 * band + 1))
    belief = cv2.blur(evidence, (3, 3)) + 1.2 * (prior - 0.5)
    mask = ((belief > 0) & (prior > 0.03)).view(np.uint8)
    _, pieces, sizes, _ = cv2.connectedComponentsWithStats(mask)
    areas = sizes[:, cv2.CC_STAT_AREA] * (np.arange(len(sizes)) > 0)
    return (areas > 0.2 * areas.max()).take(pieces)
