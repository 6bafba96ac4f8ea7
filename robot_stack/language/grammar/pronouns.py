"""What "it", "them" and "one" stand for."""

from robot_stack.language.grammar import lexicon
from robot_stack.language.grammar.modifiers import read_qualifiers
from robot_stack.language.grammar.mood import Cue
from robot_stack.language.grammar.noun_phrases import Phrase, read_phrase
from robot_stack.language.tokeniser import PAUSE, STOP, Words
from robot_stack.language.vocabulary import Vocabulary


def referent(cue: Cue, pronoun: Phrase, words: Words, vocabulary: Vocabulary) -> Phrase | None:
    """What "it" stands for: the last thing spoken of before it, or else the first one after."""
    before = _things(words[: cue.start], 0, vocabulary)
    subjects = [p for p in before if not p.start or words[p.start - 1] not in lexicon.PREPOSITIONS]
    if subjects or before:
        return (subjects or before)[-1]
    if cue.kind == "back":
        return None
    after = _things(words, pronoun.end, vocabulary)
    return next((p for p in after if words[p.start - 1] in (PAUSE, "mean")), None)


def thing_named_later(words: Words, at: int, vocabulary: Vocabulary) -> Phrase | None:
    """The object that a speaker gets to after a pause: "get me, oh I don't know, a banana"."""
    sentence = words[: words.index(STOP, at)] if STOP in words[at:] else words
    for phrase in _things(sentence, at, vocabulary):
        is_subject = not lexicon.AUXILIARIES.isdisjoint(words[phrase.start : phrase.end + 1])
        if phrase.match and words[phrase.start - 1] == PAUSE and not is_subject:
            return phrase
    return None


def _things(words: Words, at: int, vocabulary: Vocabulary) -> list[Phrase]:
    """The things that are spoken of from `at` on, landmarks and places aside."""
    found = []
    while at < len(words):
        begins = words[at] in lexicon.DETERMINERS or words[at] in lexicon.NUMBERS
        begins |= bool(vocabulary.length_at(words, at)) or words[at] in lexicon.COLOURS
        phrase = read_phrase(words, at, vocabulary) if begins else None
        is_thing = phrase and (phrase.match or phrase.head not in lexicon.NOT_THINGS)
        if phrase and is_thing and phrase.head and phrase.head not in lexicon.WORKSPACE:
            read_qualifiers(phrase, words, vocabulary)
            phrase.destination = None
            phrase.count = 1 if phrase.count == 0 else phrase.count  # "I have no cup, get one"
            found.append(phrase)
        at = phrase.end if phrase else at + 1
    return [phrase for phrase in found if phrase.is_concrete] or found
