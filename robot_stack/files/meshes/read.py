"""Reads OBJ, STL, PLY and GLB models into the object frame.

That frame is in metres, with +Z up, a handle along +Y, and its origin where the body's vertical
axis meets the top.
"""

from pathlib import Path

import numpy as np

from recognition.arrays import Matrix, Points, Vector
from robot_stack.errors import InputError
from robot_stack.files import images
from robot_stack.files.folders import check_file, files_under
from robot_stack.files.meshes.atlas import Mesh
from robot_stack.files.meshes.triangles import check_triangles, declared_triangles
from robot_stack.files.units import METRES_IN

__all__ = ["Mesh", "mesh_files", "read_mesh"]


MAX_MESH_BYTES = 200_000_000
MAX_KEPT_TRIANGLES = 30_000  # a denser mesh is decimated to about half of this
MIN_SIZE, MAX_SIZE = 0.01, 0.8  # metres, longest side: what one hand could fetch from a table
SUFFIXES = frozenset({".obj", ".stl", ".ply", ".glb"})
Z_UP_FROM_Y_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
GROUND_TOLERANCE = 0.002  # of its height, within which a model stands on a plane through the origin

# The outline of a body with a handle along +Y, seen from above, in shares of its width along X.
MIN_HANDLED_LENGTH, MAX_LENGTH = 1.1, 2.0
ROUND_BODY_RADIUS = 0.56  # a half, and room for a scan that is not quite round
MAX_BODY_RADIUS = 0.65  # of a body of any outline, on the side away from the handle
HANDLE_HALF_WIDTH = 0.25
AXIS_TOLERANCE, ROUND_AXIS_TOLERANCE = 0.05, 0.1  # within which the file's own axis is kept
MAX_HANDLE_SHIFT = 0.25  # of the outline's length, by which a handle moves its middle


def mesh_files(path: str | Path) -> list[Path]:
    """The file at `path`, or the meshes in that folder and its subfolders."""
    return files_under(Path(path), "mesh", SUFFIXES, companions=images.SUFFIXES | {".mtl"})


def read_mesh(path: str | Path, scale: float = 1.0, up: str | None = None) -> Mesh:
    """The model in the object frame, with all its colours in one texture. A dense scan is decimated.

    Args:
        path: an OBJ, STL, PLY or GLB file.
        scale: metres per unit of the file: 0.001 for millimetres.
        up: the file's upward axis, "z" or "y". By default a model that stands on z = 0 or on
            y = 0 has that axis up; any other has Y up in a GLB, as glTF lays down, and else Z.
    """
    path = Path(path)
    if up not in (None, "y", "z"):
        raise InputError(f'The upward axis of {path} must be "y" or "z", not "{up}".')
    if not 0 < scale < np.inf:
        raise InputError(f"The scale of {path} must be a number above 0, not {scale}.")
    mesh = _load(path)
    _check_size(path, float(np.ptp(mesh.vertices, axis=0).max()), scale)
    vertices = mesh.vertices * scale
    if (up or _upward_axis(path, vertices)) == "y":
        vertices = vertices @ Z_UP_FROM_Y_UP.T
    mesh = mesh._replace(vertices=vertices - (*_body_axis(vertices[:, :2]), 0))
    if len(mesh.faces) > MAX_KEPT_TRIANGLES:
        from robot_stack.files.meshes.decimate import decimate

        mesh = decimate(mesh, MAX_KEPT_TRIANGLES // 2)
    if not len(mesh.faces) or np.count_nonzero(np.ptp(mesh.vertices, axis=0)) < 2:
        raise InputError(f"{path} has no surface: its triangles are only lines or specks. Export it again.")
    return mesh._replace(vertices=mesh.vertices - np.array([0, 0, mesh.vertices[:, 2].max()]))


def _load(path: Path) -> Mesh:
    check_file(path, "mesh", MAX_MESH_BYTES)
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path} is not an OBJ, STL, PLY or GLB file. Export it as one of these.")
    content = path.read_bytes()
    try:
        check_triangles(path, declared_triangles(content, suffix))
        from robot_stack.files.meshes.parse import parse_mesh  # trimesh takes a second to import

        mesh = parse_mesh(path, content)
    except InputError:
        raise
    except Exception as error:  # trimesh's parsers fail in whatever way the damage leads them
        raise InputError(f"{path} cannot be read as a mesh ({error}). Export it again.") from error
    if not np.isfinite(mesh.vertices).all():
        raise InputError(f"{path} has vertices that are not numbers. Export it again.")
    return mesh


def _check_size(path: Path, longest_side: float, scale: float) -> None:
    if MIN_SIZE <= longest_side * scale <= MAX_SIZE:
        return
    fitting = [
        f"If the file is in {unit}, it is {longest_side * metres:.3g} m: use --mesh-units {unit} "
        f"(in a scene file, scale: {metres:g})."
        for unit, metres in METRES_IN.items()
        if MIN_SIZE <= longest_side * metres <= MAX_SIZE
    ]
    advice = " ".join(fitting) or "Give --mesh-scale (in a scene file, scale) in metres per unit."
    raise InputError(
        f"{path} would be {longest_side * scale:.3g} m long at scale {scale:g}, and an object must be {MIN_SIZE:g} "
        f"to {MAX_SIZE:g} m. {advice}"
    )


def _upward_axis(path: Path, vertices: Points) -> str:
    _, stands_on_y, stands_on_z = np.abs(vertices.min(axis=0)) < GROUND_TOLERANCE * np.ptp(vertices, axis=0)
    if stands_on_y != stands_on_z:
        return "y" if stands_on_y else "z"
    return "y" if path.suffix.lower() == ".glb" else "z"


def _body_axis(xy: Matrix) -> Vector:
    """(2,) where the vertical axis lies: in the middle of the (n, 2) outline, less any handle.

    A file whose own axis is about there keeps it, since its author knew the shape best.
    """
    low, high = xy.min(axis=0), xy.max(axis=0)
    width, length = high - low
    middle = (low + high) / 2
    has_room_for_handle = length < MAX_LENGTH * width

    round_axis = np.array([middle[0], low[1] + width / 2])
    outside = xy[np.linalg.norm(xy - round_axis, axis=1) > ROUND_BODY_RADIUS * width] - round_axis
    is_on_handle = (np.abs(outside[:, 0]) < HANDLE_HALF_WIDTH * width) & (outside[:, 1] > 0)
    if has_room_for_handle and length > MIN_HANDLED_LENGTH * width and is_on_handle.all():
        is_own_axis = np.linalg.norm(round_axis) < ROUND_AXIS_TOLERANCE * width
        return np.zeros(2) if is_own_axis else round_axis

    is_centred = np.linalg.norm(middle) < AXIS_TOLERANCE * width
    is_centred_but_for_handle = (
        has_room_for_handle
        and abs(middle[0]) < AXIS_TOLERANCE * width
        and -AXIS_TOLERANCE * length < middle[1] < MAX_HANDLE_SHIFT * length
        and abs(low[1]) < MAX_BODY_RADIUS * width
    )
    return np.zeros(2) if is_centred or is_centred_but_for_handle else middle
