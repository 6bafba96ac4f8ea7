"""N-best rescoring: Whisper's hypotheses are parsed, and those that mean the same are counted together."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from robot_stack.language.answers import is_stop, is_yes, understand_answer
from robot_stack.language.grammar.lexicon import is_thing, word_set
from robot_stack.language.grammar.mood import find_cues
from robot_stack.language.request import Request
from robot_stack.language.tokeniser import split_words
from robot_stack.language.understanding import MAX_CHARACTERS, unclear_transcript, understand_heard
from robot_stack.language.vocabulary import Vocabulary

type Hypotheses = Sequence[tuple[str, float]]  # one decoding's n-best list: (text, log probability), best first
type MeaningKind = Literal["request", "yes", "stop", "refused", "remark", "nonsense"]

NONSENSE_PRIOR = 0.05  # how often people say to a robot what makes no sense to it, against what does
SURE = 0.98  # the posterior at which one decoding is enough
ENOUGH = 0.62  # and from which the robot acts with no question
POSSIBLE_STOP = 0.1  # from which it halts
LONGEST_ANSWER = 5  # words
_OPENS_A_REMARK = word_set("i we he she they it this that there my thanks thank put place leave open close")


class Meaning(NamedTuple):
    """What a text would make the robot do.

    Attributes:
        kind: "refused" is a request that the robot would refuse, or ask about.
        thing: the object that is named.
        details: the colour, side and the like of each thing asked for.
    """

    kind: MeaningKind
    thing: str = ""
    details: tuple[object, ...] = ()


class Transcript(NamedTuple):
    """What was said, and whether another decoding is not worth its time."""

    text: str
    is_sure: bool


def rescore(decodings: Sequence[Hypotheses], vocabulary: Vocabulary) -> Transcript:
    """The likeliest text of the likeliest meaning.

    A request or a yes is marked as unclear unless it is well ahead of all else, such as another object or a "don't".
    So is a request for a name that no decoding has in its best hypothesis: "grab me again" for "grab me a can".
    """
    vocabulary = vocabulary.unchecked()
    texts: defaultdict[Meaning, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    roots: defaultdict[Meaning, float] = defaultdict(float)
    best_heard = set()
    for hypotheses in decodings:
        shares: defaultdict[Meaning, float] = defaultdict(float)
        for meaning, text, share in _meanings(hypotheses, vocabulary):
            shares[meaning] += share
            texts[meaning][text] += share
        for meaning, share in shares.items():
            roots[meaning] += math.sqrt(share)  # what both decodings allow beats what one is sure of
        best_heard |= _names_in(hypotheses[0][0], vocabulary)
    weights = {meaning: root**2 for meaning, root in roots.items()}
    if Meaning("nonsense") in weights:
        weights[Meaning("nonsense")] *= NONSENSE_PRIOR
    posterior = {meaning: weight / sum(weights.values()) for meaning, weight in weights.items()}
    best, *rivals = sorted(posterior, key=posterior.__getitem__, reverse=True)

    def likeliest(*meanings: Meaning) -> str:
        return max((share, text) for meaning in meanings for text, share in texts[meaning].items())[1]

    if best.kind == "stop":
        return Transcript(likeliest(best), True)
    if posterior.get(Meaning("stop"), 0.0) >= POSSIBLE_STOP:
        return Transcript(unclear_transcript(likeliest(best), likeliest(Meaning("stop"))), False)
    if best.kind not in ("request", "yes"):
        idle = [meaning for meaning in posterior if meaning.kind not in ("request", "yes")]
        return Transcript(likeliest(*idle), _makes_sense(best) and len(idle) == len(posterior))
    is_guess = best.kind == "request" and best.thing not in best_heard
    if rivals and (is_guess or posterior[best] < ENOUGH):
        return Transcript(unclear_transcript(likeliest(best), likeliest(rivals[0])), False)
    return Transcript(likeliest(best), posterior[best] >= SURE)


def _makes_sense(meaning: Meaning) -> bool:
    """False where a second decoding may well find a request: nonsense, or a noun that is no everyday thing."""
    return meaning.kind == "remark" or is_thing(meaning.thing)


def _names_in(text: str, vocabulary: Vocabulary) -> set[str]:
    """The names that stand in a text, word for word or by a synonym."""
    words = vocabulary.tokenise(text[:MAX_CHARACTERS])
    matches = [vocabulary.match(words[:end]) for end in range(1, len(words) + 1)]
    return {
        name
        for match in matches
        if match and not match.guessed
        for name in (match.name, *vocabulary.fitting(match.name))
    }


def _meanings(hypotheses: Hypotheses, vocabulary: Vocabulary) -> Iterator[tuple[Meaning, str, float]]:
    """Each hypothesis with its share of the decoding's probability."""
    requests = [understand_heard(text[:MAX_CHARACTERS], vocabulary) for text, _ in hypotheses]
    odds = [math.exp(score - hypotheses[0][1]) for _, score in hypotheses]
    unknown_noun = None if requests[0].known else _noun(requests[0])
    for request, own in zip(requests, odds, strict=True):
        # A rival must mend the unknown noun, and not find an object elsewhere in the sentence.
        is_evasive = request.known and unknown_noun in split_words(request.text)
        meaning = Meaning("nonsense") if is_evasive else _meaning(request, vocabulary)
        yield meaning, request.text, own / sum(odds)


def _meaning(request: Request, vocabulary: Vocabulary) -> Meaning:
    if request.known and not request.reason:
        details = tuple((part.known, *part.constraints) for part in (request, *request.also))
        return Meaning("request", request.known, details)
    if request.object:
        return Meaning("refused", request.known or _noun(request))
    if is_stop(request.text) or request.text.lower().strip(".!") == "no":
        return Meaning("stop")
    if is_yes(request.text):
        return Meaning("yes")
    if not request.text or _is_remark(request.text, vocabulary):
        return Meaning("remark")
    return Meaning("nonsense")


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
