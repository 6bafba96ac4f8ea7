import io
import wave

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.spoken.formats import FORMATS, write_audio
from robot_stack.errors import InputError
from robot_stack.language.answers import is_objection, is_yes
from robot_stack.language.understanding import understand, understand_heard
from robot_stack.language.vocabulary import Vocabulary
from robot_stack.speech import EXAMPLE_CLIP
from robot_stack.speech.audio import MAX_SECONDS, SAMPLE_RATE, decode_audio, read_audio
from robot_stack.speech.listener import Listener
from robot_stack.speech.rescoring import rescore
from robot_stack.speech.voice_activity import speech_in
from robot_stack.speech.whisper import SpeechHypothesis, complete_hypotheses

VOCABULARY = Vocabulary(["bottle", "bowl", "box", "can", "cup"], {"mug": "cup"})
TONE = 0.3 * np.sin(2 * np.pi * 440 * np.arange(SAMPLE_RATE) / SAMPLE_RATE)


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_keeps_pitch_and_length_whatever_its_name(tmp_path, form):
    samples = read_audio(write_audio(tmp_path, TONE, form).rename(tmp_path / "clip é.wav"))
    assert abs(len(samples) / SAMPLE_RATE - 1) < 0.1
    assert abs(np.abs(np.fft.rfft(samples)).argmax() * SAMPLE_RATE / len(samples) - 440) < 2
    assert 0.15 < samples.std() < 0.35


@pytest.mark.parametrize("content", [b"", b"find a cup\n" * 100, b"RIFF\x24\0\0\0WAVEfmt "])
def test_what_is_not_audio_is_named(tmp_path, content):
    (tmp_path / "clip.wav").write_bytes(content)
    with pytest.raises(InputError, match=r"clip\.wav"):
        read_audio(tmp_path / "clip.wav")


def test_a_title_in_a_legacy_encoding_does_no_harm(tmp_path):
    whole = write_audio(tmp_path, TONE, "16-bit WAV").read_bytes()
    assert b"Lavf" in whole
    assert len(decode_audio(io.BytesIO(whole.replace(b"Lavf", b"caf\xe9")), "clip")) == len(TONE)


def test_a_long_file_is_refused(tmp_path):
    with pytest.raises(InputError, match=f"longer than {MAX_SECONDS} s"):
        read_audio(write_audio(tmp_path, np.zeros(SAMPLE_RATE * (MAX_SECONDS + 1)), "8-bit WAV, 8 kHz"))


def test_a_film_without_sound_says_so(tmp_path):
    with av.open(str(tmp_path / "film.mp4"), "w") as film:
        stream = film.add_stream("mpeg4")
        film.mux([*stream.encode(av.VideoFrame(640, 480)), *stream.encode(None)])
    with pytest.raises(InputError, match="no sound track"):
        read_audio(tmp_path / "film.mp4")


@pytest.mark.parametrize("form", ["float WAV", "MP3", "M4A"])
def test_a_damaged_file_gives_samples_or_a_message(tmp_path, form):
    whole = write_audio(tmp_path, TONE[:2000], form).read_bytes()

    @given(st.integers(0, 100) | st.integers(0, len(whole)), st.binary(max_size=8), st.booleans())
    def check(at, junk, is_cut):
        try:
            file = io.BytesIO(whole[:at] + junk + (b"" if is_cut else whole[at + len(junk) :]))
            assert np.isfinite(decode_audio(file, "clip")).all()
        except InputError as error:
            assert "clip" in str(error)

    check()


def test_silence_and_noise_are_no_speech_and_need_no_model(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 3 * SAMPLE_RATE).astype(np.float32)
    for samples in (0 * noise, noise, noise[:10], TONE.astype(np.float32)):
        assert Listener(tmp_path / "no model").hear(samples, VOCABULARY) == ""


@pytest.mark.parametrize("gain", [1, 0.01])
def test_the_example_clip_asks_for_a_cup(listener, gain):
    request = understand(listener.hear(gain * read_audio(EXAMPLE_CLIP), VOCABULARY), VOCABULARY)
    assert (request.intent, request.known, request.definite, request.reason) == ("find", "cup", False, None)


def write_wav(path, *channels):
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((np.column_stack(channels) * 32767).astype("<i2").tobytes())
    return path


VOICE = 0.01 * read_audio(EXAMPLE_CLIP) / np.abs(read_audio(EXAMPLE_CLIP)).max()
HUM = 0.02 * np.sin(2 * np.pi * 50 * np.arange(len(VOICE)) / SAMPLE_RATE)
WIRINGS = {
    "offset": [VOICE - 0.05],
    "drifting offset": [VOICE + np.linspace(0.6, 0.1, len(VOICE))],
    "inverted": [VOICE, -VOICE],
    "inverted, on one offset": [VOICE + 0.3, 0.3 - VOICE],
    "inverted, under the same hum": [HUM + VOICE, HUM - VOICE],
    "one dead channel": [0 * VOICE + 0.2, VOICE],
    "an array of eight": [VOICE, -VOICE] * 4,
}


@pytest.mark.parametrize("wiring", WIRINGS)
def test_an_offset_or_a_channel_wired_backwards_loses_no_speech(tmp_path, wiring):
    speech = speech_in(read_audio(write_wav(tmp_path / "clip.wav", *WIRINGS[wiring])))
    assert len(speech) == len(VOICE)
    assert abs(np.corrcoef(speech, VOICE)[0, 1]) > 0.95


