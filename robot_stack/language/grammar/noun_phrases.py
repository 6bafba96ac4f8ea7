"""Noun phrases: "two of the big red cups", "a can of coke", "the left one"."""

from robot_stack.language.grammar import lexicon
from robot_stack.language.grammar.lexicon import is_thing
from robot_stack.language.parser import NounPhrase
from robot_stack.language.tokeniser import PAUSE, POSSESSIVE, Words, join_words, singulars, word_at
from robot_stack.language.vocabulary import NameMatch, Vocabulary

MAX_COUNT_DIGITS = 3  # a longer number is part of a name
_ATTRIBUTE_WORDS = {"colour": lexicon.COLOURS, "side": lexicon.SIDES, "size": lexicon.SIZES}
_ADJECTIVES = (
    frozenset([*lexicon.COLOURS, *lexicon.SIDES, *lexicon.SIZES, "first", "last", "very", "next"])
    | lexicon.IDLE_ADJECTIVES
    | lexicon.VAGUE_ADJECTIVES
)


def is_concrete(phrase: NounPhrase) -> bool:
    """Whether a phrase names something that could stand on a table."""
    return bool(phrase.match or (phrase.head and is_thing(phrase.head)))


def borrow_noun(phrase: NounPhrase, other: NounPhrase) -> None:
    """Resolve one-anaphora: make "the red one" a thing of the same name as `other`."""
    phrase.head, phrase.match = other.head, other.match
    phrase.said = tuple(word for word in phrase.said if word not in lexicon.PRONOUNS) + other.said[-1:]


def read_phrase(words: Words, start: int, vocabulary: Vocabulary) -> NounPhrase | None:
    """The noun phrase that begins at `start`. Its head is None for "it" or "the red one"."""
    phrase = NounPhrase(start, start)
    number = _read_determiners(phrase, words, vocabulary)
    first = phrase.end
    body = _read_body(phrase, words, vocabulary)
    following = word_at(words, phrase.end)
    ends_in_pronoun = following in ("one", "ones") and not is_thing(body[-1]) if body else following in lexicon.PRONOUNS
    if ends_in_pronoun:
        phrase.end += 1
        modifiers = body
    elif _ADJECTIVES.issuperset(body) and not vocabulary.match(body):
        modifiers = body
    else:
        modifiers = _resolve_name(phrase, body, words, vocabulary)
    if phrase.end == start:
        return None
    phrase.said = words[first : phrase.end]
    phrase.parsed.update(range(start, phrase.end))
    if phrase.owner in ("his", "her", "their") and phrase.match:
        phrase.unexplained.append(phrase.owner)
    phrase.is_another = not {"another", "more"}.isdisjoint(words[start:first])
    for word in modifiers:
        _read_adjective(phrase, word)
    if number is not None:
        phrase.count, phrase.is_counted = number, True
    elif (phrase.match and phrase.match.plural) or phrase.said[-1:] == ("ones",):
        phrase.count = None if phrase.definite or phrase.count is None else 2
        if "any" in words[start:first]:
            phrase.count = 1
    return phrase


def _read_adjective(phrase: NounPhrase, word: str) -> None:
    """Take `word` as a colour, side or size; failing that, as something that the robot cannot check."""
    for attribute, meanings in _ATTRIBUTE_WORDS.items():
        if word in meanings:
            phrase.set_attribute(attribute, meanings[word])
            return
    if word in lexicon.VAGUE_ADJECTIVES:
        phrase.unexplained.append(word)
    elif word not in lexicon.IDLE_ADJECTIVES and word != "very":
        phrase.unchecked.append(word)


def _read_determiners(phrase: NounPhrase, words: Words, vocabulary: Vocabulary) -> int | None:
    """Read "two of the" or "all my", and give the number that was said."""
    number, is_part = None, False
    while word := word_at(words, phrase.end):
        after = word_at(words, phrase.end + 1)
        is_article = word in lexicon.DETERMINERS
        if not is_article and vocabulary.length_at(words, phrase.end):
            break
        if word == "of" and phrase.end > phrase.start:
            is_part = phrase.count is not None and "both" not in words[phrase.start : phrase.end]
            number = number or (1 if is_part else None)
        elif word in lexicon.OWNERS:
            phrase.owner, phrase.definite = word, not is_part
        elif word in lexicon.DEFINITE:
            phrase.definite = not is_part
        elif word in lexicon.EVERY:
            phrase.count = None
        elif word == "no":
            number = 0
        elif word == "one" and (phrase.definite or not _continues(after)):
            break
        elif word in lexicon.NUMBERS or (word.isdecimal() and len(word) <= MAX_COUNT_DIGITS):
            if number and "of" not in words[phrase.start : phrase.end]:
                phrase.unchecked.append(" ".join(words[phrase.start : phrase.end + 1]))  # "twenty five"
            if not is_part:  # "one of the two cups" is one
                number = lexicon.NUMBERS[word] if word in lexicon.NUMBERS else int(word)
        elif not is_article:
            break
        phrase.end += 1
        if word in lexicon.DEFINITE | lexicon.OWNERS and after in lexicon.DETERMINERS:
            break  # "give her the cup"
    return number


