"""Seeded spoken commands, clean and in noise."""

import numpy as np
import platformdirs

from benchmarks.spoken.voices import speak, write_wav
from robot_stack.speech.audio import SAMPLE_RATE, read_audio

OBJECTS = "cup bottle can bowl box apple banana book phone keys towel cereal sponge remote spoon beer".split()  # noqa: SIM905
VOICES = ("ljspeech", "john", "cori", "ljspeech", "john", "en-us")
_TEMPLATES = (
    "Find {a}.",
    "Bring me {a}.",
    "Could you grab me {a}?",
    "Please fetch the {name}.",
    "I need my {name}.",
    "Where did I leave the {name}?",
    "Get me the {colour} {name}, please.",
    "Can you pass me the {name} on the left?",
    "Robot, look for {a}.",
    "I would like {a}, please.",
    "Hand me the {name}.",
    "Go and get the {name} from the table.",
    "Would you mind bringing me the {colour} {name}?",
    "Pick up the {name} and bring it here.",
)


def spoken_commands(count, seed):
    """(path of a WAV, text, object, voice) for `count` commands. The clips are kept in the user's cache."""
    folder = platformdirs.user_cache_path("robot-stack") / "spoken-commands" / str(seed)
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(seed)
    for index in range(count):
        name, voice = str(rng.choice(OBJECTS)), VOICES[index % len(VOICES)]
        article = "the" if name in ("keys", "cereal") else "an" if name == "apple" else "a"
        colour = rng.choice(["red", "blue", "green", "white"])
        text = str(rng.choice(_TEMPLATES)).format(a=f"{article} {name}", name=name, colour=colour)
        pace, path = rng.uniform(0.85, 1.1), folder / f"{index}.wav"
        if not path.exists():
            write_wav(path, np.pad(speak(text, voice, pace), SAMPLE_RATE // 3))
        yield path, text, name, voice


def in_noise(path, noise, snr_db, rng):
    """The clip with a random stretch of `noise` added, `snr_db` below the power of its speech."""
    samples = read_audio(path)
    start = rng.integers(len(noise) - len(samples))
    stretch = noise[start : start + len(samples)]
    power = np.mean(np.trim_zeros(samples) ** 2)
    return samples + stretch * np.sqrt(power / np.mean(stretch**2) / 10 ** (snr_db / 10))
