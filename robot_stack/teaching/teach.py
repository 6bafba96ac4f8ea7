"""Teaches one object or a batch: adds new photos and meshes to the kept ones, trains what they affect, and saves."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from copy import replace
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from recognition.arrays import Pose
from robot_stack.library.catalogue import Catalogue
from robot_stack.library.encoding import from_jpeg, to_npz
from robot_stack.library.entry import DamagedObjectError, Entry, Source, UnreadableFileError
from robot_stack.library.library import ObjectLibrary
from robot_stack.library.names import folder_name
from robot_stack.library.store import Edit, read_stored
from robot_stack.teaching.options import TeachOptions, check_counts, plan_entry
from robot_stack.teaching.sources import KEPT_SIDE, Batch, EncodedSource, SourceReader

if TYPE_CHECKING:
    from recognition.confusion import Confusion

PHOTOS_CHECKED = 10  # of each object, for confusion with the others

type Announce = Callable[[str], None]  # told what is being done, for a progress display


@dataclass(frozen=True)
class Taught:
    """What came of teaching an object. `notes` say what was kept, and why its method was chosen."""

    entry: Entry
    notes: tuple[str, ...]


def teach(library: ObjectLibrary, options: TeachOptions, announce: Announce = lambda _: None) -> Taught:
    """Teach one object. Whatever is wrong with the options is refused before a file is read or written."""
    library.reload()
    plan_entry(library.catalogue, options)
    sources = SourceReader(options.mesh_scale, options.mesh_up).read(options.inputs)
    return _train_and_save(library, options, {options.name: sources}, announce)


def teach_batch(
    library: ObjectLibrary, objects: Sequence[TeachOptions], announce: Announce = lambda _: None
) -> Iterator[tuple[str, Taught | ValueError]]:
    """Teach objects with each other as negatives. Yields each name with its result, or with why it was not taught.

    All are checked first, and all are read before the first is trained. They share the first one's mesh options.
    """
    library.reload()
    pending = {options.name: options for options in objects}
    for options in objects:
        try:
            plan_entry(library.catalogue, options)
        except ValueError as error:
            yield pending.pop(options.name).name, error
    reader, batch = SourceReader(objects[0].mesh_scale, objects[0].mesh_up), {}
    for name, options in pending.items():
        try:
            batch[name] = reader.read(options.inputs)
        except ValueError as error:
            yield name, error
    for name in batch:
        try:
            yield name, _train_and_save(library, pending[name], batch, announce)
        except ValueError as error:
            yield name, error


def find_confusions(library: ObjectLibrary, names: Sequence[str]) -> list[Confusion]:
    """Which of these objects are found in another's photos."""
    from recognition.confusion import confused_pairs

    photos = {}
    for name in names:
        kept = [source.path for source in library.entry(name).taught_from("photo") if source.path.is_file()]
        if kept:
            photos[name] = [from_jpeg(read_stored(path), KEPT_SIDE["negative"]) for path in kept[:PHOTOS_CHECKED]]
    return confused_pairs({name: library.recogniser(name) for name in photos}, photos) if len(photos) > 1 else []


def _train_and_save(library: ObjectLibrary, options: TeachOptions, batch: Batch, announce: Announce) -> Taught:
    from robot_stack.teaching.trainer import Trainer

    # The lock spans the training, so that a second command for this name builds on the first.
    with library.store.editing(options.name) as edit:
        library.reload()
        entry = plan_entry(library.catalogue, options)
        entry = _with_sources(entry, batch[options.name], edit)
        entry = _with_goal(entry, options.goal, edit)
        notes = list(_notes(library.catalogue, options, entry, len(batch[options.name])))
        trainer = Trainer(library, entry, edit, batch)
        if _needs_mesh_recogniser(options, entry):
            announce(f'Learning to recognise "{entry.name}" from meshes')
            trainer.train_on_meshes()
        if _needs_photo_recogniser(options, entry):
            announce(f'Learning to recognise "{entry.name}" from photos')
            trainer.train_on_photos()
        if _needs_servo(options, entry):
            stage = f'Learning to servo to "{entry.name}"'
            trainer.train_servo(options.jobs, options.scheduler, lambda done: announce(f"{stage}: {done:.0%}"))
        with library.store.naming():
            library.reload()
            library.catalogue.check_free(entry)
            edit.commit(trainer.entry)
    library.reload()
    return Taught(library.entry(entry.name), (*notes, *trainer.notes))


def _with_sources(entry: Entry, new: Sequence[EncodedSource], edit: Edit) -> Entry:
    """`entry` with its kept sources and the new ones, each once."""
    sources = {source.path: source for source in entry.sources}
    for item in new:
        path = edit.stage(item.role, item.suffix, item.content)
        sources.setdefault(path, Source(item.role, path, item.origin))
    check_counts(entry, Counter(source.role for source in sources.values()))
    return replace(entry, sources=tuple(sources.values()))


def _with_goal(entry: Entry, goal: Pose | None, edit: Edit) -> Entry:
    if goal is None:
        return entry
    from servoing.poses import checked_pose

    stored = edit.stage("goal", ".npz", to_npz({"goal": checked_pose(goal)}))
    return replace(entry, parts={**entry.parts, "goal": stored})


def _notes(catalogue: Catalogue, options: TeachOptions, entry: Entry, files_given: int) -> Iterator[str]:
    if options.sets("preset", "features") and not entry.taught_from("photo"):
        yield "--preset and --features apply to photos, and there are none yet."
    earlier = catalogue.entries.get(folder_name(entry.name))
    if earlier is None:
        if meaning := catalogue.get(entry.name):
            yield f'"{entry.name}" was another word for "{meaning.name}". It now means this object.'
    elif options.replace:
        yield f'Replaced the earlier "{earlier.name}".'
    elif files_given:
        added = len(entry.sources) - len(earlier.sources)
        yield f'Added {added} new of {files_given} files to "{earlier.name}"; what it had is kept.'


def _needs_mesh_recogniser(options: TeachOptions, entry: Entry) -> bool:
    if not entry.taught_from("mesh"):
        return False
    # A class that becomes a kind of cup must stop taking generated cups for negatives.
    changes_kind = bool(options.kind_of) and not entry.specific
    is_affected = options.adds("mesh") or options.sets("method") or changes_kind
    return is_affected or options.retrains_all or _is_lost(entry.parts.get("recogniser"))


def _needs_photo_recogniser(options: TeachOptions, entry: Entry) -> bool:
    if not entry.taught_from("photo"):
        return False
    is_affected = options.adds("photo", "negative") or options.sets("method", "preset", "features")
    return is_affected or options.retrains_all or _is_lost(entry.parts.get("photo_recogniser"))


def _needs_servo(options: TeachOptions, entry: Entry) -> bool:
    if "servo" in entry.parts:
        is_affected = options.adds("mesh") or options.goal is not None
        return is_affected or options.retrains_all or _is_lost(entry.parts["servo"])
    # A servo learned from hundreds of shapes is better than one learned from a single object.
    meshes = len(entry.taught_from("mesh"))
    borrows = entry.specific or (meshes == 1 and entry.kind_of is not None)
    return "goal" in entry.parts or (meshes > 0 and not borrows)


def _is_lost(model: Path | None) -> bool:
    """Whether a model was never trained, or is missing or corrupt. One that is unreadable for now is not lost."""
    if model is None:
        return True
    try:
        read_stored(model)
    except DamagedObjectError as error:
        return not isinstance(error, UnreadableFileError)
    return False
