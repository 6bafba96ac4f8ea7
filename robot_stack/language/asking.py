"""The ways that English has of asking for an object, as patterns over `split_words`' words."""

import re
from typing import Literal, NamedTuple

from robot_stack.language.request import Intent

# "order" always asks. "wish" asks only if a thing follows: not "I need a break". "move" asks only if the
# thing goes to the speaker: not "put the cup in the sink". "back" follows its object: "a cup would be nice".
Kind = Literal["order", "wish", "move", "back"]


class Way(NamedTuple):
    """A pattern that the object follows. A verb's has the groups `order`, `ing` and `past`."""

    intent: Intent
    kind: Kind
    pattern: re.Pattern[str]


def _any(words: str) -> str:
    """Alternatives, split at white space; "_" joins the words of one."""
    return "(?:" + "|".join(word.replace("_", " ") for word in words.split()) + ")"


def _verb(intent: Intent, kind: Kind, order: str, ing: str, past: str) -> Way:
    """A verb as an order, after "would you mind", and after "if you"."""
    forms = f"(?P<order>{_any(order)})|(?P<ing>{_any(ing)})|(?P<past>{_any(past)})"
    return Way(intent, kind, re.compile(f"(?:{forms})(?= )"))


def _phrases(intent: Intent, kind: Kind, *patterns: str) -> Way:
    return Way(intent, kind, re.compile(f"(?:{'|'.join(patterns)})(?= )"))


_PLACE = r"(?:(?!for\b)\w+_){0,6}"
VERBS = [
    _verb(
        "find",
        "order",
        rf"""find(?!_out|_where) locate seek(?:_out)? (?:track|hunt)(?:_down)?(?!_for|_around) sniff_out
        (?:look|search|hunt|scan|scout|rummage|dig|check(?!_for))_(?!out_){_PLACE}for search(?=_my|_an?_)
        (?:take|have|do)_a_(?:\w+_)?(?:look|search)_{_PLACE}for keep_an_eye_(?:out|open)_for""",
        rf"finding(?!_out) locating (?:tracking|hunting)_down (?:looking|searching|hunting)_{_PLACE}for",
        "found located looked_for",
    ),
    _verb(
        "fetch",
        "order",
        r"""(?:get|grab|take)_(?:a_)?hold_of (?:get|lay)_your_hands_on bring fetch get grab take give
        (?<!left_)(?<!right_)hand pass carry
        deliver retrieve collect pick lend snag nab snatch obtain procure acquire gather transfer reach_for
        (?:come|come_back|come_here|return)_with (?:hook|set|fix|help)_me_(?:up_|out_)?with
        (?:provide|supply)_(?:me|us)(?:_with)? send_over bring_on (?:dig|fish)(?=_(?:\w+_){1,4}out) (?:dig|fish|pull)_(?:out|up) (?:scoop|round|rustle|scare)_up""",
        """bringing fetching getting grabbing taking giving handing passing carrying delivering retrieving
        collecting picking lending""",
        "brought fetched got grabbed gave handed passed retrieved picked",
    ),
    _verb(
        "find",
        "wish",
        "show_(?:me|us) spot detect identify pinpoint point_(?:me_)?(?:out|to|at)",
        "showing_me spotting",
        "showed_me",
    ),
    _verb(
        "find",
        "wish",
        r"(?:look|search|have_a_look|take_a_look)(?:_around)?(?=_(?:[,.]_)?(?:please_)?(?:[,.]_)?$)",
        "having_a_look",
        "had_a_look",
    ),
    _verb("fetch", "wish", r"reach(?=_(?:\w+_){1,4}for_me) spare catch ask_for source", "reaching_for", "spared"),
]
# Any other verb asks for a thing if it sends it to the speaker ("slide the cup over here"), bar these.
_KEEPS_IT_THERE = _any(
    """make pour fill buy order cook brew bake build draw paint print read write tell describe explain sell call
    text email sing play open cut peel wash owe cost save book leave keep teach remind mean suit show ask"""
)
ANY_VERB = _verb("fetch", "move", rf"(?!{_KEEPS_IT_THERE}_)[a-z]+(?<!ing)(?<!ed)(?<![^s]s)", "[a-z]+ing", "[a-z]+ed")

_WE = r"(?:i|we)(?: (?:really|just|also|still|do|badly|urgently|desperately|only|kind of|kinda|so|am|are|have|now))*"
_SURE = r"(?:(?:really|just|also|sure|please|quite|very much|possibly|maybe|perhaps|certainly|definitely|actually) )*"
_TO_USE = r"(?: to (?:have|get|borrow|use|drink|eat|read|grab))?"
_GOOD = _any("nice great good lovely perfect handy useful helpful appreciated wonderful welcome awesome amazing ideal")
_BROUGHT = _any("brought fetched delivered passed handed retrieved")

