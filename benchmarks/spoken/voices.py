"""Text to speech, with Piper's neural voices and espeak-ng's formant ones. Both need espeak-ng."""

import json
import subprocess
import tempfile
import wave
from functools import cache
from pathlib import Path

import numpy as np

from robot_stack.speech.audio import read_audio

PIPER_VOICES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}


def speak(text, voice, pace=1.0):
    """16 kHz samples of `text` in one of PIPER_VOICES, or in an espeak-ng voice such as "en-us"."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "speech.wav"
        if voice in PIPER_VOICES:
            write_wav(path, *_piper(text, voice, pace))
        else:
            _espeak(text, "-v", voice, "-s", str(round(155 * pace)), "-w", str(path))
        return read_audio(path)


def write_wav(path, samples, rate=16_000):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())


def _espeak(text, *options):
    return subprocess.run(["espeak-ng", *options], input=text, capture_output=True, encoding="utf-8", check=True).stdout


def _piper(text, voice, pace):
    session, config = _load_piper(voice)
    clauses = _espeak(text, "-q", "--ipa", "-v", config["espeak"]["voice"]).strip().splitlines()
    phonemes = ", ".join(clause.strip() for clause in clauses) + ("?" if text.endswith("?") else ".")
    table = config["phoneme_id_map"]
    ids = [i for phoneme in f"^{phonemes}" if phoneme in table for i in table[phoneme] + table["_"]] + table["$"]
    inference = config["inference"]
    scales = [inference["noise_scale"], inference["length_scale"] / pace, inference["noise_w"]]
    inputs = {"input": np.array([ids]), "input_lengths": np.array([len(ids)]), "scales": np.float32(scales)}
    samples = session.run(None, inputs)[0].ravel()
    return 0.7 * samples / np.abs(samples).max(), config["audio"]["sample_rate"]


@cache
def _load_piper(voice):
    import onnxruntime
    from huggingface_hub import hf_hub_download

    model, config = (hf_hub_download("rhasspy/piper-voices", PIPER_VOICES[voice] + end) for end in ("", ".json"))
    onnxruntime.set_seed(0)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options), json.loads(Path(config).read_bytes())
