"""The categoriser on users' files: their photos, and the parameters that they have fitted for a library."""

from collections.abc import Iterator
from pathlib import Path

from recognition.categoriser.classifier import Categoriser, sample_indices
from recognition.categoriser.measurements import Texture, measure
from recognition.categoriser.routing import CATEGORIES
from recognition.image.foreground import object_mask
from robot_stack.errors import InputError
from robot_stack.files.images import picture_files, read_picture
from robot_stack.library.library import ObjectLibrary

READ_SIDE = 1024  # px; the categoriser shrinks the object far below this


def own_parameters(library: ObjectLibrary) -> Path:
    """Where a library keeps a refitted categoriser."""
    return library.store.folder / ".categoriser.json"


def categoriser_of(library: ObjectLibrary) -> Categoriser:
    """The one fitted for this library, else the built-in one."""
    path = own_parameters(library)
    return Categoriser.load(path if path.exists() else None)


def measure_files(path: Path) -> tuple[list[Path], list[Texture]]:
    """The pictures at a path that the categoriser looks at, and what it measures on each."""
    files = picture_files(path)
    chosen = [files[i] for i in sample_indices(len(files))]
    return chosen, [_measure_file(file) for file in chosen]


def labelled_classes(folder: Path) -> Iterator[tuple[int, list[Texture]]]:
    """The classes in `folder/CATEGORY/CLASS/`; pictures directly in a category's folder are one class."""
    folders = {category: folder / str(category) for category in CATEGORIES if (folder / str(category)).is_dir()}
    if not folders:
        raise InputError(f"{folder} has no subfolder named 1, 2, 3 or 4. Lay photos out as DIR/CATEGORY/CLASS/*.jpg.")
    for category, category_folder in folders.items():
        classes: dict[Path, list[Path]] = {}
        for file in picture_files(category_folder):
            classes.setdefault(file.parent, []).append(file)
        for files in classes.values():
            yield category, [_measure_file(files[i]) for i in sample_indices(len(files))]


def _measure_file(file: Path) -> Texture:
    rgb = read_picture(file, READ_SIDE)
    return measure(rgb, object_mask(rgb))
