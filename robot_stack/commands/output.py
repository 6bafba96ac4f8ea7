"""Results go to standard output; progress and messages go to standard error."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any

import typer

JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object a line, and nothing else.")]


def printable(text: str) -> str:
    """Users' text with terminal control characters spelled out."""
    return "".join(c if c.isprintable() or c.isspace() else ascii(c)[1:-1] for c in text)


def reserve_standard_output() -> None:
    """From now on, what C libraries and child processes print goes to standard error."""
    sys.stdout = os.fdopen(os.dup(1), "w", buffering=1, encoding=sys.stdout.encoding, errors="backslashreplace")
    os.dup2(2, 1)


class Output:
    """A command's results and messages. No text is read as markup."""

    def __init__(self, as_json: bool = False) -> None:
        self.as_json = as_json

    def result(self, fields: Mapping[str, Any], text: str) -> None:
        """One result: `fields` under --json (NumPy values included), else `text`."""
        line = json.dumps(fields, default=lambda value: value.tolist()) if self.as_json else printable(text)
        print(line, flush=True)

    def say(self, text: str) -> None:
        """A message for the person, on standard error."""
        print(printable(text), file=sys.stderr, flush=True)

    @contextmanager
    def progress(self, description: str, total: int | None = None) -> Iterator[Callable[..., None]]:
        """A bar, on a terminal. Yields `advance(steps=1, description=None)`."""
        from rich import progress
        from rich.console import Console

        console = Console(stderr=True)
        columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
        counts = (progress.MofNCompleteColumn(), progress.TimeRemainingColumn()) if total else ()
        with progress.Progress(
            *columns, *counts, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
        ) as bar:
            task = bar.add_task(printable(description), total=total)

            def advance(steps: int = 1, description: str | None = None) -> None:
                bar.update(task, advance=steps, description=description and printable(description))

            yield advance
