"""Detection of lines of print that run parallel to an image's edges, by projection profiles.

Letters are upright strokes that begin and end on common lines. The mean strength of upright edges therefore jumps from
row to row, and the jumps blur once the rows are skewed by a few degrees. A table's edge or a shelf has no such strokes.
"""

import cv2
import numpy as np

from recognition.arrays import Floats, Mask, Rgb

SKEWS_DEG = (-6.0, -4.0, -2.5, 2.5, 4.0, 6.0)  # against which level rows are compared
NOISE = 0.05  # (grey levels per px)²; a profile with smaller steps than this shows nothing


def text_alignment(rgb: Rgb, region: Mask) -> float:
    """How many times sharper the region's projection profile is along the image's rows, or columns, than askew.

    It is about 1 or less for a scene, and mostly 1.3 to 3 for print that was scanned square.
    """
    if not region.any():
        return 0.0
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return max(_row_alignment(grey, region), _row_alignment(grey.T, region.T))


def _row_alignment(grey: Floats, region: Mask) -> float:
    rows, columns = np.nonzero(region)
    strokes = np.abs(cv2.Sobel(grey, -1, 1, 0, scale=1 / 8))[rows, columns]
    skewed = [_profile_sharpness(rows + columns * np.tan(np.radians(skew)), strokes) for skew in SKEWS_DEG]
    return _profile_sharpness(rows.astype(float), strokes) / (max(skewed) + NOISE)


def _profile_sharpness(heights: Floats, strokes: Floats) -> float:
    """The mean squared step, over two lines, in the mean of the (n,) strokes that lie at each of the (n,) heights."""
    lines = np.rint(heights - heights.min()).astype(int)
    lengths = np.bincount(lines)
    profile = np.bincount(lines, strokes) / np.maximum(lengths, 1)
    steps = profile[2:] - profile[:-2]
    return float(np.minimum(lengths[2:], lengths[:-2]) @ steps**2 / len(strokes))
