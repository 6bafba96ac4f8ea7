"""Harmless talk: what may surround a request without changing it.

This is an allow-list. The words that the parser gave no meaning must be covered by these rules, and any that are left
over make the robot ask. More is allowed before a request than after it, where people correct, narrow and cancel.
"""

from itertools import groupby

from robot_stack.language.grammar import everyday_words, lexicon
from robot_stack.language.grammar.lexicon import word_set
from robot_stack.language.grammar.rules import Rule, WordClass
from robot_stack.language.tokeniser import PAUSE, STOP, Words, join_words

# Placeholders for what the parser has read. They are upper case, as no word is.
CUE, PROHIBITION, PARSED = "CUE", "PROHIBITION", "PARSED"
# For a further mention of the object, which might say which one is meant, so that few rules take it.
MENTION = "MENTION"

_FILLERS = (
    lexicon.COURTESIES
    | {PAUSE, STOP, CUE, PROHIBITION, PARSED}
    | word_set(
        """actually again already also and asap awesome but carefully cool excellent fast gently great hurry immediately
        just lovely now perfect promptly pronto quick quickly quietly really safely slowly so soon sorry stat swiftly ta
        then too urgently wonderful oops whoops ooh ugh wow gosh yay 🙂 😊 😀 🙏 👍 ❤ ☺"""
    )
)
# The words of "could you possibly be so kind as to", which lead up to a verb of fetching.
_FRAME_WORDS = word_set(
    """able about ahead ahold all allow alright also am amazing an and any anybody anyone appreciate appreciated are as
    ask asking assist assistance attempt awesome awfully be beg begin believe best better bother brilliant by can
    care carefully certainly chance come command consider continue could dear definitely delighted do duty enough er
    ever expect fancy fantastic favor favour feel first for free gently get glad gladly go goal going good got
    grateful great guess had hand handy happen happily happy have help helpful honestly hope hoping how i important
    in insist instruct is it job just keep kind kindly let like lot love lovely make manage maybe me mean mind
    mission most much must need needs next nice now of ok okay on order orders ought out perchance perfect perhaps
    please pleased possible possibly prefer pretty probably proceed quick quickly quite rather really reckon
    remember request require robot run see simply so some somebody somehow someone start still suggest super
    suppose sure surely take task telling terribly thankful that the there think thinking time to too trouble try
    trying uh um up urge us useful very want wanting way we went what whether will willing wish with wonder
    wonderful wondering would you your"""
)
_GRAMMAR_WORDS = word_set(
    """'s a about again all almost already am an any are around at away be been by clock could did do does down for from
    getting had has have her here him his i in inside into is it just kind may me might more much must my myself near
    nearly now o of off on our out outside over quite really should so some soon still that the them there these this
    those through to too under up us very was we were with would yet you your"""
)
_ATTITUDES = ("want", "need", "lov", "think", "us", "drink")  # denied, these rule something out
_QUOTING = ("writ", "typ", "text", "read", "call", "send", "answer", "sign")  # "write: find a cup" is no request
_VAGUE_PURPOSES = word_set("be do get go have keep look see")  # "I want to keep it", "I need to go without"

