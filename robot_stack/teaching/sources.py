"""Photos and meshes in the form in which the library keeps them.

Training reads this form and never the user's own files, so retraining later starts from the same data.
"""

import io
import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from robot_stack.errors import InputError
from robot_stack.files.arrays import checked_rgb
from robot_stack.files.images import picture_files, read_picture
from robot_stack.files.meshes.read import Mesh, mesh_files, read_mesh
from robot_stack.library.arrays import to_npz
from robot_stack.library.entry import DamagedObjectError

log = logging.getLogger(__name__)

KEPT_SIDE = {"photo": 1280, "negative": 640}  # pixels; a camera never sees an object larger
MIN_SIDE = 16  # pixels
MAX_SOURCES = {"photo": 1000, "negative": 2000, "mesh": 500}  # for one object

type Pictures = str | os.PathLike[str] | np.ndarray | Iterable[str | os.PathLike[str] | np.ndarray]
type Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class Material(NamedTuple):
    """A photo, negative or mesh, and where it came from: `origin` is kept, and the whole path `file` is not."""

    role: str
    origin: str
    content: bytes
    file: Path | None = None

    @property
    def suffix(self) -> str:
        return ".npz" if self.role == "mesh" else ".jpg"


def read_materials(
    photos: Pictures, negatives: Pictures, meshes: Paths, scale: float, up: str | None
) -> list[Material]:
    return with_negatives(read_photos(photos), read_photos(negatives, "negative")) + read_meshes(meshes, scale, up)


def with_negatives(photos: list[Material], negatives: Sequence[Material]) -> list[Material]:
    """Both, less any negative that is one of the photos, as happens when one folder holds the other."""
    shown = {photo.file for photo in photos if photo.file}
    kept = [negative for negative in negatives if negative.file not in shown]
    if len(kept) < len(negatives):
        log.warning("Skipped %d negatives that are photos of the object itself.", len(negatives) - len(kept))
    return photos + kept


def read_photos(pictures: Pictures, role: str = "photo") -> list[Material]:
    """Upright JPEGs without the originals' metadata, which can say where a photo was taken.

    A folder's unreadable files are named and left out; one that was asked for by name is an error.
    """
    if isinstance(pictures, str | os.PathLike) or (isinstance(pictures, np.ndarray) and pictures.ndim < 4):
        pictures = [pictures]
    materials = []
    for number, item in enumerate(pictures, 1):
        if isinstance(item, str | os.PathLike):
            materials += _photos_at(Path(item), role)
        else:
            materials.append(_photo(checked_rgb(item), role, f"{role} {number}"))
    return materials


def read_meshes(paths: Paths, scale: float = 1.0, up: str | None = None) -> list[Material]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    files = [(Path(path), file) for path in listed for file in mesh_files(Path(path))]
    check_count("mesh", len(files))
    return [Material("mesh", _origin(root, file), to_npz(read_mesh(file, scale, up)._asdict())) for root, file in files]


def check_count(role: str, count: int) -> None:
    if count > MAX_SOURCES[role]:
        raise InputError(
            f"That makes {count:,} {role} files for one object; the limit is {MAX_SOURCES[role]:,}. "
            "Choose a varied few: some dozens are enough."
        )


def as_jpeg(rgb: np.ndarray, quality: int = 95) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(rgb).save(buffer, "JPEG", quality=quality, subsampling=0)
    return buffer.getvalue()


def decoded_photo(content: bytes, max_side: int = KEPT_SIDE["photo"]) -> np.ndarray:
    try:
        with Image.open(io.BytesIO(content), formats=["JPEG"]) as image:
            image.thumbnail((max_side, max_side), reducing_gap=1.0)
            return np.array(image.convert("RGB"))
    except (OSError, Image.DecompressionBombError) as error:
        raise DamagedObjectError(
            "A kept picture is not a usable JPEG. Teach the object again with --replace."
        ) from error


def decoded_mesh(arrays: dict[str, np.ndarray]) -> Mesh:
    """A kept mesh. It may be a stranger's, and a renderer trusts the indices that it is given."""
    vertices, faces, uv, texture = mesh = Mesh(**arrays)
    shapes_fit = vertices.shape[1:] == faces.shape[1:] == texture.shape[2:] == (3,) and uv.shape == (len(vertices), 2)
    if not (shapes_fit and texture.size and np.isfinite(vertices).all() and 0 <= faces.min() <= faces.max() < len(uv)):
        raise ValueError("its arrays do not make a mesh")
    return mesh


def _photos_at(path: Path, role: str) -> list[Material]:
    files = picture_files(path)
    check_count(role, len(files))
    materials = []
    for file in files:
        try:
            photo = _photo(read_picture(file, KEPT_SIDE[role]), role, _origin(path, file))
            materials.append(photo._replace(file=file.resolve()))
        except (InputError, PermissionError) as error:
            if not path.is_dir():
                raise
            log.warning("Skipped: %s", error)
    if not materials:
        raise InputError(f"None of the pictures in {path} can be used.")
    return materials


def _photo(rgb: np.ndarray, role: str, origin: str) -> Material:
    image = Image.fromarray(rgb)
    image.thumbnail((KEPT_SIDE[role], KEPT_SIDE[role]))
    if min(image.size) < MIN_SIDE:
        raise InputError(f"{origin} is too small to learn from: each side needs {MIN_SIDE} pixels.")
    return Material(role, origin, as_jpeg(np.asarray(image)))


def _origin(root: Path, file: Path) -> str:
    return file.name if file == root else file.relative_to(root).as_posix()
