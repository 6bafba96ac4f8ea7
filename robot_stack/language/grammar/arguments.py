"""A verb's arguments: the noun phrase that a cue governs, and the antecedent if that is a pronoun."""

import re

from robot_stack.language.grammar import lexicon
from robot_stack.language.grammar.everyday_words import describes_a_place
from robot_stack.language.grammar.modifiers import read_modifiers
from robot_stack.language.grammar.mood import Cue
from robot_stack.language.grammar.noun_phrases import borrow_noun, is_concrete, read_phrase
from robot_stack.language.grammar.request_patterns import BROUGHT
from robot_stack.language.parser import NounPhrase
from robot_stack.language.request import Exclusion
from robot_stack.language.tokeniser import PAUSE, PUNCTUATION, STOP, Words, word_at
from robot_stack.language.vocabulary import Vocabulary

_PARTICLES = lexicon.word_set(
    """me us up over back out down here along please quickly just only also now for to um uh er erm
    like maybe , yourself"""
)
_TAKE_IDIOMS = lexicon.word_set("picture photo photograph note notes shower bath seat turn nap")
_GIVES = lexicon.word_set("bring give hand take get pass offer serve fetch deliver provide supply")
_GOES_BY = lexicon.word_set("pass reach take time")  # "pass the sofa", "take the stairs", "time for bed"
_LOCATIVES = lexicon.word_set("from off of in on at inside someone anyone")  # "take from the shelf a cup"
_ENDS_CLAUSE = (lexicon.CONNECTIVES | {STOP, "then"}) - {"who", "which"}
_AFTER_A_VAGUE_OBJECT = re.compile(r"(?:easy|an? \w+|on|off|from me|all you) ")
_ENDS_A_FRAGMENT = PUNCTUATION | lexicon.word_set("please if i and but not or nor") | {""}
_HANDING_OVER = re.compile(r"^here , take|from me\b")
# "I want the cup washed" does not ask for the cup.
_RESULT_STATE = re.compile(rf"(to be )?(?!{BROUGHT})(\w\w+ed\b|gone\b|(on|off|open|shut)( [,.]| please|$))")


def object_of(cue: Cue, words: Words, vocabulary: Vocabulary) -> NounPhrase | None:
    """The noun phrase that a cue governs, with its modifiers. It is empty where the object is only implied."""
    if cue.kind == "back":
        phrase = NounPhrase(cue.end, cue.end)
        read_modifiers(phrase, words, vocabulary)
        return phrase
    verb = words[cue.start]
    at = _after_particles(words, cue.end, vocabulary)
    if word_at(words, at) in ("to", "for") and not vocabulary.length_at(words, at):
        # "Deliver to Robin the cup" has an object; "get to the table" and "I need to wash the cup" have none.
        return _displaced(cue, words, at, vocabulary) if verb in _GIVES and verb != "get" else None
    particles = {index: words[index] for index in range(cue.end, at)}
    recipient = None
    if word_at(words, at) in ("him", "them") and read_phrase(words, at + 1, vocabulary):
        recipient, at = words[at], at + 1
    found = read_phrase(words, at, vocabulary)
    is_displaced = verb in _GIVES and _is_described_person(found, words) if found else word_at(words, at) in _LOCATIVES
    if is_displaced and cue.kind != "move" and (displaced := _displaced(cue, words, at, vocabulary)):
        return displaced
    is_ditransitive = (cue.kind == "order" or verb in _GIVES) and {"me", "us"}.isdisjoint(particles.values())
    if found and is_ditransitive and (second := _second_object(verb, found, words, vocabulary)):
        recipient, found = " ".join(words[at : found.end]), second
    if not found and _has_implied_object(cue, words, at):
        return NounPhrase(at, at, parsed=set(particles))
    is_vague = found.head in ("something", "anything") if found else PAUSE in particles.values()
    if is_vague and cue.kind == "order":
        found = _thing_named_later(words, at, vocabulary) or found
    if found:
        if verb == "take" and word_at(words, found.end) == "back" and word_at(words, found.end + 1) != "to":
            found.unexplained.append("back")  # to where it came from
        found.destination = recipient and f"to {recipient}"
        found.to_speaker = not {"me", "us", "here"}.isdisjoint(particles.values())
        found.parsed.update(index for index, word in particles.items() if word in _PARTICLES and word != "yourself")
        read_modifiers(found, words, vocabulary, is_placed=cue.kind == "move")
    return found


