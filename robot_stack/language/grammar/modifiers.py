"""What follows a noun: its side, a landmark, where it is and where it should go."""

import re

from robot_stack.language.grammar import lexicon
from robot_stack.language.grammar.everyday_words import describes_a_place, is_place
from robot_stack.language.grammar.noun_phrases import read_phrase
from robot_stack.language.parser import NounPhrase
from robot_stack.language.request import Landmark
from robot_stack.language.tokeniser import PAUSE, STOP, Words, word_at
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
    r"(?:right (?:now|away|here|there|over)|straight away|at once|in a (?:hurry|jiffy)"
    r"|on the double|on (?:your|the) way(?: back| here| over| past)?|at your (?:earliest )?convenience|at all"
    r"|by (?:any chance|the way)|for (?:me|us)|with (?:you|care)|of (?:mine|ours)|or two"
    r"|(?:that |which )?(?:i|you|we) (?:just )?(?:left|put|keep|see|saw|could see|find|could find)"
    r"(?: outside| upstairs| downstairs)?)"
    r"(?= )"
)
_COLOUR_OR_SIZE = "|".join([*lexicon.COLOURS, *lexicon.SIZES])
_UNCHECKABLE = re.compile(
    r"(?:(?:that|which) (?:(?:has|have|had)(?! to )|contains|holds|says|belongs|smells)"
    r"|whose|containing|labell?ed|marked|between|full of"
    r"|with(?:out)?(?! \w+ing | delay | me | it | th(?:is|at) (?:[,.]|$))"
    rf"|not(?! (?:the|an?|that|this|my|now|yet|too|on|to|{_COLOUR_OR_SIZE}) )"
    r"|(?:i|you|we|he|she) (?:just )?(?:\w\w+(?<!e)ed|bought|gave|got|had|was|were|drank|broke))"
    r"(?: (?!(?:[,.]|please|to|for|here) |and (?!the ))\S+)*(?= )"
)
_PASSED_OVER = lexicon.AFTER_NOUN | lexicon.word_set(
    """is are was were should be must it they that which located placed stored over up down out back
    right just there please somewhere probably now quickly delivered fetched moved carried sent
    along preferably ideally"""
)
# After a comma these begin a new order: "get the cup, put it in the sink".
_IMPERATIVES = lexicon.word_set("put set get go come")
_GOES_ON = ((STOP, "it", "is"), (STOP, "they", "are"))
_ELSEWHERE = lexicon.word_set("away upstairs downstairs outside home")
_RELATION_PATTERNS = {name: re.compile(f"(?:{p})(?= )") for name, p in _RELATIONS.items()}
_SIDE_PATTERNS = {name: re.compile(f"(?:{p})(?= )") for name, p in _SIDES.items()}


def read_modifiers(phrase: NounPhrase, words: Words, vocabulary: Vocabulary, is_placed: bool = False) -> None:
    """Extend `phrase` over all that modifies it.

    Args:
        phrase: ends where the modifiers begin.
        words: the whole command.
        vocabulary: the names that a landmark can have.
        is_placed: the verb is like "put", after which "on the shelf" is a destination.
    """
    at = phrase.end
    while at < len(words):
        if end := _read_modifier(phrase, words, at, vocabulary, is_placed):
            phrase.parsed.update(range(phrase.end, end))
            at = phrase.end = end
        elif words[at] in _IMPERATIVES and word_at(words, at - 1) == PAUSE:
            return
        elif words[at] in _PASSED_OVER or words[at] == PAUSE or words[at : at + 3] in _GOES_ON:
            at += 1
        else:
            return


def _read_modifier(phrase: NounPhrase, words: Words, at: int, vocabulary: Vocabulary, is_placed: bool) -> int | None:
    """Read one modifier into `phrase`, and give the index after it."""
    text = " ".join((*words[at:], ""))

    def end_of(pattern: re.Pattern[str]) -> int | None:
        found = pattern.match(text)
        return at + len(found[0].split()) if found else None

    def noun_after(pattern: re.Pattern[str]) -> NounPhrase | None:
        end = end_of(pattern)
        if end and word_at(words, end) in lexicon.PEOPLE | {"here"}:
            return NounPhrase(end, end + 1, head=words[end])
        return read_phrase(words, end, vocabulary) if end else None

    if text.startswith("on second thought"):
        return None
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
            if words[at] in ("closer", "nearer") and words[at - 1] not in ("is", "are", "one"):
                phrase.unexplained.append(said)  # "bring the box closer to the wall" moves it
            return other.end
    for side, pattern in _SIDE_PATTERNS.items():
        is_verb = text.startswith("left ") and words[at + 1 : at + 2] not in ((), (PAUSE,), (".",))
        if (end := end_of(pattern)) and not is_verb and not is_placed:
            phrase.set_attribute("side", side)
            table = read_phrase(words, end, vocabulary) if words[end - 1] == "of" else None
            if table and not _names_a_place(table.said):
                phrase.unexplained.append(" ".join(words[at : table.end]))
            return table.end if table else end
    if other := noun_after(_GOES_TO):
        if words[other.start] in lexicon.PURPOSES:
            return None
        _send(phrase, other, " ".join(words[at : other.end]))
        return other.end
    if other := noun_after(_IS_AT):
        said = " ".join(words[at : other.end])
        if is_placed and words[at] not in ("from", "off", "out"):
            _send(phrase, other, said)
        else:
            _locate(phrase, other, said, vocabulary)
        return other.end
    return _read_description(phrase, words, at, text, vocabulary)


