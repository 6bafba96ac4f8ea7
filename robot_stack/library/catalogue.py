"""Which objects there are: the built-in ones, overlaid with the user's."""

import logging
from dataclasses import replace
from pathlib import Path

from robot_stack.errors import InputError
from robot_stack.library.entry import DamagedObjectError, Entry
from robot_stack.library.names import folder_name, name_key
from robot_stack.library.store import Store

log = logging.getLogger(__name__)

MAX_NAMES_LISTED = 40


class UnknownObjectError(InputError):
    """No object has this name or alias."""


class Catalogue:
    """The entries of two stores at one moment.

    Attributes:
        builtin, own: each store's readable entries, by subfolder.
        problems: by subfolder, why an object cannot be read.
        entries: by subfolder, what is in force: the user's additions laid over the built-in.
    """

    def __init__(self, builtin: Store, own: Store | None) -> None:
        scans = builtin.scan(), own.scan() if own else {}
        self.builtin, self.own = (
            {folder: found for folder, found in scan.items() if isinstance(found, Entry)} for scan in scans
        )
        self.problems = {
            folder: _with_advice(found, folder)
            for folder, found in (scans[0] | scans[1]).items()
            if not isinstance(found, Entry)
        }
        self.entries = {
            folder: _overlaid(self.layers(entry.name))
            for folder, entry in (self.builtin | self.own).items()
            if folder not in self.problems
        }
        self._by_word = {name_key(alias): entry for entry in self.entries.values() for alias in entry.aliases}
        self._by_word |= {name_key(entry.name): entry for entry in self.entries.values()}
        self.names = tuple(sorted((entry.name for entry in self.entries.values()), key=name_key))

    def layers(self, name: str) -> list[Entry]:
        """The stored entries that make up an object, the built-in one first."""
        builtin, own = self.builtin.get(folder_name(name)), self.own.get(folder_name(name))
        return [own] if own and not own.builtin else [entry for entry in (builtin, own) if entry]

    def get(self, word: str) -> Entry | None:
        """The object that has this name or alias."""
        return self._by_word.get(name_key(word))

    def entry(self, word: str) -> Entry:
        if problem := self.problems.get(folder_name(word)):
            raise problem
        if entry := self.get(word):
            return entry
        known = ", ".join(self.names[:MAX_NAMES_LISTED]) + (", ..." if len(self.names) > MAX_NAMES_LISTED else "")
        raise UnknownObjectError(
            f'No object is called "{word}". Known: {known}. Add one with: robot-stack teach NAME --photos DIR'
        )

    def aliases(self) -> dict[str, str]:
        """The name that each alias means. An object's own name wins over another's alias."""
        pairs = ((alias, entry) for entry in self.entries.values() for alias in entry.aliases)
        return {alias: entry.name for alias, entry in pairs if self.get(alias) is entry}

    def kinds(self, word: str) -> list[Entry]:
        """The object, what it is a kind of, and so on upwards."""
        chain = [self.entry(word)]
        while chain[-1].kind_of and (parent := self.get(chain[-1].kind_of)) and parent not in chain:
            chain.append(parent)
        return chain

    def ancestors(self, entry: Entry) -> list[Entry]:
        """What an entry, which may be unsaved, is a kind of."""
        parent = self.get(entry.kind_of or "")
        return self.kinds(parent.name) if parent else []

    def check_free(self, entry: Entry) -> None:
        """Refuse an entry whose name or aliases already mean another object."""
        for word in (entry.name, *entry.aliases):
            other = self.get(word)
            if other is None or name_key(other.name) == name_key(entry.name):
                continue
            builtin = self.builtin.get(folder_name(other.name))
            if word == entry.name and builtin and name_key(word) in map(name_key, builtin.aliases):
                continue
            if (earlier := self.entries.get(folder_name(entry.name))) and word in earlier.aliases:
                continue
            raise InputError(f'"{word}" already means "{other.name}". Choose another word, or teach "{other.name}".')


def _overlaid(layers: list[Entry]) -> Entry:
    below, above = layers[0], layers[-1]
    recognised = above if above.method else below
    parts: dict[str, Path] = {**below.parts, **above.parts}
    return replace(
        above,
        aliases=tuple(dict.fromkeys(below.aliases + above.aliases)),
        category=recognised.category,
        method=recognised.method,
        estimate=recognised.estimate,
        parts=parts,
    )


def _with_advice(problem: InputError, folder: str) -> InputError:
    if not isinstance(problem, DamagedObjectError):
        return problem
    return DamagedObjectError(
        f"{problem} Restore it from a copy, teach it again with --replace, "
        f"or remove it with: robot-stack objects forget {folder}"
    )
