"""Photos and meshes in the form in which the library keeps them; and other objects', which serve as negatives.

Training reads this form and never the user's own files, so retraining later starts from the same data.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from recognition.arrays import Rgb
from robot_stack.errors import InputError
from robot_stack.files.images import read_picture
from robot_stack.files.meshes.read import Mesh, read_mesh
from robot_stack.library.catalogue import Catalogue
from robot_stack.library.encoding import from_jpeg, load_model, mesh_from_arrays, mesh_to_arrays, to_jpeg, to_npz
from robot_stack.library.entry import Entry
from robot_stack.library.names import name_key
from robot_stack.library.store import read_stored
from robot_stack.teaching.inputs import TeachingInput

log = logging.getLogger(__name__)

KEPT_SIDE = {"photo": 1280, "negative": 640}  # pixels; a camera never sees an object larger
MIN_SIDE = 16  # pixels
MAX_OTHERS = {"photo": 60, "mesh": 24}  # more cost time, and would outnumber the generated negatives


class EncodedSource(NamedTuple):
    """A photo, negative or mesh as the bytes of a library file."""

    role: str
    origin: str
    content: bytes

    @property
    def suffix(self) -> str:
        """The suffix of its file."""
        return ".npz" if self.role == "mesh" else ".jpg"


type Batch = Mapping[str, Sequence[EncodedSource]]  # by name, the objects that one command teaches


class SourceReader:
    """Reads inputs into the kept form. A file is read once, however many objects it serves.

    Args:
        mesh_scale, mesh_up: as for `read_mesh`.
    """

    def __init__(self, mesh_scale: float = 1.0, mesh_up: str | None = None) -> None:
        self._mesh_scale, self._mesh_up = mesh_scale, mesh_up
        self._contents: dict[tuple[str, Path], bytes] = {}

    def read(self, inputs: Sequence[TeachingInput]) -> list[EncodedSource]:
        """The inputs in their order. A folder's unreadable pictures are named and left out; all else must be read."""
        sources = {}
        # The largest mesh comes first: if any is past a limit, it is refused before the others have taken time.
        for index, item in sorted(enumerate(inputs), key=lambda pair: -_mesh_bytes(pair[1])):
            try:
                sources[index] = EncodedSource(item.role, item.origin, self._content(item))
            except (InputError, PermissionError) as error:
                if item.folder is None or item.role == "mesh":
                    raise
                log.warning("Skipped: %s", error)
        folders_used = {inputs[index].folder for index in sources}
        for item in inputs:
            if item.folder not in folders_used:
                raise InputError(f"None of the pictures in {item.folder} can be used.")
        return [sources[index] for index in sorted(sources)]

    def _content(self, item: TeachingInput) -> bytes:
        if not isinstance(item.data, Path):
            return _encode_picture(item.data, item)
        key = item.role, item.data
        if key not in self._contents:
            if item.role == "mesh":
                self._contents[key] = to_npz(mesh_to_arrays(read_mesh(item.data, self._mesh_scale, self._mesh_up)))
            else:
                self._contents[key] = _encode_picture(read_picture(item.data, KEPT_SIDE[item.role]), item)
        return self._contents[key]


def other_photos(catalogue: Catalogue, entry: Entry, batch: Batch) -> list[Rgb]:
    """Photos of the entry's `rivals`, and of the rest of its batch."""
    return _sample_others(catalogue, entry, batch, "photo", _decode_photo)


def other_meshes(catalogue: Catalogue, entry: Entry, batch: Batch) -> list[Mesh]:
    """Meshes of the entry's `rivals`, and of the rest of its batch."""
    return _sample_others(catalogue, entry, batch, "mesh", _decode_mesh)


def rivals(catalogue: Catalogue, entry: Entry) -> list[Entry]:
    """The objects that this one must not be taken for. A mug is no rival of "cup", nor a cup of "mug"."""
    ancestors = {kind.name for kind in catalogue.ancestors(entry)}

    def is_a_kind_of_entry(other: Entry) -> bool:
        return any(name_key(kind.name) == name_key(entry.name) for kind in catalogue.kinds(other.name))

    return [other for other in catalogue.entries.values() if not (other.name in ancestors or is_a_kind_of_entry(other))]


def _mesh_bytes(item: TeachingInput) -> int:
    return item.data.stat().st_size if item.role == "mesh" and isinstance(item.data, Path) else 0


def _encode_picture(rgb: Rgb, item: TeachingInput) -> bytes:
    """A JPEG without the original's metadata, which can say where a photo was taken."""
    image = Image.fromarray(rgb)
    image.thumbnail((KEPT_SIDE[item.role], KEPT_SIDE[item.role]))
    if min(image.size) < MIN_SIDE:
        raise InputError(f"{item.origin} is too small to learn from: each side needs {MIN_SIDE} pixels.")
    return to_jpeg(np.asarray(image))


def _sample_others[Decoded](
    catalogue: Catalogue, entry: Entry, batch: Batch, role: str, decode: Callable[[Path | bytes], Decoded]
) -> list[Decoded]:
    """Up to `MAX_OTHERS` files, taken round-robin from the other objects."""
    files: dict[str, Sequence[Path | bytes]] = {
        name_key(other.name): [source.path for source in other.taught_from(role)] for other in rivals(catalogue, entry)
    }
    related = {name_key(name) for name in (entry.name, *catalogue.names)} - files.keys()
    for name, sources in batch.items():
        if name_key(name) not in related:
            files[name_key(name)] = [source.content for source in sources if source.role == role]
    round_robin = (file for turn in zip_longest(*files.values()) for file in turn if file)
    decoded = []
    for file in islice(round_robin, MAX_OTHERS[role]):
        with suppress(InputError):  # another object's damage must not stop this one
            decoded.append(decode(file))
    return decoded


@lru_cache(maxsize=2 * MAX_OTHERS["photo"])
def _decode_photo(file: Path | bytes) -> Rgb:
    return from_jpeg(_bytes_of(file), KEPT_SIDE["negative"])


def _decode_mesh(file: Path | bytes) -> Mesh:
    return load_model(Path(), mesh_from_arrays, lambda _: _bytes_of(file))


def _bytes_of(file: Path | bytes) -> bytes:
    return file if isinstance(file, bytes) else read_stored(file)
