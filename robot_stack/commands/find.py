"""`robot-stack find`: look for objects in pictures."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from robot_stack.commands.camera_options import CameraNameOption, CameraOption, DepthUnitOption, read_camera_options
from robot_stack.commands.output import JsonOption, Output
from robot_stack.errors import InputError

if TYPE_CHECKING:
    from robot_stack.recordings.stills import FileDetections


def find(
    arguments: Annotated[
        list[str], typer.Argument(metavar="[NAME] IMAGE...", help="The object, unless --all; then pictures or folders.")
    ],
    every: Annotated[bool, typer.Option("--all", help="Look for every object in the library.")] = False,
    whole: Annotated[
        bool, typer.Option("--whole", help="Classify each picture as one crop; do not search it.")
    ] = False,
    depth: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Depth aligned to the picture; one for each picture. Needs --camera."),
    ] = None,
    depth_unit: DepthUnitOption = None,
    camera: CameraOption = None,
    camera_name: CameraNameOption = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write annotated pictures and COCO JSON.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Find an object in pictures. The exit status is 1 if it is in none of them."""
    names, paths = (None, arguments) if every else (arguments[:1], arguments[1:])
    if not paths:
        raise InputError("Give the object's name and at least one picture: find NAME IMAGE, or find --all IMAGE.")
    if bool(depth) != bool(camera):
        raise InputError("--depth and --camera go together: depth means nothing without the camera's calibration.")
    if depth_unit and not depth:
        raise InputError("--depth-unit is the unit of --depth. Give both, or neither.")
    if whole and depth:
        raise InputError("--whole classifies by colour alone. Drop --whole, or --depth and --camera.")

    from robot_stack.files.images import depth_unit_of, picture_files
    from robot_stack.library.library import ObjectLibrary
    from robot_stack.recordings.stills import find_in_file
    from robot_stack.reports.detections import DetectionWriter

    library, output = ObjectLibrary(), Output(as_json)
    names = [library.entry(name).name for name in names] if names else None
    pictures = [picture for path in paths for picture in picture_files(path)]
    if depth and len(depth) != len(pictures):
        raise InputError(f"There are {len(pictures)} pictures and {len(depth)} --depth files. Give one for each.")
    calibrated, unit = read_camera_options(camera, camera_name, depth_unit)
    if depth and calibrated and unit is None:
        unit = calibrated.depth_unit or depth_unit_of(depth[0])
    writer = DetectionWriter(out, names or library.names) if out else None
    found, unread = 0, 0
    for number, picture in enumerate(pictures):
        try:
            result = find_in_file(library, picture, names, whole, depth[number] if depth else None, calibrated, unit)
        except InputError as error:
            if len(pictures) == 1:
                raise
            unread += 1
            output.result({"image": str(picture), "detections": [], "error": str(error)}, f"{picture}: {error}")
            continue
        found += len(result.detections)
        output.result(*_describe(result, names))
        if writer:
            writer.add(result)
    if writer:
        output.say(f"Wrote annotated pictures and {writer.finish()}")
    if unread:
        raise InputError(f"{unread} of {len(pictures)} pictures could not be searched.")
    raise typer.Exit(0 if found else 1)


def _describe(result: FileDetections, names: list[str] | None) -> tuple[dict[str, Any], str]:
    """One picture's result, as JSON fields and as text."""
    records, lines = [], []
    for found in result.detections:
        box = result.box(found)
        record = {"label": found.label, "score": round(found.score, 4), "box": box, "method": found.method}
        line = "  {} {:.2f} by {}, at x {} y {}, {} x {} px".format(found.label, found.score, found.method, *box)
        if found.position is not None:
            record["position"] = [round(float(metres), 4) for metres in found.position]
            line += ", position {:.3f} {:.3f} {:.3f} m".format(*found.position)
        records.append(record)
        lines.append(line)
    heading = f"{result.path}:"
    if not lines:
        heading += f" no {names[0]}" if names else " nothing known"
    return {"image": str(result.path), "detections": records}, "\n".join([heading, *lines])
