"""The ways that English has of asking for an object, as patterns over `split_words`' words."""

import re
from functools import cache
from typing import Literal, NamedTuple

from robot_stack.language.request import Intent

# "order" always asks. "wish" asks only if a thing follows: not "I need a break". "move" asks only if the
# thing goes to the speaker: not "put the cup in the sink". "back" follows its object: "a cup would be nice".
type CueKind = Literal["order", "wish", "move", "back"]


class RequestPattern(NamedTuple):
    """A pattern that the object follows. A verb's has the groups `order`, `ing` and `past`."""

    intent: Intent
    kind: CueKind
    regex: re.Pattern[str]

    def spells_out(self, word: str) -> bool:
        """Whether `word` stands in the pattern, so that no wildcard had to take it."""
        return word in _words_in(self.regex.pattern)


@cache
def _words_in(source: str) -> frozenset[str]:
    return frozenset(re.findall(r"[a-z]+|[,.]", re.sub(r"\\\w", " ", source)))


def _any(words: str) -> str:
    """Alternatives, split at white space; "_" joins the words of one."""
    return "(?:" + "|".join(word.replace("_", " ") for word in words.split()) + ")"


def _verb(intent: Intent, kind: CueKind, order: str, ing: str, past: str) -> RequestPattern:
    """A verb as an order, after "would you mind", and after "if you"."""
    forms = f"(?P<order>{_any(order)})|(?P<ing>{_any(ing)})|(?P<past>{_any(past)})"
    return RequestPattern(intent, kind, re.compile(f"(?:{forms})(?= )"))


def _phrases(intent: Intent, kind: CueKind, *patterns: str) -> RequestPattern:
    return RequestPattern(intent, kind, re.compile(f"(?:{'|'.join(patterns)})(?= )"))


