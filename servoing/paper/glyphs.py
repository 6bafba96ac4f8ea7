"""The glyph images that the paper's laws work on."""

import cv2
import numpy as np

from servoing.pog import Pog, glyph_image

CELL = 6  # pixels
SHRINK = 3  # from a drawing to its blurred glyph
BLUR = 0.5  # cells
DAMPING = 3e-4  # the least mu of eq. 17; any more hides the little that circling the object changes


def soft_glyph(features: Pog) -> np.ndarray:
    """The glyph image, blurred, as strokes must overlap for a gradient to mean anything."""
    return blurred(glyph_image(features, CELL))


def blurred(drawing: np.ndarray) -> np.ndarray:
    small = cv2.resize(drawing, None, fx=1 / SHRINK, fy=1 / SHRINK, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (0, 0), BLUR * CELL / SHRINK)
