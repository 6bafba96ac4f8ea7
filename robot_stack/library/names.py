"""Objects' names. They are only text: any script, any punctuation, and never a path."""

import hashlib
import re
import unicodedata
from functools import lru_cache

from robot_stack.errors import InputError

MAX_NAME_LENGTH = 100  # characters
OBJECT_FOLDER = re.compile(r"(?P<readable>[a-z0-9-]+)-[0-9a-f]{12}")  # what `folder_name` gives


def checked_name(name: str) -> str:
    """The name as it is stored: composed accents and single spaces."""
    tidy = " ".join(unicodedata.normalize("NFC", name).split())
    if not tidy:
        raise InputError("A name cannot be empty.")
    if len(tidy) > MAX_NAME_LENGTH:
        raise InputError(f'"{tidy[:30]}..." is too long: a name has at most {MAX_NAME_LENGTH} characters.')
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in tidy):
        raise InputError(f"The name {tidy!a} holds characters that are not text. Type it again.")
    return tidy


def name_key(name: str) -> str:
    """Equal for two spellings of one name: "Café", "café" and the same with a combining accent.

    Punctuation counts, so "C# book" is not "C++ book".
    """
    return " ".join(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).split())


@lru_cache(maxsize=4096)
def folder_name(name: str) -> str:
    """A name that is safe on every file system: a readable part, and a hash that tells names apart."""
    key = name_key(name)
    ascii_key = unicodedata.normalize("NFKD", key).encode("ascii", "ignore").decode()
    readable = "-".join(re.findall("[a-z0-9]+", ascii_key))[:40].strip("-") or "object"
    return f"{readable}-{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:12]}"


def guess_name(folder: str) -> str | None:
    """The likeliest name behind a `folder_name`, which has lost its accents and punctuation."""
    match = OBJECT_FOLDER.fullmatch(folder)
    return re.sub(r" s\b", "'s", match["readable"].replace("-", " ")) if match else None