_CLASSES: dict[str, WordClass | Rule] = {
    "frameword": _FRAME_WORDS.__contains__,
    "state": everyday_words.STATES.__contains__,
    "verb": everyday_words.is_activity,
    "ability": lambda word: everyday_words.is_activity(word) and not word.startswith(_ATTITUDES),
    "chore": lambda word: everyday_words.is_activity(word) and not word.startswith(_QUOTING),
    "doing": lambda word: word.endswith("ing") and everyday_words.is_activity(word),
    "noun": everyday_words.is_everyday_noun,
    "word": lambda word: word in _GRAMMAR_WORDS or everyday_words.is_everyday_word(word),
    "purpose": (lexicon.PURPOSES - _VAGUE_PURPOSES).__contains__,
    "person": lexicon.PERSONS.__contains__,
    "room": everyday_words.is_place,
    "placeword": everyday_words.is_place_word,
}
_NAMED_RULES = {
    "det": "the | a | an | my | our | your | some | this | that | these | those",
    "we": "i | we",
    "am": "i am | we are",
    "it": "it | them",
    "very": "so | very | really | too | quite | a bit | a little | pretty | all | getting | feeling | absolutely",
    "good": "great | nice | lovely | good | perfect | helpful | wonderful | awesome | kind | appreciated",
    "moment": "[a] (moment | minute | second | sec | chance) | [the] time",
    "particle": "up | out | down | off | in | on",
    "place": "[<det>] <placeword>* <room>",
    "thing": "[<det>] [<noun> | <placeword>] <noun> | this | that | these | it | them | something | myself",
    "activity": "(<verb> | have) [<doing> | <particle>] [<thing>] [<particle> | with | from] [<thing>]",
    "past": """
        earlier [today] | yesterday | last night | just now | all (morning | afternoon | evening | day)
        (a (minute | moment | second | while) | an hour) ago | for ages | lately
        """,
    "dear": """
        (a | an) (dear | pal | darling | star | sport | love | friend | lamb | doll | champ | gem | angel | sweetheart)
        a (hero | lifesaver | legend | saint | treasure | mate | buddy | good (robot | boy | girl | bot | sport))
        """,
    "go": """
        go | head | walk | run | move | drive | roll | navigate | proceed | travel | pop | nip | dash | hurry | come
        hop | scoot | swing | wander | get | return | make your way | step | turn
        """,
    "get": """
        find | locate | search [for] | look [for] | get | grab | fetch | pick up | collect | retrieve | lift [up]
        reach [up | down | over] | select | choose | check
        """,
    "where": "[over | in | up | down | around | out] here | <elsewhere>",
    "elsewhere": """
        (to | into | in | on | at | by | near | under | behind | inside | through | around | from | towards) <place>
        (of | on top of | out of | next to | in front of | beside | underneath | off) <place>
        there | upstairs | downstairs | outside | inside | around | everywhere | somewhere | anywhere | nearby
        (over | in | up | down | around | out) there | (here | in here | around here) somewhere
        """,
    "frame": """
        <frameword> | <we> (was | were) [just] (wondering | hoping | thinking) | (asked | told) you | if i ask
        (spare | take | have) <moment> | bring me | who (can | could | will) | (could | would | will) you ,
        (you | someone | somebody) (may | might | should | shall) | (may | might | shall) (i | we | you)
        a (lot | chance | way | hand | [great | big | huge] help | good idea) | your [next] (job | task | mission) ,
        , please , | , (um | uh | er) ,
        """,
    # Why the speaker wants it.
    "need": """
        (<am> | i feel) <very>* <state>+ [<where>]
        <am> (in a (hurry | rush) | running late | dying of (thirst | hunger) | <where> | waiting | on the phone)
        <am> (making | cooking | baking | having | eating | watching | expecting | preparing) [<det>] <noun>+
        <am> (cooking | baking | working | studying | packing | cleaning | heading out | going out)
        (<we> (need | want | have | have got | would like) | <am> (going | about)) to <purpose> [<thing>] [up | out]
        <we> (need | want) to (refill | call | text | look inside | go out | leave | go) [<thing>]
        <we> (need | want | have) to (have | change | send | answer | finish | wrap | fix) <det> <noun>
        <we> [have] [just] (spilled | spilt) <thing> [<where>] | i (need | want | could use) a (drink | sip | snack)
        i could not (reach [<it>] | get up | move | walk | stand up | see [<it>] | find <it>)
        my <noun> ((is | are) <very>* (<state> | full | dry | dying | dead | killing me) | hurts | hurt | aches)
        <det> (<person> | cat | dog | baby) (is | are) <very>* (<state> | waiting | coming) | mine is <elsewhere>
        (it is | they are) too (heavy | high | far) [up | away] [for me]
        it is <very>* (cold | hot | chilly | freezing | urgent | important | raining | an emergency) [<where>]
        (it is | they are) [<very>] (out of [my] reach | far [away] [for me] | for <thing> | ringing)
        """,
    "statement": """
        (i | we | it | my | our | the | there | you | time | this | someone) (<word> | PARSED)+ [<past> | today]
        (dinner | lunch | breakfast | guests) <word>+
        [could you | would you] [go and] <chore> (<word> | PARSED)*
        <we> (could | do | did | have | am | are) not (<ability> | <state> | have) (<word> | without)* [PARSED]
        """,
}
_CLASSES |= {name: Rule(source, _CLASSES) for name, source in _NAMED_RULES.items()}

