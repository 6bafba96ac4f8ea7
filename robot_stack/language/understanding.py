"""From a sentence to a `Request`: act, ask for a yes, or refuse with the reason."""

from dataclasses import replace

from robot_stack.errors import InputError
from robot_stack.language.grammar.discourse import GrammarParser
from robot_stack.language.parser import NounPhrase, ParsedCommand, Parser
from robot_stack.language.request import Intent, Request
from robot_stack.language.tokeniser import join_words, listed, split_words
from robot_stack.language.vocabulary import Vocabulary

MAX_CHARACTERS = 1000
MAX_NAMES_LISTED = 20
_UNCLEAR = "[unclear: "


def understand(text: str, vocabulary: Vocabulary, parser: Parser | None = None) -> Request:
    """Work out what `text` asks for. The request may be acted on only if every word is accounted for.

    Args:
        text: a command, typed or transcribed.
        vocabulary: the names of the objects.
        parser: by default, the built-in grammar.

    Raises:
        InputError: if the text is empty, or longer than MAX_CHARACTERS.
    """
    check_command(text)
    likeliest, *rivals = readings_of(text)
    vocabulary = vocabulary.as_spelled_in(likeliest)
    command = (parser or GrammarParser()).parse(likeliest, vocabulary)
    if not command.wanted:
        advice = 'That does not ask for an object. Try "find a cup" or "bring me the red can".'
        return Request(text, reason=command.obstacle or advice)
    request = _whole_request(text, command, vocabulary)
    if request.reason:
        return request
    doubts = _doubts(command)
    if rivals:
        doubts.append("I am not sure that I heard you right.")
    if not doubts:
        return request
    doubt, wanted = " ".join(doubts), request.paraphrase()
    return replace(
        request, reason=f"{doubt} Without a yes, I do not bring {wanted}.", question=f"{doubt} Shall I bring {wanted}?"
    )


def understand_heard(text: str, vocabulary: Vocabulary) -> Request:
    """The same for a transcript, which is empty, and no error, when nobody spoke."""
    return understand(text, vocabulary) if text.strip() else Request("", reason="I heard no speech.")


def unclear_transcript(likeliest: str, rival: str) -> str:
    """The transcript of speech that may have been either of two things. `understand` asks before acting on it."""
    room = (MAX_CHARACTERS - len(_UNCLEAR) - len(" / ]")) // 2
    return f"{_UNCLEAR}{likeliest[:room]} / {rival[:room]}]"


def readings_of(text: str) -> list[str]:
    """The two readings of an `unclear_transcript`, the likelier first; of any other text, the text itself."""
    if text.startswith(_UNCLEAR):
        return text.removeprefix(_UNCLEAR).removesuffix("]").split(" / ", 1)
    return [text]


def check_command(text: str) -> None:
    """Raise InputError if a command is empty or too long."""
    if not text.strip():
        raise InputError('The command is empty. Try "find a cup".')
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The command has {len(text)} characters, and the limit is {MAX_CHARACTERS}. Give one request at a time."
        )


def _whole_request(text: str, command: ParsedCommand, vocabulary: Vocabulary) -> Request:
    first, *also = (_request(text, command.intent, phrase, vocabulary) for phrase in command.wanted)
    for phrase in command.alternatives:
        other = _request(text, command.intent, phrase, vocabulary)
        if first.reason and not other.reason:
            first = other
        elif not other.reason and other.constraints == first.constraints:
            first = replace(first, names=tuple(dict.fromkeys(first.names + other.names)))
    parts = (first, *also)
    caveats = [part.caveat for part in parts if part.caveat] + [f'I cannot "{task}".' for task in command.other_tasks]
    return replace(
        first,
        also=tuple(also),
        destination=next((part.destination for part in parts if part.destination), None),
        caveat=" ".join(dict.fromkeys(caveats)) or None,
        reason=next((part.reason for part in parts if part.reason), command.obstacle),
    )


def _request(text: str, intent: Intent, phrase: NounPhrase, vocabulary: Vocabulary) -> Request:
    known = phrase.match.name if phrase.match else None
    said = join_words(phrase.said)
    if known and phrase.definite and not phrase.owner and known.casefold().endswith(f" {said}"):
        said = known.casefold()  # "my mug" keeps its "my"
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
        excluded=tuple(dict.fromkeys(phrase.excluded)),
        place=phrase.place,
        destination=phrase.destination,
        unchecked=tuple(dict.fromkeys(phrase.unchecked)),
        caveat=" ".join(_caveats(phrase)) or None,
    )
    return replace(request, reason=_reason_to_refuse(request, vocabulary))


def _doubts(command: ParsedCommand) -> list[str]:
    """A sentence for each thing that makes the robot ask before it acts."""
    phrases = [*command.wanted, *command.alternatives]
    doubts = [
        f'I take "{join_words(phrase.said)}" to mean "{phrase.match.name}".'
        for phrase in phrases
        if phrase.match and phrase.match.guessed
    ]
    unexplained = [words for phrase in phrases for words in phrase.unexplained] + command.unexplained
    if unexplained:
        doubts.append(f"I did not understand {_quoted(unexplained)}.")
    if command.is_ambiguous:
        doubts.append("That can be read in two ways.")
    # The scope of a negation is easily mistaken, and the mistake brings the very object that was ruled out.
    if any(phrase.excluded for phrase in phrases):
        doubts.append("You ruled something out.")
    return doubts


def _caveats(phrase: NounPhrase) -> list[str]:
    caveats = []
    if phrase.match and phrase.owner:
        caveats.append(f'I cannot tell whose it is, so I look for "the {phrase.match.name}".')
    if phrase.match and phrase.place:
        caveats.append(f'I cannot look "{phrase.place}", only on my table.')
    return caveats


def _reason_to_refuse(request: Request, vocabulary: Vocabulary) -> str | None:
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
        modifiers = _quoted(list(request.unchecked))
        meant = [match.name for words in request.unchecked if (match := vocabulary.match(split_words(words)))]
        if meant and meant[0] != request.known:
            return f'I cannot check {modifiers}. If you mean "{meant[0]}", ask for it by that name.'
        return (
            f"I cannot check {modifiers}, and might bring the wrong {request.known}. Ask by "
            "colour, side or size, or teach me that one: robot-stack teach NAME --specific "
            "--photos DIR"
        )
    if request.destination:
        return (
            f'I cannot take it "{request.destination}": I only bring things to my tray. '
            f'Say "bring me the {request.object}" for that.'
        )
    return None


def _quoted(phrases: list[str]) -> str:
    return listed([f'"{phrase}"' for phrase in dict.fromkeys(phrases)])
