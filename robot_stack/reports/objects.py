"""Pages that show objects of the library, and what was learned from each photo."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from robot_stack.library.library import Library
from robot_stack.library.names import folder_name
from robot_stack.library.store import read_stored
from robot_stack.library.summary import summary_facts, summary_fields
from robot_stack.reports import page
from robot_stack.teaching.sources import decoded_photo

if TYPE_CHECKING:
    from recognition.confusion import Confusion
    from robot_stack.teaching.teach import Taught

CAPTIONS = {
    "regions": ("photo", "The outlined region of each photo was learned."),
    "renders": ("mesh", "Each shape should stand upright, with any handle on the right."),
}
MAX_PICTURE_HEIGHT = 4000  # pixels; a longer sheet is cut into several pictures


def write_object_page(library: Library, name: str, folder: Path) -> Path:
    name = library.entry(name).name
    return page.write_page(folder / f"{folder_name(name)}.html", name, _object_blocks(library, name))


def write_teaching_page(
    library: Library, taught: Sequence[Taught], confusions: Sequence[Confusion] | None, folder: Path
) -> Path:
    """One page for a run of `teach`. `confusions` is None where they were not looked for."""
    blocks = []
    if confusions is not None:
        rows = [(pair.shown, pair.taken_for, f"{pair.count} of {pair.total}") for pair in confusions]
        table = page.table(["Shown", "Taken for", "Pictures"], rows)
        blocks += [page.heading("Confused pairs"), table if rows else page.paragraph("None was taken for another.")]
    for lesson in taught:
        blocks += [page.heading(lesson.entry.name), *map(page.paragraph, lesson.notes)]
        blocks += _object_blocks(library, lesson.entry.name)
    return page.write_page(folder / "index.html", "What was taught", blocks)


def _object_blocks(library: Library, name: str) -> Iterator[page.Block]:
    entry = library.entry(name)
    facts = summary_facts(summary_fields(library, name))
    yield page.facts({label: text for label, text in facts.items() if label != "Pictures"})
    for part, (role, caption) in CAPTIONS.items():
        if part in entry.parts:
            sheet = decoded_photo(read_stored(entry.parts[part]), max_side=2**16)
            for top in range(0, len(sheet), MAX_PICTURE_HEIGHT):
                yield page.picture(sheet[top : top + MAX_PICTURE_HEIGHT], caption)
            files = (f"{number}: {source.origin}" for number, source in enumerate(entry.taught_from(role), 1))
            yield page.paragraph("; ".join(files))
