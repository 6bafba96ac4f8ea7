"""Opens audio and video files with FFmpeg, and nothing but the file itself."""

from typing import BinaryIO

import av
from av.container import InputContainer


def open_container(file: BinaryIO) -> InputContainer:
    """The streams in `file`. A playlist cannot make FFmpeg open other files or the network."""
    return av.open(file, "r", container_options={"protocol_whitelist": "none"})
