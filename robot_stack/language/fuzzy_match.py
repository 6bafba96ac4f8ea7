"""Whether a word could be a mistyping or a mishearing of a name."""

import re
import unicodedata

from robot_stack.language.grammar.things import is_thing

# Shorter names have too many neighbours one keystroke away, and must sound alike instead.
MIN_LETTERS_FOR_A_SLIP = 5

_VOWELS = re.compile("[aeiouy][aeiouyw]*")
_SOUNDS = [
    (re.compile(spelling), sound)
    for spelling, sound in {
        r"^kn": "n",
        r"xx": "x",
        r"ph": "f",
        r"c(?=[eiy])|z": "s",
        r"[cs]h": "C",
        r"kh|c|q": "k",
        r"x": "ks",
        r"(?<=[^aeiouy])le$": "el",
        r"(?<=..)e$": "",
        r"(.)\1+": r"\1",
    }.items()
]


def is_near_miss(heard: str, name: str) -> bool:
    """True for "bottel" and "bottle" or "cop" and "cup"; false for "cap", a thing of its own."""
    heard, name = _unaccented(heard), _unaccented(name)
    if heard == name:
        return True
    # Numbers tell models and sizes apart, and the rules of sound are English.
    if is_thing(heard) or not re.fullmatch("[a-z]{3,} [a-z]{3,}", f"{heard} {name}"):
        return False
    if not _sounds(heard).isdisjoint(_sounds(name)) or _is_swap(heard, name):
        return True
    return len(name) >= MIN_LETTERS_FOR_A_SLIP and heard[0] == name[0] and _is_slip(heard, name)


def _unaccented(word: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))


def _sounds(word: str) -> set[str]:
    """The word with its vowels blurred, and with b and d as p and t. Both at once would make "bit" a bed."""
    for spelling, sound in _SOUNDS:
        word = spelling.sub(sound, word)
    first, rest = word[0], word[1:]
    blurred = _VOWELS.sub(lambda run: "O" if run[0][0] in "ou" else "E", rest)  # "back" is no book
    return {first + blurred, first + rest.replace("b", "p").replace("d", "t")}


def _is_swap(a: str, b: str) -> bool:
    return any(a[:i] + a[i + 1] + a[i] + a[i + 2 :] == b for i in range(1, len(a) - 1))


def _is_slip(a: str, b: str) -> bool:
    """One letter added, dropped or changed."""
    if len(a) == len(b):
        return sum(x != y for x, y in zip(a, b, strict=True)) == 1
    short, long = sorted((a, b), key=len)
    return any(long[:i] + long[i + 1 :] == short for i in range(len(long)))
