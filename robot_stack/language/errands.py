"""Which objects a command asks for, once pronouns, corrections and second thoughts are settled."""

import re
from dataclasses import dataclass, field

from robot_stack.language import lexicon
from robot_stack.language.cues import Cue, find_cues
from robot_stack.language.phrases import Phrase, read_phrase
from robot_stack.language.qualifiers import read_qualifiers
from robot_stack.language.request import Intent
from robot_stack.language.vocabulary import Vocabulary
from robot_stack.language.words import PAUSE, STOP, Words

_PARTICLES = lexicon.word_set(
    """me us up over back out down here along please quickly just only also now for to um uh er erm
    like maybe , yourself"""
)
_TAKE_IDIOMS = lexicon.word_set("picture photo photograph note notes shower bath seat turn nap")
_GAP = r"(?:[,.] )*"
_CORRECTION = re.compile(
    rf"{_GAP}(?:(?:no|wait|sorry|actually|oops|oh|um|uh|or rather|rather|i mean|i meant|make (?:it"
    rf"|that)|scratch that|on second thoughts?) {_GAP})+"
)
_EXCEPTION = re.compile(rf"{_GAP}(?:(?:but|and|just|that is|which is) )*(?:not|except|other than"
                        r"|instead of|rather than|but|apart from) (?:for )?")  # fmt: skip
_JOINED = re.compile(r"(?:, )?(?:(?:and|or|plus|as well as|along with|together with) (?:also )?)?")
_RETRACTION = re.compile(
    r" (?:never mind|forget (?:it|that|about it)|cancel(?: that| it)?|just kidding|scratch that"
    r"|do not(?: bother)?|(?:actually|wait)(?: ,)? no|no(?: ,)? wait|stop|changed my mind"
    r"|leave it|not (?:now|yet))(?: (?:[,.]|please|thanks))* $"
)
_LATER = re.compile(
    r" (?:tomorrow|later|tonight|next week|in (?:\w+ ){1,2}(?:minutes|hours?)|at \w+ (?:pm|o clock)"
    r"|when i (?:say|tell|ask))(?= )"
)
_PLEA = re.compile(r"(?:[,.] )*(?:please|for me|(?:over )?here|now|if you (?:would|could|please)) ")
_HARMLESS_VERBS = lexicon.word_set(
    "hold keep lift grasp grip see spot have need want use make do appreciate get got drop spill break"
)


@dataclass
class Errand:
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


def read_errand(words: Words, vocabulary: Vocabulary) -> Errand:
    """Follow the command from cue to cue."""
    errand, read_to, was_forbidden = Errand(), 0, False
    for cue in find_cues(words):
        phrase = _object_of(cue, words, vocabulary) if cue.end >= read_to else None
        if phrase is None:
            continue
        if cue.forbidden:
            was_forbidden = True
            _forbid(errand, phrase, words)
        elif phrase.head is None and errand.wanted:
            errand.wanted[-1].absorb(phrase)  # "find a cup and bring it here"
            errand.intent = "fetch" if cue.intent == "fetch" else errand.intent
        elif target := _target(cue, phrase, words, vocabulary):
            if _is_correction(words[read_to : cue.start]) or "instead" in words[phrase.end :][:1]:
                errand.wanted.clear()
            _add(errand, target)
            errand.intent = "fetch" if errand.intent == "fetch" else cue.intent
            phrase.end = _read_more(errand, words, max(phrase.end, cue.end), vocabulary)
        else:
            continue
        read_to = phrase.end
    if not errand.wanted and not was_forbidden:
        read_to = _read_bare_request(errand, words, vocabulary)
    rest = " ".join(("", *words[read_to:], ""))
    if _RETRACTION.search(rest) or (was_forbidden and not errand.wanted):
        return Errand(obstacle="Understood: I will not bring it.")
    if not errand.wanted:
        return Errand()
    if later := _LATER.search(" ".join(("", *words, ""))):
        errand.obstacle = f'I cannot wait for "{later[0].strip()}". Ask again when you want it.'
    for verb in re.findall(r" (?:and|then) (\w+) (?:it|them) ", rest):
        if verb not in _HARMLESS_VERBS:
            errand.obstacle = f"I can bring things, but I cannot {verb} them."
    return errand


