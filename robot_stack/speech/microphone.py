"""Utterances from a microphone, through SpeechRecognition's audio sources."""

import io
import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

import numpy as np
import speech_recognition as sr
from numpy.typing import NDArray

from robot_stack.errors import InputError
from robot_stack.speech.audio import SAMPLE_RATE, Samples, decode_audio
from robot_stack.speech.voice_activity import FRAME, ends_in_voice, speech_in

type Device = int | str | sr.AudioSource | None
type Pcm = NDArray[np.int16]  # (n,) at the source's own rate

FULL_SCALE = 32768
CHUNK_S = 0.064
LEAD_IN_S = 0.7  # kept from before the onset, which is detected a little late
PAUSE_S = 0.8  # of no speech, which ends an utterance
# The noise floor is a low percentile of the latest levels, as there are gaps even in speech.
NOISE_MEMORY_S = 4.0
NOISE_PERCENTILE = 15
ABOVE_NOISE = 1.3  # ratio of amplitudes, about 2 dB; steady noise varies by less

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


def record(device: Device = None, wait_s: float = 10.0, limit_s: float = 10.0) -> Samples:
    """The next utterance, up to its closing pause; empty if none begins in time.

    Args:
        device: a microphone's index or part of its name, any SpeechRecognition audio source, or
            None for the system's default.
        wait_s: how long to wait for speech to begin.
        limit_s: the longest utterance.
    """
    with _opened(device) as source:
        utterance = _Endpointer(source, Event()).next_utterance(wait_s, limit_s)
    return np.zeros(0, np.float32) if utterance is None else utterance


def utterances(device: Device, closed: Event, limit_s: float = 10.0) -> Iterator[Samples]:
    """One utterance after another from a microphone that stays open, until `closed` is set or the sound ends."""
    with _opened(device) as source:
        endpointer = _Endpointer(source, closed)
        while (utterance := endpointer.next_utterance(math.inf, limit_s)) is not None:
            yield utterance


class _Endpointer:
    """Finds where speech begins and ends. A chunk is speech if it stands above the noise floor and holds a voice."""

    def __init__(self, source: sr.AudioSource, closed: Event) -> None:
        self._source, self._closed = source, closed
        self._elapsed_s = 0.0
        self._levels: deque[float] = deque(maxlen=round(NOISE_MEMORY_S / CHUNK_S))
        self._recent: deque[Pcm] = deque(maxlen=round(LEAD_IN_S / CHUNK_S))

    def next_utterance(self, wait_s: float, limit_s: float) -> Samples | None:
        """None if the time is up, or the sound ends, before anybody speaks."""
        deadline = self._elapsed_s + wait_s
        for _ in self._chunks():
            if self._hears_speech():
                utterance = self._until_pause(limit_s)
                if len(speech_in(utterance)):  # a clatter can pass for the start of a word, but not for a whole one
                    return utterance
            if self._elapsed_s > deadline:
                break
        return None

    def _until_pause(self, limit_s: float) -> Samples:
        utterance, pause_s, deadline = list(self._recent), 0.0, self._elapsed_s + limit_s
        for chunk in self._chunks():
            utterance.append(chunk)
            pause_s = 0.0 if self._hears_speech() else pause_s + CHUNK_S
            if pause_s >= PAUSE_S or self._elapsed_s >= deadline:
                break
        sound = sr.AudioData(np.concatenate(utterance).tobytes(), self._source.SAMPLE_RATE, 2)
        return decode_audio(io.BytesIO(sound.get_wav_data()), "The microphone's recording")

    def _chunks(self) -> Iterator[Pcm]:
        source = self._source
        while not self._closed.is_set() and (data := source.stream.read(round(CHUNK_S * source.SAMPLE_RATE))):
            sound = sr.AudioData(data, source.SAMPLE_RATE, source.SAMPLE_WIDTH)
            chunk = np.frombuffer(sound.get_raw_data(convert_width=2), "<i2")
            self._recent.append(chunk)
            self._levels.append(float(chunk.std()))  # the root mean square, less any DC offset
            self._elapsed_s += CHUNK_S
            yield chunk

    def _hears_speech(self) -> bool:
        """Whether the newest chunk is speech."""
        noise_floor = max(float(np.percentile(self._levels, NOISE_PERCENTILE)), 1.0)
        if self._levels[-1] < ABOVE_NOISE * noise_floor:
            return False
        recent = np.concatenate(self._recent) / FULL_SCALE
        instants = np.arange(0, len(recent), self._source.SAMPLE_RATE / SAMPLE_RATE)
        resampled = np.interp(instants, np.arange(len(recent)), recent).astype(np.float32)
        return ends_in_voice(resampled, frames=math.ceil(CHUNK_S * SAMPLE_RATE / FRAME))


@contextmanager
def _opened(device: Device) -> Iterator[sr.AudioSource]:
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
