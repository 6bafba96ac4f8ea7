"""The photos and meshes that a user gives, listed but not yet read, so that limits are checked at once."""

import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from recognition.arrays import Rgb
from robot_stack.errors import InputError
from robot_stack.files.arrays import checked_rgb
from robot_stack.files.folders import is_hidden, natural_order
from robot_stack.files.images import picture_files, picture_size
from robot_stack.files.meshes.read import SUFFIXES as MESH_SUFFIXES
from robot_stack.files.meshes.read import mesh_files
from robot_stack.library.names import name_key

log = logging.getLogger(__name__)

type Picture = str | os.PathLike[str] | Rgb  # a file, a folder or an array
type Pictures = Picture | Iterable[Picture]
type Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class TeachingInput(NamedTuple):
    """One photo, negative or mesh.

    Attributes:
        role: "photo", "negative" or "mesh".
        origin: what the library records of where it came from: its name, without the folder that was given.
        data: its file, or the picture itself.
        folder: the folder that was given, if it was found in one.
    """

    role: str
    origin: str
    data: Path | Rgb
    folder: Path | None = None


def list_inputs(photos: Pictures = (), negatives: Pictures = (), meshes: Paths = ()) -> list[TeachingInput]:
    """Every file under the given paths, and every array."""
    inputs = with_negatives(_list_pictures(photos, "photo"), _list_pictures(negatives, "negative"))
    for path in map(Path, [meshes] if isinstance(meshes, str | os.PathLike) else meshes):
        inputs += _found_at(path, mesh_files(path), "mesh")
    return inputs


def list_subfolders(folder: Path, negatives: Sequence[TeachingInput]) -> dict[str, list[TeachingInput]]:
    """By name, the inputs of one object for each subfolder. Where there are meshes, pictures are their textures."""
    objects = {}
    for subfolder in _object_subfolders(folder):
        if any(file.suffix.lower() in MESH_SUFFIXES for file in subfolder.rglob("[!.]*")):
            objects[subfolder.name] = list_inputs(meshes=subfolder)
            continue
        try:
            objects[subfolder.name] = with_negatives(list_inputs(photos=subfolder), negatives)
        except InputError as error:
            log.warning("Skipped: %s", error)
    if not objects:
        raise InputError(f"No subfolder of {folder} holds photos or meshes.")
    return objects


def with_negatives(photos: Sequence[TeachingInput], negatives: Sequence[TeachingInput]) -> list[TeachingInput]:
    """Both, less any negative that is one of the photos, as happens when one folder holds the other."""
    photo_files = {photo.data.resolve() for photo in photos if isinstance(photo.data, Path)}
    kept = [item for item in negatives if not (isinstance(item.data, Path) and item.data.resolve() in photo_files)]
    if len(kept) < len(negatives):
        log.warning("Skipped %d negatives that are photos of the object itself.", len(negatives) - len(kept))
    return [*photos, *kept]


def _list_pictures(pictures: Pictures, role: str) -> list[TeachingInput]:
    if isinstance(pictures, str | os.PathLike) or (isinstance(pictures, np.ndarray) and pictures.ndim < 4):
        pictures = [pictures]
    inputs = []
    for number, picture in enumerate(pictures, 1):
        if not isinstance(picture, str | os.PathLike):
            inputs.append(TeachingInput(role, f"{role} {number}", checked_rgb(picture)))
            continue
        path = Path(picture)
        inputs += _found_at(path, picture_files(path), role)
        if not path.is_dir():
            picture_size(path)  # reads the header alone, and refuses a picture past the limits
    return inputs


def _found_at(path: Path, files: Sequence[Path], role: str) -> list[TeachingInput]:
    if not path.is_dir():
        return [TeachingInput(role, path.name, path)]
    return [TeachingInput(role, file.relative_to(path).as_posix(), file, path) for file in files]


def _object_subfolders(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. --each takes a folder with one subfolder for each object.")
    children = sorted(folder.iterdir(), key=natural_order)
    subfolders = [child for child in children if child.is_dir() and not is_hidden(Path(child.name))]
    if not subfolders:
        raise InputError(f"{folder} has no subfolders. Put each object's files in a subfolder named for it.")
    if loose := [child.name for child in children if child not in subfolders]:
        log.warning("Skipped in %s (not an object's subfolder): %s", folder, ", ".join(loose))
    first_of_name: dict[str, Path] = {}
    for subfolder in subfolders:
        first = first_of_name.setdefault(name_key(subfolder.name), subfolder)
        if first != subfolder:
            raise InputError(f'"{subfolder.name}" and "{first.name}" are one name. Merge or rename them.')
    return subfolders
