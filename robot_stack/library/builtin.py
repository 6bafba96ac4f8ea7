"""The objects that come with the package. They are stored like any others."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from robot_stack.library.entry import Entry
from robot_stack.library.store import NAME_BACKUPS, Store, read_entry

if TYPE_CHECKING:
    from recognition.arrays import Rgb
    from recognition.recogniser import Recogniser
    from servoing.model import ServoModel

FOLDER = Path(__file__).parent.parent / "builtin"
KINDS = ("cup", "bottle", "can", "bowl", "box")
ALIASES = {"cup": ("mug",)}


def write_builtin(
    kind: str,
    *,
    recogniser: Recogniser | None = None,
    servo: ServoModel | None = None,
    renders: Rgb | None = None,
    folder: Path = FOLDER,
) -> None:
    """Store the parts of a built-in object that are given, and keep the others. `renders` is its contact sheet."""
    from robot_stack.library.encoding import with_parts

    with Store(folder).editing(kind) as edit:
        entry = read_entry(edit.folder) or Entry(kind, ALIASES.get(kind, ()), builtin=True)
        edit.commit(with_parts(entry, edit, recogniser=recogniser, servo=servo, renders=renders))
    shutil.rmtree(folder / NAME_BACKUPS, ignore_errors=True)  # the package ships the objects alone