_PLACE = r"(?:(?!for\b)\w+_){0,8}"
_OBJECT = r"(?:\w+_){1,5}"
_SEARCH = "(?:look|search|hunt|scan|quest|sweep)"
GO = _any("go head run walk drive pop nip dash hurry roll navigate proceed travel")
VERBS = [
    _verb(
        "find",
        "order",
        rf"""find(?!_out|_where) locate seek(?:_out)? (?:track|hunt)(?:_down)?(?!_for|_around) sniff_out
        (?:look|search|hunt|scan|scout|scour|comb|rummage|dig|explore|check(?!_for))_(?!out_|at_){_PLACE}for
        search(?=_my|_an?_) search_(?:out|up) go_in_search_of keep_an_eye_(?:out|open)_for be_on_the_lookout_for
        (?:take|have|do|go_on|start|begin|conduct|perform|make|run)_an?_(?:\w+_)?{_SEARCH}_{_PLACE}for""",
        rf"finding(?!_out) locating seeking (?:tracking|hunting)_down (?:looking|searching|hunting)_{_PLACE}for",
        "found located looked_for searched_for tracked_down",
    ),
    _verb(
        "fetch",
        "order",
        rf"""(?:get|grab|take)_(?:a_?)?hold_of (?:get|lay)_your_hands_on bring(?:_on|_in|_forth)?
        fetch get grab take give (?<!left_)(?<!right_)hand pass carry
        deliver retrieve collect pick lend snag nab snatch obtain procure
        acquire gather transfer reach_for
        (?:come|return)_(?:(?:back|here|out|over|down|to_me)_){{0,2}}with
        (?:hook|set|fix|help|sort)_me_(?:up_|out_)?with (?:provide|supply|present|furnish)_(?:me|us)(?:_with)?
        send_over
        (?:dig|fish|pull)(?=_{_OBJECT}out) (?:dig|fish|pull)_(?:out|up|down) (?:scoop|round|rustle|scare)_up""",
        """bringing fetching getting grabbing taking giving handing passing carrying delivering retrieving
        collecting picking lending obtaining""",
        "brought fetched got grabbed gave handed passed retrieved picked delivered collected carried",
    ),
    _verb(
        "find",
        "wish",
        r"""show_(?:me|us) spot detect identify pinpoint discover uncover unearth trace (?:scout|scope|spy)_out
        point_(?:me_)?(?:out|to|at|towards?) (?:direct|lead|guide)_me_to""",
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
    # These have other senses ("serve dinner", "secure the door"), so a thing must follow.
    _verb(
        "fetch",
        "wish",
        rf"""reach(?=_{_OBJECT}for_me) spare(?!_me_the) catch ask_for source seize recover pluck
        transport relocate haul lug tote ferry convey cart
        provide supply serve offer present distribute drop_off meet_me_(?:\w+_){{1,5}}with
        (?:slide|toss|throw|chuck|roll|push|send|move)(?=_{_OBJECT}over_(?:[,.]|please|$)) choose(?=_{_OBJECT}for_me)
        (?:remove|extract|lift|pull|withdraw|secure)(?=_{_OBJECT}(?:from|off|out_of|for_me)_)
        (?:grasp|grip|hold|lift|raise|remove)(?=_.*_(?:put|place|set|leave|move|drop)_(?:it|them)_)
        (?:move|shift|send|run|return)(?=_(?:the|an?|my|some|this|that)_(?:\w+_){{1,8}}(?:on|in)?to_)
        (?<!us_){GO}_(?:(?:over_|back_|down_|up_)?(?:to|into|in)_(?:(?!and_)\w+_){{1,4}}?)?for
        go_after see_about(?=_an?_)""",
        "reaching_for transporting providing serving",
        "spared",
    ),
]
# Any other verb asks for a thing if it sends it to the speaker ("slide the cup over here"), bar these.
_KEEPS_IT_THERE = _any(
    """make pour fill buy order cook brew bake build draw paint print read write tell describe explain sell call
    text email sing play open cut peel wash owe cost save book leave keep teach remind mean suit show ask"""
)
ANY_VERB = _verb("fetch", "move", rf"(?!{_KEEPS_IT_THERE}_)[a-z]+(?<!ing)(?<!ed)(?<![^s]s)", "[a-z]+ing", "[a-z]+ed")

_WE = r"(?:i|we)(?: (?:really|just|also|still|do|\w+ly|kind of|kinda|so|am|are|have|now))*"
_SURE = r"(?:(?:really|just|also|sure|please|quite|very much|possibly|maybe|perhaps|certainly|definitely|actually) )*"
_TO_USE = r"(?: to (?:have|get|borrow|use|drink|eat|read|grab))?"
_GOOD = _any(
    """nice great good lovely perfect handy useful helpful appreciated wonderful welcome awesome amazing ideal
    fantastic brilliant excellent fine super grand splendid terrific cool"""
)
BROUGHT = _any("brought fetched delivered passed handed retrieved found located given carried taken sent moved picked")
_SOUGHT = "(?:need|want|would like|am looking for|am after|am missing|ask(?:ed)?(?: for)?|meant?)"

WHERE = _phrases(
    "find",
    "wish",
    r"where (?!(?:\w+ ){1,4}to put|(?:should|shall|do|could) \w+ (?:put|place|set|leave|drop) )"
    r"(?:\w+ ){0,5}?(?:i|we|you|he|she|they|someone) (?:(?:last|have|might|could) )*"
    + _any("put leave left keep find get see saw place placed set drop dropped hide hid"),
    r"where(?:abouts)?(?! (?:do|does|should|shall|will|could) (?:\w+ ){1,4}(?:go|belong|come from|put|buy) )"
    r"(?! (?:is|are) (?:\w+ ){1,3}(?:grown|made|sold|from) )"
    r"(?: on earth| the (?:heck|hell)| exactly| (?:in|on) the (?:\w+ ){1,2}?(?:is|are)(?= )| in the world)?"
    r"(?: do you (?:think|suppose|reckon))?"
    r"(?: (?:is|are|did|has|have|could|might|would))?",
)
PHRASES = [
    WHERE,
    _phrases(
        "find",
        "wish",
        r"(?:have|has) (?:you|anyone|anybody) (?:\w+ )?(?:seen|spotted|come across)",
        r"(?:not suppose|if) you have seen|you have not seen",
        rf"{_WE} (?:looked|searched) (?:everywhere|all over|high and low) for",
        r"(?:do|could|did) (?:you|anyone|anybody) (?:happen to )?(?:see|spot|notice)(?! (?:if|whether|where)\b)",
        r"^(?:you |anyone |anybody )?seen|(?<!why )(?:is|are) there(?! any (?:chance|way))",
        r"(?<!check )(?:if|whether) (?:there (?:is|are)|we have|you (?:could )?see)",
        r"(?:see|check(?: on)?(?= \w+ my )) (?:if|whether)"
        r"(?= (?:the|my|our|any) (?:\w+ ){1,3}(?:is|are) (?:still )?"
        r"(?:there|here|around|in |under |(?:on|by|near|behind) the ))",
        r"do we (?:still )?have|have we got|any sign of|what (?:has )?(?:happened to|became of)",
        r"what (?:did |have )?(?:i|you|we) (?:have )?(?:do|did|done) with|the (?:location|whereabouts|position) of",
        rf"(?:{_WE}(?: been)? |^)(?:(?:looking|searching|hunting) (?:\w+ ){{0,2}}for|in search of|on the \w+ for)",
        rf"{_WE} (?:(?:seem to|must|might|may) have )?(?:lost|misplaced|mislaid|missing|seeking|forgot)",
        rf"(?:{_WE} |^|(?<= and )|(?<= but ))(?:could not|unable to) (?:seem to )?(?:find|locate|see)",
        r"(?:trouble|difficulty|a hard time|no luck) (?:finding|locating)",
    ),
    _phrases(
        "find",
        "back",
        r"(?:is|are|has|have|went|got|seems? to (?:be|have))(?: gone| been)? "
        r"(?:missing|lost|misplaced|astray|walkabout|nowhere|vanished|disappeared)",
    ),
    _phrases("find", "wish", r"^(?:is|are)(?= (?:\w+ ){2,4}(?:anywhere|somewhere|around|nearby|in sight))"),
    _phrases(
        "fetch",
        "wish",
        rf"(?:^|(?<=please )|(?<=you ))have(?= (?:\w+ ){{2,4}}{BROUGHT})|(?:sure|it) (?:that )?i get",
        rf"(?:could|may|might) (?:i|we) {_SURE}"
        + _any("have get grab take borrow use request see (?:trouble|bother)_you_for ask_(?:you_)?for"),
        rf"(?:if|chance|think|way|hoping|suppose) (?:i|we) (?:could|might) {_SURE}(?:have|get|borrow)",
        r"(?:mind|okay|ok|alright|all right) if i (?:have|borrow|use|get|had|borrowed)",
        r"(?:i am|i was) (?:hoping|wanting|wishing) (?:for|to (?:have|get|borrow|use))",
        r"^make (?:it|that|mine)(?= an? )",
        rf"(?:{_WE} |^){_SURE}(?:would|could|will) {_SURE}"
        + _any(
            "like love appreciate prefer enjoy use do_with go_for kill_for murder need be_needing be_wanting not_mind"
            " not_say_no_to welcome"
        )
        + _TO_USE,
        rf"{_WE} (?:will|would rather) (?:just )?(?:have|take)|{_WE} (?:must|have to|got to) have",
        r"i would be (?:\w+ ){0,2}(?:grateful|glad|thankful|happy) (?:for|with|to have|if i had)",
        rf"(?:{_WE} (?:going to |might |may )?|^|(?<= and )|(?<= , ))"
        + _any("need want require fancy crave desire request demand wish_for be_needing")
        + _TO_USE,
        rf"{_WE} "
        + _any(
            r"""after dying_for in_(?:\w+_)?need_of in_the_mood_for ready_for needing wanting short_of craving
            (?:hungry|thirsty|desperate|itching|longing)_for feel_like(?:_having|_eating|_drinking)? requesting"""
        ),
        # What someone else wants is only news, unless the robot is begged or told where to get it.
        r"(?:needs|wants|would like|(?:is asking|asked) for)(?= (?:\w+ ){1,4}(?:(?:, )?please|from the) )",
        rf"{_WE} (?:asked|asking|waiting)(?: you)? for",
        rf"{_WE} (?:could not|unable to) (?:quite )?(?:reach|get to)",
        r"i wish i had|let (?:me|us) (?:have|see|borrow|use)|(?:much|trouble|rude) to ask for|(?:how|what) about",
        r"time for|any chance (?:of|for)|hit me with|hurry up with|why have not you (?:brought|fetched|got|found)",
        r"do not (?:(?:come back|return) without|forget(?= (?:the|my|an?) ))|let me get(?= (?:\w+ ){2,3}from you)",
        r"(?:this|that) calls for",
        r"(?:do you (?:happen to )?have|have you got|^(?:you )?got)(?= an? | any | my )",
        rf"(?:all|what|thing|object|item) i (?:really )?{_SOUGHT} (?:\w+ ){{0,2}}is",
        rf"(?:possible|{_GOOD}) (?:to (?:have|get)|if i had)",
    ),
    _phrases(
        "fetch",
        "back",
        rf"(?:would|will) {_SURE}(?:be {_SURE}(?:much |most |so |very |a \w+ )?(?:{_GOOD}|help)|help|do|come in handy"
        r"|hit the spot|go down \w+|make my day|not (?:hurt|go amiss))(?! (?:to|if) )",
        rf"(?:is|are) (?:just |exactly )?(?:what|all|the (?:ones?|thing)(?: that)?) i {_SOUGHT}(?! to )",
        r"(?:is|are) (?:needed|required|wanted|(?:just )?out of (?:my )?reach|too far (?:away )?for me)",
        rf"sounds {_GOOD}|(?:(?:needs?|has|have|is|are) to|should|must) be {BROUGHT}(?! (?:in|on|at|near|with) )",
        rf"be {BROUGHT}(?= (?:over|here|to me))|(?:that|which) i (?:need|want|would like)(?= [,.] | $| please )",
    ),
]
