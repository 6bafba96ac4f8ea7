"""What a user asks to be taught, and the entry that this makes of what was there. No photo or mesh is read here."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import replace
from dataclasses import dataclass, field

from recognition.arrays import Pose
from robot_stack.errors import InputError
from robot_stack.library.catalogue import Catalogue
from robot_stack.library.entry import Entry, NewerFormatError, UnreadableFileError
from robot_stack.library.names import checked_name, folder_name, name_key
from robot_stack.teaching.inputs import TeachingInput

SETTINGS = {  # the choices of each; the first is the default
    "method": ("auto", "sift", "gabor", "intensity"),
    "preset": ("default", "paper"),
    "features": ("auto", "classical", "learned"),
}
MAX_CLASS_SOURCES = {"photo": 1000, "negative": 2000, "mesh": 500}
# A specific object has at most 200 reference views: one from each photo, or 38 from each mesh.
MAX_SPECIFIC_SOURCES = MAX_CLASS_SOURCES | {"photo": 200, "mesh": 5}


@dataclass(frozen=True)
class TeachOptions:
    """How to teach one object. The fields are the arguments of `Library.teach`.

    Attributes:
        settings: values for the keys of `SETTINGS`; None keeps what was chosen before.
    """

    name: str
    inputs: Sequence[TeachingInput] = ()
    specific: bool = False
    kind_of: str | None = None
    aliases: Sequence[str] = ()
    goal: Pose | None = None
    settings: Mapping[str, str | None] = field(default_factory=dict)
    mesh_scale: float = 1.0
    mesh_up: str | None = None
    replace: bool = False
    jobs: int | None = None
    scheduler: str | None = None

    def adds(self, *roles: str) -> bool:
        """Whether there is an input of one of these roles."""
        return any(item.role in roles for item in self.inputs)

    def sets(self, *settings: str) -> bool:
        """Whether one of these settings is given."""
        return any(self.settings.get(setting) for setting in settings)

    @property
    def retrains_all(self) -> bool:
        """It asks for nothing new, so the object is trained again from what the library kept."""
        return not (self.inputs or self.kind_of or self.aliases or self.goal is not None or self.sets(*SETTINGS))


def plan_entry(catalogue: Catalogue, options: TeachOptions) -> Entry:
    """The object's entry with its new names and settings, before anything is read or trained.

    Raises:
        InputError: if the options cannot be met, or pass a limit.
    """
    entry = _starting_entry(catalogue, options)
    aliases = {name_key(alias): checked_name(alias) for alias in (*entry.aliases, *options.aliases)}
    aliases.pop(name_key(entry.name), None)
    entry = replace(
        entry,
        aliases=tuple(aliases.values()),
        kind_of=_kind_of(catalogue, entry, options.kind_of) if options.kind_of else entry.kind_of,
        settings=_settings(entry.settings, options.settings),
    )
    catalogue.check_free(entry)
    counts = _least_counts(entry, options.inputs)
    check_counts(entry, counts)
    _check_consistent(entry, options, counts)
    return entry


def check_counts(entry: Entry, counts: Counter[str]) -> None:
    """Refuse more sources of a role than one object may have."""
    limits = MAX_SPECIFIC_SOURCES if entry.specific else MAX_CLASS_SOURCES
    for role, limit in limits.items():
        if counts[role] > limit:
            subject = "a specific object" if entry.specific else "a class"
            raise InputError(
                f'That makes {counts[role]:,} {role} files for "{entry.name}", and the limit for {subject} is '
                f"{limit:,}. Choose a varied few."
            )


def _least_counts(entry: Entry, inputs: Sequence[TeachingInput]) -> Counter[str]:
    """By role, how many sources there will be, if each input with the name of a kept one turns out to be that one."""
    kept = Counter((source.role, source.origin) for source in entry.sources)
    given = Counter((item.role, item.origin) for item in inputs)
    return Counter(role for role, _ in (kept | given).elements())


def _check_consistent(entry: Entry, options: TeachOptions, counts: Counter[str]) -> None:
    if counts["negative"] and not counts["photo"]:
        raise InputError(f'Negatives are set against photos, and "{entry.name}" has none. Give --photos too.')
    if options.goal is not None and not (entry.builtin or counts["mesh"]):
        raise InputError(f'A goal is learned from meshes, and "{entry.name}" has none. Give --meshes too.')
    if entry.settings.get("method") == "sift":
        if not entry.specific:
            raise InputError("SIFT finds one specific object, not a class. Add --specific, or choose another --method.")
        if entry.settings.get("features") == "learned":
            raise InputError("SIFT does not use learned features. Give --method auto or --features auto.")


def _starting_entry(catalogue: Catalogue, options: TeachOptions) -> Entry:
    name, folder = checked_name(options.name), folder_name(options.name)
    if problem := catalogue.problems.get(folder):
        may_be_whole = isinstance(problem, NewerFormatError | UnreadableFileError)
        if may_be_whole or not options.replace:
            raise problem
    if folder in catalogue.entries and not options.replace:
        return _earlier_entry(catalogue, folder, options)
    meaning = None if folder in catalogue.entries else catalogue.get(name)
    if not options.adds("photo", "mesh"):
        hint = f' It is an alias; to change its object, teach "{meaning.name}".' if meaning else ""
        raise InputError(f'There is nothing to learn "{name}" from. Give --photos or --meshes.{hint}')
    # "mug" taught apart is still a cup: it keeps the cup's servo, and comes when a cup is asked for.
    return Entry(name, specific=options.specific, kind_of=meaning.name if meaning else None)


def _earlier_entry(catalogue: Catalogue, folder: str, options: TeachOptions) -> Entry:
    """What the user has taught under this name; for a built-in object, perhaps nothing yet."""
    earlier = catalogue.own.get(folder) or Entry(catalogue.entries[folder].name, builtin=True)
    if options.retrains_all and not (earlier.sources or earlier.parts):
        raise InputError(f'"{earlier.name}" is built in. To add to it, give --photos, --meshes, --goal or --alias.')
    if options.specific and not earlier.specific:
        raise InputError(
            f'"{earlier.name}" is a class. Give the specific object a name of its own, with '
            f'--kind-of "{earlier.name}", or start "{earlier.name}" afresh with --replace.'
        )
    return earlier


def _kind_of(catalogue: Catalogue, entry: Entry, word: str) -> str:
    kinds = catalogue.kinds(word)
    if any(name_key(kind.name) == name_key(entry.name) for kind in kinds):
        raise InputError(f'"{entry.name}" cannot be a kind of "{word}": it would be a kind of itself.')
    return kinds[0].name


def _settings(earlier: Mapping[str, str], asked: Mapping[str, str | None]) -> dict[str, str]:
    """Those to store: the earlier ones under the new, without the defaults."""
    settings = {**earlier, **{setting: value for setting, value in asked.items() if value}}
    for setting, choices in SETTINGS.items():
        value = settings.get(setting, choices[0])
        if value not in choices:
            raise InputError(f'No {setting} is called "{value}". Known: {", ".join(choices)}.')
        if value == choices[0]:
            settings.pop(setting, None)
    return settings
