"""One plain object among others of its kind, taught from photos."""

import tempfile
from itertools import groupby
from pathlib import Path

from benchmarks.data import data_folder
from benchmarks.tables import rate, section, table
from robot_stack import Library, read_picture

TITLE = "Plain specific objects in photographs"
METHOD = """
Each of the ten ETH-80 cups (Leibe and Schiele) is taught alone with `--specific`, from three of its five views, and
searched for in the other two views of every cup. Six of them are white, and all stand on the same blue. The score's
weights were set on cups 1, 2, 3, 5, 6 and 9, so this is no blind test.
"""
HEADER = ("Features", "Found in its own photos", "Found in new views", "Another cup accepted")


def run() -> str:
    if (data := data_folder()) is None:
        return section(TITLE, "Skipped: it needs the third-party data.")
    files = sorted((data / "photos" / "eth80" / "cup").glob("*.png"))
    cups = [list(views) for _, views in groupby(files, key=lambda path: path.name.split("-")[0])]
    return section(TITLE, METHOD, table(HEADER, [_row(cups, features) for features in ("classical", "learned")]))


def _row(cups: list[list[Path]], features: str) -> tuple[str, ...]:
    own, new, others = [], [], []
    for taught in cups:
        with tempfile.TemporaryDirectory() as folder:
            library = Library(Path(folder))
            library.teach("mine", photos=taught[::2], specific=True, features=features)
            own += _found(library, taught[::2])
            new += _found(library, taught[1::2])
            others += _found(library, [path for cup in cups if cup is not taught for path in cup[1::2]])
    return features, *(rate(sum(trials), len(trials)) for trials in (own, new, others))


def _found(library: Library, photos: list[Path]) -> list[bool]:
    return [bool(library.find(read_picture(path), ["mine"])) for path in photos]
