"""Choosing among Whisper's readings of a clip: those that mean the same are counted together."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from robot_stack.language.answers import understand_answer
from robot_stack.language.grammar.lexicon import word_set
from robot_stack.language.grammar.mood import find_cues
from robot_stack.language.grammar.things import is_thing
from robot_stack.language.request import Request
from robot_stack.language.tokeniser import split_words
from robot_stack.language.understanding import MAX_CHARACTERS, UNCLEAR, qualities, understand_heard
from robot_stack.language.vocabulary import Vocabulary

NONSENSE = 0.05  # how often people say to a robot what makes no sense to it, against what does
SURE = 0.98  # the share of the belief at which one hearing is enough
ENOUGH = 0.62  # and from which the robot acts
LONGEST_ANSWER = 5  # words
_OPENS_A_REMARK = word_set("i we he she they it this that there my thanks thank put place leave open close")

Readings = Sequence[tuple[str, float]]
"""One hearing: (text, log probability), best first."""


class Meaning(NamedTuple):
    """What a text would make the robot do. `details` are the colour, side and the like of each thing asked for."""

    kind: Literal["request", "refused", "remark", "nonsense"]
    thing: str = ""
    details: tuple[object, ...] = ()


class Interpretation(NamedTuple):
    """The transcript, and whether another hearing is not worth its time."""

    text: str
    is_sure: bool


def weigh(hearings: Sequence[Readings], vocabulary: Vocabulary) -> Interpretation:
    """The likeliest text of the likeliest meaning.

    "Could you grab me again" gives way to "could you grab me a can", as it makes no sense. A request that is not well
    ahead of all else, such as another object or a "don't", gives the text `UNCLEAR`.
    """
    texts: defaultdict[Meaning, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    roots: defaultdict[Meaning, float] = defaultdict(float)
    for readings in hearings:
        shares: defaultdict[Meaning, float] = defaultdict(float)
        for meaning, text, share in _meanings(readings, vocabulary):
            shares[meaning] += share
            texts[meaning][text] += share
        for meaning, share in shares.items():
            roots[meaning] += math.sqrt(share) / len(hearings)  # what both hearings allow beats what one is sure of
    beliefs = {meaning: root**2 * (NONSENSE if meaning.kind == "nonsense" else 1) for meaning, root in roots.items()}
    best, *rivals = sorted(beliefs, key=beliefs.__getitem__, reverse=True)
    belief = beliefs[best] / sum(beliefs.values())

    def likeliest(*meanings: Meaning) -> str:
        return max((share, text) for meaning in meanings for text, share in texts[meaning].items())[1]

    if best.kind != "request":
        idle = [meaning for meaning in beliefs if meaning.kind != "request"]
        return Interpretation(likeliest(*idle), best.kind != "nonsense" and len(idle) == len(beliefs))
    if belief < ENOUGH:
        return Interpretation(UNCLEAR.format(likeliest(best), likeliest(rivals[0]))[:MAX_CHARACTERS], False)
    return Interpretation(likeliest(best), belief >= SURE)


def _meanings(readings: Readings, vocabulary: Vocabulary) -> Iterator[tuple[Meaning, str, float]]:
    """Each reading with its share of the hearing's probability."""
    requests = [understand_heard(text[:MAX_CHARACTERS], vocabulary) for text, _ in readings]
    odds = [math.exp(score - readings[0][1]) for _, score in readings]
    strange = None if requests[0].known else _noun(requests[0])
    for request, own in zip(requests, odds, strict=True):
        # A rival must mend the strange word, and not find an object elsewhere in the sentence.
        is_evasive = request.known and strange in split_words(request.text)
        yield Meaning("nonsense") if is_evasive else _meaning(request, vocabulary), request.text, own / sum(odds)


def _meaning(request: Request, vocabulary: Vocabulary) -> Meaning:
    if request.known and not request.reason:
        return Meaning("request", request.known, tuple((p.known, *qualities(p)) for p in (request, *request.also)))
    if request.known or is_thing(_noun(request)):
        return Meaning("refused", request.known or _noun(request))
    return Meaning("remark" if not request.text or _is_remark(request.text, vocabulary) else "nonsense")


def _noun(request: Request) -> str:
    return request.object.split()[-1] if request.object else ""


def _is_remark(text: str, vocabulary: Vocabulary) -> bool:
    """Whether a text that asks for nothing makes sense: a "don't", "that is a nice cup", or "the red one"."""
    words, asked = split_words(text), Request(text)
    if any(cue.forbidden and cue.kind != "move" for cue in find_cues(words)):
        return True
    if len(text.split()) <= LONGEST_ANSWER and understand_answer(text, asked, vocabulary) != asked:
        return True
    return not _OPENS_A_REMARK.isdisjoint(words[:1]) and any(vocabulary.length_at(words, i) for i in range(len(words)))
