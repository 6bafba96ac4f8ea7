"""Spoken commands, from the audio to the request."""

import re
import shutil
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.data import data_folder
from benchmarks.spoken.commands import OBJECTS, in_noise, spoken_commands, spoken_traps
from benchmarks.spoken.formats import FORMATS, write_audio
from benchmarks.spoken.scoring import is_plain, labelled_rows
from benchmarks.tables import rate, section, table
from robot_stack.language.understanding import understand_heard
from robot_stack.language.vocabulary import Vocabulary
from robot_stack.speech import EXAMPLE_CLIP
from robot_stack.speech.audio import SAMPLE_RATE, read_audio
from robot_stack.speech.listener import Listener
from robot_stack.speech.models import model_names

SEED, COMMANDS, TRAPS, SNR_DB = 3_000_000, 204, 96, 10
NARROW = "8-bit WAV, 8 kHz"
METHOD = f"""
Whisper {" and ".join(model_names())}. Synthesised commands mix 14 wordings and 16 objects, in three Piper voices and,
for one in six, espeak-ng's. One is right if the robot acts with no question, on the right object. Kitchen noise is
{SNR_DB} dB below the speech. The prompt and thresholds were tuned on other seeds of the same wordings and voices. The
human recordings (Nick Walker's GPSR commands, with model-labelled objects) and the coffee orders (Picovoice) were seen
in tuning, and three misheard words were added to the tokeniser after a first run on these clips.
"""


def run():
    data = data_folder()
    if not data or not shutil.which("espeak-ng"):
        return section("Hearing commands", "Skipped: it needs ROBOT_STACK_DATA and espeak-ng.")
    listener, folder = Listener(), data / "commands"

    def hear(samples, vocabulary):
        return understand_heard(listener.hear(samples, vocabulary), vocabulary)

    rows = [*_synthesised(hear, read_audio(folder / "audio/noise/kitchen.flac")), *_recorded(hear, folder)]
    return section("Hearing commands", METHOD, table(["Case", "Result", "Notes"], rows))


def _synthesised(hear, noise):
    vocabulary, rng, clips = Vocabulary(OBJECTS), np.random.default_rng(SEED), spoken_commands(COMMANDS, SEED)

    def request_in(clip, is_noisy):
        return hear(in_noise(clip.path, noise, SNR_DB, rng) if is_noisy else read_audio(clip.path), vocabulary)

    for title, is_noisy in (("Synthesised, clean", False), ("In kitchen noise", True)):
        results = [(clip, request_in(clip, is_noisy)) for clip in clips]
        missed = [clip.voice for clip, request in results if request.reason or request.known != clip.name]
        wrong = sum(not request.reason and request.known != clip.name for clip, request in results)
        asked = sum(bool(request.question) for _, request in results)
        by_voice = ", ".join(f"{voice} {missed.count(voice)}" for voice in sorted(set(missed))) or "none"
        yield (
            title,
            rate(len(clips) - len(missed), len(clips)),
            f"wrong object: {wrong}; asked: {asked}; missed: {by_voice}",
        )
    titles = ('Acted on a "don\'t" or a remark, in noise', "Acted on a like-sounding unknown object, in noise")
    for title, traps in zip(titles, spoken_traps(TRAPS, SEED + 1), strict=True):
        results = [(clip, request_in(clip, True)) for clip in traps]
        acted = [f'"{clip.text}" as "{request.text}"' for clip, request in results if not request.reason]
        yield title, rate(len(acted), len(traps)), "; ".join(acted)


def _recorded(hear, folder):
    rows, vocabulary = labelled_rows(folder / "audio.jsonl")

    def clips(*kinds):
        return [(row, read_audio(folder / row["file"])) for row in rows if row["kind"] in kinds]

    results = [(row["object"], hear(samples, vocabulary)) for row, samples in clips("robot_command")]
    wrong = sum(request.known not in (wanted, None) for wanted, request in results)
    right = rate(sum(request.known == wanted for wanted, request in results), len(results))
    yield "Human recordings, right object", right, f"wrong object: {wrong}"
    plain = [not request.reason for wanted, request in results if wanted and is_plain(request)]
    asked = sum(bool(request.question) for wanted, request in results if wanted)
    yield "The plain ones, acted on with no question", rate(sum(plain), len(plain)), f"asked: {asked}"

    vocabulary = Vocabulary([*vocabulary.names, *OBJECTS])
    sounds = [samples for _, samples in clips("out_of_domain", "noise")] + [np.zeros(3 * SAMPLE_RATE, np.float32)]
    requests = [hear(samples, vocabulary) for samples in sounds]
    unknown = sum(request.intent != "other" and not request.known for request in requests)
    made = rate(sum(bool(request.known) for request in requests), len(requests))
    yield "Requests from other speech, noise and silence", made, f"refused as an unknown object: {unknown}"

    def words(samples):
        return re.findall(r"\w+", hear(samples, vocabulary).text.lower())

    heard = {Path(row["file"]).name: words(samples) for row, samples in clips("format")}
    # The browser's file is one of the human recordings, and all the others are one more recording.
    same = heard.pop("browser-webm-named-as.wav") == words(read_audio(folder / "audio/robot_commands/5-b009b0.flac"))
    same += list(heard.values()).count(heard["audio-mono-16-bit-44100Hz.wav"])
    notes = "WAV, AIFF, FLAC, 8 to 32 bits; a browser's WebM"
    yield "Third-party formats with a clean file's words", f"{same}/{len(heard) + 1}", notes
    yield from _formats(words)


def _formats(words):
    clips = [read_audio(path) for path in (EXAMPLE_CLIP, *(clip.path for clip in spoken_commands(5, SEED)))]
    with tempfile.TemporaryDirectory() as scratch:
        heard = {form: [words(read_audio(write_audio(Path(scratch), c, form))) for c in clips] for form in FORMATS}
    clean = heard.pop("16-bit WAV")
    same = {form: sum(a == b for a, b in zip(said, clean, strict=True)) for form, said in heard.items()}
    narrow = same.pop(NARROW)
    changes = {(" ".join(a), " ".join(b)) for form in same for a, b in zip(clean, heard[form], strict=True) if a != b}
    notes = "; ".join([", ".join(same), *(f'"{a}" became "{b}"' for a, b in sorted(changes))])
    yield "Other formats with a clean WAV's words", f"{sum(same.values())}/{len(same) * len(clips)}", notes
    yield f"The same in {NARROW}", f"{narrow}/{len(clips)}", "Worse than a telephone: the sound itself is lost"
