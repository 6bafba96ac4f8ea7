"""The photos of other objects, which serve as negatives for the one being taught."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np

from robot_stack.errors import InputError
from robot_stack.library.catalogue import Catalogue
from robot_stack.library.entry import Entry
from robot_stack.library.library import Library
from robot_stack.library.names import name_key
from robot_stack.library.store import read_stored
from robot_stack.teaching.course import Course
from robot_stack.teaching.materials import KEPT_SIDE, decoded_photo

MAX_OTHERS = 60  # more cost time, and would outnumber the clutter that is mined for hard cases


def other_photos(library: Library, entry: Entry, classmates: Sequence[Course]) -> list[np.ndarray]:
    """Photos taken in turn from each rival."""
    albums: dict[str, Sequence[Path | bytes]] = {
        name_key(other.name): [source.path for source in other.taught_from("photo")]
        for other in rivals(library.catalogue, entry)
    }
    for course in classmates:
        albums[name_key(course.name)] = [item.content for item in course.materials if item.role == "photo"]
    albums.pop(name_key(entry.name), None)
    in_turn = (photo for turn in zip_longest(*albums.values()) for photo in turn if photo)
    photos = []
    for photo in islice(in_turn, MAX_OTHERS):
        with suppress(InputError, OSError):  # another object's damage must not stop this one
            photos.append(_decoded(photo))
    return photos


def rivals(catalogue: Catalogue, entry: Entry) -> list[Entry]:
    """The objects that this one must not be taken for. A mug is no rival of "cup", nor a cup of "mug"."""
    above = {kind.name for kind in catalogue.kinds(entry.kind_of)} if catalogue.get(entry.kind_of or "") else set()
    return [
        other
        for other in catalogue.entries.values()
        if other.name not in above
        and all(name_key(kind.name) != name_key(entry.name) for kind in catalogue.kinds(other.name))
    ]


@lru_cache(maxsize=2 * MAX_OTHERS)
def _decoded(photo: Path | bytes) -> np.ndarray:
    return decoded_photo(photo if isinstance(photo, bytes) else read_stored(photo), KEPT_SIDE["negative"])
