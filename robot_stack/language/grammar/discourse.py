"""Which objects a command asks for, once pronouns, corrections and second thoughts are settled."""

import re
from dataclasses import dataclass, field

from robot_stack.language.grammar import lexicon
from robot_stack.language.grammar.arguments import object_of, target_of
from robot_stack.language.grammar.modifiers import read_qualifiers
from robot_stack.language.grammar.mood import find_cues
from robot_stack.language.grammar.noun_phrases import Phrase, read_phrase
from robot_stack.language.request import Intent
from robot_stack.language.tokeniser import PAUSE, STOP, Words
from robot_stack.language.vocabulary import Vocabulary

_URGENCY = lexicon.word_set("now quick quickly fast asap pronto hurry")
_PLEAS = _URGENCY | {"please", "robot", "another"}
_GAP = r"(?:[,.] )*"
_CORRECTION = re.compile(
    rf"{_GAP}(?:(?:no|wait|sorry|actually|oops|oh|um|uh|or rather|rather|i mean|i meant|make (?:it"
    rf"|that)|scratch that|on second thoughts?) {_GAP})+"
)
_EXCEPTION = re.compile(rf"{_GAP}(?:(?:but|and|just|that is|which is) )*(?:not|except|other than"
                        r"|instead of|rather than|but|apart from) (?:for )?")  # fmt: skip
_JOINED = re.compile(r"(?:, )?(?:and then|then|and|or|plus|as well as|(?:along|together) with) (?:also )?|, ")
_RETRACTION = re.compile(
    r" (?:never mind|forget (?:it|that|about it)|cancel(?: that| it)?|just kidding|scratch that"
    r"|do not(?: bother)?|(?:actually|wait)(?: ,)? no|no(?: ,)? wait|stop|changed my mind"
    r"|leave it|not (?:now|yet))(?: (?:[,.]|please|thanks))* $"
)
_LATER = re.compile(
    r" (?:tomorrow|later|tonight|next week|in (?:\w+ ){1,2}(?:minutes|hours?)|at \w+ (?:pm|o clock)"
    r"|when i (?:say|tell|ask))(?= )"
)
_CONDITION = re.compile(
    r" (?:if|unless) (?:it|they|the \w+) (?:is|are) (?:not |still )?"
    r"(?!(?:not|no|still|there|here|too|ok|okay|all|alright|possible|on|in|around|within"
    r"|under|behind|near|nearby|by|at|available|convenient) )\w+"
)
_EXAMPLE = re.compile(r"(?:\w+ ){0,4}?(?:, )?(?:like|such as|maybe|perhaps|say|preferably) ")
_STATEMENT = re.compile(r"(?:is|are|was|were|has|have|will|could|should|does|looks|goes|stays) ")
_CHORE = re.compile(r" (?:and|then) (?!hold|keep|lift|grasp|grip|show|have|leave|set|put)(\w+) (?:it|them) ")


@dataclass
class ParsedCommand:
    """What a command comes to.

    Attributes:
        intent: "other" if it asks for nothing.
        wanted: one phrase for each object.
        alternatives: objects that would do in place of the first.
        obstacle: a sentence on why nothing should move.
    """

    intent: Intent = "other"
    wanted: list[Phrase] = field(default_factory=list)
    alternatives: list[Phrase] = field(default_factory=list)
    obstacle: str | None = None


def read_errand(words: Words, vocabulary: Vocabulary) -> ParsedCommand:
    """Follow the command from cue to cue."""
    errand, read_to, was_forbidden, last_kind = ParsedCommand(), 0, False, ""
    for cue in find_cues(words):
        phrase = object_of(cue, words, vocabulary) if cue.end >= read_to else None
        if phrase is None:
            continue
        if cue.kind == "move" and not phrase.to_speaker and (cue.forbidden or not phrase.destination):
            continue  # "do not drop it"
        if cue.forbidden:
            was_forbidden = True
            _forbid(errand, phrase, words)
        elif phrase.head is None and errand.wanted:
            errand.wanted[-1].absorb(phrase)  # "find a cup and bring it here"
            errand.intent = "fetch" if cue.intent == "fetch" else errand.intent
        elif target := target_of(cue, phrase, words, vocabulary):
            between = words[read_to : cue.start]
            # In "I want to eat cereal, get a bowl" the wish only gives the reason.
            is_reason = last_kind == "wish" and cue.kind == "order" and not {"and", "also", "too"} & {*words[read_to:]}
            if _is_correction(between) or "instead" in words[read_to:] or (is_reason and target.is_concrete):
                errand.wanted[:] = [wanted for wanted in errand.wanted if wanted.head == target.head and is_reason]
            last_kind = cue.kind
            _add(errand, target)
            errand.intent = "fetch" if errand.intent == "fetch" else cue.intent
            phrase.end = _read_more(errand, words, max(phrase.end, cue.end), vocabulary)
        else:
            continue
        read_to = phrase.end
    if not errand.wanted and not was_forbidden:
        errand, read_to = _read_bare_request(words, vocabulary)
    rest = " ".join(("", *words[read_to:], ""))
    if _RETRACTION.search(rest) or (was_forbidden and not errand.wanted):
        return ParsedCommand(obstacle="Understood: I will not bring it.")
    if not errand.wanted:
        return ParsedCommand()
    _read_surroundings(errand, words, vocabulary)
    if chore := _CHORE.search(rest):
        errand.obstacle = f"I can bring things, but I cannot {chore[1]} them."
    return errand


