"""One sound in the formats that phones, browsers and recorders save."""

import av
import numpy as np

from robot_stack.speech.audio import SAMPLE_RATE

# Suffix, codec, rate and channels.
FORMATS = {
    "16-bit WAV": ("wav", "pcm_s16le", 44_100, "mono"),
    "8-bit WAV, 8 kHz": ("wav", "pcm_u8", 8_000, "mono"),
    "float WAV": ("wav", "pcm_f32le", 48_000, "stereo"),
    "MP3": ("mp3", "mp3", 44_100, "stereo"),
    "OGG": ("ogg", "libopus", 48_000, "mono"),
    "M4A": ("m4a", "aac", 44_100, "stereo"),
    "WebM": ("webm", "libopus", 48_000, "stereo"),
}


def write_audio(folder, samples, form):
    """Save 16 kHz `samples` in one of FORMATS, and give the file."""
    suffix, codec, rate, layout = FORMATS[form]
    path = folder / f"{form}.{suffix}"
    frame = av.AudioFrame.from_ndarray(np.float32(samples)[None], "flt", "mono")
    frame.sample_rate, frame.pts = SAMPLE_RATE, 0
    with av.open(str(path), "w") as file:
        stream = file.add_stream(codec, rate=rate, layout=layout)
        stream.codec_context.bit_rate = 96_000  # at its default, the MP3 encoder overflows its buffer
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return path
