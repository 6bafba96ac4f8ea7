"""The words that tie a further phrase to a request: corrections, exclusions, follow-ups and conjunctions."""

from robot_stack.language.grammar.everyday_words import is_everyday_word
from robot_stack.language.grammar.rules import Rule

HESITATION = Rule("(, | .)* ((oh | um | uh | er | erm | hmm | ah) (, | .)*)+")
_REPAIR = Rule(
    """
    no | nope | nah | wait | sorry | actually | oops | whoops | correction | [or] rather | [or] better [yet | still]
    oh | um | uh | er | erm | hmm | ah | (hang | hold) on | my (mistake | bad) | never mind
    i (mean | meant [to say] | said) | make (it | that) | (scratch | scrap | forget | cancel | strike) (that | it)
    change (that | it) to | i [have] changed my mind | on second (thought | thoughts)
    """
)
# "The cup, no wait, the bottle".
CORRECTION = Rule("(, | .)* (<repair> (, | .)*)+ [it is | just]", {"repair": _REPAIR})
# "A cup, but not the red one".
EXCLUSION = Rule(
    """
    (, | .)* (but | and | just | that is | which is | that are | please)* <negation>
    (, | .)* [in | of] (any [colour | color | one | size] | anything | whichever) [,] (but [not] | <negation>)
    (, | .)* but
    """,
    {
        "negation": Rule(
            """
            not | neither | except [for] | excluding | other than | apart from | besides | minus | instead of
            rather than | leave [out] | skip | avoid | forget [about] | never mind | do not (touch | use)
            (i | we) do not (want | need | like)
            """
        )
    },
)
FURTHER_EXCLUSION = Rule("[,] (or | nor) | and")
# "A cup. It has to be blue".
FOLLOW_UP = Rule(
    """
    (, | .)* [but | and] [only | just | preferably | ideally | specifically | namely | maybe]
    (, | .)* [but | and] [please] [make sure [that]] (it | they | that | which) (is | are | <must> be) [in]
    (, | .)* [but | and] (make (it | them) | i (prefer | want it | would like it) | i think it is)
    [,] (coloured | colored | painted)
    """,
    {"must": Rule("should | must | (has | have | needs | need | has got | ought) to | had better")},
)
# "A cup and a bottle", "a cup or a bowl".
CONJUNCTION = Rule(
    "(, | .)* [oh [,]] (and [then] | then | or | plus | also | as well as | (along | together) with) [also] [,] | ,"
)
# "Something to drink from, like a cup".
EXAMPLE = Rule(
    "[<purpose>] [,] (like | such as | maybe | perhaps | say | preferably) | <purpose> ,",
    {"purpose": Rule("to <word> [<word> | from | with | out of | in | on]", {"word": is_everyday_word})},
)
# "Bring the cup. Actually, forget it".
CANCELLATION = Rule(
    """
    never mind | nvm | (forget | scratch | scrap | ignore | disregard | belay | skip | leave) (it | that | about it)
    cancel [it | that [order] | the order] | abort | disregard | stop | (just | only) (kidding | joking) | nah
    do not [bother] | (actually | wait) [,] no | no [,] (wait | thanks | thank you | need) | not (now | yet | any more)
    changed my mind | take (that | it) back | [i] [have] [already] found (it | them | one)
    i (already (have | got) | have [already] got | have) (it | them | one) [already | here | now]
    """
)
