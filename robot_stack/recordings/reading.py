"""Any recording as frames that recognition and the servo can take."""

import logging
import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from recognition.arrays import Depth
from robot_stack.errors import InputError
from robot_stack.files.cameras import Camera, Size, same_aspect, size_of
from robot_stack.recordings.folders import read_folder
from robot_stack.recordings.frames import RawFrame, RecordedFrame, working_size
from robot_stack.recordings.registration import register_depth
from robot_stack.recordings.ros.bag import is_bag
from robot_stack.recordings.ros.rgbd import read_bag
from robot_stack.recordings.videos import read_video

log = logging.getLogger(__name__)

ASSUMED_VIEW_DEG = 65.0  # along the longer side; typical of webcams, phones and RGB-D cameras


def read_recording(
    path: str | Path,
    camera: Camera | None = None,
    fps: float = 30.0,
    colour_topic: str | None = None,
    depth_topic: str | None = None,
    use_depth: bool = True,
    depth_unit: float | None = None,
) -> Iterator[RecordedFrame]:
    """Undistorted frames of at most WORKING_SIDE_PX, each with a camera, and any depth aligned to its colour.

    Args:
        path: a video, a folder of frames, a ROS 1 or ROS 2 bag, or an MCAP file.
        camera: takes the place of the recording's own calibration of its colour camera.
        fps: the rate of frames that carry no time.
        colour_topic: in a bag that has several cameras.
        depth_topic: likewise.
        use_depth: False leaves out any depth.
        depth_unit: metres for each step of the stored depth, in place of the recording's own.
    """
    path = Path(path)
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} does not exist, or is no file. Give a video, a folder of frames or a ROS bag.")
    if not 0 < fps < math.inf:
        raise InputError(f"--fps must be above 0, not {fps:g}.")
    if is_bag(path):
        frames = read_bag(path, camera, colour_topic, depth_topic, use_depth, depth_unit)
    elif colour_topic or depth_topic:
        raise InputError(f"{path} is no ROS bag, so it has no topics. Drop --color-topic and --depth-topic.")
    elif path.is_dir():
        frames = read_folder(path, camera, fps, use_depth, depth_unit)
    else:
        frames = read_video(path, camera, fps)

    mode, working = None, None
    for frame in frames:
        size = frame.stored_size or size_of(frame.rgb)
        if working is None or mode != (frame.camera, size):  # a Camera keeps its undistortion maps
            mode, working = (frame.camera, size), _working_camera(frame, size)
        yield _rectify(frame, working)
    if working is None:
        raise InputError(f"{path} holds no frames.")


def _working_camera(frame: RawFrame, stored: Size) -> Camera:
    """The frame's camera once the image has square pixels and its working size."""
    shown_width, shown_height = stored[0] * max(frame.pixel_aspect, 1), stored[1] / min(frame.pixel_aspect, 1)
    shown = round(shown_width), round(shown_height)
    camera = frame.camera or _assumed_camera(shown)
    # Where pixels are not square, a calibration may be of the stored image or of the one that a player shows.
    is_of_shown = camera.size is not None and same_aspect(camera.size, shown)
    return camera.resized(shown if is_of_shown else stored).stretched(working_size(*shown))


def _assumed_camera(size: Size) -> Camera:
    log.warning(
        "The recording has no calibration, so a view of %g degrees is assumed and the twists are rough. "
        "Give --camera FILE.",
        ASSUMED_VIEW_DEG,
    )
    focal = max(size) / 2 / math.tan(math.radians(ASSUMED_VIEW_DEG / 2))
    return Camera(np.array([[focal, 0, (size[0] - 1) / 2], [0, focal, (size[1] - 1) / 2], [0, 0, 1]]), size=size)


def _rectify(frame: RawFrame, camera: Camera) -> RecordedFrame:
    rgb = camera.undistort(cv2.resize(frame.rgb, camera.size, interpolation=cv2.INTER_AREA))
    return RecordedFrame(frame.time_s, rgb, _aligned_depth(frame, camera), Camera(camera.matrix, size=camera.size))


def _aligned_depth(frame: RawFrame, camera: Camera) -> Depth | None:
    if frame.depth is None:
        return None
    if frame.depth_sensor:
        return register_depth(frame.depth, frame.depth_sensor, camera)
    depth_size, colour_size = size_of(frame.depth), size_of(frame.rgb)
    if not same_aspect(depth_size, colour_size):
        sizes = "Depth is {}x{} and colour {}x{}".format(*depth_size, *colour_size)
        raise InputError(f"{sizes}, so they show different views. Record depth aligned to colour, or give --no-depth.")
    return camera.undistort(cv2.resize(frame.depth, camera.size, interpolation=cv2.INTER_NEAREST_EXACT))
