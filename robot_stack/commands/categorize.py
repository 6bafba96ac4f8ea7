"""`robot-stack categorize` and `fit-categoriser`: which kind of object is it, and so which method suits it?"""

from pathlib import Path
from typing import Annotated

import typer

from robot_stack.commands.output import JsonOption, Output
from robot_stack.errors import InputError


def categorize(
    path: Annotated[Path, typer.Argument(help="A photo, or a folder of photos, of one object or class.")],
    report: Annotated[
        Path | None, typer.Option("--report", "--out", metavar="DIR", help="Write a page with plots of each step.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show an object's category, the evidence for it, and the method that it leads to."""
    from robot_stack.library.library import ObjectLibrary
    from robot_stack.reports.categories import evidence, summary, write_category_page
    from robot_stack.teaching.categories import categoriser_of, measure_files

    output, categoriser = Output(as_json), categoriser_of(ObjectLibrary())
    with output.progress("Measuring the pictures"):
        files, textures = measure_files(path)
    found = categoriser.categorise(textures)
    output.result({"path": str(path), **evidence(found)}, summary(found))
    if report:
        output.say(f"Report: {write_category_page(report, str(path), found, categoriser, files)}")


def fit_categoriser(
    photos: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Labelled photos, as DIR/CATEGORY/CLASS/*.jpg with CATEGORY from 1 to 4."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, and leave the library alone.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the built-in parameters.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Fit the categoriser's three classifiers, on generated objects or on your own labelled photos.

    `categorize` and `teach` then use them with this library.
    """
    if reset and (photos or out):
        raise InputError("--reset fits nothing. Drop --photos and --out.")

    from recognition.categoriser.classifier import Categoriser
    from robot_stack.library.library import ObjectLibrary
    from robot_stack.teaching.categories import labelled_classes, own_parameters

    output, path = Output(as_json), out or own_parameters(ObjectLibrary())
    if reset:
        path.unlink(missing_ok=True)
        output.result({"parameters": None}, "The categoriser uses its built-in parameters.")
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    if photos:
        source = labelled_classes(photos)
    else:
        from robot_stack.teaching.categoriser import generated_classes

        source = generated_classes()
    with output.progress("Measuring the classes"):
        classes = list(source)
    built_in = Categoriser.load() if photos else None
    fitted = Categoriser.fit(classes, built_in)
    path.write_text(fitted.to_json())
    kept = [step for step, classifier in vars(fitted).items() if classifier is getattr(built_in, step, None)]
    right = sum(fitted.categorise(textures).category == category for category, textures in classes)
    output.result(
        {"parameters": str(path), "classes": len(classes), "agreed": right, "kept_built_in": kept},
        f"Wrote {path}. It gives {right} of the {len(classes)} classes that it was fitted on their own category."
        + (f" For lack of examples, these steps keep their built-in parameters: {', '.join(kept)}." if kept else ""),
    )
