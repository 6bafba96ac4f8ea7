"""One moment of a recording, as it was stored and as it is worked on, and the pairing of colour with depth."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from recognition.arrays import Depth, Rgb
from robot_stack.errors import InputError
from robot_stack.files.cameras import Camera, Size
from robot_stack.recordings.registration import DepthSensor

MAX_FRAME_PIXELS = 40_000_000  # 8K video has 33 million
WORKING_SIDE_PX = 960  # larger frames cost time and tell recognition and the servo nothing more
MAX_SKEW_S = 0.05  # depth that is further than this from its colour frame shows another view
MAX_WAITING = 30  # colour frames that may wait for depth that was recorded late


@dataclass(frozen=True, eq=False)
class RawFrame:
    """A frame as a recording holds it, before undistortion and depth registration.

    Attributes:
        camera: the colour camera, if it is known.
        depth_sensor: the camera that took `depth`, unless that is already aligned to colour.
        stored_size: (width, height) in the file, if `rgb` has been shrunk already.
        pixel_aspect: a stored pixel's width over its height.
    """

    time_s: float
    rgb: Rgb
    depth: Depth | None = None
    camera: Camera | None = None
    depth_sensor: DepthSensor | None = None
    stored_size: Size | None = None
    pixel_aspect: float = 1.0


class RecordedFrame(NamedTuple):
    """An undistorted image, its time on the recording's own clock, any aligned depth, and their pinhole camera."""

    time_s: float
    rgb: Rgb
    depth: Depth | None = None
    camera: Camera | None = None


def check_frame_size(width: int, height: int, source: object) -> None:
    """Refuse an empty frame, or one of more than MAX_FRAME_PIXELS."""
    if not 0 < width * height <= MAX_FRAME_PIXELS:
        raise InputError(f"{source} has a {width}x{height} frame; the limit is {MAX_FRAME_PIXELS // 10**6} megapixels.")


def working_size(width: float, height: float) -> Size:
    """The size, of the same shape and at most WORKING_SIDE_PX, at which such a frame is worked on."""
    scale = min(1.0, WORKING_SIDE_PX / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def pair_by_time[Item](
    stream: Iterable[tuple[float, bool, Item]], max_skew_s: float = MAX_SKEW_S
) -> Iterator[tuple[float, Item, Item | None]]:
    """(time, colour, nearest depth or None) from (time, is depth, item), which come in the order of recording."""
    colours: deque[tuple[float, Item]] = deque()
    depths: deque[tuple[float, Item]] = deque(maxlen=MAX_WAITING)

    def can_pair() -> bool:
        has_later_depth = bool(depths) and depths[-1][0] >= colours[0][0]
        return has_later_depth or len(colours) > MAX_WAITING

    def pair_oldest() -> tuple[float, Item, Item | None]:
        time_s, colour = colours.popleft()
        nearest = min(depths, key=lambda depth: abs(depth[0] - time_s), default=None)
        if nearest is None or abs(nearest[0] - time_s) > max_skew_s:
            return time_s, colour, None
        return time_s, colour, nearest[1]

    for time_s, is_depth, item in stream:
        (depths if is_depth else colours).append((time_s, item))
        while colours and can_pair():
            yield pair_oldest()
    while colours:
        yield pair_oldest()
