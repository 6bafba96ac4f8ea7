"""Voice activity detection, by the Silero network that comes with faster-whisper."""

import numpy as np
import onnxruntime
from faster_whisper.vad import VadOptions, get_speech_timestamps, get_vad_model

from robot_stack.speech.audio import Samples, without_offset

PEAK = 0.9  # of full scale, to which a clip is amplified
MAX_GAIN = 30.0
FRAME = 512  # samples that the network judges at a time
VOICE_PROBABILITY = 0.35  # below the network's usual 0.5, so that quiet syllables keep an utterance open
_OPTIONS = VadOptions(min_silence_duration_ms=1000, speech_pad_ms=500)

onnxruntime.disable_telemetry_events()


def speech_in(samples: Samples) -> Samples:
    """The stretches that hold a voice, joined and at full volume. Whisper makes words of anything else."""
    samples = _normalised(samples)
    stretches = get_speech_timestamps(samples, _OPTIONS) if samples.any() else []
    return np.concatenate([samples[:0], *(samples[each["start"] : each["end"]] for each in stretches)])


def ends_in_voice(samples: Samples, frames: int) -> bool:
    """Whether any of the last `frames` frames holds a voice. The samples before them give the network its context."""
    padded = np.pad(_normalised(samples), (-len(samples) % FRAME, 0))
    return bool(get_vad_model()(padded).ravel()[-frames:].max() > VOICE_PROBABILITY)


def _normalised(samples: Samples) -> Samples:
    samples = without_offset(samples)
    if not samples.any():
        return samples
    return samples * np.float32(min(MAX_GAIN, PEAK / float(np.abs(samples).max())))
