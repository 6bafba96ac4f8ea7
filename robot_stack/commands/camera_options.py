"""The options that say how to read a camera's calibration and depth, shared by the commands that take them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from robot_stack.errors import InputError

if TYPE_CHECKING:
    from robot_stack.files.cameras import Camera

CameraOption = Annotated[Path | None, typer.Option("--camera", metavar="FILE", help="The camera's calibration.")]
CameraNameOption = Annotated[
    str | None, typer.Option("--camera-name", metavar="NAME", help="Which camera, if that file holds several.")
]
DepthUnitOption = Annotated[
    str | None,
    typer.Option("--depth-unit", metavar="UNIT", help="Of the stored depth: m, cm, mm, or metres a step, as 1/5000."),
]


def read_camera_options(
    file: Path | None, name: str | None, depth_unit: str | None
) -> tuple[Camera | None, float | None]:
    """The camera and the metres for each step of depth, where they are given."""
    from robot_stack.files.cameras import read_camera
    from robot_stack.files.units import parse_depth_unit

    if name and not file:
        raise InputError("--camera-name chooses among the cameras of a file. Give --camera FILE too.")
    camera = read_camera(file, name) if file else None
    return camera, None if depth_unit is None else parse_depth_unit(depth_unit)
