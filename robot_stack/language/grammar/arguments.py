"""The noun phrase that a cue governs, and whether it is really being asked for."""

import re

from robot_stack.language.grammar import lexicon
from robot_stack.language.grammar.modifiers import read_qualifiers
from robot_stack.language.grammar.mood import Cue
from robot_stack.language.grammar.noun_phrases import Phrase, read_phrase
from robot_stack.language.grammar.pronouns import referent, thing_named_later
from robot_stack.language.grammar.request_patterns import BROUGHT
from robot_stack.language.tokeniser import PAUSE, STOP, Words
from robot_stack.language.vocabulary import Vocabulary

_PARTICLES = lexicon.word_set(
    """me us up over back out down here along please quickly just only also now for to um uh er erm
    like maybe , yourself"""
)
_TAKE_IDIOMS = lexicon.word_set("picture photo photograph note notes shower bath seat turn nap")
_GIVES = lexicon.word_set("bring give hand take get pass offer serve fetch deliver provide supply")
_GOES_BY = lexicon.word_set("pass reach take time")  # "pass the sofa", "take the stairs", "time for bed"
_FIRST_A_PLACE = [(word,) for word in ("from", "off", "of", "in", "on", "at", "inside", "someone", "anyone")]
_ENDS_CLAUSE = (lexicon.CONNECTIVES | {STOP, "then"}) - {"who", "which"}
_AFTER_A_VAGUE_OBJECT = re.compile(r"(?:easy|an? \w+|on|off|from me|all you) ")


def object_of(cue: Cue, words: Words, vocabulary: Vocabulary) -> Phrase | None:
    """The noun phrase that a cue governs, with its qualifiers."""
    if cue.kind == "back":
        phrase = Phrase(cue.end, cue.end)
        read_qualifiers(phrase, words, vocabulary)
        return phrase
    at, is_giving = cue.end, words[cue.start] in _GIVES
    while at < len(words) and words[at] in _PARTICLES and not vocabulary.length_at(words, at):
        if words[at] in ("to", "for") and words[at + 1 : at + 2] not in (("me",), ("us",)):
            # "Deliver to Robin the cup" has an object; "get to the table" and "I need to wash the cup" have none.
            return _displaced(cue, words, at, vocabulary) if is_giving and words[cue.start] != "get" else None
        at += 1
        if words[at - 1 : at + 1] == (PAUSE, "if") and PAUSE in words[at:]:
            at = words.index(PAUSE, at)  # "bring me, if you would, a cup"
    particles, recipient = words[cue.end : at], None
    if words[at : at + 1] in (("him",), ("them",)) and read_phrase(words, at + 1, vocabulary):
        recipient, at = words[at], at + 1
    found = read_phrase(words, at, vocabulary)
    is_put_off = (is_giving and _is_described_person(found, words)) if found else words[at : at + 1] in _FIRST_A_PLACE
    if is_put_off and cue.kind != "move" and (displaced := _displaced(cue, words, at, vocabulary)):
        return displaced
    takes_two = (cue.kind == "order" or is_giving) and not {"me", "us"} & {*particles}
    if found and takes_two and (second := _second_object(words[cue.start], found, words, vocabulary)):
        recipient, found = " ".join(words[at : found.end]), second
    is_bare_verb = cue.kind == "order" or words[cue.end - 1] in ("look", "search", "around")
    if not found and is_bare_verb and all(word in (PAUSE, STOP) for word in words[at:]):
        return Phrase(at, at)  # "the cup is on the shelf, please fetch"
    if not found and words[cue.start] == "i" and words[at : at + 1] in ((), (PAUSE,), (STOP,)) and cue.start > 2:
        return Phrase(at, at) if "is" in words[:2] else None  # "it is the cup I want"
    is_vague = not found or found.head in ("something", "anything")
    if is_vague and cue.kind == "order" and (found or PAUSE in particles):
        found = thing_named_later(words, at, vocabulary) or found
    if found:
        found.destination = recipient and f"to {recipient}"
        found.to_speaker = bool({"me", "us", "here"} & {*particles})
        read_qualifiers(found, words, vocabulary, is_placed=cue.kind == "move")
    return found