def _continues(word: str) -> bool:
    """Whether `word` can carry a noun phrase on."""
    return word in ("of", "more") or (bool(word) and word not in lexicon.FUNCTION_WORDS)


def _read_body(phrase: NounPhrase, words: Words, vocabulary: Vocabulary) -> Words:
    """Read adjectives and nouns up to the first word that cannot belong to the phrase."""
    body: list[str] = []
    has_noun = False
    while word := word_at(words, phrase.end):
        after = word_at(words, phrase.end + 1)
        length = vocabulary.length_at(words, phrase.end)
        if word in (PAUSE, "and") and body and not has_noun and after in _ADJECTIVES:
            phrase.end += 1  # "the big, red and white cup"
            continue
        if length < 2 and _ends_phrase(word, after, has_noun, bool(length), phrase):
            break
        taken = words[phrase.end : phrase.end + max(length, 1)]
        body += taken
        has_noun = taken[-1] not in _ADJECTIVES and taken[-1] != POSSESSIVE
        has_noun |= bool(length) and after not in _ADJECTIVES and word not in _ADJECTIVES
        phrase.end += len(taken)
    return tuple(body)


def _ends_phrase(word: str, after: str, has_noun: bool, is_name: bool, phrase: NounPhrase) -> bool:
    if not has_noun:
        is_adjective = word in _ADJECTIVES and phrase.end > phrase.start
        is_person = word in lexicon.PERSONS and phrase.end > phrase.start  # "the man", but not "hey man"
        return word in lexicon.FUNCTION_WORDS and not (is_adjective or is_name or is_person)
    if word in lexicon.FUNCTION_WORDS or word in lexicon.AFTER_NOUN:
        return True
    if is_name or is_thing(word) or word == POSSESSIVE:
        return False
    is_verb = after in lexicon.OBJECT_BEGINS - {"that", "over"}  # "find the cup bring it here"
    return is_verb or (word.endswith(("ly", "ed")) and not _continues(after))


def _resolve_name(phrase: NounPhrase, body: Words, words: Words, vocabulary: Vocabulary) -> Words:
    """Settle the phrase's head and name, and give the words that only modify it."""
    phrase.head = body[-1]
    owned = (phrase.owner, *body) if phrase.owner else body
    match = vocabulary.match(owned)
    if word_at(words, phrase.end) == "of" and (content := read_phrase(words, phrase.end + 1, vocabulary)):
        match = _with_content(phrase, match, owned, content, vocabulary)
    elif not match and _is_container(body[-1]) and (inner := vocabulary.match(owned[:-1])):
        match = inner if not _is_container(owned[-2]) else None  # "the milk carton"
    if not match and _is_stray(body[-1]) and phrase.head == body[-1] and (match := vocabulary.match(owned[:-1])):
        phrase.unchecked.append(body[-1])
    if not match:
        return tuple(word for word in body[:-1] if word in _ADJECTIVES)
    if phrase.owner not in match.rest:
        phrase.owner = None
    rest = tuple(word for word in match.rest if word != phrase.owner)
    # "The coke can" is the coke, where that was taught as a kind of can.
    kind = vocabulary.match(rest)
    if kind and kind.name != match.name and kind.name in vocabulary.fitting(match.name):
        match, rest = kind._replace(plural=match.plural, guessed=kind.guessed or match.guessed), kind.rest
    phrase.match = match
    nouns = (body[-1], *singulars(body[-1]), match.name)
    if rest and any((rest[-1], noun) in lexicon.PLAIN_COMPOUNDS for noun in nouns):
        rest = rest[:-1]
    return tuple(join_words(rest).split())


def _with_content(
    phrase: NounPhrase, match: NameMatch | None, body: Words, content: NounPhrase, vocabulary: Vocabulary
) -> NameMatch | None:
    """Read "a can of coke" as "a coke can", and "a pack of gum" as gum."""
    phrase.end = content.end
    if content.head is None:
        if content.said not in (("mine",), ("colour",), ("color",), ("size",)):
            phrase.unexplained.append(join_words(("of", *content.said)))
        return match
    turned = vocabulary.match((*body[:-1], *content.said, body[-1]))
    if turned and match and turned.name == match.name:
        if content.match and content.match.name in vocabulary.fitting(match.name):
            return content.match._replace(rest=match.rest + content.match.rest, plural=match.plural)
        phrase.unchecked.append(" ".join(("of", *content.said)))
        return match
    if turned or not _is_container(body[-1]):
        return turned
    phrase.head = content.head
    if content.match is None:
        return None
    is_two = body[-1] == "pair" and content.match.plural
    return content.match._replace(rest=body[:-1] + content.match.rest, plural=is_two or bool(singulars(body[-1])))


def _is_stray(word: str) -> bool:
    """Whether a word after a name is unlikely to be the end of a compound, as in "cup holder"."""
    return not (is_thing(word) or word in lexicon.PARTS or word.endswith(("er", "or", "s")))


def _is_container(word: str) -> bool:
    return not lexicon.CONTAINERS.isdisjoint((word, *singulars(word)))
