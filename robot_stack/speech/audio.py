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
MAX_AMPLITUDE = 2.0**31  # some float files hold integers' values; more is damage, and would overflow
OFFSET_BLOCK = 800  # samples, 50 ms: what changes more slowly than this is no sound

type Samples = NDArray[np.float32]  # (n,) at SAMPLE_RATE; full scale is 1
type Channels = NDArray[np.float32]  # (n, channels)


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
    channels = np.nan_to_num(np.concatenate(pieces), posinf=0, neginf=0)
    return _downmix(channels.clip(-MAX_AMPLITUDE, MAX_AMPLITUDE))


def without_offset(samples: Samples) -> Samples:
    """The samples less their DC offset, be it constant or drifting."""
    if not len(samples):
        return samples
    bounds = np.linspace(0, len(samples), max(len(samples) // OFFSET_BLOCK, 1) + 1).astype(int)
    means = np.add.reduceat(samples, bounds[:-1], dtype=np.float64) / np.diff(bounds)
    centres = (bounds[:-1] + bounds[1:] - 1) / 2
    # An odd reflection carries the trend on to the very ends.
    centres, means = (np.pad(values, 1, "reflect", reflect_type="odd") for values in (centres, means))
    return (samples - np.interp(np.arange(len(samples)), centres, means)).astype(np.float32)


def _downmix(channels: Channels) -> Samples:
    """The sum of the channels, each in the polarity of the strongest, so that one wired backwards cancels nothing."""
    # Differencing is a high-pass filter: an offset or mains hum that the channels share must not decide.
    changes = np.diff(channels, axis=0)
    covariance = changes.T @ changes
    strongest = covariance.diagonal().argmax()
    polarity = np.where(covariance[strongest] < 0, -1, 1).astype(np.float32)
    return channels @ polarity / np.float32(np.sqrt(len(polarity)))


def _pieces(file: BinaryIO, name: str) -> Iterator[Channels]:
    with open_container(file) as container:
        if not container.streams.audio:
            raise InputError(f"{name} has no sound track. Give a recording of the command.")
        resampler = av.AudioResampler("flt", rate=SAMPLE_RATE)
        for frame in itertools.chain(container.decode(audio=0), [None]):
            for resampled in resampler.resample(frame):
                yield resampled.to_ndarray().reshape(resampled.samples, -1).astype(np.float32)
