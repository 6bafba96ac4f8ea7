"""Audio files as 16 kHz mono samples."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from numpy.typing import NDArray

from robot_stack.errors import InputError
from robot_stack.files.containers import open_container
from robot_stack.files.folders import check_file

SAMPLE_RATE = 16_000
MAX_SECONDS = 120
MAX_AUDIO_BYTES = 500_000_000

Samples = NDArray[np.float32]


def read_audio(path: str | Path) -> Samples:
    """The sound in any file that FFmpeg decodes, whatever the file is named."""
    path = Path(path)
    check_file(path, "audio", MAX_AUDIO_BYTES)
    with path.open("rb") as file:
        return decode_audio(file, str(path))


def decode_audio(file: BinaryIO, name: str) -> Samples:
    """The sound in an open file, which messages call `name`."""
    pieces, length = [], 0
    try:
        for piece in _pieces(file, name):
            pieces.append(piece)
            length += len(piece)
            if length > MAX_SECONDS * SAMPLE_RATE:
                raise InputError(f"{name} is longer than {MAX_SECONDS} s. Cut it down to the command.")
    except (av.FFmpegError, OSError) as error:
        raise InputError(
            f"{name} is not audio, or is damaged ({error.strerror}). WAV, FLAC, MP3, OGG, M4A and WebM all work."
        ) from None
    if not length:
        raise InputError(f"{name} holds no sound. Record it again.")
    return np.nan_to_num(np.concatenate(pieces), posinf=0, neginf=0)


def _pieces(file: BinaryIO, name: str) -> Iterator[Samples]:
    with open_container(file) as container:
        if not container.streams.audio:
            raise InputError(f"{name} has no sound track. Give a recording of the command.")
        resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
        for frame in itertools.chain(container.decode(audio=0), [None]):
            for resampled in resampler.resample(frame):
                yield resampled.to_ndarray()[0].astype(np.float32)
