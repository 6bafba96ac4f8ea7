"""Finite-state rules over words, written in the notation of the JSpeech Grammar Format (JSGF).

`a b` is a sequence, `a | b` a choice, `[a]` optional, `(a)` a group, `a*` and `a+` repeat, and `<name>` is a word
class. A new line separates alternatives, as `|` does. Unlike a regular expression, a rule gives every match's end.
"""

import re
from collections.abc import Callable, Mapping
from functools import cached_property

from robot_stack.language.tokeniser import Words

type WordClass = Callable[[str], bool]
type _Matcher = Callable[[Words, int], set[int]]
type _Item = str | _Matcher

_SYMBOL = re.compile(r"[()\[\]|*+]|[^\s()\[\]|*+]+")


class Rule:
    """A set of word sequences. It is compiled when it is first used.

    Args:
        source: the rule's text.
        classes: for each `<name>`, a test of one word, or another rule.
    """

    def __init__(self, source: str, classes: Mapping[str, WordClass | Rule] | None = None) -> None:
        self._source = source
        self._classes = {} if classes is None else classes

    def ends(self, words: Words, start: int) -> set[int]:
        """The index after each match that begins at `start`."""
        return self._matcher(words, start)

    def matches(self, words: Words) -> bool:
        """Whether all of `words` is one match."""
        return len(words) in self.ends(words, 0)

    @cached_property
    def _matcher(self) -> _Matcher:
        lines = [line for line in self._source.splitlines() if line.strip()]
        symbols = _SYMBOL.findall(" | ".join(lines))
        return self._read_choice(symbols[::-1])

    def _read_choice(self, stack: list[str]) -> _Matcher:
        """Pop symbols up to a closing bracket, or to the end."""
        sequences: list[list[_Item]] = [[]]
        while stack and (symbol := stack.pop()) not in (")", "]"):
            sequence = sequences[-1]
            match symbol:
                case "|":
                    sequences.append([])
                case "(":
                    sequence.append(self._read_choice(stack))
                case "[":
                    sequence.append(_choice([[self._read_choice(stack)], []]))
                case "*":
                    sequence[-1] = _repeat(sequence[-1])
                case "+":
                    sequence.append(_repeat(sequence[-1]))
                case _ if symbol.startswith("<"):
                    sequence.append(_member(self._classes[symbol[1:-1]]))
                case _:
                    sequence.append(symbol)
        return _choice(sequences)


def _advance(sequence: list[_Item], words: Words, positions: set[int]) -> set[int]:
    for item in sequence:
        if isinstance(item, str):
            positions = {at + 1 for at in positions if at < len(words) and words[at] == item}
        else:
            positions = {end for at in positions for end in item(words, at)}
        if not positions:
            break
    return positions


def _choice(sequences: list[list[_Item]]) -> _Matcher:
    by_first_word: dict[str, list[list[_Item]]] = {}
    others = []
    for sequence in sequences:
        if sequence and isinstance(sequence[0], str):
            by_first_word.setdefault(sequence[0], []).append(sequence)
        else:
            others.append(sequence)

    def match(words: Words, at: int) -> set[int]:
        ends: set[int] = set()
        for sequence in by_first_word.get(words[at], []) + others if at < len(words) else others:
            ends |= _advance(sequence, words, {at})
        return ends

    return match


def _repeat(item: _Item) -> _Matcher:
    def match(words: Words, at: int) -> set[int]:
        reached, frontier = {at}, {at}
        while frontier := _advance([item], words, frontier) - reached:
            reached |= frontier
        return reached

    return match


def _member(word_class: WordClass | Rule) -> _Matcher:
    if isinstance(word_class, Rule):
        return word_class.ends
    return lambda words, at: {at + 1} if at < len(words) and word_class(words[at]) else set()
