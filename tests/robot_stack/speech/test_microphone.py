import io
import sys
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest
import speech_recognition as sr
from scipy.signal import correlate

from robot_stack.errors import InputError
from robot_stack.language.vocabulary import Vocabulary
from robot_stack.speech import EXAMPLE_CLIP
from robot_stack.speech.audio import SAMPLE_RATE, read_audio
from robot_stack.speech.microphone import list_microphones, record, utterances

SPEECH = read_audio(EXAMPLE_CLIP)


def room(*parts, noise=0.002, offset=0.0):
    """A stream of 16-bit samples: numbers are seconds of hiss, arrays are sounds."""
    samples = np.concatenate([np.zeros(int(p * SAMPLE_RATE)) if np.isscalar(p) else p for p in parts])
    hiss = np.random.default_rng(0).normal(offset, noise, len(samples))
    file = io.BytesIO(((samples + hiss).clip(-1, 1) * 32767).astype("<i2").tobytes())
    return SimpleNamespace(read=lambda frames, **_: file.read(2 * frames), close=file.close, is_stopped=lambda: True)


class Source(sr.AudioSource):
    SAMPLE_RATE, SAMPLE_WIDTH, CHUNK = SAMPLE_RATE, 2, 1024

    def __init__(self, *parts, **sound):
        self.stream = room(*parts, **sound)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass


@pytest.fixture
def sound_card(monkeypatch):
    """Stands in for PyAudio, with a loudspeaker and two microphones of which the second is busy."""
    devices = [
        {"name": name, "maxInputChannels": inputs, "defaultSampleRate": SAMPLE_RATE}
        for name, inputs in [("Speakers", 0), ("USB headset", 1), ("USB webcam", 1)]
    ]

    def open_stream(input_device_index, **_):
        if input_device_index == 2:
            raise OSError("Device unavailable")
        return room(1, SPEECH, 2)

    audio = SimpleNamespace(
        get_device_count=devices.__len__,
        get_device_info_by_index=devices.__getitem__,
        get_default_input_device_info=lambda: devices[1],
        open=open_stream,
        terminate=lambda: None,
    )
    module = SimpleNamespace(PyAudio=lambda: audio, paInt16=8, get_sample_size=lambda _: 2)
    monkeypatch.setitem(sys.modules, "pyaudio", module)
    return devices


def test_one_utterance_is_cut_out_and_heard(listener):
    assert listener.hear_microphone(Vocabulary(["cup"]), Source(2, SPEECH, 3, SPEECH)).lower() == "find a cup."


@pytest.mark.parametrize("wait_s", [0, 0.1, 2])
def test_speech_is_caught_whole_however_soon_it_starts(wait_s):
    assert np.sum(record(Source(wait_s, SPEECH, 3)) ** 2) == pytest.approx(np.sum(SPEECH**2), rel=0.05)


@pytest.mark.parametrize(("noise_dbfs", "offset"), [(-70, 0), (-50, 0), (-40, 0.1), (-30, 0)])
def test_late_speech_is_cut_out_of_any_steady_noise(noise_dbfs, offset):
    utterance = record(Source(9, SPEECH, 5, noise=10 ** (noise_dbfs / 20), offset=offset))
    assert len(utterance) < len(SPEECH) + 2 * SAMPLE_RATE
    assert correlate(utterance - offset, SPEECH).max() == pytest.approx(np.sum(SPEECH**2), rel=0.05)


def test_a_fan_that_starts_is_no_utterance():
    fan = np.random.default_rng(1).normal(0, 0.02, 9 * SAMPLE_RATE)
    fan[6 * SAMPLE_RATE :][: len(SPEECH)] += SPEECH
    [utterance] = utterances(Source(2, fan), Event())
    assert len(utterance) < len(SPEECH) + 2 * SAMPLE_RATE


def test_an_open_microphone_gives_each_utterance(listener):
    heard = listener.listen(Vocabulary(["cup"]), Source(1, SPEECH, 1.5, SPEECH, 1), Event())
    assert [text.lower() for text in heard] == ["find a cup."] * 2


def test_listening_has_time_limits():
    assert not len(record(Source(5, SPEECH), wait_s=2))
    assert 2 < len(record(Source(1, np.tile(SPEECH, 10)), limit_s=3)) / SAMPLE_RATE < 4


def test_microphones_are_listed_and_chosen(sound_card):
    assert list_microphones() == {1: "USB headset", 2: "USB webcam"}
    for device in (None, 1, "1", "headset"):
        assert len(record(device)) > SAMPLE_RATE


@pytest.mark.parametrize(
    ("device", "message"), [("usb", "More than one"), (0, "1: USB headset"), ("webcam", "another program")]
)
def test_a_wrong_device_says_what_to_do(sound_card, device, message):
    with pytest.raises(InputError, match=message):
        record(device)


def test_no_microphone_says_what_to_check(sound_card):
    del sound_card[1:]
    with pytest.raises(InputError, match="plugged in"):
        record()


def test_no_pyaudio_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyaudio", None)
    with pytest.raises(InputError, match=r"\.\[mic\]"):
        record()