_POLITENESS = """
    thank you [so much | very much | kindly] | thanks (a lot | a million | a bunch | so much | very much | in advance)
    many thanks | much (appreciated | obliged) | pretty please | (excuse | pardon) me | my (friend | dear | good man)
    i [would] [really] appreciate (it | that) | (that | it) (would | will) [really] (help | be <very>* <good>)
    i would be <very>* (grateful | thankful) | you are (the best | <dear>)
    good (robot | boy | girl | bot) | (be | there is | that is) <dear> | that is (all | it) | that (will | would) be all
    i owe you [one] | i will (wait | be) [right] here | sorry for the (trouble | bother) | if you want to help
    (would | will | could) [not] you | would you mind | do you (mind | think) | shall we | have you | if you please
    if you (would | could | will | like) [be so (kind | good)] | if you (do | would) not mind | if [at all] possible
    if (it | that) is (ok | okay | alright | all right | possible | convenient) [with you]
    if (it | that) is (no | not [too much | any | a]) (trouble | bother | problem)
    if you are (free | able | not [too] busy | passing | up | going that way) | if i (may | could)
    (if | when | whenever) you (could | (get | have | have got | find) <moment> | are (ready | free | able))
    (while | since | as) you are (up | there | at it | about it | <where> | closer)
    for (me | us) | as well | by the way | by any chance | you know | for (goodness | heaven 's) sake
    could you (help | check | look) [me] | help [me] [out] | [a] little help | i do not know , PARSED
    """
_MANNER = """
    as (soon | quick | quickly | fast) as (possible | you (could | can)) | at your [earliest] convenience
    right (now | away | about now | here) | straight away | real (quick | fast) | on the double | chop chop | at once
    this (instant | minute | time) | (any time | sometime) soon | yet | at all | hurry up | step on it | without delay
    be (quick | careful | gentle) [about it | with <it>] | make it (quick | snappy | fast)
    no (rush | hurry) | take your time | do not (take (all day | [too] long | forever) | be long | dawdle)
    (do not | try not to | [be] careful not to | mind you do not) (drop | spill | break | damage) (<it> | anything)
    without (dropping | spilling | breaking) [<it> | anything | any] | for a (second | sec | moment | minute | bit)
    """
_STEPS_OF_A_FETCH = """
    (when | if | once | after) you (find | see | spot | have | get | have found | could find | have got) (<it> | one)
    if (so | it is | there is | we do | you do) | go [and | to] (look | check | see) | have a look
    (pick | lift | grab | take | hold | grasp | dig | pull) <it> [up | out | down] | (put | set | place) <it> down here
    (when | as) you (come | get | head) back | on (your | the) way [back | here | over | past] | with you
    [straight | right | directly] [over | back] to (me | us)
    come [straight | right] (back | here) [here | to me] [with <it>] | return [to me] [with <it>] | hurry back
    (tell me | let me know) [(when | if | once) you (find | have | see | have found | have got) (<it> | one)]
    (tell me | let me know) where (it is | they are)
    """
_WHEREABOUTS = """
    [over | back | in | out] here | over there | from (here | there | you) | around [here] | nearby
    (somewhere | anywhere | everywhere) [<where>] | (CUE | PARSED) <where>+ | PARSED [up | out | down] from <where>
    (i (had | saw | left | used) <it> | (it was | they were)) <where>* (<past> | this morning)
    i (last (had | saw) | had | saw | left | put | keep) <it> <elsewhere>+ | PARSED <past>
    (i think | i believe | i guess | maybe | probably | perhaps) [(it is | they are) [still | somewhere] <where>+]
    (it | they) (is | are | was | were | (should | must | might | may | will) be) [probably | still] <elsewhere>+
    i (have | must have | seem to have) (put | left | lost | misplaced | dropped) <it> [down | again] <where>*
    PARSED [that | which] (is | are) ([<doing>] there | <doing> here) | PARSED where (it is | they are)
    PARSED (is | are | was | were | [might | could | may] be | [has | have] (gone | got to | gotten to))
    PARSED (go | went | get to | end up | ended up | at | left)
    """
