"""From a sentence to a `Request`, with the reason if the robot should not act on it."""

from dataclasses import replace

from robot_stack.errors import InputError
from robot_stack.language.grammar.discourse import read_errand
from robot_stack.language.grammar.noun_phrases import Phrase
from robot_stack.language.request import Intent, Request
from robot_stack.language.tokeniser import POSSESSIVE, Words, listed, split_words
from robot_stack.language.vocabulary import Vocabulary

MAX_CHARACTERS = 1000
MAX_NAMES_LISTED = 20
UNCLEAR = "[unclear: {} / {}]"  # the transcript of a request that could as well be something else


def understand(text: str, vocabulary: Vocabulary) -> Request:
    """Work out what `text` asks for.

    Raises:
        InputError: if the text is empty, or longer than MAX_CHARACTERS.
    """
    if text.startswith(UNCLEAR.partition("{")[0]):
        return Request(text, reason="I am not sure what you said. Say it again.")
    errand = read_errand(command_words(text), vocabulary)
    if not errand.wanted:
        advice = 'That does not ask for an object. Try "find a cup" or "bring me the red can".'
        return Request(text, reason=errand.obstacle or advice)
    first, *also = (_request(text, errand.intent, p, vocabulary) for p in errand.wanted)
    for other in (_request(text, errand.intent, p, vocabulary) for p in errand.alternatives):
        if first.reason and not other.reason:
            first = other
        elif not other.reason and qualities(other) == qualities(first):
            first = replace(first, names=tuple(dict.fromkeys(first.names + other.names)))
    parts = (first, *also)
    return replace(
        first,
        also=tuple(also),
        destination=next((part.destination for part in parts if part.destination), None),
        reason=next((part.reason for part in parts if part.reason), errand.obstacle),
    )


def understand_heard(text: str, vocabulary: Vocabulary) -> Request:
    """The same for a transcript, which is empty, and no error, when nobody spoke."""
    return understand(text, vocabulary) if text.strip() else Request("", reason="I heard no speech.")


def command_words(text: str) -> Words:
    """The words of a command that is neither empty nor too long."""
    if not text.strip():
        raise InputError('The command is empty. Try "find a cup".')
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The command has {len(text)} characters, and the limit is {MAX_CHARACTERS}. Give one request at a time."
        )
    return split_words(text)


def qualities(request: Request) -> tuple[object, ...]:
    """What says which one is meant, and how many."""
    return request.colour, request.side, request.size, request.count, request.landmark


def _request(text: str, intent: Intent, phrase: Phrase, vocabulary: Vocabulary) -> Request:
    known = phrase.match.name if phrase.match else None
    said = " ".join(phrase.said).replace(f" {POSSESSIVE}", POSSESSIVE)
    if known and known.casefold().endswith(f" {said}") and not phrase.owner:
        said = known.casefold() if phrase.definite else said  # "my mug" keeps its "my"
    request = Request(
        text,
        intent,
        object=said if phrase.head else None,
        known=known,
        names=vocabulary.fitting(known) if known else (),
        definite=phrase.definite,
        colour=phrase.colour,
        side=phrase.side,
        size=phrase.size,
        count=phrase.count,
        landmark=phrase.landmark,
        place=phrase.place,
        destination=phrase.destination,
        unchecked=tuple(dict.fromkeys(phrase.unchecked)),
        caveat=" ".join(_caveats(phrase)) or None,
    )
    return replace(request, reason=_reason(request, vocabulary))


def _caveats(phrase: Phrase) -> list[str]:
    if not phrase.match:
        return []
    caveats = []
    if phrase.match.guessed:
        caveats.append(f'I take "{" ".join(phrase.said)}" to mean "{phrase.match.name}".')
    if phrase.owner:
        caveats.append(f'I cannot tell whose it is, so I look for "the {phrase.match.name}".')
    if phrase.place:
        caveats.append(f'I cannot look "{phrase.place}", only on my table.')
    return caveats


def _reason(request: Request, vocabulary: Vocabulary) -> str | None:
    if request.object is None:
        return 'I cannot tell which object you mean. Name it, as in "bring me the cup".'
    if request.known is None:
        names = sorted(vocabulary.names)
        more = ", ..." if len(names) > MAX_NAMES_LISTED else ""
        return (
            f'No object is called "{request.object}". '
            f"Known: {', '.join(names[:MAX_NAMES_LISTED]) or 'none'}{more}. "
            "Add one with: robot-stack teach NAME --photos DIR"
        )
    if request.unchecked:
        qualifiers = listed([f'"{words}"' for words in request.unchecked])
        meant = [m.name for words in request.unchecked if (m := vocabulary.match(split_words(words)))]
        if meant and meant[0] != request.known:
            return f'I cannot check {qualifiers}. If you mean "{meant[0]}", ask for it by that name.'
        return (
            f"I cannot check {qualifiers}, and might bring the wrong {request.known}. Ask by "
            "colour, side or size, or teach me that one: robot-stack teach NAME --specific "
            "--photos DIR"
        )
    if request.destination:
        return (
            f'I cannot take it "{request.destination}": I only bring things to my tray. '
            f'Say "bring me the {request.object}" for that.'
        )
    return None
