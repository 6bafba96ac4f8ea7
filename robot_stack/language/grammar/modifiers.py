"""What follows a noun: its side, a landmark, where it is and where it should go."""

import re

from robot_stack.language.grammar import lexicon
from robot_stack.language.grammar.noun_phrases import Phrase, read_phrase
from robot_stack.language.request import Landmark
from robot_stack.language.tokeniser import PAUSE, STOP, Words
from robot_stack.language.vocabulary import Vocabulary

_TO_THE = r"(?:(?:on|to|at|from|in) )?(?:(?:the|your) )?(?:far |very |farthest |furthest )?"
_HAND = r"(?: hand)?(?: side| end| edge)?"
_RELATIONS = {
    "left": rf"{_TO_THE}left{_HAND} (?:of|from)",
    "right": rf"{_TO_THE}right{_HAND} (?:of|from)",
    "front": r"in front of",
    "behind": r"behind|beyond|(?:in|at the) back of",
    "far": r"(?:far|farthest|furthest|farther|further)(?: away)? from",
    "near": r"(?:next|close|closest|closer|nearest|nearer|adjacent|near) to"
    r"|near|nearest|nearby|beside|by|alongside|against",
}
_SIDES = {
    "left": rf"(?:f[au]rthest )?{_TO_THE}left(?:most)?{_HAND}",
    "right": rf"(?:on|to|at|from|farthest|furthest|far) {_TO_THE}right{_HAND}",
    "middle": r"(?:in|at|from) the (?:middle|cent(?:re|er))(?: of)?",
    "nearest": r"(?:in|at|from|up) (?:the )?front|closest|nearest",
    "farthest": r"(?:in|at|from) (?:the )?(?:back|rear|far end)(?: of)?|f[au]rthest(?: away)?",
}
_SPEAKERS_SIDE = re.compile(r"(?:on|to|at) my (?:left|right)(?= )")
_GOES_TO = re.compile(r"(?:to|into|onto|towards?)(?= )")
_IS_AT = re.compile(r"(?:on top of|out of|off of|on|in|at|from|off|inside|under|underneath|below|above|atop)(?= )")
_IDIOM = re.compile(
    r"(?:right (?:now|away|here|there|over)|straight away|at once|in a (?:hurry|sec\w*|jiffy)"
    r"|(?:on|at) (?:the double|your (?:way|earliest)(?: \w+)?)|by (?:any chance|the way)"
    r"|for (?:me|us|a \w+)|with (?:you|care)|of (?:mine|ours)|as well|or two"
    r"|(?:that |which )?(?:i|you|we) (?:just )?(?:left|put|keep|see|saw|could see|find|could find)"
    r"(?: outside| upstairs| downstairs)?)"
    r"(?= )"
)
_UNCHECKABLE = re.compile(
    r"(?:(?:that|which) (?:has|have|had|contains|holds|says|belongs|smells)|whose|containing|labell?ed|marked"
    r"|between|full of|with(?:out)?(?! \w+ing | delay | me | it | th(?:is|at) (?:[,.]|$))"
    r"|not(?! (?:the|an?|that|this|my|now|yet|too) )"
    r"|(?:i|you|we|he|she) (?:just )?(?:\w\w+(?<!e)ed|bought|gave|got|had|was|were|drank|broke))"
    r"(?: (?!(?:[,.]|please|to|for|here) |and (?!the ))\S+)*(?= )"
)
_PASSED_OVER = lexicon.AFTER_NOUN | lexicon.word_set(
    """is are was were should be must it they that which located placed stored over up down out back
    right just there please somewhere probably now quickly delivered fetched moved carried sent
    along preferably ideally"""
)
_GOES_ON = ((STOP, "it", "is"), (STOP, "they", "are"))
_ELSEWHERE = lexicon.word_set("away upstairs downstairs outside home")
_RELATION_PATTERNS = {name: re.compile(f"(?:{p})(?= )") for name, p in _RELATIONS.items()}
_SIDE_PATTERNS = {name: re.compile(f"(?:{p})(?= )") for name, p in _SIDES.items()}


def read_qualifiers(phrase: Phrase, words: Words, vocabulary: Vocabulary, is_placed: bool = False) -> None:
    """Extend `phrase` over all that qualifies it.

    Args:
        phrase: ends where the qualifiers begin.
        words: the whole command.
        vocabulary: the names that a landmark can have.
        is_placed: the verb is like "put", after which "on the shelf" is a destination.
    """
    at = phrase.end
    while at < len(words):
        if end := _read_qualifier(phrase, words, at, vocabulary, is_placed):
            at = phrase.end = end
        elif words[at] in _PASSED_OVER or words[at] == PAUSE or words[at : at + 3] in _GOES_ON:
            at += 1
        else:
            return


