"""Pages that show objects of the library, and what was learned from each photo."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from robot_stack.library.encoding import from_jpeg
from robot_stack.library.library import ObjectLibrary
from robot_stack.library.names import folder_name
from robot_stack.library.store import read_stored
from robot_stack.library.summary import summary_facts, summary_fields
from robot_stack.reports import page

if TYPE_CHECKING:
    from recognition.confusion import Confusion

CAPTIONS = {  # by contact sheet: the role of the sources on it, and its caption
    "regions": ("photo", "The outlined region of each photo was learned."),
    "renders": ("mesh", "Each shape should stand upright, with any handle on the right."),
}
MAX_PICTURE_HEIGHT = 4000  # pixels; a longer sheet is cut into several pictures


def write_object_page(library: ObjectLibrary, name: str, folder: Path) -> Path:
    """Write one object's page into `folder`, and return its path."""
    name = library.entry(name).name
    return page.write_page(folder / f"{folder_name(name)}.html", name, _object_blocks(library, name))


def write_teaching_page(
    library: ObjectLibrary, notes: Mapping[str, Sequence[str]], confusions: Sequence[Confusion] | None, folder: Path
) -> Path:
    """Write one page for a run of `teach` into `folder`, and return its path.

    Args:
        notes: by name, what teaching said about each object.
        confusions: None if they were not looked for.
    """
    blocks = []
    if confusions is not None:
        rows = [(pair.shown, pair.taken_for, f"{pair.count} of {pair.total}") for pair in confusions]
        table = page.table(["Shown", "Taken for", "Pictures"], rows)
        blocks += [page.heading("Confused pairs"), table if rows else page.paragraph("None was taken for another.")]
    for name, own_notes in notes.items():
        blocks += [page.heading(name), *map(page.paragraph, own_notes), *_object_blocks(library, name)]
    return page.write_page(folder / "index.html", "What was taught", blocks)


def _object_blocks(library: ObjectLibrary, name: str) -> Iterator[page.Block]:
    entry = library.entry(name)
    facts = summary_facts(summary_fields(library, name))
    yield page.facts({label: text for label, text in facts.items() if label != "Pictures"})
    for part, (role, caption) in CAPTIONS.items():
        if part in entry.parts:
            sheet = from_jpeg(read_stored(entry.parts[part]))
            for top in range(0, len(sheet), MAX_PICTURE_HEIGHT):
                yield page.picture(sheet[top : top + MAX_PICTURE_HEIGHT], caption)
            files = (f"{number}: {source.origin}" for number, source in enumerate(entry.taught_from(role), 1))
            yield page.paragraph("; ".join(files))
