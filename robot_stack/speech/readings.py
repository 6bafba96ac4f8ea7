"""Choosing among Whisper's readings of a clip, with what the robot knows."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from robot_stack.language.cues import find_cues
from robot_stack.language.lexicon import word_set
from robot_stack.language.request import Request
from robot_stack.language.things import is_thing
from robot_stack.language.understanding import MAX_CHARACTERS, UNCLEAR, understand
from robot_stack.language.vocabulary import Vocabulary
from robot_stack.language.words import split_words

# A request for a known object is taken over nonsense that sounds up to e^2, or 7, times as likely.
MARGIN = 2.0
# A "don't" that is nearly as likely as the request wins.
DOUBT = 1.0
# Two objects whose readings are this close cannot be told apart, and neither is asked for.
TOSS_UP = 0.5
_OPENS_A_REMARK = word_set("i we he she they it this that there my thanks thank put place leave open close")
LEAST_SCORE = -700.0  # a smaller probability is zero as a float


def best_reading(readings: Sequence[tuple[str, float]], vocabulary: Vocabulary) -> str:
    """The likeliest text, unless it makes no sense and a close rival does.

    "Could you grab me again" gives way to "could you grab me a can". A "don't" never gives way,
    nor does a request for a real thing that the robot has not been taught. A toss-up between two
    objects gives the text `UNCLEAR`.

    Args:
        readings: (text, log probability), best first.
        vocabulary: the objects that can be asked for.
    """
    best, score = readings[0]
    if not best:
        return best
    texts = [text[:MAX_CHARACTERS] for text, rival in readings if text and rival >= score - MARGIN]
    first, *rivals = (understand(text, vocabulary) for text in texts)
    forbidding = [text for text in texts if _forbids(text)]
    if forbidding and first.known and dict(readings).get(forbidding[0], score) >= score - DOUBT:
        return forbidding[0]
    for rival in rivals:
        is_close = dict(readings).get(rival.text, score) >= score - TOSS_UP
        if first.known and is_close and _thing_asked_for(rival) not in (None, first.known):
            return UNCLEAR.format(first.known, _thing_asked_for(rival))
    if _thing_asked_for(first) or forbidding or _is_remark(first.text, vocabulary):
        return first.text
    # A rival must mend the strange word, and not find an object elsewhere in the sentence.
    strange = split_words(first.object or "")[-1:]
    mended = [rival for rival in rivals if _thing_asked_for(rival) and not {*strange} & {*split_words(rival.text)}]
    is_clear = len({rival.known for rival in mended if rival.known}) == 1 and mended[0].known
    return mended[0].text if is_clear else first.text


def is_doubtful(readings: Sequence[tuple[str, float]], vocabulary: Vocabulary) -> bool:
    """Whether a second hearing could help. It must not talk a "don't" or an untaught thing into a request."""
    likeliest = readings[0][0][:MAX_CHARACTERS]
    if not likeliest or _forbids(likeliest):
        return False
    request = understand(best_reading(readings, vocabulary), vocabulary)
    is_garbled = bool(request.known and request.unchecked)  # "the queen box"
    return is_garbled or not (_thing_asked_for(request) or _is_remark(request.text, vocabulary))


def pooled(*hearings: Sequence[tuple[str, float]]) -> list[tuple[str, float]]:
    """The readings of several hearings of one clip by their mean probability, best first."""
    means: defaultdict[str, float] = defaultdict(float)
    for text, score in chain(*hearings):
        means[text] += math.exp(max(score, LEAST_SCORE)) / len(hearings)
    return sorted(((text, math.log(mean)) for text, mean in means.items()), key=lambda reading: -reading[1])


def _thing_asked_for(request: Request) -> str | None:
    noun = request.object.split()[-1] if request.object else ""
    return request.known or (noun if is_thing(noun) else None)


def _is_remark(text: str, vocabulary: Vocabulary) -> bool:
    """Whether a text that asks for nothing still makes sense, as "that is a nice cup" and "put the cup away" do."""
    words = split_words(text)
    return not _OPENS_A_REMARK.isdisjoint(words[:1]) and any(vocabulary.length_at(words, i) for i in range(len(words)))


def _forbids(text: str) -> bool:
    return any(cue.forbidden and cue.kind != "move" for cue in find_cues(split_words(text)))