_REASONS = """
    [because | as | since | cause] <need> | so [that] <we> (could | may | will be able to) <activity> [<where>]
    before <we> <activity> | before (it | <det> <noun>) (gets (cold | warm) | stops ringing)
    while <we> (<activity> | (am | are) <activity>)
    PARSED (for <thing>+ | to <activity> | with (this | that | it))
    PARSED [that] (<we> (could | may) (use | borrow | have) | you could (bring | get | spare | find) [me])
    """
_INDIFFERENCE = """
    any (one | MENTION | colour | color | kind | size) | whichever is (easiest | easier)
    (any | either) [one | MENTION | colour | color | kind | size] (will do | works | is (fine | ok | okay))
    (i do not (care | mind) | [it] does not matter) (which [one] | what (colour | color | kind))
    """
# What leads up to the verb of a request, and what trails its object.
_REQUEST_FRAMES = """
    (<frame>+ | like) CUE | (<frame> | not | never | no | longer | stop)+ PROHIBITION
    <frame>* (<get> [,] and [then] | (give | lend) (me | us) a hand | look | search | hunt) CUE | CUE PARSED and <get>
    <frame>* (if | whether) you (might | may) <frame>* CUE
    <frame>* (if (you | someone | somebody) | (if | whether) <we> (could | might | may)) <frame>* CUE
    <frame>* (why [do] not [you] | you (could | would) not | (could | would | will) not you) <frame>* CUE
    <frame>* (do | would) not (suppose | forget | hesitate | mind | happen) <frame>* CUE
    <frame>* (know | idea | clue | tell | show | find | (find | figure | work) out | check) [me | us] CUE
    <frame>* (determine | discover | remember | recall | forgot | forget | let me know | not happen to know) CUE
    <frame>* (no (idea | clue) | (not | never) (know | remember | recall | sure)) CUE
    PARSED (up | over | on over | out | down | back | along | in | off | first | next | instead | after all | alone)
    PARSED (brought | fetched | delivered | found | passed | handed) [over | here | to me] | PARSED will do
    PARSED [that | which] <we> (need | want | mean | meant | asked for | am looking for)
    """
_OPENERS = """
    good (morning | afternoon | evening | day) | (morning | evening | afternoon | right | no | look) (, | .)
    (hey | hi | hello) there | listen [up | to me] | all right | anyway | first [of all] | next | finally | lastly
    sorry (to (bother | trouble | disturb | interrupt) [you] | to be a (pain | bother | nuisance)) | how are you | like
    i hate to (ask | bother you) | (you know | tell you | guess) what | come on | go on | wake up
    (good | great | nice) (job | work) | well done | first things first | before (i forget | you do anything else)
    <frame>* do (me | us) a [quick | big | small | little] (favor | favour | solid)
    (do not | stop) [just] (stand | standing | sit) (there | around) | make yourself useful | get up | get moving
    one (more | last | other) thing | [a] quick (question | favour | favor) | [i was] just wondering | right then
    i (do not mean | hate) to (be rude | be a (pain | bother | nuisance) | bother you) [again]
    wait , CUE | <am> (done | finished) with (this | that) [one]
    (when | once | after) you (finish | are done) [with that | that]
    """
_NAVIGATION = """
    <frame>* <go> [on | over | back | up | down | out | straight] <where>* | <frame>* go [to] [<place>] where
    <frame>* (look | search | check | hunt | scan | (have | take) a (look | peek | rummage)) (<place> | <where>)*
    <frame>* (enter | open | reach | visit | approach | try | (swing | stop | pass) by | leave) <place> <where>*
    (move | turn) to your (left | right) | open it | until you | where you will | <where> | reach <where>
    (when | once) you (get to | reach | are in | are at) <place> | (once | when) there | after (going | getting) <where>
    """
