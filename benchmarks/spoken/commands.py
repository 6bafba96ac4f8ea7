"""Seeded spoken commands, clean and in noise."""

import zlib
from pathlib import Path
from typing import NamedTuple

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
# Things that are not in OBJECTS but sound like something that is.
_LOOKALIKES = "cap car ball pan cane fox bone cheese tower moon pear bell hook comb bag kettle".split()  # noqa: SIM905
_NOT_REQUESTS = (
    "Don't bring me the {name}.",
    "Do not get the {name}.",
    "I found the {name}.",
    "Put the {name} on the shelf.",
    "Thanks for the {name}.",
    "I don't need {a}.",
    "She will bring {a}.",
    "That is a nice {name}.",
)


class Clip(NamedTuple):
    path: Path
    text: str
    name: str | None
    voice: str


def spoken_commands(count, seed):
    """Requests for one of OBJECTS."""
    return _clips(count, seed, _TEMPLATES, OBJECTS)


def spoken_traps(count, seed):
    """Sentences that must move nothing: half ask for no object, half for a like-sounding unknown one."""
    clips = _clips(count // 2, seed, _NOT_REQUESTS, OBJECTS), _clips(count // 2, seed, _TEMPLATES, _LOOKALIKES)
    return [[clip._replace(name=None) for clip in half] for half in clips]


def _clips(count, seed, templates, names):
    """Clips are kept in the user's cache, as speaking them takes longer than hearing them."""
    folder = platformdirs.user_cache_path("robot-stack") / "spoken-commands"
    folder.mkdir(parents=True, exist_ok=True)
    rng, clips = np.random.default_rng(seed), []
    for index in range(count):
        name, voice = str(rng.choice(names)), VOICES[index % len(VOICES)]
        article = "the" if name in ("keys", "cereal", "cheese") else "an" if name == "apple" else "a"
        colour = rng.choice(["red", "blue", "green", "white"])
        text = str(rng.choice(templates)).format(a=f"{article} {name}", name=name, colour=colour)
        pace = rng.uniform(0.85, 1.1)
        path = folder / f"{voice}-{pace:.4f}-{zlib.crc32(text.encode())}.wav"
        if not path.exists():
            write_wav(path, np.pad(speak(text, voice, pace), SAMPLE_RATE // 3))
        clips.append(Clip(path, text, name, voice))
    return clips


def in_noise(path, noise, snr_db, rng):
    """The clip with a random stretch of `noise` added, `snr_db` below the power of its speech."""
    samples = read_audio(path)
    start = rng.integers(len(noise) - len(samples))
    stretch = noise[start : start + len(samples)]
    power = np.mean(np.trim_zeros(samples) ** 2)
    return samples + stretch * np.sqrt(power / np.mean(stretch**2) / 10 ** (snr_db / 10))
