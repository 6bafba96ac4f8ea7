"""The `robot-stack` command."""

import logging
import sys

import typer

from robot_stack.commands.categorize import categorize, fit_categoriser
from robot_stack.commands.check import check
from robot_stack.commands.evaluate import evaluate
from robot_stack.commands.fetch import demo, fetch
from robot_stack.commands.find import find
from robot_stack.commands.objects import objects
from robot_stack.commands.output import Output, reserve_standard_output
from robot_stack.commands.replay import replay
from robot_stack.commands.servo import servo
from robot_stack.commands.teach import teach
from robot_stack.commands.understand import understand

app = typer.Typer(
    help='Say "find a cup": recognise it, servo to it, pick it up and bring it.',
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo)
app.command()(fetch)
app.command()(check)
app.command()(evaluate)
app.command()(understand)
app.command()(teach)
app.command()(find)
app.command()(servo)
app.command()(replay)
app.command()(categorize)
app.command()(fit_categoriser)
app.add_typer(objects, name="objects")


class _WarningPrinter(logging.Handler):
    """Prints what the package logs as plain messages."""

    def emit(self, record: logging.LogRecord) -> None:
        Output().say(record.getMessage())


def main() -> None:
    """Run the command line; bad input ends with a message and status 2."""
    reserve_standard_output()
    logging.getLogger("robot_stack").addHandler(_WarningPrinter())
    try:
        app(prog_name="robot-stack")
    except (ValueError, OSError) as error:
        Output().say(f"Error: {error}")
        sys.exit(2)
