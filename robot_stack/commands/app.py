"""The `robot-stack` command."""

import sys

import typer

from robot_stack.commands.objects import objects
from robot_stack.commands.output import Output
from robot_stack.commands.teach import teach

app = typer.Typer(
    help='Say "find a cup": recognise it, servo to it, pick it up and bring it.',
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(teach)
app.add_typer(objects, name="objects")


@app.callback()
def _group() -> None:
    pass


def main() -> None:
    """Run the command line; bad input ends with a message and status 2."""
    try:
        app(prog_name="robot-stack")
    except (ValueError, OSError) as error:
        Output().say(f"Error: {error}")
        sys.exit(2)
