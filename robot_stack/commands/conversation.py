"""The person at the terminal or the microphone, who gives commands, answers questions and may say "stop"."""

import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import Event

from robot_stack.commands.inbox import Inbox, read_standard_input
from robot_stack.commands.output import Output
from robot_stack.errors import InputError
from robot_stack.language.answers import confirm, is_command
from robot_stack.language.request import Request
from robot_stack.language.understanding import understand, understand_heard
from robot_stack.language.vocabulary import Vocabulary

FAREWELLS = {"quit", "exit", "bye", "goodbye", "good bye"}
SPOKEN_ANSWER_S = 20.0  # how long the robot waits for a spoken answer
NO_ANSWER = "never mind"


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
        self._stop = Event()
        self.speaks = mic or audio is not None
        self._only = None if text is None else understand(text, vocabulary)
        if self.speaks:
            from robot_stack.speech.listener import Listener

            self._listener = Listener(model)
        if audio is not None:
            heard = self._listener.hear_file(audio, vocabulary)
            self._echo(heard)
            self._only = understand_heard(heard, vocabulary)

    @property
    def converses(self) -> bool:
        """Whether commands come one after another."""
        return self._only is None

    @property
    def can_answer(self) -> bool:
        """Whether there is anybody to put a question to."""
        return self.converses or sys.stdin.isatty()

    def requests(self) -> Generator[Request]:
        """Each command in turn, until the input ends or the person takes leave."""
        if self._only is not None:
            yield self._only
            return
        names = ", ".join(self._vocabulary.names)
        self._output.say(f'What shall I bring? I know: {names}. "Stop" halts the arm. End with "quit".')
        try:
            while (text := self._next_line()) is not None and not _is_farewell(text):
                if text:
                    yield self._understood(text)
        finally:
            if self._mic:
                self._inbox.close()

    def confirmed(self, request: Request) -> Request:
        """`request` once its question, if any, has been put. A command given in place of an answer is served next."""

        def ask(question: str) -> str:
            answer = self.answer(question)
            if self.converses and is_command(answer, self._vocabulary):
                self._inbox.put_back(answer)
            return answer

        return confirm(request, ask if self.can_answer else None, self._vocabulary)

    def answer(self, question: str) -> str:
        """Put a question. Silence, "stop" and a farewell all come to "never mind"."""
        if self._stop.is_set():
            return NO_ANSWER
        self._output.say(question)
        answer = self._next_line(SPOKEN_ANSWER_S if self._mic else None)
        if answer and _is_farewell(answer):
            self._inbox.put_back(answer)
            return NO_ANSWER
        return answer or NO_ANSWER

    @contextmanager
    def listening_for_stop(self) -> Iterator[Event]:
        """For the length of a fetch: an event that is set when the person, in a conversation, says "stop"."""
        stop = self._stop
        try:
            if self.converses:
                with self._inbox.watching_for_stop(stop):
                    yield stop
            else:
                yield stop
        finally:
            self._stop = Event()

    @cached_property
    def _inbox(self) -> Inbox:
        source = self._listen if self._mic else read_standard_input
        return Inbox(source, self._vocabulary, is_live=self._mic or sys.stdin.isatty())

    def _listen(self, inbox: Inbox) -> None:
        for text in self._listener.listen(self._vocabulary, self._device, inbox.closed):
            inbox.put(text)
            self._echo(text)

    def _next_line(self, timeout_s: float | None = None) -> str | None:
        if self._mic:
            self._output.say("Listening...")
        elif sys.stdin.isatty():
            print("> ", end="", file=sys.stderr, flush=True)
        return self._inbox.take(timeout_s)

    def _understood(self, text: str) -> Request:
        try:
            return understand(text, self._vocabulary)
        except InputError as error:
            return Request("", reason=str(error))

    def _echo(self, heard: str) -> None:
        if heard:
            self._output.say(f'Heard: "{heard}"')


def _is_farewell(text: str) -> bool:
    return text.lower().strip(".! ") in FAREWELLS
