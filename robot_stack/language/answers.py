"""Understanding what a person says in a dialogue: yes or no, which one, and stop."""

import re
from collections.abc import Callable
from dataclasses import replace

from robot_stack.language.grammar import lexicon
from robot_stack.language.grammar.connectives import CANCELLATION
from robot_stack.language.grammar.discourse import read_answer
from robot_stack.language.grammar.rules import Rule
from robot_stack.language.request import Request
from robot_stack.language.tokeniser import PUNCTUATION, Words, split_words, word_at
from robot_stack.language.understanding import MAX_CHARACTERS, readings_of, understand
from robot_stack.language.vocabulary import Vocabulary

_POLITE = Rule("please | thanks | thank you | robot | oh | um | uh | er | ah | well | then")
_AGREES = Rule(
    """
    yes | y | yeah | yea | yep | yup | aye | sure | ok | okay | alright | all right | correct | exactly | indeed
    affirmative | absolutely | certainly | definitely | of course | go ahead | go on | do it | please do
    (that | it) is (right | correct | it | fine) | that is what i (said | meant | want) | (bring | get | fetch) it
    """
)
_YES = Rule("<polite>* <agrees> (<agrees> | <polite>)*", {"polite": _POLITE, "agrees": _AGREES})
_HALT_WORDS = lexicon.word_set("stop stopp stahp halt freeze abort cancel whoa")
_STOP = Rule(
    "(<polite> | no | hey | ok | okay | wait | actually | sorry | could you | i said)* (<halt> | <cancellation>)",
    {"polite": _POLITE, "halt": _HALT_WORDS.__contains__, "cancellation": CANCELLATION},
)
_OBJECTION = Rule(
    """
    <polite>* (no | nope | wait | (hold | hang) on | hold it | pause | enough | that is enough | do not | not | wrong)
    <polite>* (that is (wrong | not | the wrong) | (watch | look) out | put (it | that) (down | back) | let go)
    <polite>* [actually | sorry] i (mean | meant)
    """,
    {"polite": _POLITE},
)
_GIVES_UP = re.compile(
    r"\b(never mind|forget (it|that|about)|cancel|stop|neither|none|nothing|leave it|not bother"
    r"|not (want|need|bring|get|fetch) (any|anything|either|it|them))\b"
    r"|^no( thanks| thank you)?$"
)
_TAKES_ANY = Rule(
    """
    (either | any | anyone | whichever | whatever) [one | of them | of those] [will do | is fine | you (like | want)]
    [i | it] (do | does) not [really] (care | mind | matter) [which [one]] | you (choose | pick | decide)
    [it is] up to you | your (choice | pick | call) | surprise me
    """
)
_TAKES_ALL = Rule("(both | all | each | every one) [of (them | those)] | them (both | all)")
_LEAD_IN = Rule(
    "[no | oh | um | uh | er | well | ok | okay | yes | hmm | sorry | please] [just] [<asks>] [just]",
    {
        "asks": Rule(
            """
            [could you] (bring | get | give | fetch | grab | pick | find | take) [me] | it is | let us (go with | have)
            i [think i] [would | will] (like | want | need | take | have | prefer | go (with | for))
            i (mean | meant | said)
            """
        )
    },
)


def confirm(request: Request, ask: Callable[[str], str] | None, vocabulary: Vocabulary) -> Request:
    """Put the request's question, if it has one and there is somebody to ask.

    Returns:
        The request with no `reason` after a clear yes, and with one that says so after anything else.
    """
    if request.question is None or ask is None:
        return request
    answer = ask(request.question)
    if is_yes(answer):
        return replace(request, reason=None, question=None)
    if is_objection(answer) or is_command(answer, vocabulary):
        return replace(request, reason="Understood: I will not bring it.", question=None)
    return replace(request, reason="That was no clear yes, so I bring nothing. Ask me again.", question=None)


