"""Puts trained models and pictures into an object's entry."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from robot_stack.library.arrays import to_npz
from robot_stack.library.entry import Entry
from robot_stack.library.store import Edit

if TYPE_CHECKING:
    from recognition.recogniser import Recogniser
    from servoing.model import ServoModel


def with_parts(
    entry: Entry,
    edit: Edit,
    *,
    recogniser: Recogniser | None = None,
    photo_recogniser: Recogniser | None = None,
    servo: ServoModel | None = None,
    regions: bytes | None = None,
    renders: bytes | None = None,
) -> Entry:
    """`entry` with the given parts, which are staged in `edit`. Pictures are JPEG files."""
    parts = dict(entry.parts)
    for part, model in (("recogniser", recogniser), ("photo_recogniser", photo_recogniser), ("servo", servo)):
        if model is not None:
            parts[part] = edit.stage(part, ".npz", to_npz(model.to_arrays()))
    for part, picture in (("regions", regions), ("renders", renders)):
        if picture is not None:
            parts[part] = edit.stage(part, ".jpg", picture)
    # Of the two recognisers, the entry describes the one from photos.
    if described := (photo_recogniser if "photo_recogniser" in parts else recogniser):
        estimate = asdict(described.estimate) if described.estimate else None
        entry = replace(entry, category=int(described.category), method=described.method, estimate=estimate)
    return replace(entry, parts=parts)
