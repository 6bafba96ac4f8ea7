"""One moment of a recording."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from robot_stack.errors import InputError
from robot_stack.files.cameras import Camera

MAX_FRAME_PIXELS = 40_000_000  # 8K video has 33 million
# Depth that is further than this from its colour frame shows another view.
MAX_SKEW_S = 0.05
# Colour frames that may wait for depth that was recorded late.
MAX_WAITING = 30

Item = TypeVar("Item")


class RecordedFrame(NamedTuple):
    """A picture, its time on the recording's own clock, and whatever was recorded with it."""

    time_s: float
    rgb: np.ndarray
    depth: np.ndarray | None = None
    camera: Camera | None = None


def check_frame_size(width: int, height: int, source: object) -> None:
    if not 0 < width * height <= MAX_FRAME_PIXELS:
        raise InputError(f"{source} has a {width}x{height} frame; the limit is {MAX_FRAME_PIXELS // 10**6} megapixels.")


def with_nearest_depth[Item](stream: Iterable[tuple[float, bool, Item]]) -> Iterator[tuple[float, Item, Item | None]]:
    """(time, colour, depth or None) from (time, is depth, item), in the order of recording."""
    colours: deque[tuple[float, Item]] = deque()
    depths: deque[tuple[float, Item]] = deque(maxlen=MAX_WAITING)

    def paired() -> tuple[float, Item, Item | None]:
        time_s, colour = colours.popleft()
        near = [depth for depth in depths if abs(depth[0] - time_s) <= MAX_SKEW_S]
        return time_s, colour, min(near, key=lambda depth: abs(depth[0] - time_s))[1] if near else None

    for time_s, is_depth, item in stream:
        (depths if is_depth else colours).append((time_s, item))
        while colours and (len(colours) > MAX_WAITING or (depths and depths[-1][0] >= colours[0][0])):
            yield paired()
    while colours:
        yield paired()
