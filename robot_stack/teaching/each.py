"""Several objects at once, one to a subfolder, and the pairs of them that get confused."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from robot_stack.errors import InputError
from robot_stack.files.folders import is_hidden, natural_order
from robot_stack.files.meshes.read import SUFFIXES as MESH_SUFFIXES
from robot_stack.library.library import Library
from robot_stack.library.names import name_key
from robot_stack.library.store import read_stored
from robot_stack.teaching.options import TeachOptions
from robot_stack.teaching.sources import KEPT_SIDE, decoded_photo, read_meshes, read_photos, with_negatives

if TYPE_CHECKING:
    from recognition.confusion import Confusion

log = logging.getLogger(__name__)

PHOTOS_CHECKED = 10  # of each object, for confusion with the others


def options_in(folder: Path, shared: TeachOptions, mesh_scale: float, mesh_up: str | None) -> list[TeachOptions]:
    """A course like `shared` for each subfolder. Where there are meshes, pictures are taken for their textures."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. --each takes a folder with one subfolder for each object.")
    children = sorted(folder.iterdir(), key=natural_order)
    subfolders = [child for child in children if child.is_dir() and not is_hidden(Path(child.name))]
    if not subfolders:
        raise InputError(f"{folder} has no subfolders. Put each object's files in a subfolder named for it.")
    if loose := [child.name for child in children if child not in subfolders]:
        log.warning("Skipped in %s (not an object's subfolder): %s", folder, ", ".join(loose))
    courses: dict[str, TeachOptions] = {}
    for subfolder in subfolders:
        if (key := name_key(subfolder.name)) in courses:
            raise InputError(f'"{subfolder.name}" and "{courses[key].name}" are one name. Merge or rename them.')
        if any(file.suffix.lower() in MESH_SUFFIXES for file in subfolder.rglob("[!.]*")):
            materials = read_meshes(subfolder, mesh_scale, mesh_up)
        else:
            try:
                materials = with_negatives(read_photos(subfolder), shared.materials)
            except InputError as error:
                log.warning("Skipped: %s", error)
                continue
        courses[key] = replace(shared, name=subfolder.name, materials=materials)
    if not courses:
        raise InputError(f"No subfolder of {folder} holds photos or meshes.")
    return list(courses.values())


def confusions(library: Library, names: Sequence[str]) -> list[Confusion]:
    """Which of these objects are found in another's photos."""
    from recognition.confusion import confused_pairs

    photos = {
        name: [decoded_photo(read_stored(source.path), KEPT_SIDE["negative"]) for source in sources[:PHOTOS_CHECKED]]
        for name in names
        if (sources := library.entry(name).taught_from("photo"))
    }
    return confused_pairs({name: library.recogniser(name) for name in photos}, photos) if len(photos) > 1 else []
