"""Where a command asks for an object, and whether it means it.

"Bring" asks in "could you bring", forbids in "do not bring" and only reports in "I will bring",
so each verb is judged by the words that lead up to it.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from robot_stack.language.grammar import lexicon
from robot_stack.language.grammar.everyday_words import describes_a_place
from robot_stack.language.grammar.request_patterns import ANY_VERB, GO, PHRASES, VERBS, WHERE, CueKind, RequestPattern
from robot_stack.language.request import Intent
from robot_stack.language.tokeniser import STOP, Words

type Mood = Literal["asks", "forbids", "tells"]


class Cue(NamedTuple):
    """The words from `start` up to `end` ask for an object or, if `forbidden`, rule it out.

    `unexplained` holds those of them that a wildcard took, and that may matter: "look on the left for".
    """

    start: int
    end: int
    intent: Intent
    kind: CueKind
    forbidden: bool = False
    unexplained: Words = ()


# Each of these is matched against a lead-in, which begins and ends with a space.
_PADDING = re.compile(
    r" (?:go ahead and|(?:go|come|try|run|hurry up) (?:and|to)|(?:try|help|care|happen) to|, please ,"
    r"|help (?:me|us)(?: to)?|go|come|please|kindly|just|also|now|ever|even|maybe|perhaps|already"
    r"|(?!usually|normally|rarely|generally|nearly)\w+ly|quick|better|best|rather|first|still|by any chance|um|uh)(?= )"
)
# These pass on the mood that they are given: "start looking" asks, and "do not start looking" forbids.
_CARRIER = re.compile(
    r" (?:(?:attempt|proceed|continue|begin|start|manage|endeavou?r|prepare|do your best|make an effort"
    r"|(?:be|make) sure) to|(?:try|start|begin|keep|continue|resume|consider|go|(?:see|set) about)(?= \w+ing ))"
    r" \w+ $"
)
_NEGATED = re.compile(
    r"(?: (?:not|never)(?: you| to| dare| bother| think (?:about|of)| be| need| have| want| like| supposed| allowed"
    r"| going| got| ask| asking| tell| say| necessary| (?:under|on|at|for) any \w+| for| think you (?:should"
    r"|need to|could))*| never ,(?: ever ,?)?"
    r"| no (?:need|reason|point)(?: for you)?(?: to| in)?| (?:stop|quit|avoid|without|nor|cancel|forbid you to)"
    r"| (?:forget|never mind|instead|refrain)(?: about| of| from)?| no longer(?: need to)?"
    r"| (?:(?:do|should|must|will) not|not to|never)(?: (?!(?:and|but|so|just|forget|fail) )\w+){1,5} to"
    r"| no (?:circumstances|account)(?: should you| are you to)?) $"
)
_NEGATIVE_THAT_ASKS = re.compile(
    r" (?:why not|why do not you|(?:could|would|will) not you|not (?:forget|hesitate) to|not suppose you could"
    r"|(?:if|would) not mind|do not mind) $"
)
_ASKS = re.compile(
    r" (?:(?:could|would|will|may|might|shall) (?:you|someone|somebody|anyone|(?:the )?robot)"
    r"|(?:you|someone|somebody) (?:could|would|will|should|must|may|might|had)"
    r"|you (?:need|have|have got|ought|are|want|like|are going) to|let us|(?:could|shall) we|i (?:said|say)"
    r"|(?:want|need|like|love|ask|asked|asking|told|telling|get|trouble|for|command|order|instruct|request|require"
    r"|expect|beg|begging|urge|prefer|wish|bother|persuade|convince|invite|trust|(?:count|rely)\w* on|needing"
    r"|wanting|asks|wants) (?:you|someone|the robot) to"
    r"|(?:able|possible|enough|as|remember|time|willing|free|trouble|much|(?:job|task|mission|do|,) is) to"
    r"|(?:sure|chance|about|if|(?:ask|request|suggest|insist|demand|prefer|important|essential|sure) that) you) $"
)
# Whatever pads out a "could you", a verb that hangs on it is asked for, unless it is someone else's to do.
_WITHIN_A_REQUEST = re.compile(
    r" (?:(?:could|would|will) you|you (?:could|would|might)|(?:want|need|like) you to)"
    r"(?: (?!(?:remind|tell|teach|ask|allow|let|show|explain|thank|forgive|learn|pretend|how|not|like|want) )\w+)*"
    r" (?:to|by|be|with) $"
)
_NO_VERB = "|".join(sorted(filter(str.isalpha, lexicon.FUNCTION_WORDS | {"remind", "tell", "ask", "teach"})))
# The purpose of an order is ordered too: "go to the kitchen to get a cup", "look around until you find it".
_PURPOSE_OF_AN_ORDER = re.compile(
    r"(?:^|,| (?:and|then|so|now|please|robot|(?:could|would|will) you|you (?:\w+ )?to))"
    rf" (?:{GO}|come|move|look|search|check|keep \w+ing|your|you (?:might|may|will|would|should|are)"
    rf"|(?!(?:{_NO_VERB}) )\w+(?<!ed)(?<!ing)(?<!s) (?:the|your|around|through|into|over))"
    r"(?: (?!(?:i|we|he|she|they|not|how|me to|him|her|them|was|were|allowed|welcome) )\w+)*"
    r" (?:to|until you|so (?:that )?you could) $"
)
_ASKS_TO_FIND = re.compile(r" (?:i|we) (?:\w+ )?(?:(?:need|want|like|have|trying|got) to|must) $")
_TELLS = re.compile(
    r" (?:i|we|he|she|they|had|people|who|to|will|would|shall|should|could|may|might|must|did|does|robots"
    r"|always|usually|normally|rarely|generally|often|sometimes|let (?:me|him|her|them)|\w+[^s]s (?:that|which)"
    r"|(?:did|does) (?:(?:the|my|your) )?\w+|(?:did|do|when|whenever|before|after|once|until|saw|why|that) you) $"
)
_ONLY_WONDERS = re.compile(
    r" (?:(?:how|why|when) (?:do|did|does|would|will|could|should|long|often|many|much|to)"
    r"|(?:almost|nearly) \w+ed|what (?:if|happens|would|does)|(?:he|she|they) (?:said|says|asked|told)) [^,]*$"
)
_JOINED_TO_NO_ORDER = re.compile(
    r"(?:^|,) (?:(?:i|we|he|she|they) (?:will|shall|(?:am|is|are) going|usually|always|often)"
    r"|\w+(?<!you) will(?! you)|let me|(?:you )?(?:do|should|must) not(?! forget| worry)|never(?! mind))"
    r"(?: [^,]*)? (?:and|or|then) $|(?: (?:not|no need)(?: want you)? to|^ did you) \w+ (?:and|or) $"
)
_BEFORE_ING = re.compile(
    r" (?:mind|(?:how|what) about|fancy|feel like"
    r"|(?:up|okay|ok) (?:for|to|with)"
    r"|(?:help|hand|assist|assistance|aid)(?: me)?(?: out)?(?: with| in| by)?|favou?r (?:by|of)|care of|work on"
    r"|(?:start|begin) by|get busy|(?:job|task|mission) (?:is|,)|(?:appreciate|of) your?) $"
)
_WISH_DENIED = re.compile(r" not (?:(?:think|say|said|mean|sure|like) (?:that )?)?$")
_WISH_SUPPOSED = re.compile(r" (?:if|when|whenever|unless|until|in case|sometimes|why|do|did|thought) $")
_WISH_REPORTED = re.compile(r" (?:write down|note|tell \w+(?<! you)|remind \w+) (?:that )?$")
_ASKS_WHERE = re.compile(
    r"(?:^|,| (?:me|us|find|idea|clue|wonder|wondering|see|check|out|forgot|forget|forgotten|say|so|and|but|now"
    r"|robot|hey|please|determine|discover|learn|locate|identify|spot|report|look|search"
    r"|(?:not|you|anyone|to) (?:\w+ )?(?:know|remember|recall|sure|tell))|^ know| me know) $"
)
_OPENS_CLAUSE = lexicon.COURTESIES | {"", ",", "and", "then", "so"}
# What a wildcard may take unnoticed: verbs that carry a thing to the speaker, and words of emphasis.
_HARMLESS_IN_A_CUE = lexicon.word_set(
    """slide toss throw chuck roll push send move run return put place set lay drop leave haul lug shift fling lob
    sling scoot nudge drag wheel walk rush hurry
    hold lift reach loan sliding tossing throwing sending moving putting placing
    returning desperately urgently badly definitely seriously honestly actually absolutely totally simply truly
    quick good careful little well nicely treat lookout hunt very so really ever big huge
    real you me it think high low whole entire look search ahold"""
)
_QUESTION_TAG = re.compile(r" you could not $")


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
    after = words[start + 1] if start + 1 < len(words) else ""
    could_be_verb = words[start] not in lexicon.FUNCTION_WORDS and after in lexicon.OBJECT_BEGINS
    for pattern in (*PHRASES, *VERBS, *([ANY_VERB] if could_be_verb else [])):
        if found := pattern.regex.match(text, len(lead) - 1):
            mood = _verb_mood(pattern, found, lead) if found.lastgroup else _phrase_mood(pattern, found, lead)
            if mood != "tells":
                said = found[0].split()
                unexplained = tuple(word for word in said if not _is_explained(word, pattern))
                if said[0] in ("i", "we") and said[1:3] in (["might", "need"], ["may", "need"]):
                    unexplained += (said[1],)
                return Cue(start, start + len(said), pattern.intent, pattern.kind, mood == "forbids", unexplained)
            if found.lastgroup:
                return None
    return None


def _is_explained(word: str, pattern: RequestPattern) -> bool:
    if pattern is ANY_VERB:
        return word in _HARMLESS_IN_A_CUE
    return word in _HARMLESS_IN_A_CUE or pattern.spells_out(word) or describes_a_place(word)


def _phrase_mood(pattern: RequestPattern, found: re.Match[str], lead: str) -> Mood:
    if _WISH_REPORTED.search(lead) and found[0].startswith(("i ", "we ")):
        return "tells"
    if _ONLY_WONDERS.search(lead) or (found[0].startswith(("i ", "we ")) and _WISH_SUPPOSED.search(lead)):
        return "tells"
    is_question = found[0].endswith((" is", " are")) or " did " in f"{found[0]} "
    if pattern is WHERE and not is_question and not _ASKS_WHERE.search(lead):
        return "tells"  # "that is where the cup goes"
    is_unsure_where = pattern is WHERE and lead.endswith(" not sure ")
    return "forbids" if _WISH_DENIED.search(lead) and not is_unsure_where else "asks"


def _verb_mood(pattern: RequestPattern, found: re.Match[str], lead: str) -> Mood:
    form = found.lastgroup
    if carrier := _CARRIER.search(f"{lead}{found[0].split()[0]} "):
        lead, form = lead[: carrier.start() + 1], "order"
    plain = _PADDING.sub("", lead)
    if _NEGATIVE_THAT_ASKS.search(plain) or (_QUESTION_TAG.search(plain) and " could you " in found.string):
        return "asks"
    if _NEGATED.search(plain):
        return "forbids"
    if _ONLY_WONDERS.search(plain) or _JOINED_TO_NO_ORDER.search(plain):
        return "tells"
    is_purpose = _PURPOSE_OF_AN_ORDER.search(lead)
    if form != "past" and pattern is not ANY_VERB and _WITHIN_A_REQUEST.search(plain):
        asks = True
    elif form == "ing":
        asks = bool(_BEFORE_ING.search(lead) or _BEFORE_ING.search(plain))
    elif form == "past":
        asks = "would " in found.string and bool(re.search(r" if you (?:\w+ and )?$", plain))
    elif _ASKS.search(plain) or is_purpose or (pattern.intent == "find" and _ASKS_TO_FIND.search(plain)):
        asks = True
    else:
        before = plain.rstrip().rpartition(" ")[2]
        is_noun = before in lexicon.DETERMINERS - {"no", "that", "this"}
        asks = not is_noun and not _TELLS.search(plain) and (pattern is not ANY_VERB or before in _OPENS_CLAUSE)
    return "asks" if asks else "tells"
