"""What the library knows about one object, and its manifest, `object.json`.

Only the standard library is used, so that listing names stays quick.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from robot_stack.errors import InputError
from robot_stack.library.names import checked_name

FORMAT = 1
MANIFEST = "object.json"
MAX_MANIFEST_BYTES = 5_000_000
RECOGNISERS = ("recogniser", "photo_recogniser")  # trained on meshes, and on photos
MODELS = (*RECOGNISERS, "servo")
PICTURES = ("regions", "renders")  # contact sheets of the photos, and of the meshes
STORED_FILE = re.compile(r"[a-z_]+-[0-9a-f]{20}\.(npz|jpg)")

_JSON_STRING = r'"(?:[^"\\]|\\.)*"'
_NAMES_IN_JSON = re.compile(rf'"name"\s*:\s*({_JSON_STRING})|"aliases"\s*:\s*\[((?:\s*{_JSON_STRING}\s*,?)*)')


class DamagedObjectError(InputError):
    """An object's files cannot be used as they were written."""


class MissingFileError(DamagedObjectError):
    """One of an object's files is not there. It may come back, as from a backup."""


class UnreadableFileError(DamagedObjectError):
    """One of an object's files is there but cannot be read for now, as without permission. It may be whole."""


class NewerFormatError(InputError):
    """An object was written by a later release."""


class Source(NamedTuple):
    """One file that an object was taught from.

    Attributes:
        role: "photo", "negative" or "mesh".
        path: the library's copy.
        origin: the name of the user's file, without its folder.
    """

    role: str
    path: Path
    origin: str


@dataclass(frozen=True)
class Entry:
    """One object of the library.

    Attributes:
        kind_of: the object whose servo and grasp it borrows, and for which it may be brought.
        specific: one particular instance, not a class.
        category: 1 to 4, as the categoriser judged it.
        method: how it is recognised: "sift", "gabor", "intensity" or "learned".
        estimate: `miss_rate`, `false_positive_rate` and the `basis` on which they were estimated.
        settings: the teaching options that were chosen, which hold when it is trained again.
        parts: its files by role: the `MODELS`, "goal", and the `PICTURES`.
        builtin: it is one of the built-in objects, perhaps with the user's additions.
    """

    name: str
    aliases: tuple[str, ...] = ()
    kind_of: str | None = None
    specific: bool = False
    category: int | None = None
    method: str | None = None
    estimate: Mapping[str, Any] | None = None
    settings: Mapping[str, str] = field(default_factory=dict)
    parts: Mapping[str, Path] = field(default_factory=dict)
    sources: tuple[Source, ...] = ()
    builtin: bool = False

    @property
    def words(self) -> tuple[str, ...]:
        """Its name, then its aliases."""
        return (self.name, *self.aliases)

    @property
    def files(self) -> list[Path]:
        """Its parts and sources, each once."""
        return list(dict.fromkeys([*self.parts.values(), *(source.path for source in self.sources)]))

    def taught_from(self, role: str) -> list[Source]:
        """Its sources of one role: "photo", "negative" or "mesh"."""
        return [source for source in self.sources if source.role == role]

    def to_json(self) -> bytes:
        """The manifest. Its keys are the stored format, whatever the fields are called."""
        fields = {
            "format": FORMAT,
            "name": self.name,
            "aliases": self.aliases,
            "kind_of": self.kind_of,
            "specific": self.specific,
            "category": self.category,
            "method": self.method,
            "estimate": self.estimate,
            "settings": self.settings,
            "parts": {role: path.name for role, path in sorted(self.parts.items())},
            "sources": [{"role": role, "file": path.name, "origin": origin} for role, path, origin in self.sources],
            "builtin": self.builtin,
        }
        return json.dumps(fields, indent=2, ensure_ascii=False, default=float).encode(errors="replace") + b"\n"

    @classmethod
    def from_json(cls, content: bytes, folder: Path) -> Entry:
        """The entry whose files are in `folder`. Nothing in `content` is trusted."""
        try:
            fields = json.loads(content)
            if (version := _typed(fields["format"], int)) > FORMAT:
                raise NewerFormatError(
                    f"{folder} is in library format {version}, and this release reads up to {FORMAT}. "
                    "Upgrade robot-stack to use it."
                )
            kind_of = fields["kind_of"]
            return cls(
                name=checked_name(fields["name"]),
                aliases=tuple(checked_name(alias) for alias in _typed(fields["aliases"], list)),
                kind_of=None if kind_of is None else checked_name(kind_of),
                specific=_typed(fields["specific"], bool),
                category=_typed(fields["category"], int | None),
                method=_typed(fields["method"], str | None),
                estimate=_estimate(fields["estimate"]),
                settings={option: _typed(value, str) for option, value in fields["settings"].items()},
                parts={role: _stored_file(folder, file) for role, file in fields["parts"].items()},
                sources=tuple(_source(folder, item) for item in fields["sources"]),
                builtin=_typed(fields["builtin"], bool),
            )
        except NewerFormatError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            problem = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise DamagedObjectError(f"{folder / MANIFEST} is damaged ({problem}).") from error


def salvage_words(content: bytes) -> list[str]:
    """The name and aliases that can still be made out in a manifest that is cut short, garbled or of a later format."""
    words = []
    for name, aliases in _NAMES_IN_JSON.findall(content.decode(errors="replace")):
        for quoted in re.findall(_JSON_STRING, name or aliases):
            with suppress(ValueError):
                words.append(checked_name(json.loads(quoted)))
    return words


def _typed(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{value!r:.40} is of the wrong type")
    return value


def _estimate(fields: Any) -> dict[str, Any] | None:
    kinds = {"miss_rate": float | int, "false_positive_rate": float | int, "basis": str}
    return None if fields is None else {key: _typed(fields[key], kind) for key, kind in kinds.items()}


def _source(folder: Path, fields: Any) -> Source:
    return Source(_typed(fields["role"], str), _stored_file(folder, fields["file"]), _typed(fields["origin"], str))


def _stored_file(folder: Path, file: str) -> Path:
    if not STORED_FILE.fullmatch(file):
        raise ValueError(f"{file!r:.60} is not the name of a library file")
    return folder / file
