"""Speech to text. Nothing here sends audio anywhere."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from threading import Event

import numpy as np

from robot_stack.errors import InputError
from robot_stack.language.vocabulary import Vocabulary
from robot_stack.speech.audio import SAMPLE_RATE, Samples, read_audio
from robot_stack.speech.microphone import Device, record, utterances
from robot_stack.speech.models import model_folder, model_names
from robot_stack.speech.rescoring import rescore
from robot_stack.speech.voice_activity import speech_in
from robot_stack.speech.whisper import FULL_WINDOW_S, Whisper

log = logging.getLogger(__name__)

SECOND_PASS_S = 4  # the most speech that is decoded twice; more would keep the speaker waiting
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
        hypotheses = first.hypotheses(speech, names)
        transcript = rescore([hypotheses], vocabulary)
        if transcript.is_sure or len(speech) > SECOND_PASS_S * SAMPLE_RATE:
            return transcript.text
        if second is first:
            instants = np.arange(0, len(speech), SECOND_PACE)
            speech = np.interp(instants, np.arange(len(speech)), speech).astype(np.float32)
        return rescore([hypotheses, second.hypotheses(speech, names)], vocabulary).text

    def hear_file(self, path: str | Path, vocabulary: Vocabulary) -> str:
        """What is said in an audio file; "" if nobody speaks."""
        return self.hear(read_audio(path), vocabulary)

    def hear_microphone(
        self,
        vocabulary: Vocabulary,
        device: Device = None,
        wait_s: float = 10.0,
        limit_s: float = 10.0,
    ) -> str:
        """The next thing said at a microphone; "" if nobody speaks. `record` explains the arguments."""
        return self.hear(record(device, wait_s, limit_s), vocabulary)

    def listen(self, vocabulary: Vocabulary, device: Device, closed: Event) -> Iterator[str]:
        """Everything that is said at a microphone until `closed` is set. Recording goes on while Whisper decodes."""
        clips: SimpleQueue[Samples | None] = SimpleQueue()

        def capture() -> None:
            try:
                for clip in utterances(device, closed):
                    clips.put(clip)
            finally:
                clips.put(None)

        with ThreadPoolExecutor(1) as recorder:
            recording = recorder.submit(capture)
            try:
                while (clip := clips.get()) is not None and not closed.is_set():
                    if text := self.hear(clip, vocabulary):
                        yield text
            finally:
                closed.set()
            recording.result()