def _object_of(cue: Cue, words: Words, vocabulary: Vocabulary) -> Phrase | None:
    """The noun phrase that a cue governs, with its qualifiers."""
    if cue.kind == "back":
        phrase = Phrase(cue.end, cue.end)
        read_qualifiers(phrase, words, vocabulary)
        return phrase
    at = cue.end
    while at < len(words) and words[at] in _PARTICLES and not vocabulary.length_at(words, at):
        if words[at] in ("to", "for") and words[at + 1 : at + 2] not in (("me",), ("us",)):
            return None  # "get to the table"
        at += 1
    particles, recipient = words[cue.end : at], None
    if words[at : at + 1] in (("him",), ("them",)) and read_phrase(words, at + 1, vocabulary):
        recipient, at = words[at], at + 1
    found = read_phrase(words, at, vocabulary)
    if found and not found.is_concrete and cue.kind == "order" and not {"me", "us"} & {*particles}:
        second = read_phrase(words, found.end, vocabulary)
        if second and second.is_concrete and words[second.start] in lexicon.DETERMINERS:
            recipient, found = " ".join(words[at : found.end]), second  # "give Robin a cup"
    if found:
        found.destination = recipient and f"to {recipient}"
        found.to_speaker = bool({"me", "us", "here"} & {*particles})
        read_qualifiers(found, words, vocabulary, is_placed=cue.kind == "move")
    return found


def _target(cue: Cue, phrase: Phrase, words: Words, vocabulary: Vocabulary) -> Phrase | None:
    """The object that is really asked for, or None if the cue turns out to ask for nothing."""
    if cue.kind == "move" and (phrase.destination or not phrase.to_speaker):
        return None
    if phrase.head is None:
        earlier = _referent(cue, phrase, words, vocabulary)
        if earlier is None:
            is_vague = cue.kind == "order" and phrase.said[-1:] in (("it",), ("them",), ("one",))
            return phrase if is_vague else None
        earlier.absorb(phrase)
        if phrase.said[-1:] == ("one",):
            earlier.count, earlier.definite = 1, phrase.definite
        elif phrase.count != 1:
            earlier.count = phrase.count
        phrase = earlier
    is_idiom = words[cue.start] in ("take", "taking") and phrase.head in _TAKE_IDIOMS
    if phrase.count == 0 or (is_idiom and not phrase.definite):
        return None
    if phrase.head in lexicon.NOT_THINGS and (not phrase.match or phrase.match.guessed):
        return None
    if cue.kind == "order":
        return phrase
    # "I want the cup washed" does not ask for the cup.
    after = " ".join(words[phrase.end : phrase.end + 3])
    if cue.intent == "fetch" and re.match(r"(to be )?(?!fetched|delivered)(\w\w+ed|gone)\b", after):
        return None
    return phrase if phrase.is_concrete or phrase.owner in ("my", "our") else None


def _referent(cue: Cue, pronoun: Phrase, words: Words, vocabulary: Vocabulary) -> Phrase | None:
    """What "it" stands for: the last thing spoken of before it, or else the first one after."""
    before = _things(words[: cue.start], 0, vocabulary)
    subjects = [p for p in before if not p.start or words[p.start - 1] not in lexicon.PREPOSITIONS]
    if subjects or before:
        return (subjects or before)[-1]
    if cue.kind == "back":
        return None
    after = _things(words, pronoun.end, vocabulary)
    return next((p for p in after if words[p.start - 1] in (PAUSE, "is", "mean")), None)


def _things(words: Words, at: int, vocabulary: Vocabulary) -> list[Phrase]:
    """The things that are spoken of from `at` on, landmarks and places aside."""
    found = []
    while at < len(words):
        begins = words[at] in lexicon.DETERMINERS or words[at] in lexicon.NUMBERS
        begins |= bool(vocabulary.length_at(words, at)) or words[at] in lexicon.COLOURS
        phrase = read_phrase(words, at, vocabulary) if begins else None
        is_thing = phrase and (phrase.is_concrete or phrase.head not in lexicon.NOT_THINGS)
        if phrase and phrase.head and is_thing:
            if phrase.head not in lexicon.WORKSPACE:
                read_qualifiers(phrase, words, vocabulary)
                phrase.destination = None
                phrase.count = phrase.count if phrase.count != 0 else 1
                found.append(phrase)
        at = phrase.end if phrase else at + 1
    return [phrase for phrase in found if phrase.is_concrete] or found


