"""The names that the robot knows, and which of them some words mean."""

import copy
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from robot_stack.language.fuzzy_match import is_near_miss
from robot_stack.language.grammar.lexicon import CONTAINERS, PLURALS_OF_THEIR_OWN, SYNONYMS
from robot_stack.language.tokeniser import PUNCTUATION, Words, singulars, split_words


class NameMatch(NamedTuple):
    """A name that some words mean.

    Attributes:
        rest: the words that were said besides it.
        guessed: the words only resemble it, so the robot asks before it acts.
    """

    name: str
    rest: Words = ()
    plural: bool = False
    guessed: bool = False


class Vocabulary:
    """Object names with their aliases and kinds.

    Args:
        names: the objects' names.
        aliases: the name that each other word stands for.
        kind_of: the kind that each name belongs to, such as {"coke can": "can"}.
    """

    def __init__(
        self,
        names: Iterable[str],
        aliases: Mapping[str, str] | None = None,
        kind_of: Mapping[str, str] | None = None,
    ) -> None:
        self.names = tuple(dict.fromkeys(names))
        self.aliases = dict(aliases or {})
        spellings = self.aliases | {name: name for name in self.names}
        self._spellings = {_spelling(said): name for said, name in spellings.items()}
        written: dict[Words, dict[str, str]] = {}
        for said, name in spellings.items():
            written.setdefault(_spelling(said), {})[_folded(said)] = name
        # Names that differ only in punctuation which the tokeniser drops: "Wham!" and "Wham?".
        self._homographs = {words: names for words, names in written.items() if len(set(names.values())) > 1}
        self._unresolved = set(self._homographs)
        self._punctuated = {split_words(said) for said in spellings if PUNCTUATION & {*split_words(said)[1:-1]}}
        self._kind_of = {
            name: self._spellings.setdefault(_spelling(kind), kind) for name, kind in (kind_of or {}).items()
        }
        self._spellings.pop((), None)
        self._joined = {_joined(words): words for words in self._spellings}
        self._longest = 1 + max(map(len, self._spellings), default=1)

    def unchecked(self) -> Vocabulary:
        """The same names, for weighing what may have been said: naming an unusable object raises nothing."""
        plain = Vocabulary(())
        vars(plain).update(vars(self))
        return plain

    def as_spelled_in(self, text: str) -> Vocabulary:
        """This vocabulary, with names that differ only in punctuation resolved by how `text` writes them."""
        if not self._homographs:
            return self
        resolved, text = copy.copy(self), _folded(text)
        resolved._spellings, resolved._unresolved = dict(self._spellings), set(self._homographs)
        for words, names in self._homographs.items():
            written = max((said for said in names if said in text), key=len, default=None)
            if written is None:
                continue
            resolved._spellings[words] = names[written]
            if not any(said in text.replace(written, " ") for said in names):
                resolved._unresolved.discard(words)
        return resolved

    def tokenise(self, text: str) -> Words:
        """`split_words`, but the punctuation within a name ("Dr. Pepper") ends no clause."""
        joined = f" {' '.join(split_words(text))} "
        for words in self._punctuated:
            plain = [word for word in words if word not in PUNCTUATION]
            joined = joined.replace(f" {' '.join(words).strip(',. ')} ", f" {' '.join(plain)} ")
        return tuple(joined.split())

    def name_of(self, word: str) -> str | None:
        """The name that one word stands for exactly, if any."""
        match = self._exact((word,))
        return match.name if match else None

    def fitting(self, name: str) -> tuple[str, ...]:
        """Every library name that would do for `name`: itself, then all that is a kind of it."""
        found = [name]
        for kind in found:
            found += [n for n, k in self._kind_of.items() if k == kind and n not in found]
        return tuple(name for name in found if name in self.names)

    def length_at(self, words: Words, start: int) -> int:
        """How many words the longest name that begins at `start` takes up; 0 if none does."""
        lengths = range(min(self._longest, len(words) - start), 0, -1)
        return next((n for n in lengths if self._exact(words[start : start + n])), 0)

    def match(self, words: Words) -> NameMatch | None:
        """The longest name that `words` end in: "cup holder" is not a cup."""
        if not words:
            return None
        found = [match for said in self._with_synonyms(words) for match in self._suffix_matches(said)]
        best = min(found, key=lambda match: len(match.rest), default=None)
        if best and not best.rest:
            return best
        # A slip in "coke can" is a better reading than any can.
        guess = self._without_container(words) or self._near_miss(words)
        return guess if guess and (not best or len(guess.rest) < len(best.rest)) else best

    def _exact(self, words: Words) -> NameMatch | None:
        *first, last = words
        for form in (last, *singulars(last), last + "s"):
            said = (*first, form)
            spelling = said if said in self._spellings else self._joined.get(_joined(said))
            if spelling:
                is_plural = form in singulars(last)
                is_guess = spelling in self._unresolved or (form != last and {form, last} & PLURALS_OF_THEIR_OWN)
                return NameMatch(self._spellings[spelling], plural=is_plural, guessed=bool(is_guess))
        return None

    def _with_synonyms(self, words: Words) -> Iterator[Words]:
        """`words`, then the same with the last noun's synonyms: "my cup" may be "my mug"."""
        yield words
        for group in SYNONYMS:
            for noun in group:
                for ending in (noun, (*noun[:-1], noun[-1] + "s")):
                    if words[-len(noun) :] == ending:
                        suffix = "" if ending == noun else "s"
                        for *first, last in group:
                            yield (*words[: -len(noun)], *first, last + suffix)

    def _suffix_matches(self, words: Words) -> Iterator[NameMatch]:
        for start in range(max(0, len(words) - self._longest), len(words)):
            if match := self._exact(words[start:]):
                yield match._replace(rest=words[:start])
            # An adjective may stand inside a name: "my red mug".
            for skip in range(start + 1, len(words) - 1):
                if match := self._exact(words[start:skip] + words[skip + 1 :]):
                    yield match._replace(rest=(*words[:start], words[skip]))

    def _without_container(self, words: Words) -> NameMatch | None:
        """The one name that is these words and a container: "the mustard" for "mustard bottle"."""
        for start in range(len(words)):
            names = {
                name
                for spelling, name in self._spellings.items()
                if spelling[:-1] == words[start:] and spelling[-1] in CONTAINERS
            }
            if len(names) == 1:
                return NameMatch(names.pop(), words[:start], guessed=True)
        return None

    def _near_miss(self, words: Words) -> NameMatch | None:
        for start in range(max(0, len(words) - self._longest), len(words)):
            *first, last = words[start:]
            for form in (last, *singulars(last)):
                said = (*first, form)
                names = {n for known, n in self._spellings.items() if _sounds_like(said, known)}
                if len(names) > 1:
                    return None
                if names:
                    return NameMatch(names.pop(), words[:start], form != last, guessed=True)
        return None


def _spelling(name: str) -> Words:
    words = tuple(word for word in split_words(name) if word not in PUNCTUATION)
    return words[1:] if len(words) > 1 and words[0] == "the" else words


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _joined(words: Words) -> str:
    """One spelling for "tea pot" and "teapot". Numbers stay apart: "1 2" is not "12"."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))


def _sounds_like(said: Words, name: Words) -> bool:
    return len(said) == len(name) and all(map(is_near_miss, said, name, strict=False))