def target_of(cue: Cue, phrase: NounPhrase, words: Words, vocabulary: Vocabulary) -> NounPhrase | None:
    """The object that is really asked for, or None if the cue turns out to ask for nothing."""
    if cue.kind == "move" and phrase.destination:
        return None  # "put the cup in the sink" asks for no fetch
    shares_noun = phrase.head is None and phrase.is_described and word_at(words, phrase.end) in ("and", "or")
    if shares_noun and (other := read_phrase(words, phrase.end + 1, vocabulary)):
        borrow_noun(phrase, other)  # "the red and the blue cup"
    if phrase.head is None:
        antecedent = _antecedent(cue, phrase, words, vocabulary)
        if antecedent is None:
            is_object = phrase.is_described or phrase.said[-1:] in (("it",), ("them",), ("one",))
            is_saying = _AFTER_A_VAGUE_OBJECT.match(" ".join((*words[phrase.end :], "")))  # "take it easy"
            return phrase if cue.kind == "order" and is_object and not is_saying else None
        phrase = _resolved(phrase, antecedent)
    if phrase.count == 0 or _is_idiom(cue, phrase, words):
        return None
    if cue.kind == "order":
        return None if _is_a_name(phrase, words) else phrase
    if cue.intent == "fetch" and _RESULT_STATE.match(" ".join(words[phrase.end : phrase.end + 3])):
        return None
    return phrase if is_concrete(phrase) or phrase.owner in ("my", "our") else None


def read_fragment(words: Words, start: int, vocabulary: Vocabulary) -> NounPhrase | None:
    """A phrase with no verb that names or describes an object: "a bottle", "the red one", "blue", "on the left"."""
    phrase = read_phrase(words, start, vocabulary)
    if phrase is None or (words[start] in lexicon.SIDES and word_at(words, phrase.end) in ("of", "to", "from")):
        phrase = NounPhrase(start, start)
        if word_at(words, start) in PUNCTUATION:
            return None
        read_modifiers(phrase, words, vocabulary)
        return phrase if phrase.is_described or phrase.landmark or phrase.place else None
    following = word_at(words, phrase.end)
    if following in lexicon.PREDICATES and words[phrase.end : phrase.end + 2] != ("will", "do"):
        return None  # "the bottle is empty"
    has_determiner = words[start] in lexicon.DETERMINERS or words[start] in lexicon.NUMBERS
    is_pronoun = phrase.said[-1:] in (("one",), ("ones",))
    if phrase.head is None:
        is_object = phrase.is_described or phrase.is_counted or is_pronoun
    elif has_determiner:
        is_object = phrase.head not in lexicon.NOT_THINGS and (is_concrete(phrase) or words[start] != "any")
    else:
        is_object = bool(phrase.match) and following not in lexicon.OBJECT_BEGINS  # not the verb of "water the plant"
    if not is_object or phrase.count == 0:
        return None
    read_modifiers(phrase, words, vocabulary)
    is_bare_adjective = phrase.head is None and not (has_determiner or is_pronoun)
    if is_bare_adjective and word_at(words, phrase.end) not in _ENDS_A_FRAGMENT:
        return None  # "big thanks"
    return phrase