WHERE = _phrases(
    "find",
    "wish",
    r"where (?:\w+ ){0,5}?(?:i|we|you|he|she|they|someone) (?:(?:last|have|might|could) )*"
    + _any("put leave left keep find get see saw place placed set drop dropped hide hid"),
    r"where(?:abouts)?(?: on earth| the (?:heck|hell)| exactly| in the world)?(?: do you (?:think|suppose|reckon))?"
    r"(?: (?:is|are|did|has|have|could|might|would|do|does))?",
)
PHRASES = [
    WHERE,
    _phrases(
        "find",
        "wish",
        r"(?:have|has) (?:you|anyone|anybody) (?:\w+ )?(?:seen|spotted|come across)|(?:suppose|if) you have seen",
        r"(?:do|could|did) (?:you|anyone|anybody) (?:happen to )?(?:see|spot|notice)(?! (?:if|whether|where)\b)",
        r"^(?:you |anyone |anybody )?seen|(?:is|are) there(?! any (?:chance|way))",
        r"(?:if|whether) (?:there (?:is|are)|we have|you (?:could )?see)",
        r"do we (?:still )?have|have we got|any sign of|what (?:has )?(?:happened to|became of)",
        r"what (?:did|have) (?:i|you|we) (?:do|done) with|the (?:location|whereabouts|position) of",
        rf"(?:{_WE}(?: been)? |^)(?:looking|searching|hunting) (?:\w+ ){{0,2}}for",
        rf"{_WE} (?:(?:seem to|must|might|may) have )?(?:lost|misplaced|mislaid|missing|seeking|forgot)",
        rf"(?:{_WE} |^|(?<= and )|(?<= but ))(?:could not|unable to) (?:seem to )?(?:find|locate|see)",
    ),
    _phrases(
        "find",
        "back",
        r"(?:(?:is|are|has|have)(?: gone)?|went) missing|(?:is|are) nowhere|(?:has|have) (?:vanished|disappeared)",
    ),
    _phrases("find", "wish", r"^(?:is|are)(?= (?:\w+ ){2,4}(?:anywhere|somewhere|around|nearby|in sight))"),
    _phrases(
        "fetch",
        "wish",
        rf"(?:^|(?<=please )|(?<=you ))have(?= (?:\w+ ){{2,4}}{_BROUGHT})|(?:sure|it) (?:that )?i get",
        rf"(?:could|may|might) (?:i|we) {_SURE}"
        + _any("have get grab take borrow use request (?:trouble|bother)_you_for ask_(?:you_)?for"),
        rf"(?:if|chance|think|way|hoping|suppose) (?:i|we) (?:could|might) {_SURE}(?:have|get|borrow)",
        r"mind if i (?:have|borrow|use|get)|(?:i am|i was) (?:hoping|wanting|wishing) (?:for|to (?:have|get|borrow|use))|^make (?:it|that|mine)(?= an? )",
        rf"(?:{_WE} |^){_SURE}(?:would|could|will) {_SURE}"
        + _any(
            "like love appreciate prefer enjoy use do_with go_for kill_for murder need be_needing not_mind not_say_no_to"
        )
        + _TO_USE,
        rf"{_WE} (?:will|would rather) (?:just )?(?:have|take)|{_WE} (?:must|have to|got to) have"
        r"|i would be (?:\w+ )?(?:grateful|glad|thankful|happy) (?:for|with|to have)",
        rf"(?:{_WE} (?:going to |might )?|^|(?<= and )|(?<= , ))(?:need|want|require|fancy|crave|desire"
        rf"|request){_TO_USE}",
        rf"{_WE} (?:after|dying for|in (?:\w+ )?need of|in the mood for|ready for|(?:hungry|thirsty|desperate|itching) for|needing|wanting|short of|craving|feel like(?: having| eating"
        r"| drinking)?)",
        rf"{_WE} (?:asked|asking|waiting) for|{_WE} (?:could not|unable to) (?:quite )?(?:reach|get to)",
        r"i wish i had|let (?:me|us) (?:have|see|borrow|use)|(?:much|trouble|rude) to ask for|(?:how|what) about|time for|any chance (?:of|for)|hit me with",
        r"(?:do you (?:happen to )?have|have you got|^(?:you )?got)(?= an? | any | my )|hurry up with",
        rf"(?:all|what|thing) i (?:really )?(?:need|want|would like|am looking for|am after) (?:\w+ ){{0,2}}is"
        rf"|(?:possible|{_GOOD}) to (?:have|get)",
    ),
    _phrases(
        "fetch",
        "back",
        rf"(?:would|will) {_SURE}(?:be {_SURE}(?:much |most |so |very )?{_GOOD}|help|do|come in handy"
        r"|hit the spot)(?! (?:to|if) )",
        rf"(?:is|are) (?:just )?(?:what|all) i (?:need|want|am after)|(?:is|are) (?:needed|required)|sounds {_GOOD}",
        rf"(?:(?:needs?|has|have) to|should|must) be {_BROUGHT}|be {_BROUGHT}(?= (?:over|here|to me))",
    ),
]