def _add(errand: Errand, phrase: Phrase) -> None:
    """Add an object, unless it is the last one again: "I need a cup, get me the red cup"."""
    last = errand.wanted[-1] if errand.wanted else None
    if last and (not last.is_concrete or (last.head == phrase.head and not last.colour)):
        if last.head == phrase.head:
            phrase.absorb(last)
        errand.wanted.pop()
    elif last and not phrase.is_concrete:
        return
    errand.wanted.append(phrase)


def _forbid(errand: Errand, phrase: Phrase, words: Words) -> None:
    """Apply a "do not bring" to what was asked for earlier."""
    for wanted in list(errand.wanted):
        if phrase.head in (None, wanted.head):
            if phrase.colour or phrase.side or phrase.size or phrase.landmark:
                _exclude(wanted, phrase, words)
            elif not phrase.destination and words[phrase.start - 1] != "drop":
                errand.wanted.remove(wanted)


def _exclude(wanted: Phrase, other: Phrase, words: Words) -> None:
    """Note "not the red one", unless what is wanted already rules that one out."""
    slots = [(getattr(wanted, s), getattr(other, s)) for s in ("colour", "side", "size")]
    if not any(mine and theirs and mine != theirs for mine, theirs in slots):
        wanted.unchecked.append(" ".join(("not", *words[other.start : other.end])))


def _is_correction(between: Words) -> bool:
    return bool(_CORRECTION.match(" ".join((*between, ""))))


def _read_more(errand: Errand, words: Words, at: int, vocabulary: Vocabulary) -> int:
    """Read "and a bottle", "no, the can", "not the red one"; give the index after them."""
    while at < len(words):
        text, last = " ".join((*words[at:], "")), errand.wanted[-1]
        link = _CORRECTION.match(text) or _EXCEPTION.match(text) or _JOINED.match(text)
        start = at + len(link[0].split()) if link else at
        other = read_phrase(words, start, vocabulary) if start > at else None
        if not link or not other:
            break
        begins_clause = not lexicon.AUXILIARIES.isdisjoint(words[other.end : other.end + 1])
        is_described = other.head is None and other.said not in ((), ("it",), ("them",))
        has_article = words[start] in lexicon.DETERMINERS or words[start] in lexicon.NUMBERS
        is_noun = other.match or (has_article and other.head not in (None, *lexicon.NOT_THINGS))
        is_verb = not has_article and not lexicon.DETERMINERS.isdisjoint(words[other.end :][:1])
        if (begins_clause and link.re is _JOINED and "would" not in words[other.end :][:1]) or is_verb:
            break
        if not (is_noun or is_described):
            break
        read_qualifiers(other, words, vocabulary)
        at = other.end
        if link.re is _EXCEPTION:
            if other.head in (None, last.head):
                _exclude(last, other, words)
            continue
        if other.head is None and link[0] == ", ":
            last.absorb(other)  # "the cup, the red one"
            continue
        if other.head is None:
            other.head, other.match, other.said = last.head, last.match, (*other.said[:-1], last.head or "")
        if link.re is _CORRECTION:
            errand.wanted[-1] = other
        elif "or" in link[0].split():
            errand.alternatives.append(other)
        else:
            errand.wanted.append(other)
    return at


def _read_bare_request(errand: Errand, words: Words, vocabulary: Vocabulary) -> int:
    """Read "the red cup, please", which has no verb."""
    start = 0
    while start < len(words) and words[start] in lexicon.COURTESIES | {PAUSE, STOP, "just", "now"}:
        start += 1
    phrase = read_phrase(words, start, vocabulary)
    if not phrase or not phrase.is_concrete or phrase.count == 0:
        return 0
    if words[start] not in lexicon.DETERMINERS and (phrase.unchecked or not phrase.match):
        return 0  # "wash cups please"
    noun_end = phrase.end
    read_qualifiers(phrase, words, vocabulary)
    trial = Errand("fetch", [phrase])
    end = _read_more(trial, words, phrase.end, vocabulary)
    rest = " ".join((*words[end:], ""))
    is_plea = "please" in words or phrase.to_speaker or "me" in words[noun_end:end]
    is_all = all(w in lexicon.COURTESIES or w in (PAUSE, STOP, "you", "now") for w in words[end:])
    is_statement = not {"is", "are", "was", "were"}.isdisjoint(words[noun_end : noun_end + 1])
    if ((is_plea and is_all) or _PLEA.match(rest) and "if" in rest) and not is_statement:
        errand.intent, errand.wanted, errand.alternatives = "fetch", trial.wanted, trial.alternatives
    return end
