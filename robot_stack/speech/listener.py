"""Speech to text. Nothing here sends audio anywhere."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from robot_stack.errors import InputError
from robot_stack.language.vocabulary import Vocabulary
from robot_stack.speech.audio import SAMPLE_RATE, Samples, read_audio
from robot_stack.speech.microphone import record
from robot_stack.speech.models import model_folder, model_names
from robot_stack.speech.rescoring import weigh
from robot_stack.speech.whisper import FULL_WINDOW_S, Whisper, speech_in

if TYPE_CHECKING:
    from speech_recognition import AudioSource

log = logging.getLogger(__name__)

SECOND_HEARING_S = 4  # the most speech that is heard twice; more would keep the speaker waiting
SECOND_PACE = 0.9  # a model that gives its own second opinion hears the clip slower and lower, so its slips differ


class Listener:
    """Hears commands with Whisper, which is loaded at the first speech and then kept.

    Args:
        model: a Whisper size such as "small.en", a Hugging Face repository or a folder. The default
            is ROBOT_STACK_SPEECH_MODEL, or else "tiny.en" with second opinions from "base.en".
    """

    def __init__(self, model: str | Path | None = None) -> None:
        self._model = model
        self._whispers: list[Whisper] = []

    def load(self) -> None:
        """Load the models now, downloading them if need be."""
        if self._whispers:
            return
        first, *second = model_names(self._model)
        self._whispers.append(Whisper(model_folder(first)))
        try:
            self._whispers += [Whisper(model_folder(name)) for name in second]
        except InputError as error:
            log.warning("Hearing with %s alone. %s", first, error)

    def hear(self, samples: Samples, vocabulary: Vocabulary) -> str:
        """What is said in 16 kHz mono samples; "" if nobody speaks."""
        speech = speech_in(samples)
        if not len(speech):
            return ""
        if len(speech) > FULL_WINDOW_S * SAMPLE_RATE:
            raise InputError(f"The clip holds more than {FULL_WINDOW_S} s of speech. Cut it down to the command.")
        self.load()
        first, second, names = self._whispers[0], self._whispers[-1], [*vocabulary.names, *vocabulary.aliases]
        readings = first.readings(speech, names)
        verdict = weigh([readings], vocabulary)
        if verdict.is_sure or len(speech) > SECOND_HEARING_S * SAMPLE_RATE:
            return verdict.text
        if second is first:
            slots = np.arange(len(speech))
            speech = np.interp(np.arange(0, len(speech), SECOND_PACE), slots, speech).astype(np.float32)
        return weigh([readings, second.readings(speech, names)], vocabulary).text

    def hear_file(self, path: str | Path, vocabulary: Vocabulary) -> str:
        """What is said in an audio file; "" if nobody speaks."""
        return self.hear(read_audio(path), vocabulary)

    def hear_microphone(
        self,
        vocabulary: Vocabulary,
        device: int | str | AudioSource | None = None,
        wait_s: float = 10.0,
        limit_s: float = 10.0,
    ) -> str:
        """The next thing said at a microphone; "" if nobody speaks. `record` explains the arguments."""
        return self.hear(record(device, wait_s, limit_s), vocabulary)
