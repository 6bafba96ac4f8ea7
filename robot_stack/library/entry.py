"""What the library knows about one object, and its form as `object.json`.

Only the standard library is used, so that listing names stays quick.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from robot_stack.errors import InputError
from robot_stack.library.names import checked_name

FORMAT = 1
MANIFEST = "object.json"
MAX_MANIFEST_BYTES = 5_000_000
RECOGNISERS = ("recogniser", "photo_recogniser")  # learned from meshes, and from photos
PICTURES = ("regions", "renders")  # of the photos, and of the meshes
STORED_FILE = re.compile(r"[a-z_]+-[0-9a-f]{20}\.(npz|jpg)")


class DamagedObjectError(InputError):
    """An object's files are missing or are not what was written."""


class NewerFormatError(InputError):
    """An object was written by a later release."""


class Source(NamedTuple):
    """One thing that an object was taught from.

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
        specific: one particular thing, not a class.
        category: 1 to 4, as the categoriser judged it.
        method: how it is recognised: "sift", "gabor", "intensity" or "learned".
        estimate: `miss_rate`, `false_positive_rate` and the `basis` on which they were estimated.
        settings: the teaching options that were chosen, which later lessons keep.
        parts: its files by role: the `RECOGNISERS`, "servo", "goal", and the `PICTURES`.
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
    def files(self) -> list[Path]:
        return list(dict.fromkeys([*self.parts.values(), *(source.path for source in self.sources)]))

    def taught_from(self, role: str) -> list[Source]:
        return [source for source in self.sources if source.role == role]

    def to_json(self) -> bytes:
        fields = {"format": FORMAT} | vars(self)
        fields["parts"] = {role: path.name for role, path in sorted(self.parts.items())}
        fields["sources"] = [{"role": role, "file": path.name, "origin": origin} for role, path, origin in self.sources]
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
                sources=tuple(
                    Source(_typed(item["role"], str), _stored_file(folder, item["file"]), _typed(item["origin"], str))
                    for item in fields["sources"]
                ),
                builtin=_typed(fields["builtin"], bool),
            )
        except NewerFormatError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            problem = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise DamagedObjectError(f"{folder / MANIFEST} is damaged ({problem}).") from error


def _typed(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{value!r:.40} is of the wrong type")
    return value


def _estimate(fields: Any) -> dict[str, Any] | None:
    kinds = {"miss_rate": float | int, "false_positive_rate": float | int, "basis": str}
    return None if fields is None else {key: _typed(fields[key], kind) for key, kind in kinds.items()}


def _stored_file(folder: Path, file: str) -> Path:
    if not STORED_FILE.fullmatch(file):
        raise ValueError(f"{file!r:.60} is not the name of a library file")
    return folder / file
