"""Which objects there are, and which of them a word means: the built-in ones, overlaid with the user's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import replace

from robot_stack.errors import InputError
from robot_stack.library.entry import DamagedObjectError, Entry, UnreadableFileError
from robot_stack.library.names import folder_name, guess_name, name_key
from robot_stack.library.store import Store

MAX_NAMES_LISTED = 40


class UnknownObjectError(InputError):
    """No object has this name or alias."""


class Catalogue:
    """A snapshot of the entries of two stores.

    An object that cannot be read keeps its name and aliases, so that they never come to mean something else.

    Attributes:
        builtin, own: each store's readable entries, by subfolder.
        problems: by subfolder, why an object cannot be read.
        entries: by subfolder, what is in force: the user's additions laid over the built-in.
        names: of the `entries`, in alphabetical order.
    """

    def __init__(self, builtin: Store, own: Store | None) -> None:
        builtin_scan, own_scan = builtin.scan(), own.scan() if own else {}
        self.builtin, self.own = _readable(builtin_scan), _readable(own_scan)
        self.problems = {
            folder: _with_advice(found, folder)
            for folder, found in (builtin_scan | own_scan).items()
            if not isinstance(found, Entry)
        }
        self.entries = {
            folder: _overlaid(self.layers(entry.name))
            for folder, entry in (self.builtin | self.own).items()
            if folder not in self.problems
        }
        self.names = tuple(sorted((entry.name for entry in self.entries.values()), key=name_key))
        self._words: dict[str, Sequence[str]] = {folder: entry.words for folder, entry in self.entries.items()}
        self._owners = _owners_of(self._words)
        self._words |= {folder: self._words_of_unreadable(own or builtin, folder) for folder in self.problems}
        self._owners = _owners_of(self._words)

    def layers(self, name: str) -> list[Entry]:
        """The stored entries that make up an object, the built-in one first."""
        builtin, own = self.builtin.get(folder_name(name)), self.own.get(folder_name(name))
        if own and not own.builtin:
            return [own]
        return [entry for entry in (builtin, own) if entry]

    def get(self, word: str) -> Entry | None:
        """The one readable object that has this name or alias."""
        folders = self._folders_meant(word)
        return self.entries.get(folders[0]) if len(folders) == 1 else None

    def entry(self, word: str) -> Entry:
        """The same, or an error that says why there is none."""
        if entry := self.get(word):
            return entry
        folders = self._folders_meant(word)
        for folder in folders:
            if problem := self.problems.get(folder):
                raise type(problem)(f'"{word}" cannot be used: {problem}')
        if folders:
            names = " and ".join(f'"{self.entries[folder].name}"' for folder in folders)
            raise InputError(f'"{word}" is an alias of {names}. Ask for one of them by its name.')
        known = ", ".join(self.names[:MAX_NAMES_LISTED]) + (", ..." if len(self.names) > MAX_NAMES_LISTED else "")
        raise UnknownObjectError(
            f'No object is called "{word}". Known: {known}. Add one with: robot-stack teach NAME --photos DIR'
        )

    def aliases(self) -> dict[str, str]:
        """The name that each alias means. An object's own name wins over another's alias."""
        pairs = ((alias, entry) for entry in self.entries.values() for alias in entry.aliases)
        return {alias: entry.name for alias, entry in pairs if self.get(alias) is entry}

    def unusable_words(self) -> list[str]:
        """The names and aliases for which `entry` raises: those of unreadable objects, and shared aliases."""
        return [word for words in self._words.values() for word in words if self.get(word) is None]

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

    def check_free(self, *entries: Entry) -> None:
        """Refuse entries that are about to be saved together, if a name or alias would then mean two objects."""
        words = self._words | {folder_name(entry.name): self._words_when_saved(entry) for entry in entries}
        owners = _owners_of(words)
        for entry in entries:
            folder = folder_name(entry.name)
            for word in entry.words:
                for other in owners[name_key(word)]:
                    other_name = words[other][0]
                    if name_key(other_name) != name_key(entry.name) and not self._may_share(word, folder, other):
                        raise InputError(
                            f'"{word}" already means "{other_name}", so it cannot mean "{entry.name}" too. '
                            "Choose another word for one of them."
                        )

    def _folders_meant(self, word: str) -> list[str]:
        folder = folder_name(word)
        if folder in self.entries or folder in self.problems:
            return [folder]
        return self._owners.get(name_key(word), [])

    def _words_of_unreadable(self, store: Store, folder: str) -> list[str]:
        words = store.salvaged_words(folder)
        if words and folder_name(words[0]) in self.entries:  # a stray copy of an object that is whole
            return []
        if builtin := self.builtin.get(folder):
            words = [*builtin.words, *words]
        if guess := guess_name(folder):
            is_exact = folder_name(guess) == folder
            if is_exact or not (words or name_key(guess) in self._owners):
                words.append(guess)
        return words

    def _words_when_saved(self, entry: Entry) -> Sequence[str]:
        builtin = self.builtin.get(folder_name(entry.name))
        return (*entry.words, *builtin.aliases) if builtin and entry.builtin else entry.words

    def _may_share(self, word: str, folder: str, other: str) -> bool:
        """Whether two objects share the word already, or one is named for a built-in's alias, as "mug" may be."""
        if {folder, other} <= set(self._owners.get(name_key(word), ())):
            return True
        for named, aliased in ((folder, other), (other, folder)):
            builtin = self.builtin.get(aliased)
            if builtin and named in map(folder_name, builtin.aliases) and named == folder_name(word):
                return True
        return False


def _readable(scan: Mapping[str, Entry | InputError]) -> dict[str, Entry]:
    return {folder: found for folder, found in scan.items() if isinstance(found, Entry)}


def _owners_of(words: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """By `name_key`, the subfolders of the objects that have a word."""
    owners = defaultdict(list)
    for folder, own_words in words.items():
        for key in dict.fromkeys(map(name_key, own_words)):
            owners[key].append(folder)
    return dict(owners)


def _overlaid(layers: list[Entry]) -> Entry:
    below, above = layers[0], layers[-1]
    recognised = above if above.method else below
    return replace(
        above,
        aliases=tuple(dict.fromkeys(below.aliases + above.aliases)),
        category=recognised.category,
        method=recognised.method,
        estimate=recognised.estimate,
        parts={**below.parts, **above.parts},
    )


def _with_advice(problem: InputError, folder: str) -> InputError:
    if isinstance(problem, UnreadableFileError):
        return UnreadableFileError(f"{problem} Make it readable, and try again.")
    if isinstance(problem, DamagedObjectError):
        return DamagedObjectError(
            f"{problem} Restore it from a copy, teach it again with --replace, "
            f"or remove it with: robot-stack objects forget {folder}"
        )
    return problem
