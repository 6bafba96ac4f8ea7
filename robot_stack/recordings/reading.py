"""Any recording as frames that recognition and the servo can take."""

import logging
import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from robot_stack.errors import InputError
from robot_stack.files.cameras import ASPECT_TOLERANCE, Camera
from robot_stack.recordings.bags import read_bag
from robot_stack.recordings.folders import read_folder
from robot_stack.recordings.frames import RecordedFrame
from robot_stack.recordings.videos import read_video

log = logging.getLogger(__name__)

BAG_SUFFIXES = (".bag", ".mcap", ".db3")
# Along the longer side; typical of webcams, phones and RGB-D cameras.
ASSUMED_VIEW_DEG = 65.0
# Larger frames cost time and tell recognition and the servo nothing more.
WORKING_SIDE_PX = 960


def read_recording(
    path: str | Path,
    camera: Camera | None = None,
    fps: float = 30.0,
    colour_topic: str | None = None,
    depth_topic: str | None = None,
    use_depth: bool = True,
) -> Iterator[RecordedFrame]:
    """Undistorted frames of at most WORKING_SIDE_PX, each with a camera, and any depth at the colour's size.

    Args:
        path: a video, a folder of frames, a ROS 1 or ROS 2 bag, or an MCAP file.
        camera: takes the place of the recording's own calibration.
        fps: the rate of frames that carry no time.
        colour_topic: in a bag that has several cameras.
        depth_topic: likewise.
        use_depth: False leaves out any depth.
    """
    path = Path(path)
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} does not exist, or is no file. Give a video, a folder of frames or a ROS bag.")
    if not 0 < fps < math.inf:
        raise InputError(f"--fps must be above 0, not {fps:g}.")
    if path.suffix.lower() in BAG_SUFFIXES or (path / "metadata.yaml").is_file():
        frames = read_bag(path, colour_topic, depth_topic, camera is None, use_depth)
    elif colour_topic or depth_topic:
        raise InputError(f"{path} is no ROS bag, so it has no topics. Drop --color-topic and --depth-topic.")
    else:
        frames = read_folder(path, fps, use_depth) if path.is_dir() else read_video(path, fps)
    lenses: dict[tuple[int, int], Camera] = {}
    for frame in frames:
        size = frame.rgb.shape[1], frame.rgb.shape[0]
        if size not in lenses:
            lenses[size] = _working_camera((camera or frame.camera or _assumed_camera(size)).resized(size), size)
        yield _prepared(frame, lenses[size])
    if not lenses:
        raise InputError(f"{path} holds no frames.")


def _assumed_camera(size: tuple[int, int]) -> Camera:
    log.warning(
        "The recording has no calibration, so a view of %g degrees is assumed and the twists are rough. "
        "Give --camera FILE.",
        ASSUMED_VIEW_DEG,
    )
    focal = max(size) / 2 / math.tan(math.radians(ASSUMED_VIEW_DEG / 2))
    return Camera(np.array([[focal, 0, (size[0] - 1) / 2], [0, focal, (size[1] - 1) / 2], [0, 0, 1]]), size=size)


def _working_camera(camera: Camera, size: tuple[int, int]) -> Camera:
    scale = min(1.0, WORKING_SIDE_PX / max(size))
    return camera.resized((max(1, round(size[0] * scale)), max(1, round(size[1] * scale))))


def _prepared(frame: RecordedFrame, lens: Camera) -> RecordedFrame:
    rgb, depth = cv2.resize(frame.rgb, lens.size, interpolation=cv2.INTER_AREA), frame.depth
    if depth is not None:
        (height, width), (rows, columns) = frame.rgb.shape[:2], depth.shape
        if abs(columns / rows * height / width - 1) > ASPECT_TOLERANCE:
            raise InputError(
                f"Depth is {columns}x{rows} and colour {width}x{height}, so they show different views. "
                "Record depth aligned to colour, or give --no-depth."
            )
        depth = lens.undistort(cv2.resize(depth, lens.size, interpolation=cv2.INTER_NEAREST_EXACT))
    return RecordedFrame(frame.time_s, lens.undistort(rgb), depth, Camera(lens.matrix, size=lens.size))
