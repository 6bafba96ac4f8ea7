"""`robot-stack understand`: what a command asks for, without moving anything."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from robot_stack.commands.output import JsonOption, Output
from robot_stack.errors import InputError

if TYPE_CHECKING:
    from robot_stack.language.request import Request
    from robot_stack.language.vocabulary import Vocabulary

MAX_LINES_BYTES = 10_000_000

SpeechModelOption = Annotated[
    str | None,
    typer.Option(
        "--speech-model",
        metavar="NAME|DIR",
        help="A Whisper size such as small.en, a Hugging Face repository, or a folder. Default: tiny.en and base.en.",
    ),
]
MicDeviceOption = Annotated[
    str | None, typer.Option("--mic-device", metavar="INDEX|NAME", help="The microphone, as --list-mics shows it.")
]


def understand(
    text: Annotated[str | None, typer.Argument(help='A command, such as "bring me the red cup".')] = None,
    lines: Annotated[Path | None, typer.Option(help="A text file with one command a line.")] = None,
    audio: Annotated[list[Path] | None, typer.Option(help="A recording of one command. Repeat for more.")] = None,
    mic: Annotated[bool, typer.Option("--mic", help="Listen for one command.")] = False,
    mic_device: MicDeviceOption = None,
    list_mics: Annotated[bool, typer.Option("--list-mics", help="List the microphones, and stop.")] = False,
    objects: Annotated[
        str | None, typer.Option(metavar="A,B,C", help="Names to use in place of the library's.")
    ] = None,
    speech_model: SpeechModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what a typed or spoken command asks for. Nothing moves."""
    output = Output(as_json)
    if list_mics:
        from robot_stack.speech.microphone import list_microphones

        for index, name in list_microphones().items():
            output.result({"index": index, "name": name}, f"{index}: {name}")
        return
    mic = mic or mic_device is not None
    if text is None and not (lines or audio or mic):
        raise InputError('Give a command, as in: robot-stack understand "find a cup"; or --lines, --audio or --mic.')
    vocabulary = _vocabulary(objects)
    requests = _typed(text, lines, vocabulary)
    if audio or mic:
        requests = chain(requests, _spoken(audio or [], mic, mic_device, speech_model, vocabulary, output))
    any_result = False
    for request in requests:
        output.result(asdict(request), _summary(request))
        any_result |= request.known is not None
    if not any_result:
        raise typer.Exit(1)


def _vocabulary(objects: str | None) -> Vocabulary:
    if objects is None:
        from robot_stack import Library

        return Library().vocabulary()
    from robot_stack.language.vocabulary import Vocabulary

    names = [name.strip() for name in objects.split(",") if name.strip()]
    if not names:
        raise InputError("--objects names nothing. Give names with commas between them: --objects cup,can.")
    return Vocabulary(names)


def _typed(text: str | None, lines: Path | None, vocabulary: Vocabulary) -> Iterator[Request]:
    from robot_stack.language import understanding

    if text is not None:
        yield understanding.understand(text, vocabulary)
    for number, line in _read_lines(lines) if lines else ():
        try:
            yield understanding.understand(line, vocabulary)
        except InputError as error:
            raise InputError(f"{lines}, line {number}: {error}") from None


def _read_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    with path.open("rb") as file:
        content = file.read(MAX_LINES_BYTES + 1)
    if len(content) > MAX_LINES_BYTES:
        raise InputError(f"{path} is larger than {MAX_LINES_BYTES // 10**6} MB. Split it.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if not text.strip():
        raise InputError(f"{path} is empty. Write one command a line.")
    return [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]


def _spoken(
    files: list[Path], mic: bool, device: str | None, model: str | None, vocabulary: Vocabulary, output: Output
) -> Iterator[Request]:
    from robot_stack.language.understanding import understand_heard
    from robot_stack.speech.listener import Listener

    listener = Listener(model)
    for file in files:
        yield understand_heard(listener.hear_file(file, vocabulary), vocabulary)
    if mic:
        output.say("Listening...")
        yield understand_heard(listener.hear_microphone(vocabulary, device), vocabulary)


def _summary(request: Request) -> str:
    wanted = request.paraphrase()
    meaning = f"{request.intent} {wanted}" if wanted else "no request"
    return "\n  ".join(filter(None, [f'"{request.text}": {meaning}', request.reason or request.caveat]))
