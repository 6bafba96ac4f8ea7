"""Trains each part of an object from its kept sources. Teaching from photos never loads the simulator."""

import logging
from collections.abc import Callable
from copy import replace
from functools import cached_property
from typing import TYPE_CHECKING

from robot_stack.errors import InputError
from robot_stack.library.encoding import from_jpeg, load_model, mesh_from_arrays, with_parts
from robot_stack.library.entry import DamagedObjectError, Entry, MissingFileError, Source, UnreadableFileError
from robot_stack.library.library import ObjectLibrary
from robot_stack.library.store import Edit
from robot_stack.reports.contact_sheets import contact_sheet, regions_sheet
from robot_stack.teaching.categories import categoriser_of
from robot_stack.teaching.sources import KEPT_SIDE, Batch, other_meshes, other_photos

if TYPE_CHECKING:
    from robot_stack.files.meshes.read import Mesh
    from simulation.shape import Shape

log = logging.getLogger(__name__)


class Trainer:
    """Each `train_` call stages a part in `edit`, lists it in `entry`, and adds its reasons to `notes`.

    Args:
        batch: the objects that are taught by the same command, which serve as negatives already.
    """

    def __init__(self, library: ObjectLibrary, entry: Entry, edit: Edit, batch: Batch) -> None:
        self.entry = entry
        self.notes: list[str] = []
        self._library, self._edit, self._batch = library, edit, batch
        self._builtin_kind = entry.name if entry.builtin else None

    def train_on_photos(self) -> None:
        """Train the recogniser from photos, and draw the regions that it learned from."""
        from recognition.training import train_from_photos

        entry, edit = self.entry, self._edit
        side = KEPT_SIDE["photo" if entry.specific else "negative"]  # keypoints need the detail; a class does not
        photos = [from_jpeg(edit.read(source.path), side) for source in self._usable_sources("photo")]
        negatives = [from_jpeg(edit.read(source.path), side) for source in self._usable_sources("negative")]
        result = train_from_photos(
            photos,
            specific=entry.specific,
            negatives=negatives,
            others=other_photos(self._library.catalogue, entry, self._batch),
            method=entry.settings.get("method"),
            preset=entry.settings.get("preset", "default"),
            features=entry.settings.get("features"),
            categoriser=categoriser_of(self._library),
        )
        self.notes += result.notes
        regions = regions_sheet(photos, result.regions)
        self.entry = with_parts(self.entry, edit, photo_recogniser=result.recogniser, regions=regions)

    def train_on_meshes(self) -> None:
        """Train the recogniser from renders of the meshes, and draw each mesh."""
        from robot_stack.teaching.recognisers import teach_from_shapes
        from robot_stack.teaching.synthetic.object_views import render_thumbnails

        entry, catalogue = self.entry, self._library.catalogue
        result = teach_from_shapes(
            self._shapes,
            specific=entry.specific,
            method=entry.settings.get("method"),
            others=[_as_shape(mesh) for mesh in other_meshes(catalogue, entry, self._batch)],
            kind=self._builtin_kind,
            kind_of=next((kind.name for kind in catalogue.ancestors(entry) if kind.builtin), None),
            categoriser=categoriser_of(self._library),
        )
        self.notes += result.notes
        renders = contact_sheet(render_thumbnails(self._shapes))
        self.entry = with_parts(self.entry, self._edit, recogniser=result.recogniser, renders=renders)

    def train_servo(self, jobs: int | None, scheduler: str | None, progress: Callable[[float], None]) -> None:
        """Train the control laws from the meshes. `progress` is called with the share that is done."""
        from robot_stack.teaching.servo import teach_servo

        stored = self.entry.parts.get("goal")
        goal = load_model(stored, lambda arrays: arrays["goal"], self._edit.read) if stored else None
        servo = teach_servo(
            self._shapes, goal, kind=self._builtin_kind, jobs=jobs, scheduler=scheduler, progress=progress
        )
        self.entry = with_parts(self.entry, self._edit, servo=servo)

    @cached_property
    def _shapes(self) -> list[Shape]:
        sources = self._usable_sources("mesh")
        return [_as_shape(load_model(source.path, mesh_from_arrays, self._edit.read)) for source in sources]

    def _usable_sources(self, role: str) -> list[Source]:
        """Those that can be trained from. Only one that was read and failed its checksum leaves the entry."""
        name, kept, usable = self.entry.name, self.entry.taught_from(role), []
        for source in kept:
            try:
                self._edit.read(source.path)
                usable.append(source)
            except UnreadableFileError as error:
                raise InputError(f'"{name}" is unchanged: {error} Make it readable, and try again.') from error
            except MissingFileError:
                log.warning('"%s" is trained without %s, until %s is restored.', name, source.origin, source.path)
            except DamagedObjectError:
                log.warning('The kept copy of %s is damaged, so "%s" loses it. Teach it again.', source.origin, name)
                self.entry = replace(self.entry, sources=tuple(s for s in self.entry.sources if s != source))
        if kept and not usable and role != "negative":
            raise InputError(f'No {role} is left to learn "{name}" from. Give --photos or --meshes.')
        return usable


def _as_shape(mesh: Mesh) -> Shape:
    from simulation.shape import Shape

    return Shape(mesh.vertices, mesh.faces, mesh.uv, mesh.texture)
