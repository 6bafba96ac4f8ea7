"""Models, pictures and meshes to and from the library's files. Arrays are `.npz`, with no pickle either way."""

import io
import zipfile
from collections.abc import Callable, Mapping
from copy import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from robot_stack.library.entry import DamagedObjectError, Entry
from robot_stack.library.store import MAX_STORED_BYTES, Edit, read_stored

if TYPE_CHECKING:
    from recognition.arrays import Rgb
    from recognition.recogniser import Recogniser
    from robot_stack.files.meshes.read import Mesh
    from servoing.model import ServoModel

type NamedArrays = dict[str, np.ndarray]


def to_npz(arrays: Mapping[str, np.ndarray]) -> bytes:
    """A compressed `.npz`. It holds no dates, so the same arrays give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, array in arrays.items():
            member = io.BytesIO()
            np.save(member, array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), member.getvalue(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def load_model[Model](
    path: Path, from_arrays: Callable[[NamedArrays], Model], read: Callable[[Path], bytes] = read_stored
) -> Model:
    """The model that `from_arrays` builds from one of an object's `.npz` files."""
    content = read(path)
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            if sum(member.file_size for member in archive.zip.infolist()) > MAX_STORED_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_STORED_BYTES / 1e6:g} MB")
            return from_arrays(dict(archive))
    except Exception as error:  # untrusted arrays can upset a model's constructor in any way
        raise DamagedObjectError(f"{path} does not hold a model that this release reads ({error!r}).") from error


def to_jpeg(rgb: Rgb, quality: int = 95) -> bytes:
    """A JPEG without chroma subsampling or metadata."""
    from PIL import Image

    buffer = io.BytesIO()
    Image.fromarray(rgb).save(buffer, "JPEG", quality=quality, subsampling=0)
    return buffer.getvalue()


def from_jpeg(content: bytes, max_side: int | None = None) -> Rgb:
    """A stored picture, shrunk until neither side is longer than `max_side` pixels."""
    from PIL import Image

    try:
        with Image.open(io.BytesIO(content), formats=["JPEG"]) as image:
            if max_side is not None:
                image.thumbnail((max_side, max_side), reducing_gap=1.0)
            return np.array(image.convert("RGB"))
    except (OSError, Image.DecompressionBombError) as error:
        raise DamagedObjectError(
            "A kept picture is not a usable JPEG. Teach the object again with --replace."
        ) from error


def mesh_to_arrays(mesh: Mesh) -> NamedArrays:
    """A mesh under its stored keys."""
    return {"vertices": mesh.vertices, "faces": mesh.faces, "uv": mesh.uv, "texture": mesh.texture}


def mesh_from_arrays(arrays: NamedArrays) -> Mesh:
    """A stored mesh, checked: it may come from an archive, and a renderer trusts the indices that it is given."""
    from robot_stack.files.meshes.read import Mesh

    vertices, faces, uv, texture = (arrays[key] for key in ("vertices", "faces", "uv", "texture"))
    shapes_fit = vertices.shape[1:] == faces.shape[1:] == texture.shape[2:] == (3,) and uv.shape == (len(vertices), 2)
    indices_fit = 0 <= faces.min() <= faces.max() < len(vertices)
    if not (shapes_fit and indices_fit and texture.size and np.isfinite(vertices).all()):
        raise ValueError("its arrays do not make a mesh")
    return Mesh(vertices, faces, uv, texture)


def with_parts(
    entry: Entry,
    edit: Edit,
    *,
    recogniser: Recogniser | None = None,
    photo_recogniser: Recogniser | None = None,
    servo: ServoModel | None = None,
    regions: Rgb | None = None,
    renders: Rgb | None = None,
) -> Entry:
    """`entry` with the given models and contact sheets, which are staged in `edit`."""
    parts = dict(entry.parts)
    for part, model in (("recogniser", recogniser), ("photo_recogniser", photo_recogniser), ("servo", servo)):
        if model is not None:
            parts[part] = edit.stage(part, ".npz", to_npz(model.to_arrays()))
    for part, sheet in (("regions", regions), ("renders", renders)):
        if sheet is not None:
            parts[part] = edit.stage(part, ".jpg", to_jpeg(sheet, quality=80))
    entry = replace(entry, parts=parts)
    # Of the two recognisers, the entry describes the one from photos.
    described = photo_recogniser if "photo_recogniser" in parts else recogniser
    return _describing(entry, described) if described else entry


def _describing(entry: Entry, recogniser: Recogniser) -> Entry:
    estimate = None
    if rates := recogniser.estimate:
        estimate = {
            "miss_rate": rates.miss_rate,
            "false_positive_rate": rates.false_positive_rate,
            "basis": rates.basis,
        }
    return replace(entry, category=int(recogniser.category), method=recogniser.method, estimate=estimate)