def _after_particles(words: Words, at: int, vocabulary: Vocabulary) -> int:
    """The index after the "me up" of "pick me up a cup"."""
    while word_at(words, at) in _PARTICLES and not vocabulary.length_at(words, at):
        if words[at] in ("to", "for") and word_at(words, at + 1) not in ("me", "us"):
            break
        at += 1
        if words[at - 1 : at + 1] == (PAUSE, "if") and PAUSE in words[at:]:
            at = words.index(PAUSE, at)  # "bring me, if you would, a cup"
    return at


def _has_implied_object(cue: Cue, words: Words, at: int) -> bool:
    """True for "the cup is on the shelf, please fetch" and "it is the cup I want"."""
    is_bare_verb = cue.kind == "order" or words[cue.end - 1] in ("look", "search", "around")
    if is_bare_verb and PUNCTUATION.issuperset(words[at:]):
        return True
    is_cleft = "is" in words[:2] and words[cue.start] == "i" and cue.start > 2
    return is_cleft and PUNCTUATION.issuperset(words[at : at + 1])


def _resolved(pronoun: NounPhrase, antecedent: NounPhrase) -> NounPhrase:
    """The antecedent, with what the pronoun's own phrase says."""
    is_one = pronoun.said[-1:] == ("one",)
    if pronoun.is_another and antecedent.is_described:
        antecedent.excluded.append(Exclusion(antecedent.colour, antecedent.side, antecedent.size))
    if pronoun.is_another or (is_one and pronoun.is_described):
        antecedent.colour = antecedent.side = antecedent.size = None  # "not the red cup, the blue one"
    elif is_one and antecedent.is_described and antecedent.definite:
        antecedent.unexplained.append("one")  # after "I dropped the red cup", need it be red?
    antecedent.merge(pronoun)
    if is_one or pronoun.is_another:
        antecedent.count, antecedent.definite = 1, pronoun.definite
    elif pronoun.count != 1:
        antecedent.count = pronoun.count
    return antecedent


def _is_idiom(cue: Cue, phrase: NounPhrase, words: Words) -> bool:
    """Whether the verb has another sense with this object: "take a seat", "give the cup a wash", "pass the sofa"."""
    verb = words[cue.start]
    if verb in ("take", "taking") and phrase.head in _TAKE_IDIOMS and not phrase.definite:
        return True
    if verb == "give" and cue.end == phrase.start and word_at(words, phrase.end) in ("a", "an"):
        return True
    if verb == "take" and _HANDING_OVER.search(" ".join(words[: phrase.end + 1])):
        return True
    if phrase.head in lexicon.NOT_THINGS and (not phrase.match or phrase.match.guessed):
        return True
    is_sent = phrase.to_speaker or phrase.destination
    return phrase.head in lexicon.FURNITURE | lexicon.WORKSPACE and verb in _GOES_BY and not is_sent


def _displaced(cue: Cue, words: Words, at: int, vocabulary: Vocabulary) -> NounPhrase | None:
    """The object after a place or a recipient: "take from the shelf a cup", "hand the man by the door a cup"."""
    for start in range(at + 2, len(words)):
        before = words[start - 1]
        if before in _ENDS_CLAUSE:
            break
        is_governed = before in lexicon.PREPOSITIONS | lexicon.AUXILIARIES or before.endswith(("ing", "ed"))
        if is_governed or words[start] not in lexicon.DETERMINERS or words[start - 2] in ("who", "that", "which"):
            continue
        phrase = read_phrase(words, start, vocabulary)
        if phrase and is_concrete(phrase) and lexicon.AUXILIARIES.isdisjoint(words[phrase.end : phrase.end + 1]):
            between = " ".join(word for word in words[at:start] if word != PAUSE)
            phrase.parsed.update(range(cue.end, start))
            if not all(describes_a_place(word) or word in _PARTICLES for word in words[at:start]):
                phrase.unexplained.append(between)
            if words[at] in lexicon.PREPOSITIONS - {"to", "for"}:
                phrase.place = None if words[start - 1] in lexicon.WORKSPACE else between
            elif cue.intent == "fetch":
                phrase.destination = between if words[at] in ("to", "for") else f"to {between}"
            read_modifiers(phrase, words, vocabulary)
            return phrase
    return None


