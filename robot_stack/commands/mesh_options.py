"""The options that say how to read users' meshes, shared by the commands that take them."""

from typing import Annotated, Literal

import typer

MeshUnitsOption = Annotated[
    Literal["m", "cm", "mm", "in"], typer.Option("--mesh-units", help="Unit of the mesh files.")
]
MeshScaleOption = Annotated[float, typer.Option("--mesh-scale", help="Further factor on the meshes' size.")]
MeshUpOption = Annotated[
    Literal["y", "z"] | None,
    typer.Option(
        "--mesh-up",
        help="Upward axis of the mesh files. By default the one they stand on, else Y for GLB and Z for the rest.",
    ),
]


def scale_of(units: str, scale: float = 1.0) -> float:
    """Metres per unit of a mesh file."""
    from robot_stack.files.units import METRES_IN

    return METRES_IN[units] * scale
