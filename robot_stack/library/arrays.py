"""Named arrays as `.npz` bytes, with no pickle either way."""

import io
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import numpy as np

from robot_stack.library.entry import DamagedObjectError
from robot_stack.library.store import MAX_STORED_BYTES, read_stored

Model = TypeVar("Model")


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
    path: Path, from_arrays: Callable[[dict[str, np.ndarray]], Model], read: Callable[[Path], bytes] = read_stored
) -> Model:
    """The model in one of an object's files."""
    content = read(path)
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            if sum(member.file_size for member in archive.zip.infolist()) > MAX_STORED_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_STORED_BYTES / 1e6:g} MB")
            return from_arrays(dict(archive))
    except Exception as error:  # a stranger's arrays can upset a model's constructor in any way
        raise DamagedObjectError(f"{path} does not hold a model that this release reads ({error!r}).") from error
