"""What a user asks to be taught, and the entry that this makes of what was there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from robot_stack.errors import InputError
from robot_stack.library.catalogue import Catalogue
from robot_stack.library.entry import Entry, NewerFormatError
from robot_stack.library.names import checked_name, folder_name, name_key
from robot_stack.teaching.sources import Material

SETTINGS = {
    "method": ("auto", "sift", "gabor", "intensity"),
    "preset": ("default", "paper"),
    "features": ("auto", "classical", "learned"),
}


@dataclass(frozen=True)
class TeachOptions:
    """One object's teaching, as `Library.teach` describes it.

    Attributes:
        settings: values for the keys of `SETTINGS`; None keeps what an earlier lesson chose.
    """

    name: str
    materials: Sequence[Material] = ()
    specific: bool = False
    kind_of: str | None = None
    aliases: Sequence[str] = ()
    goal: np.ndarray | None = None
    settings: Mapping[str, str | None] = field(default_factory=dict)
    replace: bool = False

    def brings(self, *roles: str) -> bool:
        return any(material.role in roles for material in self.materials)

    def sets(self, *options: str) -> bool:
        return any(self.settings.get(option) for option in options)

    @property
    def is_empty(self) -> bool:
        """It asks for nothing new: the object is trained again from what the library kept."""
        return not (self.materials or self.kind_of or self.aliases or self.goal is not None or self.sets(*SETTINGS))


def planned_entry(catalogue: Catalogue, course: TeachOptions) -> Entry:
    """The object's entry with the course's names and settings, before anything is trained."""
    entry = _starting_entry(catalogue, course)
    aliases = {name_key(alias): checked_name(alias) for alias in (*entry.aliases, *course.aliases)}
    aliases.pop(name_key(entry.name), None)
    entry = replace(
        entry,
        aliases=tuple(aliases.values()),
        kind_of=_kind_of(catalogue, entry, course.kind_of) if course.kind_of else entry.kind_of,
        settings=_settings(entry.settings, course.settings),
    )
    catalogue.check_free(entry)
    return entry


def _starting_entry(catalogue: Catalogue, course: TeachOptions) -> Entry:
    name, folder = checked_name(course.name), folder_name(course.name)
    problem = catalogue.problems.get(folder)
    if problem and (not course.replace or isinstance(problem, NewerFormatError)):
        raise problem
    if folder in catalogue.entries and not course.replace:
        earlier = catalogue.own.get(folder) or Entry(catalogue.entries[folder].name, builtin=True)
        if course.is_empty and not (earlier.sources or earlier.parts):
            raise InputError(f'"{earlier.name}" is built in. To add to it, give --photos, --meshes, --goal or --alias.')
        if course.specific and not earlier.specific:
            raise InputError(
                f'"{earlier.name}" is a class. Give the specific object a name of its own, with '
                f'--kind-of "{earlier.name}", or start "{earlier.name}" afresh with --replace.'
            )
        return earlier
    meaning = None if folder in catalogue.entries else catalogue.get(name)
    if not course.brings("photo", "mesh"):
        hint = f' It is an alias; to change its object, teach "{meaning.name}".' if meaning else ""
        raise InputError(f'There is nothing to learn "{name}" from. Give --photos or --meshes.{hint}')
    # "mug" taught apart is still a cup: it keeps the cup's servo, and comes when a cup is asked for.
    return Entry(name, specific=course.specific, kind_of=meaning.name if meaning else None)


def _kind_of(catalogue: Catalogue, entry: Entry, word: str) -> str:
    kinds = catalogue.kinds(word)
    if any(name_key(kind.name) == name_key(entry.name) for kind in kinds):
        raise InputError(f'"{entry.name}" cannot be a kind of "{word}": it would be a kind of itself.')
    return kinds[0].name


def _settings(earlier: Mapping[str, str], asked: Mapping[str, str | None]) -> dict[str, str]:
    settings = {**earlier, **{option: value for option, value in asked.items() if value}}
    for option, choices in SETTINGS.items():
        if settings.get(option, choices[0]) not in choices:
            raise InputError(f'No {option} is called "{settings[option]}". Known: {", ".join(choices)}.')
    return {option: value for option, value in settings.items() if value != SETTINGS.get(option, [None])[0]}
