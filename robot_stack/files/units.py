"""Units of length, and depth images from the numbers that cameras store to metres."""

import math

import numpy as np
from numpy.typing import NDArray

from recognition.arrays import Depth
from robot_stack.errors import InputError

type DepthValues = NDArray[np.integer | np.floating]  # (h, w) as stored, in some unit

METRES_IN = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
MAX_MEDIAN_DEPTH = 30.0  # metres; a view that is mostly beyond it was read in the wrong unit
MIN_FARTHEST_DEPTH = 0.02  # metres; likewise a view that is wholly nearer
SATURATED = 65535  # some cameras mark a hole with the top 16-bit value
SAMPLE_STRIDE = 8  # pixels; enough to judge a whole image by


def parse_depth_unit(text: str) -> float:
    """Metres for each step, from a unit's name ("mm"), a number of metres ("0.00025") or a fraction ("1/5000")."""
    numerator, _, denominator = text.partition("/")
    try:
        unit = METRES_IN.get(text.strip().lower()) or float(numerator) / float(denominator or 1)
    except ValueError, ZeroDivisionError:
        unit = math.nan
    if not 0 < unit <= 1:
        raise InputError(
            f'The depth unit cannot be "{text}". Give m, cm, mm, or the metres in one step: 0.00025, or 1/5000 for '
            "5,000 steps a metre."
        )
    return unit


def depth_in_metres(values: DepthValues, unit: float | None, source: object) -> Depth:
    """(h, w) float32 metres, 0 where unknown.

    Args:
        values: (h, w) as stored.
        unit: metres for each step. By default integers are millimetres and floats metres, as in REP 118.
        source: names the image in messages.
    """
    is_float = values.dtype.kind == "f"
    if unit is None:
        unit = METRES_IN["m" if is_float else "mm"]
    if not 0 < unit < math.inf:
        raise InputError(f"The depth unit of {source} must be above 0, not {unit:g}.")
    with np.errstate(over="ignore", invalid="ignore"):
        metres = values.astype(np.float32) / np.float32(1 / unit)
    is_known = np.isfinite(metres) & (metres > 0) & (values != SATURATED)
    metres = np.where(is_known, metres, np.float32(0))
    if is_too_far(metres):
        example = "mm" if unit > METRES_IN["mm"] else "1/5000"
        raise InputError(
            f"At {unit:g} m a step, most of {source} is over {MAX_MEDIAN_DEPTH:g} m away. "
            f"Give its unit, such as --depth-unit {example}."
        )
    if is_float and unit < 1 and 0 < metres.max() < MIN_FARTHEST_DEPTH:
        raise InputError(f"At {unit:g} m a step, all of {source} is within millimetres. Give --depth-unit m.")
    return metres


def is_too_far(depth: Depth) -> bool:
    """Whether most of the known pixels lie beyond any depth camera's range."""
    sample = depth[::SAMPLE_STRIDE, ::SAMPLE_STRIDE]
    return bool(np.count_nonzero(sample > MAX_MEDIAN_DEPTH) > np.count_nonzero(sample) / 2)