def test_a_speech_is_no_command():
    with pytest.raises(InputError, match="30 s of speech"):
        Listener().hear(np.tile(read_audio(EXAMPLE_CLIP), 30), VOCABULARY)


def acted_on(*decodings):
    request = understand_heard(rescore(decodings, VOCABULARY).text, VOCABULARY)
    return None if request.reason else request.known


@pytest.mark.parametrize(
    ("hypotheses", "wanted"),
    [
        ([("Grab me again.", -1), ("Grab me a can.", -2)], None),
        ([("Get a cup, a clen one.", -1), ("Get a cup.", -1.1)], None),
        ([("Where is Ken?", -1)], None),
        ([("Grab me again.", -1), ("Grab me a can.", -4)], None),
        ([("Find a bog.", -1), ("Find a box.", -2), ("Find a bowl.", -2.3)], None),
        ([("Find a cap.", -1), ("Find a cup.", -1.1)], None),
        ([("Don't get the cup.", -1), ("Go get the cup.", -1.1)], None),
        ([("Go get the cup.", -1), ("Don't get the cup.", -1.4)], None),
        ([("Pick up the model and bring it.", -1), ("Big cup, the model, and bring it.", -2)], None),
        ([("Find a cup.", -1), ("Find a mug.", -1.1), ("Find a cap.", -1.2)], "cup"),
        ([("Find a bomb.", -1), ("Find a ball.", -1.2), ("Find a bowl.", -2)], None),
        ([("That is a nice cup.", -1), ("Where is a nice cup?", -1.2)], None),
        ([("Get the pepsi can.", -1), ("Get the, see, can.", -1.2), ("Get the can.", -2)], None),
        ([("Get the red cup.", -1), ("Get the right cup.", -1.2)], None),
        ([("The red one.", -1), ("The red bowl.", -2)], None),
        ([("", -1), ("Find a cup.", -1.1)], None),
    ],
)
def test_a_guess_or_a_toss_up_moves_nothing(hypotheses, wanted):
    assert acted_on(hypotheses) == wanted


def test_a_toss_up_shows_both_readings():
    request = understand(rescore([[("Find a cup.", -1), ("Find a can.", -1.2)]], VOCABULARY).text, VOCABULARY)
    assert request.refusal == "not_understood"
    assert "Find a cup. / Find a can." in request.text and request.question.endswith("Shall I bring any cup?")


def test_a_doubtful_stop_halts_and_a_doubtful_yes_is_none():
    assert is_objection(rescore([[("Top.", -1), ("Stop.", -3)]], VOCABULARY).text)
    assert is_objection(rescore([[("Find a cup.", -1), ("Stop.", -2)]], VOCABULARY).text)
    assert is_yes(rescore([[("Yes.", -1), ("Yeah.", -1.1), ("Guess.", -2)]], VOCABULARY).text)
    assert not is_yes(rescore([[("Go on.", -1), ("No.", -1.2)]], VOCABULARY).text)


@pytest.mark.parametrize(
    ("hypotheses", "is_sure"),
    [
        ([("Find the model.", -1)], False),
        ([("Find a cup.", -1), ("find a cup", -1.1)], True),
        ([("Find a box.", -0.3), ("Find a fox.", -4)], False),
        ([("Find a cap.", -1), ("Find a cab.", -1.1)], True),
        ([("Don't get the cup.", -1)], True),
    ],
)
def test_only_what_is_in_doubt_is_heard_again(hypotheses, is_sure):
    assert rescore([hypotheses], VOCABULARY).is_sure == is_sure


def test_a_second_hearing_settles_a_doubt_or_stops_the_robot():
    first = [("Find a bowl.", -1), ("Find a ball.", -2)]
    assert acted_on(first) == acted_on(first, [("Find a bowl.", -1)]) == "bowl"
    assert acted_on(first, [("Find a ball.", -1), ("Find a bowl.", -4)]) is None


def test_without_the_second_model_the_first_hears_alone(listener, monkeypatch, caplog):
    monkeypatch.setattr("robot_stack.speech.models.SECOND_OPINION", "./no such folder")
    monkeypatch.setattr("robot_stack.speech.rescoring.SURE", 2)
    assert understand(Listener().hear_file(EXAMPLE_CLIP, VOCABULARY), VOCABULARY).known == "cup"
    assert "tiny.en alone" in caplog.text


def test_a_reading_that_stops_halfway_is_dropped():
    cut, whole = (
        SpeechHypothesis("Find the cup.", -3),
        SpeechHypothesis("Find the cup, the one on the left of the bowl.", -4),
    )
    assert complete_hypotheses([cut, whole], seconds=6) == [whole]
    assert complete_hypotheses([cut, whole], seconds=2) == [cut, whole]
    assert complete_hypotheses([cut], seconds=6) == [cut]


def test_what_moves_nothing_is_given_as_it_was_heard():
    hypotheses = [("May I have a dark roast?", -2), ("May I have a dark rose?", -3)]
    assert rescore([hypotheses], VOCABULARY).text == hypotheses[0][0]


SAYINGS = st.lists(st.sampled_from(["find", "don't", "a", "the", "red", "cup", "cap", "one", ".", "", "é"]), max_size=5)


@given(st.lists(st.lists(SAYINGS.map(" ".join), min_size=1, max_size=4), min_size=1, max_size=2))
def test_the_robot_acts_only_on_a_text_that_was_heard(texts):
    decodings = [[(text, -0.7 * rank) for rank, text in enumerate(own)] for own in texts]
    assert acted_on(*decodings) is None or any(rescore(decodings, VOCABULARY).text in own for own in texts)
