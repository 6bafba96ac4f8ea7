"""Trains each part of an object from its kept sources. Teaching from photos never loads the simulator."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from robot_stack.library.arrays import load_model
from robot_stack.library.entry import Entry
from robot_stack.library.library import Library
from robot_stack.library.parts import with_parts
from robot_stack.library.store import Edit
from robot_stack.reports.contact_sheets import regions_sheet, renders_sheet
from robot_stack.teaching.categories import categoriser_of
from robot_stack.teaching.options import TeachOptions
from robot_stack.teaching.others import other_meshes, other_photos
from robot_stack.teaching.sources import KEPT_SIDE, decoded_mesh, decoded_photo

if TYPE_CHECKING:
    from simulation.shape import Shape


class Trainer:
    """Each `learn_` call stages a part in `edit`, lists it in `entry`, and adds its reasons to `notes`."""

    def __init__(self, library: Library, entry: Entry, edit: Edit, classmates: Sequence[TeachOptions]) -> None:
        self.entry = entry
        self.notes: list[str] = []
        self._library, self._edit, self._classmates = library, edit, classmates
        self._builtin_kind = entry.name if entry.builtin else None

    def learn_photos(self) -> None:
        from recognition.training import train_from_photos

        entry, edit = self.entry, self._edit
        side = KEPT_SIDE["photo" if entry.specific else "negative"]
        photos = [decoded_photo(edit.read(source.path), side) for source in entry.taught_from("photo")]
        lesson = train_from_photos(
            photos,
            specific=entry.specific,
            negatives=[decoded_photo(edit.read(source.path)) for source in entry.taught_from("negative")],
            others=other_photos(self._library.catalogue, entry, self._classmates),
            method=entry.settings.get("method"),
            preset=entry.settings.get("preset", "default"),
            features=entry.settings.get("features"),
            categoriser=categoriser_of(self._library),
        )
        self.notes += lesson.notes
        regions = regions_sheet(photos, lesson.regions)
        self.entry = with_parts(entry, edit, photo_recogniser=lesson.recogniser, regions=regions)

    def learn_meshes(self) -> None:
        from robot_stack.teaching.recognisers import teach_from_shapes
        from simulation.shape import Shape

        entry, catalogue = self.entry, self._library.catalogue
        lesson = teach_from_shapes(
            self._shapes,
            specific=entry.specific,
            method=entry.settings.get("method"),
            others=[Shape(*mesh) for mesh in other_meshes(catalogue, entry, self._classmates)],
            kind=self._builtin_kind,
            kind_of=next((kind.name for kind in catalogue.ancestors(entry) if kind.builtin), None),
            categoriser=categoriser_of(self._library),
        )
        self.notes += lesson.notes
        self.entry = with_parts(entry, self._edit, recogniser=lesson.recogniser, renders=renders_sheet(self._shapes))

    def learn_servo(self, jobs: int | None, scheduler: str | None, progress: Callable[[float], None]) -> None:
        from robot_stack.teaching.servo import teach_servo

        stored = self.entry.parts.get("goal")
        goal = load_model(stored, lambda arrays: arrays["goal"], self._edit.read) if stored else None
        servo = teach_servo(
            self._shapes, goal, kind=self._builtin_kind, jobs=jobs, scheduler=scheduler, progress=progress
        )
        self.entry = with_parts(self.entry, self._edit, servo=servo)

    @cached_property
    def _shapes(self) -> list[Shape]:
        from simulation.shape import Shape

        sources = self.entry.taught_from("mesh")
        return [Shape(*load_model(source.path, decoded_mesh, self._edit.read)) for source in sources]
