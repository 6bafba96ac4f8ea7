"""Speech to text. Nothing here sends audio anywhere."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from robot_stack.errors import InputError
from robot_stack.language.vocabulary import Vocabulary
from robot_stack.speech.audio import SAMPLE_RATE, Samples, read_audio
from robot_stack.speech.microphone import record
from robot_stack.speech.models import model_folder
from robot_stack.speech.readings import best_reading, is_doubtful, pooled
from robot_stack.speech.whisper import FULL_WINDOW_S, Whisper, speech_in

if TYPE_CHECKING:
    from speech_recognition import AudioSource

# A short clip that makes no sense is heard again, slower and lower: Whisper's slips then seldom repeat.
SECOND_HEARING_S = 4
SECOND_PACE = 0.9


class Listener:
    """Hears commands with a Whisper model, which is loaded at the first speech and then kept.

    Args:
        model: a Whisper size such as "base.en", a Hugging Face repository or a folder. The default
            is ROBOT_STACK_SPEECH_MODEL, or else "tiny.en".
    """

    def __init__(self, model: str | Path | None = None) -> None:
        self._model = model
        self._whisper: Whisper | None = None

    def load(self) -> Whisper:
        """Load the model now, downloading it if need be."""
        if self._whisper is None:
            self._whisper = Whisper(model_folder(self._model))
        return self._whisper

    def hear(self, samples: Samples, vocabulary: Vocabulary) -> str:
        """What is said in 16 kHz mono samples; "" if nobody speaks."""
        speech = speech_in(samples)
        if not len(speech):
            return ""
        if len(speech) > FULL_WINDOW_S * SAMPLE_RATE:
            raise InputError(f"The clip holds more than {FULL_WINDOW_S} s of speech. Cut it down to the command.")
        whisper, names = self.load(), [*vocabulary.names, *vocabulary.aliases]
        readings = whisper.readings(speech, names)
        if len(speech) <= SECOND_HEARING_S * SAMPLE_RATE and is_doubtful(readings, vocabulary):
            slowed = np.interp(np.arange(0, len(speech), SECOND_PACE), np.arange(len(speech)), speech)
            return best_reading(pooled(readings, whisper.readings(slowed.astype(np.float32), names)), vocabulary)
        return best_reading(readings, vocabulary)

    def hear_file(self, path: str | Path, vocabulary: Vocabulary) -> str:
        """What is said in an audio file; "" if nobody speaks."""
        return self.hear(read_audio(path), vocabulary)

    def hear_microphone(
        self,
        vocabulary: Vocabulary,
        device: "int | str | AudioSource | None" = None,
        wait_s: float = 10.0,
        limit_s: float = 10.0,
    ) -> str:
        """The next thing said at a microphone; "" if nobody speaks. `record` explains the arguments."""
        return self.hear(record(device, wait_s, limit_s), vocabulary)
