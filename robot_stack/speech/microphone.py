"""One utterance from a microphone, through SpeechRecognition."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import speech_recognition as sr

from robot_stack.errors import InputError
from robot_stack.speech.audio import Samples, decode_audio

# The room's noise is measured for this long before each utterance.
AMBIENT_S = 0.3
# Root mean square of 16-bit samples, below which a silent room's hiss would count as speech.
MIN_ENERGY = 60

_CHECK = (
    "Check that a microphone is plugged in, not muted, and allowed for this terminal in the system's privacy "
    "settings. `robot-stack understand --list-mics` lists them; --audio FILE and typed commands need none."
)


def list_microphones() -> dict[int, str]:
    """The name of each device that can record, by its index."""
    try:
        audio = sr.Microphone.get_pyaudio().PyAudio()
    except AttributeError:
        raise InputError(
            'Listening needs PyAudio: run pip install ".[mic]" in the checkout. It builds on PortAudio '
            "(apt install portaudio19-dev, or brew install portaudio). --audio FILE works without it."
        ) from None
    try:
        devices = [audio.get_device_info_by_index(index) for index in range(audio.get_device_count())]
    finally:
        audio.terminate()
    microphones = {index: device["name"] for index, device in enumerate(devices) if device["maxInputChannels"]}
    if not microphones:
        raise InputError(f"No microphone was found. {_CHECK}")
    return microphones


def record(device: int | str | sr.AudioSource | None = None, wait_s: float = 10.0, limit_s: float = 10.0) -> Samples:
    """The next utterance, up to its closing pause; empty if none begins in time.

    Args:
        device: a microphone's index or part of its name, any SpeechRecognition audio source, or
            None for the system's default.
        wait_s: how long to wait for speech to begin.
        limit_s: the longest utterance.
    """
    recogniser = sr.Recognizer()
    recogniser.energy_threshold = MIN_ENERGY
    with _opened(device) as source:
        recogniser.adjust_for_ambient_noise(source, AMBIENT_S)
        recogniser.energy_threshold = max(recogniser.energy_threshold, MIN_ENERGY)
        recogniser.dynamic_energy_threshold = False
        try:
            utterance = recogniser.listen(source, timeout=wait_s, phrase_time_limit=limit_s)
        except sr.WaitTimeoutError:
            return np.zeros(0, np.float32)
    return decode_audio(io.BytesIO(utterance.get_wav_data()), "The microphone's recording")


@contextmanager
def _opened(device: int | str | sr.AudioSource | None) -> Iterator[sr.AudioSource]:
    index = None if isinstance(device, sr.AudioSource) else _index_of(device)
    try:
        with device if isinstance(device, sr.AudioSource) else sr.Microphone(index) as source:
            yield source
    # SpeechRecognition reports a stream that did not open by an assertion, and then fails to close it.
    except (OSError, AssertionError, AttributeError) as error:
        raise InputError(f"The microphone could not be read; another program may be using it. {_CHECK}") from error


def _index_of(device: int | str | None) -> int | None:
    microphones = list_microphones()
    if device is None:
        return None
    wanted = str(device).casefold()
    if wanted.isdecimal():
        fits = [index for index in microphones if index == int(wanted)]
    else:
        fits = [index for index, name in microphones.items() if wanted == name.casefold()]
        fits = fits or [index for index, name in microphones.items() if wanted in name.casefold()]
    if len(fits) != 1:
        choices = "; ".join(f"{index}: {name}" for index, name in microphones.items())
        raise InputError(f'{"More than one" if fits else "No"} microphone fits "{device}". Choose from {choices}.')
    return fits[0]
