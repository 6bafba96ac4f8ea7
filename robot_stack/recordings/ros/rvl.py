"""RVL, the lossless depth codec of `compressedDepth` (Wilson, "Fast lossless depth image compression", 2017).

The stream is a list of whole numbers: a count of holes, a count of known pixels, a zigzag-coded difference for each
of those, and so on again.
"""

import numpy as np
from numpy.typing import NDArray

MAX_NIBBLES = 11  # of a 32-bit number, at three bits each


def decode_rvl(data: bytes, pixels: int) -> NDArray[np.uint16]:
    """(pixels,) values, with 0 for holes. Raises ValueError if `data` does not hold that many."""
    numbers = _variable_length_numbers(data)
    is_difference = np.ones(len(numbers), bool)
    is_known = np.zeros(pixels, bool)
    read, written = 0, 0
    while written < pixels:
        holes, known = numbers[read : read + 2].tolist()
        if not holes + known:
            raise ValueError("a run of no pixels")
        is_difference[read : read + 2] = False
        is_known[written + holes : written + holes + known] = True
        read += 2 + known
        written += holes + known
    zigzag = numbers[:read][is_difference[:read]]
    if written != pixels or len(zigzag) != np.count_nonzero(is_known):
        raise ValueError("the runs do not fill the image")
    values = np.zeros(pixels, np.uint16)
    values[is_known] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1)).astype(np.uint16)
    return values


def _variable_length_numbers(data: bytes) -> NDArray[np.int64]:
    """Each nibble gives three bits, lowest first, and its top bit says that more follow."""
    # Nibbles fill little-endian 32-bit words from the top.
    octets = np.frombuffer(data, "<u4", len(data) // 4).astype(">u4").view(np.uint8)
    nibbles = np.column_stack([octets >> 4, octets & 15]).ravel()
    ends = np.flatnonzero(nibbles < 8)
    lengths = np.diff(ends, prepend=-1)
    if not len(ends) or lengths.max() > MAX_NIBBLES:
        raise ValueError("no variable-length code")
    numbers = nibbles[ends].astype(np.int64)
    for back in range(1, lengths.max()):
        longer = np.flatnonzero(lengths > back)
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - back] & 7
    return numbers
