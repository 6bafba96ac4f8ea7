"""The glyph images that the paper's laws work on."""

from servoing.arrays import FloatImage
from servoing.pog import Pog, glyph_image, shrink_and_blur

CELL = 6  # pixels
SHRINK = 3  # from a drawing to its blurred glyph
BLUR = 0.5  # cells
DAMPING = 3e-4  # the least mu of eq. 17; any more hides the little that circling the object changes


def soft_glyph(features: Pog) -> FloatImage:
    """(2 * rows, 2 * columns) the glyph image, blurred, as strokes must overlap for a gradient to mean anything."""
    return blurred(glyph_image(features, CELL))


def blurred(drawing: FloatImage) -> FloatImage:
    """Any image of a drawing's size, shrunk and blurred as its glyph image is."""
    return shrink_and_blur(drawing, SHRINK, BLUR * CELL)
