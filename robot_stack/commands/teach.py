"""`robot-stack teach`: learn objects from photos and meshes."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from robot_stack.commands.mesh_options import MeshScaleOption, MeshUnitsOption, MeshUpOption, scale_of
from robot_stack.commands.output import JsonOption, Output
from robot_stack.errors import InputError

if TYPE_CHECKING:
    import numpy as np

    from recognition.confusion import Confusion
    from robot_stack.library.library import Library
    from robot_stack.teaching.options import TeachOptions
    from robot_stack.teaching.teach import Taught

Paths = list[Path] | None


def teach(
    name: Annotated[str | None, typer.Argument(help="What to call the object.")] = None,
    each: Annotated[Path | None, typer.Option(metavar="DIR", help="Teach one object for each subfolder.")] = None,
    photos: Annotated[Paths, typer.Option(metavar="PATH", help="Photos of it: a file or a folder.")] = None,
    meshes: Annotated[Paths, typer.Option(metavar="PATH", help="OBJ, STL, PLY or GLB: a file or a folder.")] = None,
    negatives: Annotated[Paths, typer.Option(metavar="PATH", help="Pictures without it. Optional.")] = None,
    specific: Annotated[bool, typer.Option("--specific", help="One particular thing, not a class.")] = False,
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

    from robot_stack.library.library import Library
    from robot_stack.reports.objects import write_teaching_page
    from robot_stack.teaching.each import confusions, options_in
    from robot_stack.teaching.options import TeachOptions
    from robot_stack.teaching.sources import read_materials

    library, output, scale = Library(), Output(as_json), scale_of(mesh_units, mesh_scale)
    with output.progress("Reading the files"):
        goal_pose = _goal_pose(goal) if goal else None
        materials = read_materials(photos or (), negatives or (), meshes or (), scale, mesh_up)
        settings = {"method": method, "preset": preset, "features": features}
        course = TeachOptions(name or "", materials, specific, kind_of, alias or (), goal_pose, settings, replace)
        courses = options_in(each, course, scale, mesh_up) if each else [course]
    taught = _teach_all(library, courses, jobs, scheduler, output)
    with output.progress("Looking for confused pairs"):
        confused = confusions(library, [lesson.entry.name for lesson in taught]) if each else None
    _print(library, taught, confused, output)
    if report:
        output.say(f"Report: {write_teaching_page(library, taught, confused, report)}")
    if len(taught) < len(courses):
        raise InputError(f"{len(courses) - len(taught)} of {len(courses)} objects were not taught; the rest are saved.")


def _goal_pose(path: Path) -> np.ndarray:
    from robot_stack.files.goals import read_goal

    return read_goal(path)


def _teach_all(
    library: Library, courses: list[TeachOptions], jobs: int | None, scheduler: str | None, output: Output
) -> list[Taught]:
    from robot_stack.teaching import teach as lessons

    taught = []
    with output.progress("Teaching", len(courses) if len(courses) > 1 else None) as advance:
        for course in courses:
            try:
                taught.append(lessons.teach(library, course, courses, jobs, scheduler, partial(advance, 0)))
            except ValueError as error:
                if len(courses) == 1:
                    raise
                output.say(f'"{course.name}" was not taught: {error}')
            advance()
    return taught


def _print(library: Library, taught: list[Taught], confused: list[Confusion] | None, output: Output) -> None:
    from robot_stack.library.summary import summary_fields, summary_text

    for lesson in taught:
        fields = summary_fields(library, lesson.entry.name) | {"notes": list(lesson.notes)}
        lines = [f"Taught: {summary_text(fields)}", *(f"  {note}" for note in lesson.notes)]
        if confused is not None:
            pairs = [pair for pair in confused if pair.shown == lesson.entry.name]
            fields["confused_with"] = [{"name": p.taken_for, "count": p.count, "total": p.total} for p in pairs]
            lines += [f'  Confused: taken for "{p.taken_for}" in {p.count} of {p.total} pictures.' for p in pairs]
        output.result(fields, "\n".join(lines))
    if confused is not None:
        output.say(f"Confused pairs: {len(confused) or 'none'}.")
