"""Trains each part of an object from its kept sources. Teaching from photos never loads the simulator."""

from typing import TYPE_CHECKING

import numpy as np

from robot_stack.library.arrays import load_model
from robot_stack.library.entry import Entry
from robot_stack.library.parts import with_parts
from robot_stack.library.store import Edit
from robot_stack.teaching.materials import KEPT_SIDE, decoded_mesh, decoded_photo
from robot_stack.teaching.sheets import regions_sheet, renders_sheet

if TYPE_CHECKING:
    from simulation.shape import Shape


def learn_from_photos(entry: Entry, edit: Edit, others: list[np.ndarray], notes: list[str]) -> Entry:
    from recognition.training import train_from_photos

    side = KEPT_SIDE["photo" if entry.specific else "negative"]
    photos = [decoded_photo(edit.read(source.path), side) for source in entry.taught_from("photo")]
    negatives = [decoded_photo(edit.read(source.path)) for source in entry.taught_from("negative")]
    lesson = train_from_photos(photos, specific=entry.specific, negatives=negatives, others=others, **entry.settings)
    notes += lesson.notes
    return with_parts(entry, edit, photo_recogniser=lesson.recogniser, regions=regions_sheet(photos, lesson.regions))


def learn_from_meshes(entry: Entry, edit: Edit, notes: list[str]) -> Entry:
    from robot_stack.teaching.recognisers import teach_from_shapes

    shapes = _shapes(entry, edit)
    lesson = teach_from_shapes(shapes, specific=entry.specific, method=entry.settings.get("method"))
    notes += lesson.notes
    return with_parts(entry, edit, recogniser=lesson.recogniser, renders=renders_sheet(shapes))


def learn_servo(entry: Entry, edit: Edit, jobs: int | None) -> Entry:
    from robot_stack.teaching.servo import builtin_servo, teach_servo

    goal = load_model(entry.parts["goal"], lambda arrays: arrays["goal"], edit.read) if "goal" in entry.parts else None
    if entry.builtin:
        return with_parts(entry, edit, servo=builtin_servo(entry.name, _shapes(entry, edit), goal, jobs=jobs))
    return with_parts(entry, edit, servo=teach_servo(_shapes(entry, edit), goal, jobs=jobs))


def _shapes(entry: Entry, edit: Edit) -> list["Shape"]:
    from simulation.shape import Shape

    return [Shape(*load_model(source.path, decoded_mesh, edit.read)) for source in entry.taught_from("mesh")]