# How the object is brought up, and other news that comes before the request.
_BACKGROUND = """
    [do you | could you] see PARSED | you (will | should) (see | find) PARSED | [that | it] (is | are) PARSED
    there (is | are | (should | must | might | is supposed to) be) [not] PARSED | if there (is | are) [one | any]
    <we> (have | have got | see | could see) PARSED | <where> (is | are) PARSED | could PARSED | i never know where
    <we> (do | did | could) not (have | see) (PARSED | [<det> | any] MENTION) | <we> have no MENTION
    <we> [have | (seem to | must | might | may) have] (left | put | dropped | forgot | keep | saw) (PARSED | <it>)
    you forgot PARSED | <we> forgot to (bring | get | take | grab) | who (has | is got | took) PARSED
    <frame>* (<get> | spot | (start | begin) with | (if | whether) [you] <frame>*) PARSED
    PARSED (is | are | has | have | keeps) <word>* (<doing> | <where> | <state> | fallen | arrived | out of [my] reach)
    PARSED (is | are) too (far | high) [away] | PARSED <verb> <where>
    PARSED (could | should | will | must | might) be [found] <where>*
    [<det>] <noun> ('s | is | are) (ready | done | here | on | <doing>)
    [since | as | because] <statement> (, | . | and | so | but | please | could you | <state> CUE | <noun> CUE)
    """

_ANYWHERE = Rule(
    _POLITENESS + _MANNER + _STEPS_OF_A_FETCH + _WHEREABOUTS + _REASONS + _INDIFFERENCE + _REQUEST_FRAMES, _CLASSES
)
_BEFORE = Rule(_OPENERS + _NAVIGATION + _BACKGROUND, _CLASSES)
_OTHER_TASK = Rule(
    """
    (turn | switch) (on | off | up | down) <det> <noun> | (turn | switch) <det> <noun> (on | off | up | down)
    (close | shut | open | lock | wipe | clean | water | set | feed) <det> <noun> | use <it> to <purpose> <det> <noun>
    (and | then) (wait (by | at | in | near) <place> | follow me | meet me <where>)
    """,
    _CLASSES,
)


def read_small_talk(words: Words, roles: list[str | None]) -> tuple[list[str], list[str]]:
    """Cover the words that the parser passed over with as much harmless talk as possible.

    Args:
        words: the whole command.
        roles: for each word CUE, PROHIBITION, PARSED or MENTION, or None if the parser made nothing of it.

    Returns:
        The runs of words that are left unexplained, and the tasks besides fetching that were asked for.
    """
    tokens, said = _with_placeholders(words, roles)
    if _FILLERS.issuperset(tokens):
        return [], []
    first_cue = tokens.index(CUE) if CUE in tokens else tokens.index(PARSED)
    # A shortest path through the sentence, where an unexplained word costs 1 and a step over talk costs nothing.
    best: dict[int, tuple[tuple[int, ...], tuple[str, ...]]] = {0: ((), ())}

    def reach(end: int, skipped: tuple[int, ...], tasks: tuple[str, ...]) -> None:
        if end not in best or (len(skipped), len(tasks)) < (len(best[end][0]), len(best[end][1])):
            best[end] = skipped, tasks

    for at, token in enumerate(tokens):
        skipped, tasks = best[at]
        reach(at + 1, skipped if token in _FILLERS else (*skipped, at), tasks)
        for end in _ANYWHERE.ends(tokens, at):
            reach(end, skipped, tasks)
        if at < first_cue:
            for end in _BEFORE.ends(tokens, at):
                reach(min(end, first_cue + 1), skipped, tasks)
        for end in _OTHER_TASK.ends(tokens, at):
            reach(end, skipped, (*tasks, join_words(tokens[at:end])))
    skipped, tasks = best[len(tokens)]
    return _clauses_around(skipped, tokens, said), list(tasks)


def _with_placeholders(words: Words, roles: list[str | None]) -> tuple[Words, list[str]]:
    """The command with one placeholder for each run of words that have a role, and the words behind each token."""
    tokens: list[str] = []
    said: list[str] = []
    for role, run in groupby(zip(words, roles, strict=True), key=lambda pair: pair[1]):
        run_words = [word for word, _ in run]
        tokens += [role] if role else run_words
        said += [" ".join(run_words)] if role else run_words
    return tuple(tokens), said


def _clauses_around(indices: tuple[int, ...], tokens: Words, said: list[str]) -> list[str]:
    """The stretches between punctuation and parsed words that hold any of `indices`."""
    boundaries = {PAUSE, STOP, CUE, PROHIBITION, PARSED}
    stretches = (list(run) for _, run in groupby(range(len(tokens)), key=lambda at: tokens[at] in boundaries))
    return [join_words([said[at] for at in run]) for run in stretches if not set(run).isdisjoint(indices)]