def _locate(phrase: NounPhrase, where: NounPhrase, said: str, vocabulary: Vocabulary) -> None:
    """Read "on the shelf", "in the box" and "in red"."""
    if where.head is None and where.colour and said.startswith("in "):
        phrase.merge(where)
    elif said == "out of here":
        phrase.destination = said
    elif where.match and where.head not in lexicon.FURNITURE | lexicon.WORKSPACE:
        _relate(phrase, "near", where, said, vocabulary)
        if said.startswith(("under", "below", "above", "inside")):
            phrase.unexplained.append(said)  # what stands next to it may be another one
    elif said == "on the tray" or where.said == ("it",) or where.head in ("here", "you"):
        return
    elif not _names_a_place(where.said):
        phrase.unexplained.append(said)  # "at noon", "in ceramic", "on the saucer"
    elif where.head not in lexicon.WORKSPACE:
        phrase.place = phrase.place or said


def _names_a_place(words: Words) -> bool:
    """True for "the kitchen table" and "the blue drawer"."""
    is_known = all(describes_a_place(word) or word in lexicon.COLOURS or word in lexicon.SIZES for word in words)
    return is_known and any(map(is_place, words))


def _read_description(phrase: NounPhrase, words: Words, at: int, text: str, vocabulary: Vocabulary) -> int | None:
    """Read a modifier that is no place: "that is red", "with the lid", "over here"."""
    word = words[at]
    if found := _UNCHECKABLE.match(text):
        phrase.unchecked.append(found[0].strip())
        return at + len(found[0].split())
    if word == "here" and word_at(words, at - 1) in ("is", "are"):
        return None  # "oh, it is here"
    if word == "here" or text.startswith(("this way ", "my way ")):
        phrase.to_speaker = True
        return at + 1 + (word != "here")
    if word in _ELSEWHERE:
        phrase.destination = word
        return at + 1
    if at and words[at - 1] in ("is", "are", "preferably", "ideally") and word not in _PASSED_OVER:
        other = read_phrase(words, at, vocabulary)
        if other and other.head is None and (other.is_described or other.unchecked):
            phrase.merge(other)  # "it is the blue one"
            return other.end
        if other and other.said and words[at - 2] in ("that", "which"):
            phrase.unchecked.append(" ".join(other.said))
            return other.end
    return None


def _send(phrase: NounPhrase, goal: NounPhrase, said: str) -> None:
    """Note where the object is to go."""
    if goal.head in lexicon.SERVED or goal.said == ("hand",):
        phrase.to_speaker = True
        if len(goal.said) > 1:
            phrase.unexplained.append(said)  # "the baking tray" is not the robot's
    else:
        phrase.destination = phrase.destination or said


def _relate(phrase: NounPhrase, relation: str, other: NounPhrase, said: str, vocabulary: Vocabulary) -> None:
    """Note a spatial relation to `other`: a side of the robot, a place, or a landmark."""
    if other.head and is_place(other.head) and not other.match and not _names_a_place(other.said):
        phrase.unexplained.append(said)
    if phrase.destination or (phrase.place and other.head and is_place(other.head)):
        return  # it describes the shelf of "on the shelf by the door"
    if other.head in ("you", "robot") or other.head in lexicon.WORKSPACE:
        side = {"near": "nearest", "far": "farthest", "left": "left", "right": "right"}
        if relation in side and (other.head not in lexicon.WORKSPACE or relation == side[relation]):
            phrase.set_attribute("side", side[relation])
        elif other.head not in lexicon.WORKSPACE and relation != "front":
            phrase.unexplained.append(said)
    elif other.head in lexicon.FURNITURE and not other.match:
        phrase.place = said
    elif other.match and not (phrase.landmark or other.unchecked or other.side or other.size):
        names = vocabulary.fitting(other.match.name)
        phrase.landmark = Landmark(relation, " ".join(other.said), names, other.colour)
        phrase.unexplained += [said] if other.match.guessed else other.unexplained
    else:
        phrase.unchecked.append(said)