def _read_qualifier(phrase: Phrase, words: Words, at: int, vocabulary: Vocabulary, is_placed: bool) -> int | None:
    """Read one qualifier into `phrase`, and give the index after it."""
    text = " ".join((*words[at:], ""))
    word = words[at]

    def end_of(pattern: re.Pattern[str]) -> int | None:
        found = pattern.match(text)
        return at + len(found[0].split()) if found else None

    def noun_after(pattern: re.Pattern[str]) -> Phrase | None:
        end = end_of(pattern)
        if end and words[end : end + 1] and words[end] in lexicon.PEOPLE | {"here"}:
            return Phrase(end, end + 1, head=words[end])
        return read_phrase(words, end, vocabulary) if end else None

    if end := end_of(_IDIOM):
        return end
    if end := end_of(_SPEAKERS_SIDE):  # the robot does not know where the speaker stands
        phrase.unchecked.append(" ".join(words[at:end]))
        return end
    for relation, pattern in _RELATION_PATTERNS.items():
        if other := noun_after(pattern):
            said = " ".join(words[at : other.end])
            if is_placed:
                _send(phrase, other, said)
            else:
                _relate(phrase, relation, other, said, vocabulary)
            return other.end
    for side, pattern in _SIDE_PATTERNS.items():
        is_verb = text.startswith("left ") and words[at + 1 : at + 2] not in ((), (PAUSE,), (".",))
        if (end := end_of(pattern)) and not is_verb and not is_placed:
            phrase.qualify("side", side)
            table = read_phrase(words, end, vocabulary) if words[end - 1] == "of" else None
            return table.end if table else end
    if other := noun_after(_GOES_TO):
        if words[other.start] in lexicon.PURPOSES:
            return None
        _send(phrase, other, " ".join(words[at : other.end]))
        return other.end
    if other := noun_after(_IS_AT):
        said = " ".join(words[at : other.end])
        if other.head is None and other.colour:
            phrase.absorb(other)  # "in red"
        elif said == "out of here":
            phrase.destination = said
        elif is_placed and word not in ("from", "off", "out"):
            _send(phrase, other, said)
        elif other.match and other.head not in lexicon.FURNITURE | lexicon.WORKSPACE:
            _relate(phrase, "near", other, said, vocabulary)
        elif other.head and other.head not in lexicon.WORKSPACE | lexicon.SERVED:
            phrase.place = phrase.place or said
        return other.end
    return _read_description(phrase, words, at, text, vocabulary)


def _read_description(phrase: Phrase, words: Words, at: int, text: str, vocabulary: Vocabulary) -> int | None:
    """Read a qualifier that is no place: "that is red", "with the lid", "over here"."""
    word = words[at]
    if found := _UNCHECKABLE.match(text):
        phrase.unchecked.append(found[0].strip())
        return at + len(found[0].split())
    if word == "here" or text.startswith(("this way ", "my way ")):
        phrase.to_speaker = True
        return at + 1 + (word != "here")
    if word in _ELSEWHERE:
        phrase.destination = word
        return at + 1
    if at and words[at - 1] in ("is", "are", "preferably", "ideally") and word not in _PASSED_OVER:
        other = read_phrase(words, at, vocabulary)
        if other and other.head is None:
            phrase.absorb(other)  # "it is the blue one"
            return other.end
        if other and words[at - 2] in ("that", "which"):
            phrase.unchecked.append(" ".join(other.said))
            return other.end
    return None


def _send(phrase: Phrase, goal: Phrase, said: str) -> None:
    if goal.head in lexicon.SERVED or goal.said == ("hand",):
        phrase.to_speaker = True
    else:
        phrase.destination = phrase.destination or said


def _relate(phrase: Phrase, relation: str, other: Phrase, said: str, vocabulary: Vocabulary) -> None:
    if phrase.place or phrase.destination:
        return  # it describes the shelf of "on the shelf by the door"
    if other.head in ("you", "robot") or other.head in lexicon.WORKSPACE:
        side = {"near": "nearest", "far": "farthest", "left": "left", "right": "right"}
        if relation in side and (other.head not in lexicon.WORKSPACE or relation == side[relation]):
            phrase.qualify("side", side[relation])
    elif other.head in lexicon.FURNITURE and not other.match:
        phrase.place = said
    elif other.match and not (phrase.landmark or other.unchecked or other.side or other.size):
        names = vocabulary.fitting(other.match.name)
        phrase.landmark = Landmark(relation, " ".join(other.said), names, other.colour)
    else:
        phrase.unchecked.append(said)
