"""The names that the robot knows, and which of them some words mean."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from robot_stack.language.fuzzy_match import is_near_miss
from robot_stack.language.grammar.lexicon import CONTAINERS, SYNONYMS
from robot_stack.language.tokeniser import PAUSE, STOP, Words, singulars, split_words


class Match(NamedTuple):
    """A name, and the words that were said besides it."""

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
        self._kind_of = {
            name: self._spellings.setdefault(_spelling(kind), kind) for name, kind in (kind_of or {}).items()
        }
        self._spellings.pop((), None)
        self._joined = {"".join(words): name for words, name in self._spellings.items()}
        self._longest = 1 + max(map(len, self._spellings), default=1)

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

    def match(self, words: Words) -> Match | None:
        """The longest name that `words` end in: "cup holder" is not a cup."""
        if not words:
            return None
        found = [match for said in self._rewordings(words) for match in self._endings(said)]
        best = min(found, key=lambda match: len(match.rest), default=None)
        if best and not best.rest:
            return best
        # A slip in "coke can" is a better reading than any can.
        guess = self._shortened(words) or self._near_miss(words)
        return guess if guess and (not best or len(guess.rest) < len(best.rest)) else best

    def _exact(self, words: Words) -> Match | None:
        *first, last = words
        for form in (last, *singulars(last), last + "s"):
            name = self._spellings.get((*first, form)) or self._joined.get("".join(first) + form)
            if name:
                return Match(name, plural=form in singulars(last))
        return None

    def _rewordings(self, words: Words) -> Iterator[Words]:
        """`words`, then the same with the last noun's synonyms: "my cup" may be "my mug"."""
        yield words
        for group in SYNONYMS:
            for noun in group:
                for ending in (noun, (*noun[:-1], noun[-1] + "s")):
                    if words[-len(noun) :] == ending:
                        suffix = "" if ending == noun else "s"
                        for *first, last in group:
                            yield (*words[: -len(noun)], *first, last + suffix)

    def _endings(self, words: Words) -> Iterator[Match]:
        for start in range(max(0, len(words) - self._longest), len(words)):
            if match := self._exact(words[start:]):
                yield match._replace(rest=words[:start])
            # An adjective may stand inside a name: "my red mug".
            for skip in range(start + 1, len(words) - 1):
                if match := self._exact(words[start:skip] + words[skip + 1 :]):
                    yield match._replace(rest=(*words[:start], words[skip]))

    def _shortened(self, words: Words) -> Match | None:
        """The one name that is these words and a container: "the mustard" for "mustard bottle"."""
        for start in range(len(words)):
            names = {
                name
                for spelling, name in self._spellings.items()
                if spelling[:-1] == words[start:] and spelling[-1] in CONTAINERS
            }
            if len(names) == 1:
                return Match(names.pop(), words[:start], guessed=True)
        return None

    def _near_miss(self, words: Words) -> Match | None:
        for start in range(max(0, len(words) - self._longest), len(words)):
            *first, last = words[start:]
            for form in (last, *singulars(last)):
                said = (*first, form)
                names = {n for known, n in self._spellings.items() if _sounds_like(said, known)}
                if len(names) > 1:
                    return None
                if names:
                    return Match(names.pop(), words[:start], form != last, guessed=True)
        return None


def _spelling(name: str) -> Words:
    words = tuple(word for word in split_words(name) if word not in (PAUSE, STOP))
    return words[1:] if len(words) > 1 and words[0] == "the" else words


def _sounds_like(said: Words, name: Words) -> bool:
    return len(said) == len(name) and all(map(is_near_miss, said, name, strict=False))
