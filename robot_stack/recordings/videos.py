"""Frames of a video file, as a player shows them."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.video.frame import VideoFrame

from recognition.arrays import Rgb
from robot_stack.errors import InputError
from robot_stack.files.cameras import Camera
from robot_stack.files.containers import open_container
from robot_stack.recordings import hdr
from robot_stack.recordings.frames import RawFrame, check_frame_size, working_size


def read_video(path: Path, camera: Camera | None, fps: float) -> Iterator[RawFrame]:
    """The frames upright and in sRGB. `fps` times a stream that has no clock."""
    try:
        with path.open("rb") as file, open_container(file) as container:
            stream = container.streams.best("video")
            # FFmpeg will render a text file as a film of a terminal.
            if not isinstance(stream, av.VideoStream) or container.format.name == "tty":
                raise InputError(f"{path} holds no video. Give a video, a folder of frames or a ROS bag.")
            if stream.codec_context is None:
                raise InputError(f"{path} is in a codec that FFmpeg cannot decode. Convert it to H.264.")
            check_frame_size(stream.codec_context.width, stream.codec_context.height, path)
            pixel_aspect = float(stream.sample_aspect_ratio or 1)
            for index, frame in enumerate(container.decode(stream)):
                time_s = index / fps if frame.time is None else frame.time
                yield _upright(frame, time_s, camera, pixel_aspect)
    except (av.FFmpegError, OSError) as error:
        raise InputError(
            f"{path} cannot be read as a video ({error.strerror}). Give a video, a folder of frames or a ROS bag."
        ) from None


def _upright(frame: VideoFrame, time_s: float, camera: Camera | None, pixel_aspect: float) -> RawFrame:
    """The frame under its display matrix, which shows the pixel (x, y) at (a x + c y, b x + d y)."""
    rgb, size = _in_srgb(frame), (frame.width, frame.height)
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        rightwards, downwards = a, d
        if abs(b) > abs(a):
            rgb, size, pixel_aspect = rgb.transpose(1, 0, 2), size[::-1], 1 / pixel_aspect
            rightwards, downwards = c, b
        if rightwards < 0:
            rgb = np.fliplr(rgb)
        if downwards < 0:
            rgb = np.flipud(rgb)
    return RawFrame(time_s, np.ascontiguousarray(rgb), camera=camera, stored_size=size, pixel_aspect=pixel_aspect)


def _in_srgb(frame: VideoFrame) -> Rgb:
    if not hdr.needs_conversion(frame.color_trc, frame.color_primaries):
        return np.asarray(frame.to_ndarray(format="rgb24"), np.uint8)
    width, height = working_size(frame.width, frame.height)  # shrunk first, as each pixel is costly
    signal = frame.to_ndarray(format="rgb48le", width=width, height=height, interpolation="AREA")
    return hdr.to_srgb(signal / np.float32(hdr.FULL_SIGNAL), frame.color_trc, frame.color_primaries)
