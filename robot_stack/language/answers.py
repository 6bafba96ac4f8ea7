"""Understanding answers to the robot's questions."""

import re
from collections.abc import Callable
from dataclasses import replace

from robot_stack.language.grammar import lexicon
from robot_stack.language.grammar.modifiers import read_qualifiers
from robot_stack.language.grammar.noun_phrases import Phrase, read_phrase
from robot_stack.language.request import Request
from robot_stack.language.tokeniser import PAUSE, STOP, Words, split_words
from robot_stack.language.understanding import command_words, understand
from robot_stack.language.vocabulary import Vocabulary

_GIVES_UP = re.compile(
    r"\b(never mind|forget (it|that|about)|cancel|stop|neither|none|nothing|leave it|not bother"
    r"|not (want|need|bring|get|fetch) (any|anything|either|it|them))\b"
    r"|^no( thanks| thank you)?$"
)
_TAKES_ANY = re.compile(
    r"\b(either|any|anyone|whichever|whatever|not (care|mind|matter)|you (choose|pick|decide)"
    r"|up to you|your (choice|pick|call)|surprise me)\b"
)
_RULES_OUT = re.compile(r"\b(not(?! (really )?(care|mind|matter))|but|except|other|all right)\b")
_TAKES_ALL = re.compile(r"\b(both|all|every one|each)\b")
_LEAD_IN = lexicon.COURTESIES | lexicon.word_set(
    """i it is would will like want need mean meant said think take have prefer bring get give fetch
    grab pick find me just could you let us go with for"""
)
_YES = re.compile(r"(?:(?:yes|yeah|yep|sure|ok|okay|correct|please|thanks) )+")


def confirm(request: Request, ask: Callable[[str], str] | None, vocabulary: Vocabulary) -> Request:
    """Put the request's question, if it has one and `ask` is given. Only a clear yes clears its `reason`."""
    if request.question is None or ask is None:
        return request
    words = [word for word in split_words(ask(request.question)) if word not in (PAUSE, STOP)]
    if _YES.fullmatch(" ".join((*words, ""))) and set(words) - {"please", "thanks"}:
        return replace(request, reason=None, question=None)
    return replace(request, reason="That was no clear yes, so I bring nothing.", question=None)


def understand_answer(text: str, request: Request, vocabulary: Vocabulary) -> Request | None:
    """`request` as the answer leaves it.

    Returns:
        The request narrowed ("the red one", "left") or widened ("either", "both"); a new one if
        the person asks for something else; None for "never mind"; and `request` itself if the
        answer was not understood.
    """
    words = tuple(word for word in command_words(text) if word not in (PAUSE, STOP))
    plain = " ".join(words)
    fresh = understand(text, vocabulary)
    if fresh.known and fresh.known not in request.names:
        return fresh
    if _GIVES_UP.search(plain):
        return None
    narrowed = _narrowed(request, words, vocabulary)
    if _RULES_OUT.search(plain):
        return request
    if _TAKES_ALL.search(plain):
        return replace(narrowed, count=None)
    if _TAKES_ANY.search(plain):
        return replace(narrowed, definite=False)
    return narrowed


def _narrowed(request: Request, words: Words, vocabulary: Vocabulary) -> Request:
    while words and words[0] in _LEAD_IN:
        words = words[1:]
    if words and words[0] in lexicon.SIDES and words[1:2] not in (("of",), ("to",), ("from",)):
        words = ("the", *words)
    is_relation = words[:1] != ("the",) and words[1:2] in (("of",), ("to",), ("from",))
    phrase = (None if is_relation else read_phrase(words, 0, vocabulary)) or Phrase(0, 0)
    read_qualifiers(phrase, words, vocabulary)
    if phrase.unchecked or (phrase.head and not phrase.match):
        return request
    if phrase.match:
        if phrase.match.name not in request.names:
            return request
        name = phrase.match.name
        request = replace(request, known=name, names=vocabulary.fitting(name))
    return replace(
        request,
        colour=phrase.colour or request.colour,
        side=phrase.side or request.side,
        size=phrase.size or request.size,
        landmark=phrase.landmark or request.landmark,
    )
