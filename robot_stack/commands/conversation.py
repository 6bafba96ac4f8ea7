"""The person at the terminal or the microphone, who gives commands and answers questions."""

import sys
from collections.abc import Iterator
from pathlib import Path

from robot_stack.commands.output import Output
from robot_stack.language.request import Request
from robot_stack.language.understanding import understand, understand_heard
from robot_stack.language.vocabulary import Vocabulary

FAREWELLS = {"quit", "exit", "bye", "goodbye", "good bye"}


class Person:
    """Gives one command, as `text` or `audio`; or else many, by `mic` or on standard input.

    A single command is heard and understood at once, so that bad input is refused before any robot starts.
    """

    def __init__(
        self,
        output: Output,
        vocabulary: Vocabulary,
        *,
        text: str | None = None,
        audio: Path | None = None,
        mic: bool = False,
        device: str | None = None,
        model: str | None = None,
    ) -> None:
        self._output, self._vocabulary, self._mic, self._device = output, vocabulary, mic, device
        self.speaks = mic or audio is not None
        self._only = None if text is None else understand(text, vocabulary)
        if self.speaks:
            from robot_stack.speech.listener import Listener

            self._listener = Listener(model)
        if audio is not None:
            heard = self._heard(self._listener.hear_file(audio, vocabulary))
            self._only = understand_heard(heard, vocabulary)

    @property
    def converses(self) -> bool:
        return self._only is None

    @property
    def can_answer(self) -> bool:
        return self.converses or sys.stdin.isatty()

    def requests(self) -> Iterator[Request]:
        if self._only is not None:
            yield self._only
            return
        self._output.say(f'What shall I bring? I know: {", ".join(self._vocabulary.names)}. End with "quit".')
        while (text := self._next()) is not None and text.lower().strip(".! ") not in FAREWELLS:
            if text:
                try:
                    yield understand(text, self._vocabulary)
                except ValueError as error:
                    yield Request("", reason=str(error))

    def answer(self, question: str) -> str:
        self._output.say(question)
        return self._next() or "never mind"

    def _next(self) -> str | None:
        """The next thing said; empty for silence, and None when the input has ended."""
        if self._mic:
            self._output.say("Listening...")
            return self._heard(self._listener.hear_microphone(self._vocabulary, self._device))
        if sys.stdin.isatty():
            print("> ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        return line.strip() if line else None

    def _heard(self, text: str) -> str:
        if text:
            self._output.say(f'Heard: "{text}"')
        return text
