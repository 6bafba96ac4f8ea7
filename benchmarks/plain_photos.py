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
searched for in the other two views of every cup. Six of them are white, and all stand on the same blue. The drawn
look-alikes that teaching adds were chosen on seven of these cups and on renders, so this is no blind test.
"""


def run() -> str:
    if (data := data_folder()) is None:
        return section(TITLE, "Skipped: it needs the third-party data.")
    files = sorted((data / "photos" / "eth80" / "cup").glob("*.png"))
    cups = [list(views) for _, views in groupby(files, key=lambda path: path.name.split("-")[0])]
    kinds = ("classical", "learned")
    return section(TITLE, METHOD, table(("Features", "Found", "Another cup accepted"), [_row(cups, k) for k in kinds]))


def _row(cups: list[list[Path]], features: str) -> tuple[str, ...]:
    own, other = list[bool](), list[bool]()
    for taught in cups:
        with tempfile.TemporaryDirectory() as folder:
            library = Library(Path(folder))
            library.teach("mine", photos=taught[::2], specific=True, features=features)
            for cup in cups:
                trials = own if cup is taught else other
                trials += [bool(library.find(read_picture(path), ["mine"])) for path in cup[1::2]]
    return features, rate(sum(own), len(own)), rate(sum(other), len(other))
