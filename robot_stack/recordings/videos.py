"""Frames of a video file."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from robot_stack.errors import InputError
from robot_stack.files.containers import open_container
from robot_stack.recordings.frames import RecordedFrame, check_frame_size


def read_video(path: Path, fps: float) -> Iterator[RecordedFrame]:
    """The frames as a player shows them, upright. `fps` times a stream that has no clock."""
    try:
        with path.open("rb") as file, open_container(file) as container:
            # FFmpeg will render a text file as a film of a terminal.
            if not container.streams.video or container.format.name == "tty":
                raise InputError(f"{path} holds no video. Give a video, a folder of frames or a ROS bag.")
            stream = container.streams.video[0]
            check_frame_size(stream.codec_context.width, stream.codec_context.height, path)
            for index, frame in enumerate(container.decode(stream)):
                upright = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
                yield RecordedFrame(index / fps if frame.time is None else frame.time, np.ascontiguousarray(upright))
    except (av.FFmpegError, OSError) as error:
        raise InputError(
            f"{path} cannot be read as a video ({error.strerror}). Give a video, a folder of frames or a ROS bag."
        ) from None
