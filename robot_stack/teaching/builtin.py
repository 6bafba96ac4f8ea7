"""Trains the built-in objects from generated ones: `python -m robot_stack.teaching.builtin`."""

from typing import Annotated, Literal

import typer

from robot_stack.library.builtin import KINDS, write_builtin
from robot_stack.reports.contact_sheets import contact_sheet
from robot_stack.teaching.synthetic.object_views import render_thumbnails
from simulation.generators import generate

EXAMPLES_SHOWN = 10  # on each kind's contact sheet


def rebuild(
    kinds: Annotated[list[str] | None, typer.Argument(help=f"Of {', '.join(KINDS)}; by default all.")] = None,
    part: Annotated[Literal["servo", "recogniser", "renders"] | None, typer.Option(help="Only this part.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes to use; by default one a core.")] = None,
) -> None:
    """Train the built-in objects again, and write them into the package."""
    kinds = kinds or list(KINDS)
    if unknown := set(kinds) - set(KINDS):
        raise typer.BadParameter(f'"{min(unknown)}" is not built in. Known: {", ".join(KINDS)}.')
    if part in (None, "renders"):
        for kind in kinds:
            shapes = [generate(kind, seed) for seed in range(EXAMPLES_SHOWN)]
            write_builtin(kind, renders=contact_sheet(render_thumbnails(shapes)))
    if part in (None, "recogniser"):
        from robot_stack.teaching.recognisers import builtin_recognisers

        typer.echo("Training the recognisers.", err=True)
        recognisers = builtin_recognisers()
        for kind in kinds:
            write_builtin(kind, recogniser=recognisers[kind])
    if part in (None, "servo"):
        from robot_stack.teaching.servo import builtin_servo

        for kind in kinds:
            typer.echo(f"Training the servo of {kind}.", err=True)
            write_builtin(kind, servo=builtin_servo(kind, jobs=jobs))


if __name__ == "__main__":
    typer.run(rebuild)
