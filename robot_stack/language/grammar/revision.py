"""How a later phrase changes an object that was asked for: it adds to it, corrects it or rules some out."""

from robot_stack.language.grammar.noun_phrases import borrow_noun
from robot_stack.language.parser import ATTRIBUTES, NounPhrase
from robot_stack.language.request import Exclusion
from robot_stack.language.tokeniser import Words, join_words
from robot_stack.language.vocabulary import Vocabulary

_SLOTS = (*ATTRIBUTES, "landmark")


def is_same_kind(one: NounPhrase, other: NounPhrase) -> bool:
    """Whether two phrases have the same name or, where it is unknown, the same head noun."""
    if one.match and other.match:
        return one.match.name == other.match.name
    return one.head == other.head


def refine(wanted: NounPhrase, more: NounPhrase) -> bool:
    """Add a follow-up, such as "the blue one", to `wanted`. False if it may instead point to some other object."""
    wanted.merge(more)
    if more.is_counted:
        wanted.count, wanted.is_counted = more.count, True
    if more.match and more.match.guessed:
        wanted.said, wanted.match = more.said, more.match
    says_which = more.is_described or more.landmark or more.place
    only_points = more.definite and more.said == ("one",) and not says_which  # "that one"
    return not (only_points or more.is_another)


def revise(old: NounPhrase, new: NounPhrase, has_determiner: bool) -> bool:
    """Complete a correction from what it corrects: after "two big red cups", "no, blue" is two big blue cups.

    Returns:
        False if it is not clear how much of the old description still holds.
    """
    new.parsed |= old.parsed
    new.destination = new.destination or old.destination
    is_other_object = new.head is not None and old.head is not None and not is_same_kind(old, new)
    if is_other_object and (has_determiner or new.is_counted):
        return True
    said_before = {slot for slot in _SLOTS if getattr(old, slot)}
    said_now = {slot for slot in _SLOTS if getattr(new, slot)}
    if new.head is None:
        borrow_noun(new, old)
    if not has_determiner and not new.is_counted:
        new.definite, new.count = old.definite, old.count
    for slot in said_before - said_now:
        setattr(new, slot, getattr(old, slot))
    new.unchecked += old.unchecked
    new.unexplained += old.unexplained
    if is_other_object or new.is_counted or said_before & said_now:
        return True
    return bool(said_now) and not said_before


def exclude(wanted: NounPhrase, rejected: NounPhrase, words: Words, vocabulary: Vocabulary) -> bool:
    """Note in `wanted` that `rejected` must not be brought. False if that leaves nothing of it."""
    said = join_words(("not", *words[rejected.start : rejected.end]))
    is_narrowed = bool(rejected.is_described or rejected.landmark or rejected.unchecked or rejected.place)
    if rejected.head is not None and not is_same_kind(wanted, rejected):
        if not (wanted.match and rejected.match) or rejected.match.guessed:
            wanted.unexplained.append(said)  # "not the pepsi" may well be one of the cans
            return True
        if rejected.match.name in vocabulary.fitting(wanted.match.name):
            wanted.unchecked.append(said)  # "a can, but not the coke can"
            return True
        if not is_narrowed or wanted.match.name not in vocabulary.fitting(rejected.match.name):
            return True
    pairs = [(getattr(wanted, attribute), getattr(rejected, attribute)) for attribute in ATTRIBUTES]
    if any(mine and theirs and mine != theirs for mine, theirs in pairs):
        return True  # "the blue cup, not the red one"
    only_points = rejected.head is None and rejected.said[-1:] in (("one",), ("ones",)) and not is_narrowed
    is_range = rejected.count != 1 and (rejected.side or rejected.size)  # where do "the left ones" end?
    if rejected.landmark or rejected.unchecked or rejected.place or only_points or is_range:
        wanted.unchecked.append(said)
        return True
    if all(theirs in (None, mine) for mine, theirs in pairs):
        return False
    wanted.excluded.append(Exclusion(rejected.colour, rejected.side, rejected.size))
    return True
