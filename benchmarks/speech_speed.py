"""From a finished clip to the request, against SpeechRecognition's own Whisper call."""

import shutil
import time
from statistics import median

import speech_recognition as sr

from benchmarks.data import data_folder
from benchmarks.speech import SEED
from benchmarks.spoken.commands import OBJECTS, spoken_commands
from benchmarks.tables import section, table
from robot_stack.language.understanding import understand_heard
from robot_stack.language.vocabulary import Vocabulary
from robot_stack.speech import EXAMPLE_CLIP
from robot_stack.speech.audio import SAMPLE_RATE, read_audio
from robot_stack.speech.listener import Listener
from robot_stack.speech.models import model_folder, model_names

VOCABULARY = Vocabulary(OBJECTS, {"mug": "cup"})
METHOD = f"""
Median wall time from the file to the request, with the models loaded. SpeechRecognition's `recognize_faster_whisper`
gets decoded audio and the same `{model_names()[0]}`, which it loads at every call; its quickest is 8-bit with one beam.
"""


def run():
    sets = {'"Find a cup"': [EXAMPLE_CLIP] * 5}
    if shutil.which("espeak-ng"):
        sets["Synthesised commands"] = [clip.path for clip in spoken_commands(30, SEED)]
    if data := data_folder():
        sets["Human recordings"] = sorted((data / "commands/audio/robot_commands").iterdir())[::3]
    listener, folder = Listener(), str(model_folder())

    def ours(path, _):
        understand_heard(listener.hear_file(path, VOCABULARY), VOCABULARY)

    def peer(_, audio):
        sr.Recognizer().recognize_faster_whisper(audio, folder)

    def quickest_peer(_, audio):
        sr.Recognizer().recognize_faster_whisper(audio, folder, init_options={"compute_type": "int8"}, beam_size=1)

    ours(EXAMPLE_CLIP, None)
    rows = []
    for title, paths in sets.items():
        times = [[_seconds(call, path) for call in (ours, peer, quickest_peer)] for path in paths]
        own, *peers = map(median, zip(*times, strict=True))
        length = median(len(read_audio(path)) for path in paths) / SAMPLE_RATE
        slowest = max(row[0] for row in times)
        ratios = (f"{seconds:.2f} s, {seconds / own:.1f}x" for seconds in peers)
        rows.append([f"{title}, {length:.1f} s", f"{own:.2f} s (at most {slowest:.2f})", *ratios])
    header = ["Clips", "robot-stack", "SpeechRecognition", "At its quickest"]
    return section("Speed of hearing", METHOD, table(header, rows))


def _seconds(call, path):
    audio = sr.AudioData((read_audio(path).clip(-1, 1) * 32767).astype("<i2").tobytes(), SAMPLE_RATE, 2)
    start = time.perf_counter()
    call(path, audio)
    return time.perf_counter() - start
