"""Teaches one object: adds the new photos and meshes to the kept ones, trains what they touch, and saves."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from robot_stack.errors import InputError
from robot_stack.library.arrays import to_npz
from robot_stack.library.entry import Entry, Source
from robot_stack.library.library import Library
from robot_stack.library.names import folder_name
from robot_stack.library.store import Edit
from robot_stack.teaching.options import TeachOptions, planned_entry
from robot_stack.teaching.sources import Material, check_count
from robot_stack.teaching.trainer import Trainer

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Taught:
    """What came of teaching an object. `notes` say what was kept, and why its method was chosen."""

    entry: Entry
    notes: tuple[str, ...]


def teach(
    library: Library,
    course: TeachOptions,
    classmates: Sequence[TeachOptions] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    announce: Callable[[str], None] = lambda _: None,
) -> Taught:
    """Carry out a course. `classmates` are about to be taught too, and serve as negatives already."""
    library.reload()
    planned_entry(library.catalogue, course)  # a mistake in the request must not create the library's folder
    # The lock spans the training, so that a second lesson for this name builds on the first.
    with library.store.editing(course.name) as edit:
        library.reload()
        planned = planned_entry(library.catalogue, course)
        entry = _with_goal(_with_materials(planned, course.materials, edit), course.goal, edit)
        notes = list(_notes(library, course, entry))
        trainer = Trainer(library, entry, edit, classmates)
        if _needs_training(course, entry, edit, "recogniser", "mesh"):
            announce(f'Learning to recognise "{entry.name}" from meshes')
            trainer.learn_meshes()
        if _needs_training(course, entry, edit, "photo_recogniser", "photo"):
            announce(f'Learning to recognise "{entry.name}" from photos')
            trainer.learn_photos()
        if _needs_servo(course, entry, edit):
            trainer.learn_servo(
                jobs, scheduler, lambda done: announce(f'Learning to servo to "{entry.name}": {done:.0%}')
            )
        with library.store.naming():
            library.reload()
            library.catalogue.check_free(entry)
            edit.commit(trainer.entry)
    library.reload()
    return Taught(library.entry(entry.name), (*notes, *trainer.notes))


def _with_materials(entry: Entry, materials: Sequence[Material], edit: Edit) -> Entry:
    """The kept sources and the new ones, each once."""
    new = [Source(item.role, edit.stage(item.role, item.suffix, item.content), item.origin) for item in materials]
    sources: dict[Path, Source] = {}
    for source in (*entry.sources, *new):
        if edit.is_whole(source.path):
            sources.setdefault(source.path, source)
        else:
            log.warning('The kept copy of %s is damaged, so "%s" loses it. Teach it again.', source.origin, entry.name)
    entry = replace(entry, sources=tuple(sources.values()))
    for role in ("photo", "negative", "mesh"):
        check_count(role, len(entry.taught_from(role)))
    if entry.taught_from("negative") and not entry.taught_from("photo"):
        raise InputError(f'Negatives are set against photos, and "{entry.name}" has none. Give --photos too.')
    if not entry.sources and not entry.builtin:
        raise InputError(f'Nothing is left to learn "{entry.name}" from. Give --photos or --meshes.')
    return entry


def _notes(library: Library, course: TeachOptions, entry: Entry) -> Iterator[str]:
    if course.sets("preset", "features") and not entry.taught_from("photo"):
        yield "--preset and --features apply to photos, and there are none yet."
    earlier = library.catalogue.entries.get(folder_name(entry.name))
    if earlier is None:
        if meaning := library.catalogue.get(entry.name):
            yield f'"{entry.name}" was another word for "{meaning.name}". It now means this object.'
    elif course.replace:
        yield f'Replaced the earlier "{earlier.name}".'
    elif course.materials:
        added = len({source.path for source in entry.sources} - {source.path for source in earlier.sources})
        yield f'Added {added} new of {len(course.materials)} files to "{earlier.name}"; what it had is kept.'


def _needs_training(course: TeachOptions, entry: Entry, edit: Edit, part: str, role: str) -> bool:
    if role == "photo":
        is_touched = course.brings("photo", "negative") or course.sets("method", "preset", "features")
    else:  # a class that becomes a kind of cup must stop taking generated cups for negatives
        is_touched = course.brings("mesh") or course.sets("method") or bool(course.kind_of and not entry.specific)
    is_whole = part in entry.parts and edit.is_whole(entry.parts[part])
    return bool(entry.taught_from(role)) and (is_touched or course.is_empty or not is_whole)


def _needs_servo(course: TeachOptions, entry: Entry, edit: Edit) -> bool:
    meshes = len(entry.taught_from("mesh"))
    if "servo" in entry.parts:
        is_touched = course.brings("mesh") or course.goal is not None or course.is_empty
        return is_touched or not edit.is_whole(entry.parts["servo"])
    # A servo learned from hundreds of shapes is better than one learned from a single object.
    borrows = entry.specific or (meshes == 1 and entry.kind_of is not None)
    return "goal" in entry.parts or (meshes > 0 and not borrows)


def _with_goal(entry: Entry, goal: np.ndarray | None, edit: Edit) -> Entry:
    if goal is None:
        return entry
    from servoing.poses import checked_pose

    if not (entry.builtin or entry.taught_from("mesh")):
        raise InputError(f'A goal is learned from meshes, and "{entry.name}" has none. Give --meshes too.')
    stored = edit.stage("goal", ".npz", to_npz({"goal": checked_pose(goal)}))
    return replace(entry, parts={**entry.parts, "goal": stored})