def _read_surroundings(errand: ParsedCommand, words: Words, vocabulary: Vocabulary) -> None:
    """Take in what bears on the errand from afar: "on the left, ...", "... if it is empty", "... tomorrow"."""
    first, text = errand.wanted[0], " ".join(("", *words, ""))
    if words[0] in lexicon.PREPOSITIONS:
        fronted = Phrase(0, 0)
        read_qualifiers(fronted, words, vocabulary)
        first.absorb(Phrase(0, 0, side=fronted.side, landmark=fronted.landmark))
    if condition := _CONDITION.search(text):
        first.unchecked.append(condition[0].strip())
    if later := _LATER.search(text):
        errand.obstacle = f'I cannot wait for "{later[0].strip()}". Ask again when you want it.'


def _add(errand: ParsedCommand, phrase: Phrase) -> None:
    """Add an object, unless it is the last one again: "I need a cup, get me the red cup"."""
    last = errand.wanted[-1] if errand.wanted else None
    if last and (not last.is_concrete or (last.head == phrase.head and not last.colour)):
        if last.head == phrase.head:
            phrase.absorb(last)
        errand.wanted.pop()
    elif last and not phrase.is_concrete:
        return
    errand.wanted.append(phrase)


def _forbid(errand: ParsedCommand, phrase: Phrase, words: Words) -> None:
    """Apply a "do not bring" to what was asked for earlier."""
    for wanted in list(errand.wanted):
        if phrase.head in (None, wanted.head):
            if phrase.is_described or phrase.landmark:
                _exclude(wanted, phrase, words)
            elif not phrase.destination:
                errand.wanted.remove(wanted)


def _exclude(wanted: Phrase, other: Phrase, words: Words) -> None:
    """Note "not the red one", unless what is wanted already rules that one out."""
    slots = [(getattr(wanted, s), getattr(other, s)) for s in ("colour", "side", "size")]
    if not any(mine and theirs and mine != theirs for mine, theirs in slots):
        wanted.unchecked.append(" ".join(("not", *words[other.start : other.end])))


def _is_correction(between: Words) -> bool:
    return bool(_CORRECTION.match(" ".join((*between, ""))))


def _read_more(errand: ParsedCommand, words: Words, at: int, vocabulary: Vocabulary) -> int:
    """Read "and a bottle", "no, the can", "not the red one"; give the index after them."""
    while True:
        text, last = " ".join((*words[at:], "")), errand.wanted[-1]
        example = None if last.is_concrete else _EXAMPLE.match(text)
        link = example or _CORRECTION.match(text) or _EXCEPTION.match(text) or _JOINED.match(text)
        other = read_phrase(words, at + len(link[0].split()), vocabulary) if link else None
        if not (link and other and _names_an_object(other, words)):
            return at
        if link.re is _JOINED and _STATEMENT.match(" ".join((*words[other.end :], ""))):
            return at  # "get the cup, the bottle is empty"
        read_qualifiers(other, words, vocabulary)
        at = other.end
        if link.re is _EXCEPTION:
            if other.head in (None, last.head):
                _exclude(last, other, words)
        elif other.head in (None, last.head) and link[0] == ", " and not (last.is_described and other.head):
            last.absorb(other)  # "the cup, the red one"
        else:
            if other.head is None:
                other.borrow_noun(last)
            if link.re is not _JOINED:
                errand.wanted.pop()
            is_alternative = link.re is _JOINED and "or" in link[0].split()
            (errand.alternatives if is_alternative else errand.wanted).append(other)


def _names_an_object(phrase: Phrase, words: Words) -> bool:
    """True for "a bottle" and "the red one"; false for "it", and for the verb of "water the plant"."""
    if phrase.head is None:
        return phrase.is_described or phrase.said == ("one",)
    if words[phrase.start] in lexicon.DETERMINERS or words[phrase.start] in lexicon.NUMBERS:
        return phrase.head not in lexicon.NOT_THINGS and phrase.count != 0
    return bool(phrase.match) and lexicon.OBJECT_BEGINS.isdisjoint(words[phrase.end : phrase.end + 1])


def _read_bare_request(words: Words, vocabulary: Vocabulary) -> tuple[ParsedCommand, int]:
    """Read "the red cup, please", which has no verb; give the index after it."""
    openers = lexicon.COURTESIES | _URGENCY | {PAUSE, STOP, "just", "and", "so"}
    for start in range(len(words)):
        phrase = read_phrase(words, start, vocabulary) if not start or words[start - 1] in openers else None
        if not phrase or not phrase.is_concrete or phrase.count == 0:
            continue
        if words[start] not in lexicon.DETERMINERS and (phrase.unchecked or not phrase.match):
            continue  # "wash cups please"
        if _STATEMENT.match(" ".join((*words[phrase.end :], ""))) or not {"not", "never"}.isdisjoint(
            words[max(0, start - 2) : start]
        ):
            continue
        read_qualifiers(phrase, words, vocabulary)
        errand = ParsedCommand("fetch", [phrase])
        end = _read_more(errand, words, phrase.end, vocabulary)
        is_plea = phrase.to_speaker or not _PLEAS.isdisjoint(words[max(0, start - 2) :])
        if is_plea and all(word in openers or word in ("you", "if", "would", "could") for word in words[end:]):
            return errand, end
    return ParsedCommand(), 0
