"""What a person has typed or said, gathered in the background so that "stop" is noticed while the arm moves."""

import codecs
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Condition, Event, Thread

from robot_stack.language.answers import is_command, is_objection, is_stop
from robot_stack.language.vocabulary import Vocabulary

READ_BYTES = 1 << 20  # enough to take a whole script in one read
CLOSING_S = 5.0  # how long a source is given to finish


class Inbox:
    """A queue of lines, filled by a thread of its own.

    Args:
        source: calls `put` for what arrives, and returns when the input ends.
        vocabulary: tells a new command from a mere "stop".
        is_live: a person is there. Their "stop" also withdraws the commands that wait; a script's lines are kept.
    """

    def __init__(self, source: Callable[[Inbox], None], vocabulary: Vocabulary, is_live: bool) -> None:
        self.closed = Event()
        self._vocabulary, self._is_live = vocabulary, is_live
        self._lines: deque[str] = deque()
        self._changed = Condition()
        self._has_ended = self._is_awaited = False
        self._error: Exception | None = None
        self._stop: Event | None = None
        self._thread = Thread(target=self._gather, args=[source], daemon=True)
        self._thread.start()

    def put(self, *lines: str) -> None:
        """Add lines that arrived together. During a fetch, one that objects halts the arm at once."""
        with self._changed:
            for line in lines:
                is_answer = self._is_awaited and not self._lines
                if self._stop is not None and not is_answer and is_objection(line):
                    self._stop.set()
                    if self._is_live:
                        self._lines.clear()
                    if not is_command(line, self._vocabulary):
                        continue
                self._lines.append(line)
            self._changed.notify_all()

    def put_back(self, line: str) -> None:
        """Make a line that was taken the next one again."""
        with self._changed:
            self._lines.appendleft(line)

    def take(self, timeout_s: float | None = None) -> str | None:
        """The next line; None if the input has ended or the time is up. Raises what the source raised."""
        with self._changed:
            self._is_awaited = True
            try:
                self._changed.wait_for(lambda: self._lines or self._has_ended, timeout_s)
            finally:
                self._is_awaited = False
            if self._lines:
                line = self._lines.popleft()
                self._obey_a_waiting_stop()
                return line
            if self._error:
                raise self._error
            return None

    @contextmanager
    def watching_for_stop(self, stop: Event) -> Iterator[None]:
        """While this lasts, "stop" sets `stop`."""
        with self._changed:
            self._stop = stop
            self._obey_a_waiting_stop()
        try:
            yield
        finally:
            with self._changed:
                self._stop = None

    def close(self) -> None:
        """Ask the source to finish, and wait for it."""
        self.closed.set()
        self._thread.join(CLOSING_S)

    def _obey_a_waiting_stop(self) -> None:
        """A "stop" that was written ahead belongs to the command just before it."""
        upcoming = next((line for line in self._lines if line), "")
        if self._stop is not None and is_stop(upcoming):
            self._stop.set()
            if not is_command(upcoming, self._vocabulary):
                self._lines.remove(upcoming)

    def _gather(self, source: Callable[[Inbox], None]) -> None:
        error = None
        try:
            source(self)
        except Exception as raised:  # `take` raises it again, in the thread that can report it
            error = raised
        with self._changed:
            self._has_ended, self._error = True, error
            if error and self._stop is not None:
                self._stop.set()  # nobody could stop the arm any more
            self._changed.notify_all()


def read_standard_input(inbox: Inbox) -> None:
    """A source of typed or piped lines. It reads unbuffered: a thread that waits in `sys.stdin` blocks the exit."""
    decoder = codecs.getincrementaldecoder(sys.stdin.encoding)(errors="replace")
    unfinished = ""
    with os.fdopen(os.dup(sys.stdin.fileno()), "rb", buffering=0) as stream:
        while data := stream.read(READ_BYTES):
            *lines, unfinished = (unfinished + decoder.decode(data)).split("\n")
            inbox.put(*(line.strip() for line in lines))
    if unfinished:
        inbox.put(unfinished.strip())
