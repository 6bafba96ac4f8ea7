"""Choosing among Whisper's readings of a clip, with what the robot knows."""

from collections.abc import Sequence

from robot_stack.language.cues import find_cues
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
    if _thing_asked_for(first) or forbidding:
        return first.text
    # A rival must mend the strange word, and not find an object elsewhere in the sentence.
    strange = split_words(first.object or "")[-1:]
    sensible = [rival for rival in rivals if rival.known and set(strange).isdisjoint(split_words(rival.text))]
    return sensible[0].text if len({request.known for request in sensible}) == 1 else first.text


def _thing_asked_for(request: Request) -> str | None:
    noun = request.object.split()[-1] if request.object else ""
    return request.known or (noun if is_thing(noun) else None)


def _forbids(text: str) -> bool:
    return any(cue.forbidden and cue.kind != "move" for cue in find_cues(split_words(text)))