def target_of(cue: Cue, phrase: Phrase, words: Words, vocabulary: Vocabulary) -> Phrase | None:
    """The object that is really asked for, or None if the cue turns out to ask for nothing."""
    if cue.kind == "move" and phrase.destination:
        return None  # "put the cup in the sink" asks for no fetch
    shares_noun = phrase.head is None and phrase.is_described and words[phrase.end :][:1] in (("and",), ("or",))
    if shares_noun and (other := read_phrase(words, phrase.end + 1, vocabulary)):
        phrase.borrow_noun(other)  # "the red and the blue cup"
    if phrase.head is None:
        earlier = referent(cue, phrase, words, vocabulary)
        if earlier is None:
            is_vague = cue.kind == "order" and phrase.said[-1:] in (("it",), ("them",), ("one",))
            is_saying = _AFTER_A_VAGUE_OBJECT.match(" ".join((*words[phrase.end :], "")))  # "take it easy"
            return phrase if is_vague and not is_saying else None
        if phrase.said[-1:] == ("one",) and phrase.is_described:
            earlier.colour = earlier.side = earlier.size = None  # "not the red cup, the blue one"
        earlier.absorb(phrase)
        if phrase.said[-1:] == ("one",):
            earlier.count, earlier.definite = 1, phrase.definite
        elif phrase.count != 1:
            earlier.count = phrase.count
        phrase = earlier
    is_idiom = words[cue.start] in ("take", "taking") and phrase.head in _TAKE_IDIOMS
    if phrase.count == 0 or (is_idiom and not phrase.definite):
        return None
    if words[cue.start] == "give" and cue.end == phrase.start and words[phrase.end :][:1] in (("a",), ("an",)):
        return None  # "give the cup a wash"
    said = " ".join(words[: phrase.end + 1])
    if words[cue.start] == "take" and re.search(r"^here , take|from me\b", said):
        return None  # the speaker is handing it over
    if phrase.head in lexicon.MADE_TO_ORDER and cue.intent == "fetch" and not (phrase.match or phrase.definite):
        return None
    if phrase.head in lexicon.NOT_THINGS and (not phrase.match or phrase.match.guessed):
        return None
    is_sent = phrase.to_speaker or phrase.destination
    if phrase.head in lexicon.FURNITURE | lexicon.WORKSPACE and words[cue.start] in _GOES_BY and not is_sent:
        return None
    if cue.kind == "order":
        return None if _is_a_name(phrase, words) else phrase
    # "I want the cup washed" does not ask for the cup.
    after = " ".join(words[phrase.end : phrase.end + 3])
    if cue.intent == "fetch" and re.match(
        rf"(to be )?(?!{BROUGHT})(\w\w+ed\b|gone\b|(on|off|open|shut)( [,.]| please|$))", after
    ):
        return None
    return phrase if phrase.is_concrete or phrase.owner in ("my", "our") else None


def _displaced(cue: Cue, words: Words, at: int, vocabulary: Vocabulary) -> Phrase | None:
    """The object after a place or a recipient: "take from the shelf a cup", "hand the man by the door a cup"."""
    for start in range(at + 2, len(words)):
        before = words[start - 1]
        if before in _ENDS_CLAUSE:
            break
        is_governed = before in lexicon.PREPOSITIONS | lexicon.AUXILIARIES or before.endswith(("ing", "ed"))
        if is_governed or words[start] not in lexicon.DETERMINERS or words[start - 2] in ("who", "that", "which"):
            continue
        phrase = read_phrase(words, start, vocabulary)
        if phrase and phrase.is_concrete and lexicon.AUXILIARIES.isdisjoint(words[phrase.end : phrase.end + 1]):
            between = " ".join(word for word in words[at:start] if word != PAUSE)
            if words[at] in lexicon.PREPOSITIONS - {"to", "for"}:
                phrase.place = None if words[start - 1] in lexicon.WORKSPACE else between
            elif cue.intent == "fetch":
                phrase.destination = between if words[at] in ("to", "for") else f"to {between}"
            read_qualifiers(phrase, words, vocabulary)
            return phrase
    return None


def _second_object(verb: str, first: Phrase, words: Words, vocabulary: Vocabulary) -> Phrase | None:
    """The cup of "give Robin a cup" and of "provide Robin with a cup"."""
    start = first.end + (verb in ("provide", "supply") and words[first.end : first.end + 1] == ("with",))
    second = None if first.is_concrete else read_phrase(words, start, vocabulary)
    return second if second and second.is_concrete and words[start] in lexicon.DETERMINERS else None


def _is_described_person(phrase: Phrase, words: Words) -> bool:
    """True for "the man by the door" and "Robin, who is outside"."""
    is_person = not lexicon.PERSONS.isdisjoint(words[phrase.start : phrase.end + 1])
    return not phrase.is_concrete and (is_person or "who" in words[phrase.end : phrase.end + 2])


def _is_a_name(phrase: Phrase, words: Words) -> bool:
    """Whether a bare, unknown word is someone's name: "take Robin to the door", "find Robin and follow her"."""
    is_bare = phrase.head == words[phrase.start] and not phrase.is_concrete
    return is_bare and (bool(phrase.destination) or not {"him", "her", "his", "he", "she"}.isdisjoint(words))
