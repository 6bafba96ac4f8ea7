"""The ways of asking for an object, and whether a verb is meant as an order.

"Bring" asks in "could you bring", forbids in "do not bring" and only reports in "I will bring",
so each verb is judged by the words that lead up to it.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from robot_stack.language.lexicon import DETERMINERS
from robot_stack.language.request import Intent
from robot_stack.language.words import STOP, Words

Mood = Literal["asks", "forbids", "tells"]


class Cue(NamedTuple):
    """Words that ask for an object.

    Attributes:
        start: index of the first word.
        end: index after the last, where the object is expected.
        intent: what is asked.
        kind: "order" always asks; "wish" only if a thing follows (not "I need a break");
            "move" only if the thing goes to the speaker; "back" follows its object.
        forbidden: it is negated.
    """

    start: int
    end: int
    intent: Intent
    kind: str
    forbidden: bool = False


def _any(words: str) -> str:
    return "(?:" + "|".join(word.replace("_", " ") for word in words.split()) + ")"


_PLACE = r"(?:(?!for\b)\w+_){0,6}"
# Each verb as an order, after "would you mind", and after "if you".
_VERBS: list[tuple[Intent, str, str, str, str]] = [
    (
        "fetch",
        "order",
        _any(
            r"""(?:get|grab|take)_(?:a_)?hold_of get_your_hands_on bring fetch get grab take give
            hand pass carry deliver retrieve collect pick lend snag nab obtain procure
            (?:come_back|return)_with (?:hook|set|fix|help)_me_(?:up_|out_)?with
            (?:provide|supply)_(?:me|us)(?:_with)? (?:toss|throw|chuck|slide|serve|send)_(?:me|us)
            (?:dig|fish|pull)_(?:out|up) (?:scoop|round)_up gather"""
        ),
        _any(
            """bringing fetching getting grabbing taking giving handing passing carrying
            delivering retrieving collecting picking lending"""
        ),
        _any("brought fetched got grabbed gave handed passed retrieved picked"),
    ),
    (
        "find",
        "order",
        _any(
            rf"""find(?!_out) locate seek(?:_out)? (?:track|hunt)(?:_down)?(?!_for|_around)
            (?:look|search|hunt|scan|scout|check(?!_for))_{_PLACE}for search(?=_my|_an?_)
            keep_an_eye_out_for"""
        ),
        _any(rf"finding locating (?:tracking|hunting)_down (?:looking|searching)_{_PLACE}for"),
        _any("found located looked_for"),
    ),
    (
        "find",
        "wish",
        _any("show_(?:me|us) spot detect identify point_(?:me_)?(?:out|to|at)"),
        _any("showing_me spotting"),
        "showed me",
    ),
    (
        "fetch",
        "move",
        _any("put place set drop move send slide toss throw run return leave lay transport haul"),
        _any("putting placing moving sending sliding"),
        _any("placed moved"),
    ),
]
_WE = r"(?:i|we)(?: (?:really|just|also|still|do|badly|urgently|only|kind of|so|am|are|have))*"
_SURE = r"(?:(?:really|just|also|sure|please|quite|very much|possibly|maybe|certainly) )*"
_PHRASES: list[tuple[Intent, str, str]] = [
    ("find", "wish", r"where (?:\w+ ){0,3}?(?:i|we|you|he|she|they) (?:last )?"
     + _any("put leave left keep find get see saw place set drop")),
    ("find", "wish", r"where(?:abouts)?(?: on earth| the (?:heck|hell)| exactly| in the world)?"
     r"(?: do you think)?(?: (?:is|are|did|has|have|could|might|would|do|does))?"),
    ("find", "wish", r"(?:have|has) (?:you|anyone|anybody) (?:\w+ )?(?:seen|spotted|come across)"),
    ("find", "wish", r"(?:do|could|did) you (?:happen to )?(?:see|spot|notice)|^(?:you )?seen"),
    ("find", "wish", r"(?:is|are) there|(?:if|whether) (?:there (?:is|are)|we have|you see)"),
    ("find", "wish", r"do we (?:still )?have|have we got|any sign of|what happened to"),
    ("find", "wish", r"the (?:location|whereabouts|position) of"),
    ("find", "wish", rf"(?:{_WE}(?: been)? |^)(?:looking|searching|hunting) (?:\w+ )?for"),
    ("find", "wish", rf"{_WE} (?:(?:seem to|must|might) have )?(?:lost|misplaced|mislaid)"),
    ("find", "wish", rf"{_WE} (?:could not|unable to) (?:seem to )?(?:find|locate|see)"),
    ("find", "back", r"(?:is|are|has gone|have gone|went) missing|(?:is|are) nowhere"),
    ("fetch", "wish", rf"(?:could|may|might) (?:i|we) {_SURE}"
     + _any("have get grab take borrow use trouble_you_for bother_you_for ask_(?:you_)?for")),
    ("fetch", "wish", rf"(?:if|chance|think|way) (?:i|we) (?:could|might) {_SURE}(?:have|get)"),
    ("fetch", "wish", rf"{_WE} {_SURE}(?:would|could|will) {_SURE}"
     + _any("like love appreciate prefer use do_with go_for kill_for have take need not_mind")
     + "(?: to (?:have|get|borrow|use|drink|eat|read))?"),
    ("fetch", "wish", rf"(?:{_WE} (?:going to )?|^)(?:need|want|require|fancy|crave)"
     "(?: to (?:have|get|borrow|use))?"),
    ("fetch", "wish", rf"{_WE} (?:after|dying for|in need of|in the mood for|craving|feel like)"),
    ("fetch", "wish", r"i wish i had|let (?:me|us) (?:have|see)|(?:how|what) about|any chance of"),
    ("fetch", "wish", r"(?:do you have|have you got|^(?:you )?got)(?= an? | any )"),
    ("fetch", "wish", r"(?:all|what|thing) i (?:really )?(?:need|want|would like) (?:\w+ )?is"),
    ("fetch", "wish", r"(?:possible|nice|great|good) to (?:have|get)"),
    ("fetch", "back", rf"(?:would|will) {_SURE}(?:be {_SURE}"
     + _any("nice great good lovely perfect handy useful helpful appreciated wonderful welcome")
     + "|help|come in handy|hit the spot)|is (?:what|all) i (?:need|want)|(?:is|are) needed"),
    ("fetch", "back", r"(?:(?:needs?|has|have) to|should|must) be (?:brought|fetched|delivered)"),
]  # fmt: skip

_VERB_PATTERNS = [
    (intent, kind, re.compile(rf"(?:(?P<order>{order})|(?P<ing>{ing})|(?P<past>{past}))(?= )"))
    for intent, kind, order, ing, past in _VERBS
]
_PHRASE_PATTERNS = [(intent, kind, re.compile(f"(?:{p})(?= )")) for intent, kind, p in _PHRASES]

_PADDING = re.compile(
    r" (?:go ahead and|(?:go|come|try|run|hurry up) (?:and|to)|(?:try|help|care|happen) to"
    r"|help (?:me|us)(?: to)?|go|come|please|kindly|just|also|now|ever|even|maybe|perhaps"
    r"|(?!\w*ally\b)\w+ly|really|actually|quick|first|still|by any chance|um|uh)(?= )"
)
_NEGATED = re.compile(
    r"(?: (?:not|never)(?: ,)?(?: you| to| dare| bother(?: to)?| think (?:about|of)| be"
    r"| (?:need|have|want|like|supposed|allowed|going|got|ask|tell)(?: you)?(?: to)?"
    r"| think you (?:should|need to|could))*"
    r"| no (?:need|reason|point)(?: for you)?(?: to| in)?| (?:stop|quit|avoid|without|nor|cancel)"
    r"| (?:forget|never mind|instead|refrain)(?: about| of| from)?| no longer(?: need to)?"
    r"| (?:no|under no) circumstances(?: should you)?) $"
)
_NEGATIVE_THAT_ASKS = re.compile(
    r" (?:why not|why do not you|(?:could|would|will) not you|not (?:forget|hesitate) to"
    r"|not suppose you could) $"
)
_ASKS = re.compile(
    r" (?:(?:could|would|will|may|might|shall) (?:you|someone|somebody|anyone|(?:the )?robot)"
    r"|(?:you|someone|somebody|robot) (?:could|would|will|should|must|may|might|had better)"
    r"|you (?:need|have|have got|ought|are|want) to|let us|(?:could|shall) we"
    r"|(?:want|need|like|love|ask|asked|asking|told|telling|get|trouble|for) you to"
    r"|(?:able|possible|enough|as|remember|sure|time|willing|(?:job|task|mission|do) is) to"
    r"|(?:sure|chance|about|if) you) $"
)
_ASKS_TO_FIND = re.compile(r" (?:i|we) (?:\w+ )?(?:need|want|like|have|trying|got) to $| must $")
_TELLS = re.compile(
    r" (?:i|we|he|she|they|people|who|to|will|would|shall|should|could|may|might|must|did|does"
    r"|always|usually|often|sometimes|let (?:me|him|her|them)|it|robots"
    r"|(?:did|do|when|whenever|before|after|once|until|saw|why|that) you) $"
)
_ONLY_WONDERS = re.compile(
    r" (?:(?:how|why|when) (?:do|did|does|would|will|could|should|long|often|many|much|to)"
    r"|what (?:if|happens|would|does)|(?:he|she|they) (?:said|says|asked|told)) [^,]*$"
)
_JOINED_TO_NO_ORDER = re.compile(
    r"(?:^|,) (?:(?:i|we|he|she|they) (?:will|shall|(?:am|is|are) going|usually|always|often)"
    r"|let me|do not(?! forget| worry)|never(?! mind)) [^,]* (?:and|or|then) $"
)
_BEFORE_ING = re.compile(
    r" (?:mind|(?:how|what) about|try|start|begin|keep|consider|fancy|feel like|(?:help|hand)"
    r"(?: me)?(?: with| in| by)?|favou?r by|(?:appreciate|of) (?:you|your)) $"
)


def find_cues(words: Words) -> Iterator[Cue]:
    """Every place where `words` ask for an object or forbid bringing one, in order."""
    start = sentence = 0
    while start < len(words):
        if words[start] == STOP:
            sentence = start + 1
        cue = _cue_at(words, sentence, start) if start >= sentence else None
        if cue:
            yield cue
        start = cue.end if cue else start + 1


def _cue_at(words: Words, sentence: int, start: int) -> Cue | None:
    text = " ".join((*words[sentence:], ""))
    lead = " ".join(("", *words[sentence:start], ""))
    offset = len(lead) - 1
    for intent, kind, pattern in _PHRASE_PATTERNS:
        if (found := pattern.match(text, offset)) and not _ONLY_WONDERS.search(lead):
            denied = re.search(r" not (?:think|say|said|mean|sure) (?:that )?$", lead)
            return Cue(start, start + len(found[0].split()), intent, kind, bool(denied))
    for intent, kind, pattern in _VERB_PATTERNS:
        if found := pattern.match(text, offset):
            mood = _mood(lead, found.lastgroup, intent, "would" in words)
            if mood != "tells":
                return Cue(start, start + len(found[0].split()), intent, kind, mood == "forbids")
    return None


def _mood(lead: str, form: str | None, intent: Intent, is_hypothetical: bool) -> Mood:
    """How a verb is meant, from the words of its sentence that come before it."""
    if lead.endswith(" help ") and form == "ing":
        return "asks"
    plain = _PADDING.sub("", lead.replace(" , please , ", " "))
    if _NEGATIVE_THAT_ASKS.search(plain):
        return "asks"
    if _NEGATED.search(plain):
        return "forbids"
    if _ONLY_WONDERS.search(plain) or _JOINED_TO_NO_ORDER.search(plain):
        return "tells"
    if form == "ing":
        return "asks" if _BEFORE_ING.search(lead) or _BEFORE_ING.search(plain) else "tells"
    if form == "past":
        return "asks" if is_hypothetical and plain.endswith(" if you ") else "tells"
    if _ASKS.search(plain) or (intent == "find" and _ASKS_TO_FIND.search(plain)):
        return "asks"
    is_noun = plain.rstrip().rpartition(" ")[2] in DETERMINERS - {"no", "that", "this"}
    return "tells" if is_noun or _TELLS.search(plain) else "asks"