def is_yes(text: str) -> bool:
    """Whether `text` agrees, and says nothing else: "yes, but the blue one" does not."""
    return _is_readable(text) and _YES.matches(_plain_words(text))


def is_stop(text: str) -> bool:
    """Whether `text` calls off what was just asked for: "stop", "never mind, I found it"."""
    words = _plain_words(text)
    ends = _STOP.ends(words, 0)
    # "Do not" and "leave it" call it off only by themselves: "do not bring the can" is about something else.
    return any(words[end - 1] in _HALT_WORDS or word_at(words, end) in ("", "i", "please", "thanks") for end in ends)


def is_objection(text: str) -> bool:
    """Whether `text`, said while the arm moves, should halt it. A needless halt does no harm, so this errs that way."""
    for reading in readings_of(text):
        words = _plain_words(reading[:MAX_CHARACTERS])
        if is_stop(reading) or not _HALT_WORDS.isdisjoint(words) or _OBJECTION.ends(words, 0):
            return True
    return False


def is_command(text: str, vocabulary: Vocabulary) -> bool:
    """Whether `text` asks for a known object by itself."""
    return _is_readable(text) and understand(text, vocabulary).known is not None


def understand_answer(text: str, request: Request, vocabulary: Vocabulary) -> Request | None:
    """`request` as the answer to "which one?" leaves it.

    Returns:
        The request narrowed ("the red one", "not the left one") or widened ("either", "both"); a new one if
        the person asks for something else; None for "never mind"; and `request` itself if any word of the
        answer was not understood.
    """
    if not _is_readable(text) or len(readings_of(text)) > 1 or is_yes(text):
        return request
    fresh = understand(text, vocabulary)
    if fresh.known and fresh.known not in request.names:
        return fresh
    words = _plain_words(text)
    if _GIVES_UP.search(" ".join(words)):
        return None
    while words and _POLITE.matches(words[-1:]):
        words = words[:-1]
    for start in sorted(_LEAD_IN.ends(words, 0), reverse=True):
        if _TAKES_ALL.matches(words[start:]):
            return replace(request, count=None)
        if _TAKES_ANY.matches(words[start:]):
            return replace(request, definite=False)
    return _narrowed(request, vocabulary.tokenise(text), vocabulary) or request


def _narrowed(request: Request, words: Words, vocabulary: Vocabulary) -> Request | None:
    """Read the answer as a follow-up to the request: "bring me the cup. The red one"."""
    plain = [at for at, word in enumerate(words) if word not in PUNCTUATION]
    lead_in = max(_LEAD_IN.ends(tuple(words[at] for at in plain), 0))
    if lead_in == len(plain) or (lead_in and words[plain[lead_in - 1]] == "no" and lead_in == plain[lead_in]):
        return None  # nothing is left, or it is the "no" of "no red"
    words = words[plain[lead_in] :]
    if words[0] in lexicon.SIDES and words[1:2] not in (("of",), ("to",), ("from",)):
        words = ("the", *words)
    answer = read_answer(words, request.known, vocabulary)
    if answer is None or (answer.match and answer.match.name not in request.names):
        return None
    if answer.match and answer.match.name != request.known:
        request = replace(request, known=answer.match.name, names=vocabulary.fitting(answer.match.name))
    if answer.is_counted or answer.count != 1:
        request = replace(request, count=answer.count)
    if not {"any", "either"}.isdisjoint(words[:1]):
        request = replace(request, definite=False)
    return replace(
        request,
        colour=answer.colour or request.colour,
        side=answer.side or request.side,
        size=answer.size or request.size,
        landmark=answer.landmark or request.landmark,
        excluded=(*request.excluded, *answer.excluded),
    )


def _is_readable(text: str) -> bool:
    return bool(text.strip()) and len(text) <= MAX_CHARACTERS


def _plain_words(text: str) -> Words:
    return tuple(word for word in split_words(text) if word not in PUNCTUATION)
