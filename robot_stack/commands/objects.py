"""`robot-stack objects`: look after the object library."""

from pathlib import Path
from typing import Annotated

import typer

from robot_stack.commands.output import JsonOption, Output, printable
from robot_stack.errors import InputError

objects = typer.Typer(help="List, show, forget, export and import objects.", no_args_is_help=True)


@objects.command("list")
def list_objects(as_json: JsonOption = False) -> None:
    """List the objects that the robot knows, and name any that are damaged."""
    from robot_stack.library.library import ObjectLibrary
    from robot_stack.library.summary import summary_fields, taught_from

    library, output = ObjectLibrary(), Output(as_json)
    summaries = [summary_fields(library, name) for name in library.names]
    rows = [["NAME", "TYPE", "METHOD", "SERVO", "TAUGHT FROM", "ALIASES"]]
    for fields in summaries:
        kind = "specific" if fields["specific"] else "class"
        row = [fields["name"], kind, fields["method"] or "-", fields["servo"] or "as seen", taught_from(fields)]
        rows.append([printable(cell) for cell in [*row, ", ".join(fields["aliases"])]])
    header, *lines = _aligned(rows)
    if not as_json:
        output.result({}, header)
    for fields, line in zip(summaries, lines, strict=True):
        output.result(fields, line)
    for problem in library.catalogue.problems.values():
        output.say(f"Left out: {problem}")
    for name in library.names:
        if missing := [file for file in library.entry(name).files if not file.is_file()]:
            output.say(f'"{name}" is damaged: {missing[0]} is missing.')


@objects.command()
def show(
    name: Annotated[str, typer.Argument(help="An object's name or alias.")],
    report: Annotated[
        Path | None, typer.Option("--report", "--out", metavar="DIR", help="Write a page with its pictures here.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show how an object is recognised and fetched, and what it was taught from. Checks its files."""
    from robot_stack.library.library import ObjectLibrary
    from robot_stack.library.summary import summary_fields, summary_text

    library, output = ObjectLibrary(), Output(as_json)
    library.verify(name)
    fields = summary_fields(library, name)
    text = summary_text(fields)
    if report:
        from robot_stack.reports.objects import write_object_page

        fields["report"] = str(write_object_page(library, name, report))
        text += f"\nReport: {fields['report']}"
    output.result(fields, text)


@objects.command()
def forget(
    name: Annotated[str, typer.Argument(help="An object's name, or the folder of a damaged one.")],
    as_json: JsonOption = False,
) -> None:
    """Delete an object, with the library's copies of its photos and meshes. A built-in one comes back."""
    from robot_stack.library.library import ObjectLibrary

    library, output = ObjectLibrary(), Output(as_json)
    forgotten = library.forget(name)
    is_back = library.catalogue.get(forgotten) is not None
    text = f'Forgot "{forgotten}".' + (" Its built-in meaning is back." if is_back else "")
    output.result({"name": forgotten, "builtin_restored": is_back}, text)
    for other in library.names:
        if not is_back and library.entry(other).kind_of == forgotten:
            output.say(f'"{other}" was a kind of "{forgotten}", and can no longer borrow from it.')


@objects.command()
def export(
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="The ZIP file to write.")],
    names: Annotated[list[str] | None, typer.Argument(help="By default, all that you have taught.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite FILE if it exists.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Write objects to one file, with the photos and meshes that they were taught from."""
    from robot_stack.library.archive import export_objects
    from robot_stack.library.library import ObjectLibrary

    if out.is_dir() or (out.exists() and not (replace and out.is_file())):
        raise InputError(f"{out} exists. Choose another file name, or overwrite a file with --replace.")
    library, output = ObjectLibrary(), Output(as_json)
    entries = export_objects(library, names or (), out)
    exported = {entry.name for entry in entries}
    for entry in entries:
        text = f'Exported "{entry.name}" to {out}, with {len(entry.sources)} of your photos and meshes.'
        output.result({"name": entry.name, "archive": str(out), "sources": len(entry.sources)}, text)
        for kind in library.kinds(entry.name)[1:2]:
            if kind not in exported and not library.entry(kind).builtin:
                output.say(f'"{entry.name}" borrows from "{kind}", which is not in the archive.')


@objects.command("import")
def import_archive(
    archive: Annotated[Path, typer.Argument(help="A file from `objects export`.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite objects of the same names.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Add the objects in an exported file: all of them, or none. No code in it can run."""
    from robot_stack.library.archive import import_objects
    from robot_stack.library.library import ObjectLibrary
    from robot_stack.library.summary import summary_fields

    library, output = ObjectLibrary(), Output(as_json)
    for entry in import_objects(library, archive, replace):
        output.result(summary_fields(library, entry.name), f'Imported "{entry.name}".')
        if entry.kind_of and library.catalogue.get(entry.kind_of) is None:
            output.say(f'"{entry.name}" is a kind of "{entry.kind_of}", which this library lacks.')


def _aligned(rows: list[list[str]]) -> list[str]:
    """The rows as lines, in columns by the cells that a terminal gives each character."""
    from rich.cells import cell_len, set_cell_size

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(set_cell_size, row, widths, strict=True)).rstrip() for row in rows]
