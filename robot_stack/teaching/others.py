"""The photos and meshes of other objects, which serve as negatives for the one being taught."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, zip_longest
from pathlib import Path
from typing import TypeVar

import numpy as np

from robot_stack.errors import InputError
from robot_stack.files.meshes.atlas import Mesh
from robot_stack.library.arrays import load_model
from robot_stack.library.catalogue import Catalogue
from robot_stack.library.entry import Entry
from robot_stack.library.names import name_key
from robot_stack.library.store import read_stored
from robot_stack.teaching.options import TeachOptions
from robot_stack.teaching.sources import KEPT_SIDE, decoded_mesh, decoded_photo

# More cost time, and would outnumber the generated negatives.
MAX_OTHERS = {"photo": 60, "mesh": 24}

Decoded = TypeVar("Decoded")


def other_photos(catalogue: Catalogue, entry: Entry, classmates: Sequence[TeachOptions]) -> list[np.ndarray]:
    return _from_rivals(catalogue, entry, classmates, "photo", _photo)


def other_meshes(catalogue: Catalogue, entry: Entry, classmates: Sequence[TeachOptions]) -> list[Mesh]:
    return _from_rivals(catalogue, entry, classmates, "mesh", _mesh)


def rivals(catalogue: Catalogue, entry: Entry) -> list[Entry]:
    """The objects that this one must not be taken for. A mug is no rival of "cup", nor a cup of "mug"."""
    above = {kind.name for kind in catalogue.ancestors(entry)}
    return [
        other
        for other in catalogue.entries.values()
        if other.name not in above
        and all(name_key(kind.name) != name_key(entry.name) for kind in catalogue.kinds(other.name))
    ]


def _from_rivals[Decoded](
    catalogue: Catalogue,
    entry: Entry,
    classmates: Sequence[TeachOptions],
    role: str,
    decode: Callable[[Path | bytes], Decoded],
) -> list[Decoded]:
    """Files taken in turn from each rival and classmate."""
    albums: dict[str, Sequence[Path | bytes]] = {
        name_key(other.name): [source.path for source in other.taught_from(role)] for other in rivals(catalogue, entry)
    }
    kin = {name_key(name) for name in (entry.name, *catalogue.names)} - albums.keys()
    for course in classmates:
        if (key := name_key(course.name)) not in kin:
            albums[key] = [material.content for material in course.materials if material.role == role]
    in_turn = (file for turn in zip_longest(*albums.values()) for file in turn if file)
    decoded = []
    for file in islice(in_turn, MAX_OTHERS[role]):
        with suppress(InputError, OSError):  # another object's damage must not stop this one
            decoded.append(decode(file))
    return decoded


@lru_cache(maxsize=2 * MAX_OTHERS["photo"])
def _photo(file: Path | bytes) -> np.ndarray:
    return decoded_photo(_content(file), KEPT_SIDE["negative"])


def _mesh(file: Path | bytes) -> Mesh:
    return load_model(Path(), decoded_mesh, lambda _: _content(file))


def _content(file: Path | bytes) -> bytes:
    return file if isinstance(file, bytes) else read_stored(file)
