"""Whether a word could be a mistyping or a mishearing of a name."""

import re
import unicodedata

from robot_stack.language.grammar.lexicon import is_thing

# Shorter names have too many neighbours one keystroke away, and must sound alike instead.
MIN_LETTERS_FOR_AN_EDIT = 5

_VOWELS = re.compile("[aeiouy][aeiouyw]*")
_PHONETIC_RULES = [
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
    if heard[0] == name[0] and _is_one_edit_away(heard, name):
        is_transposition = sorted(heard) == sorted(name)
        if is_transposition or len(name) >= MIN_LETTERS_FOR_AN_EDIT:
            return True
    return not _phonetic_keys(heard).isdisjoint(_phonetic_keys(name))


def _is_one_edit_away(heard: str, name: str) -> bool:
    """Whether the Damerau-Levenshtein distance is 1: a letter added, dropped or changed, or two swapped."""
    from rapidfuzz.distance import OSA

    return OSA.distance(heard, name, score_cutoff=1) == 1


def _unaccented(word: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))


def _phonetic_keys(word: str) -> set[str]:
    """The word with its vowels blurred, and with b and d as p and t. Both at once would make "bit" a bed."""
    for spelling, sound in _PHONETIC_RULES:
        word = spelling.sub(sound, word)
    first, rest = word[0], word[1:]
    blurred = _VOWELS.sub(lambda run: "O" if run[0][0] in "ou" else "E", rest)  # "back" is no book
    return {first + blurred, first + rest.replace("b", "p").replace("d", "t")}
