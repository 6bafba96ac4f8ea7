"""The objects that come with the package. They are stored like any others."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from robot_stack.library.entry import Entry
from robot_stack.library.store import Edit, Store, read_entry

if TYPE_CHECKING:
    from recognition.recogniser import Recogniser
    from servoing.model import ServoModel

FOLDER = Path(__file__).parent.parent / "builtin"
KINDS = ("cup", "bottle", "can", "bowl", "box")
ALIASES = {"cup": ("mug",)}


def write_builtin(
    kind: str,
    *,
    recogniser: "Recogniser | None" = None,
    servo: "ServoModel | None" = None,
    picture: bytes | None = None,
    folder: Path = FOLDER,
) -> None:
    """Store the parts that are given, and keep the others."""
    with Store(folder).editing(kind) as edit:
        entry = read_entry(edit.folder) or Entry(kind, ALIASES.get(kind, ()), builtin=True)
        edit.commit(with_parts(entry, edit, recogniser=recogniser, servo=servo, picture=picture))


def with_parts(
    entry: Entry,
    edit: Edit,
    *,
    recogniser: "Recogniser | None" = None,
    servo: "ServoModel | None" = None,
    picture: bytes | None = None,
) -> Entry:
    """`entry` with the given parts, which are staged in `edit`."""
    from robot_stack.library.arrays import packed

    parts = dict(entry.parts)
    if recogniser is not None:
        parts["recogniser"] = edit.stage("recogniser", ".npz", packed(recogniser.to_arrays()))
        estimate = recogniser.estimate and asdict(recogniser.estimate)
        entry = replace(entry, category=int(recogniser.category), method=recogniser.method, estimate=estimate)
    if servo is not None:
        parts["servo"] = edit.stage("servo", ".npz", packed(servo.to_arrays()))
    if picture is not None:
        parts["picture"] = edit.stage("picture", ".jpg", picture)
    return replace(entry, parts=parts)