def _second_object(verb: str, first: NounPhrase, words: Words, vocabulary: Vocabulary) -> NounPhrase | None:
    """The cup of "give Robin a cup" and of "provide Robin with a cup"."""
    start = first.end + (verb in ("provide", "supply") and words[first.end : first.end + 1] == ("with",))
    second = None if is_concrete(first) else read_phrase(words, start, vocabulary)
    return second if second and is_concrete(second) and words[start] in lexicon.DETERMINERS else None


def _is_described_person(phrase: NounPhrase, words: Words) -> bool:
    """True for "the man by the door" and "Robin, who is outside"."""
    is_person = not lexicon.PERSONS.isdisjoint(words[phrase.start : phrase.end + 1])
    return not is_concrete(phrase) and (is_person or "who" in words[phrase.end : phrase.end + 2])


def _is_a_name(phrase: NounPhrase, words: Words) -> bool:
    """Whether a bare, unknown word is someone's name: "take Robin to the door", "find Robin and follow her"."""
    is_bare = phrase.head == words[phrase.start] and not is_concrete(phrase)
    return is_bare and (bool(phrase.destination) or not {"him", "her", "his", "he", "she"}.isdisjoint(words))


def _antecedent(cue: Cue, pronoun: NounPhrase, words: Words, vocabulary: Vocabulary) -> NounPhrase | None:
    """What "it" stands for: the last thing spoken of before it, or else the first one after."""
    before = _things_mentioned(words[: cue.start], 0, vocabulary)
    subjects = [p for p in before if not p.start or words[p.start - 1] not in lexicon.PREPOSITIONS]
    if candidates := subjects or before:
        *earlier, last = candidates
        if earlier and words[earlier[-1].end : last.start] in (("and",), ("or",)):
            last.unexplained.append(" ".join(words[earlier[-1].start : last.start]))  # "them" may be both
        return last
    if cue.kind == "back" or pronoun.is_described:
        return None
    after = _things_mentioned(words, pronoun.end, vocabulary)
    return next((p for p in after if words[p.start - 1] in (PAUSE, "mean")), None)


def _thing_named_later(words: Words, at: int, vocabulary: Vocabulary) -> NounPhrase | None:
    """The object that a speaker gets to after a pause: "get me, oh I don't know, a banana"."""
    sentence = words[: words.index(STOP, at)] if STOP in words[at:] else words
    for phrase in _things_mentioned(sentence, at, vocabulary):
        is_subject = not lexicon.AUXILIARIES.isdisjoint(words[phrase.start : phrase.end + 1])
        if phrase.match and words[phrase.start - 1] == PAUSE and not is_subject:
            return phrase
    return None


def _things_mentioned(words: Words, at: int, vocabulary: Vocabulary) -> list[NounPhrase]:
    """The things that are spoken of from `at` on, landmarks and places aside."""
    found = []
    while at < len(words):
        begins = words[at] in lexicon.DETERMINERS or words[at] in lexicon.NUMBERS
        begins |= bool(vocabulary.length_at(words, at)) or words[at] in lexicon.COLOURS
        phrase = read_phrase(words, at, vocabulary) if begins else None
        is_thing = phrase and (phrase.match or phrase.head not in lexicon.NOT_THINGS)
        if phrase and is_thing and phrase.head and phrase.head not in lexicon.WORKSPACE:
            read_modifiers(phrase, words, vocabulary)
            phrase.destination = None
            phrase.count = 1 if phrase.count == 0 else phrase.count  # "I have no cup, get one"
            found.append(phrase)
        at = phrase.end if phrase else at + 1
    return [phrase for phrase in found if is_concrete(phrase)] or found
