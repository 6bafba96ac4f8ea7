"""`robot-stack fetch` and `robot-stack demo`."""

from pathlib import Path
from typing import Annotated

import typer

from robot_stack.commands.output import JsonOption, Output
from robot_stack.commands.understand import MicDeviceOption, SpeechModelOption
from robot_stack.errors import InputError

LawOption = Annotated[str, typer.Option(help="cascade, linear, kernel, exemplar, or your own as MODULE:FACTORY.")]
SeedOption = Annotated[
    int | None, typer.Option(min=0, max=2**62, help="Chooses the objects, their places and the noise.")
]
RobotOption = Annotated[str | None, typer.Option(help="An arm file, or your own Robot as MODULE:FACTORY.")]
GuiOption = Annotated[bool, typer.Option("--gui", help="Open pybullet's window.")]
DEMO_COMMAND = "find a cup"


def fetch(
    text: Annotated[str | None, typer.Argument(help="The command. Without one, it takes one after another.")] = None,
    audio: Annotated[Path | None, typer.Option(help="A recording of the command.")] = None,
    mic: Annotated[bool, typer.Option("--mic", help="Listen for one command after another.")] = False,
    mic_device: MicDeviceOption = None,
    speech_model: SpeechModelOption = None,
    scene: Annotated[Path | None, typer.Option(help="What is on the table; see configs/scenes.")] = None,
    robot: RobotOption = None,
    law: LawOption = "cascade",
    seed: SeedOption = None,
    report: Annotated[Path | None, typer.Option(help="Write fetch.html, a page that shows the run, here.")] = None,
    rerun: Annotated[Path | None, typer.Option(help="Log the run to this .rrd file, for the Rerun viewer.")] = None,
    gui: GuiOption = False,
    as_json: JsonOption = False,
) -> None:
    """Find an object, pick it up and set it on the tray."""
    mic = mic or mic_device is not None
    if (text is not None) + (audio is not None) + mic > 1:
        raise InputError("Give the command in one way only: as text, with --audio, or with --mic.")
    from robot_stack.commands.conversation import Person
    from robot_stack.commands.fetch_session import serve_requests
    from robot_stack.commands.open_robot import open_robot
    from robot_stack.library.library import ObjectLibrary

    output, library = Output(as_json), ObjectLibrary()
    person = Person(
        output, library.vocabulary(), text=text, audio=audio, mic=mic, device=mic_device, model=speech_model
    )
    with open_robot(robot, scene, seed, filmed=report is not None, gui=gui) as arm:
        raise typer.Exit(serve_requests(person, arm, library, output, law, report, rerun))


def demo(
    report: Annotated[Path, typer.Option(help="Where to write the page.")] = Path("out/demo"),
    seed: SeedOption = None,
    gui: GuiOption = False,
    as_json: JsonOption = False,
) -> None:
    """Fetch a cup in the simulator, with the built-in objects alone, and write a page that shows it."""
    from robot_stack.commands.conversation import Person
    from robot_stack.commands.fetch_session import serve_requests
    from robot_stack.commands.open_robot import open_robot
    from robot_stack.library.library import ObjectLibrary
    from robot_stack.speech import EXAMPLE_CLIP
    from robot_stack.speech.models import model_is_here

    output, library = Output(as_json), ObjectLibrary.builtin()
    if model_is_here():
        person = Person(output, library.vocabulary(), audio=EXAMPLE_CLIP)
    else:
        output.say(f"To have the command spoken, get the speech model: robot-stack understand --audio {EXAMPLE_CLIP}")
        person = Person(output, library.vocabulary(), text=DEMO_COMMAND)
    with open_robot(None, None, seed, filmed=True, gui=gui) as arm:
        raise typer.Exit(serve_requests(person, arm, library, output, report=report))
