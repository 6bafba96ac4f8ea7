"""`robot-stack teach`: learn objects from photos and meshes."""

import copy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from robot_stack.commands.mesh_options import MeshScaleOption, MeshUnitsOption, MeshUpOption, scale_of
from robot_stack.commands.output import JsonOption, Output
from robot_stack.errors import InputError

if TYPE_CHECKING:
    from recognition.arrays import Pose
    from recognition.confusion import Confusion
    from robot_stack.library.library import ObjectLibrary
    from robot_stack.teaching.options import TeachOptions
    from robot_stack.teaching.teach import Taught

Paths = list[Path] | None


def teach(
    name: Annotated[str | None, typer.Argument(help="What to call the object.")] = None,
    each: Annotated[Path | None, typer.Option(metavar="DIR", help="Teach one object for each subfolder.")] = None,
    photos: Annotated[Paths, typer.Option(metavar="PATH", help="Photos of it: a file or a folder.")] = None,
    meshes: Annotated[Paths, typer.Option(metavar="PATH", help="OBJ, STL, PLY or GLB: a file or a folder.")] = None,
    negatives: Annotated[Paths, typer.Option(metavar="PATH", help="Pictures without it. Optional.")] = None,
    specific: Annotated[bool, typer.Option("--specific", help="One particular object, not a class.")] = False,
    kind_of: Annotated[str | None, typer.Option(metavar="NAME", help="Borrow this object's servo and grasp.")] = None,
    alias: Annotated[list[str] | None, typer.Option(metavar="WORD", help="Another word for it.")] = None,
    goal: Annotated[Path | None, typer.Option(metavar="FILE", help="The servo's goal pose, as YAML.")] = None,
    features: Annotated[
        Literal["auto", "classical", "learned"] | None,
        typer.Option(help="For photos; by default the better of the two."),
    ] = None,
    method: Annotated[
        Literal["auto", "sift", "gabor", "intensity"] | None, typer.Option(help="Override the categoriser's choice.")
    ] = None,
    preset: Annotated[
        Literal["default", "paper"] | None, typer.Option(help="`paper`: Mansur and Kuno's stated settings.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Discard what this name was taught before.")] = False,
    mesh_units: MeshUnitsOption = "m",
    mesh_scale: MeshScaleOption = 1.0,
    mesh_up: MeshUpOption = None,
    report: Annotated[
        Path | None, typer.Option("--report", "--out", metavar="DIR", help="Write a page of what was learned here.")
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes that render; by default one a core.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, whose workers render the servo's views.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Teach an object from photos or meshes, or add to one.

    With NAME alone, the object is trained again from the photos and meshes that the library kept.
    """
    if (name is None) == (each is None):
        raise InputError("Give either the object's NAME or --each DIR.")
    if each and (photos or meshes or alias):
        raise InputError("--each takes names, photos and meshes from the subfolders: drop --photos, --meshes, --alias.")
    if report:
        report.mkdir(parents=True, exist_ok=True)  # fail now, and not after the training

    from robot_stack.library.library import ObjectLibrary
    from robot_stack.teaching.inputs import list_inputs
    from robot_stack.teaching.options import TeachOptions

    options = TeachOptions(
        name or "",
        list_inputs(photos or (), negatives or (), meshes or ()),
        specific=specific,
        kind_of=kind_of,
        aliases=alias or (),
        goal=_read_goal(goal) if goal else None,
        settings={"method": method, "preset": preset, "features": features},
        mesh_scale=scale_of(mesh_units, mesh_scale),
        mesh_up=mesh_up,
        replace=replace,
        jobs=jobs,
        scheduler=scheduler,
    )
    if each:
        _teach_each(ObjectLibrary(), each, options, report, Output(as_json))
    else:
        _teach_one(ObjectLibrary(), options, report, Output(as_json))


def _read_goal(path: Path) -> Pose:
    from robot_stack.files.goals import read_goal

    return read_goal(path)


def _teach_one(library: ObjectLibrary, options: TeachOptions, report: Path | None, output: Output) -> None:
    from robot_stack.teaching.teach import teach

    with output.progress("Reading the files") as advance:
        taught = teach(library, options, announce=partial(advance, 0))
    _print(library, [taught], None, report, output)


def _teach_each(
    library: ObjectLibrary, folder: Path, shared: TeachOptions, report: Path | None, output: Output
) -> None:
    from robot_stack.teaching.inputs import list_subfolders
    from robot_stack.teaching.teach import find_confusions, teach_batch

    subfolders = list_subfolders(folder, negatives=shared.inputs)
    objects = [copy.replace(shared, name=name, inputs=inputs) for name, inputs in subfolders.items()]
    taught = []
    with output.progress("Reading the files", len(objects)) as advance:
        for name, result in teach_batch(library, objects, announce=partial(advance, 0)):
            if isinstance(result, ValueError):
                output.say(f'"{name}" was not taught: {result}')
            else:
                taught.append(result)
            advance()
    if not taught:
        raise InputError(f"None of the objects in {folder} was taught.")
    with output.progress("Looking for confused pairs"):
        confused = find_confusions(library, [result.entry.name for result in taught])
    _print(library, taught, confused, report, output)
    if failed := len(objects) - len(taught):
        raise InputError(f"{failed} of {len(objects)} objects were not taught; the rest are saved.")


def _print(
    library: ObjectLibrary, taught: list[Taught], confused: list[Confusion] | None, report: Path | None, output: Output
) -> None:
    """Print the results, and write the report. `confused` is None if confusions were not looked for."""
    from robot_stack.library.summary import summary_fields, summary_text
    from robot_stack.reports.objects import write_teaching_page

    for result in taught:
        fields = summary_fields(library, result.entry.name) | {"notes": list(result.notes)}
        lines = [f"Taught: {summary_text(fields)}", *(f"  {note}" for note in result.notes)]
        if confused is not None:
            pairs = [pair for pair in confused if pair.shown == result.entry.name]
            fields["confused_with"] = [{"name": p.taken_for, "count": p.count, "total": p.total} for p in pairs]
            lines += [f'  Confused: taken for "{p.taken_for}" in {p.count} of {p.total} pictures.' for p in pairs]
        output.result(fields, "\n".join(lines))
    if confused is not None:
        output.say(f"Confused pairs: {len(confused) or 'none'}.")
    if report:
        notes = {result.entry.name: result.notes for result in taught}
        output.say(f"Report: {write_teaching_page(library, notes, confused, report)}")
