"""Words of home life, from which harmless talk is made. None of them cancels, defers or narrows a request."""

from functools import lru_cache

from robot_stack.language.grammar import lexicon
from robot_stack.language.grammar.lexicon import word_set
from robot_stack.language.tokeniser import POSSESSIVE, singulars

_PLACES = (
    lexicon.FURNITURE
    | lexicon.WORKSPACE
    | word_set(
        """apartment area attic backpack backyard bag balcony bar basement basin basket bathroom bedroom bedside
        bedstand bin blanket board box cabin car carpet cart case cellar charger coat cooker cooler corner corridor cot
        cushion deck den desktop doorstep doorway drainer drawer dryer entrance entry entryway exit flat floor foyer
        freezer garage garden ground hall hallway hamper handbag hanger hob home hook house island jacket kitchen
        kitchenette lab laboratory lamp landing larder laundry ledge library lobby locker loft lounge machine mailbox
        mantel mantelpiece mat office ottoman pantry patio pc piano pillow place pocket porch purse rack radiator rail
        room rug seat shed shelves shower sideboard sill stand step stool storage storeroom studio study suitcase
        terrace toilet toolbox tray trolley tub unit washer windowsill workshop yard"""
    )
)
# "The dining room", "the top shelf", "the coffee table".
_PLACE_MODIFIERS = word_set(
    """back bottom bread coffee cutlery cutting dining dinner dish downstairs dressing drying end front fruit guest
    linen living low lower main master medicine next night other reading shoe shopping side sitting spare store tea
    tool top towel toy upper upstairs utility washing wooden work"""
)
_NOUNS = word_set(
    """ankle appointment arm baby back bath bedtime bird body breakfast brunch bus class company crumb dessert dinner
    dinnertime email errand eye face family feet film finger floor foot game grocery gym hair hand head headache heat
    homework interview job knee laundry leg list lunch lunchtime match meal meeting mess message mouth movie music nap
    neck news nose number party pet picnic popcorn puddle rain recipe school shop shopping show sip something spill
    stain stomach stuff sun supper taxi teeth thing throat time train trip visitor walk weather work workout wrist
    ingredient leftover vegetable porridge oatmeal stew curry dough batter channel football podcast crossword project
    exam lesson guests plants lights light bit lot moment day hurry rush help favour favor break rest call note photo
    somewhere anywhere everywhere nowhere everything anything nothing cuppa brew kettle dishes telly tv radio emails
    chores drink snack treat barbecue birthday present shift office garden breath voice"""
)
_VERBS = word_set(
    """ache add answer arrive ate bake begin bleed blow boil brew brush burn buzz call came carry catch celebrate change
    charge check chop clean clear come cook cough cover cut die dig do done drain drank draw dress drink drip drive drop
    dry eat exercise fall fallen feed feel fell felt fill find finish fit fix fold forget forgot found freeze fry get go
    going gone got grab hang hear heard heat hold hurt iron jog keep kept kill knock know leak leave left lie listen
    live lock look lose lost love lying made make mix mop move need open pack paint pay peel phone pick plan play pour
    prepare put rain ran reach read recycle refill relax rest ring rinse roll run sat saw scrub see seem seen send serve
    set sew share shave shiver shop sign sip sit sleep slice slip smell snack sneeze snow sort spill spilt stand start
    starve stay step stir store study sweat sweep swallow switch take taste text think throw tidy took toast try turn
    type unlock unpack use visit wake walk want warm wash watch water wear went wipe woke work wrap write dying"""
)
# How a person in need of something may be.
STATES = word_set(
    """bored busy chilly cold comfortable comfy cosy cozy dehydrated dizzy drenched dripping exhausted famished freezing
    frozen hot hungry ill injured late lazy occupied parched peckish poorly sick sleepy soaked soaking sore starved
    starving sticky stuck sweaty thirsty tired unwell warm weak wet"""
)
_ADJECTIVES = STATES | word_set(
    "awful closer dark dead dry early far flat full good great heavy high loud low lovely messy nice quick ready urgent"
)
_DERIVATIONS = (("ing", ""), ("ing", "e"), ("ed", ""), ("ed", "e"), ("ied", "y"))
_LOCATIVE_WORDS = lexicon.PREPOSITIONS - {"after", "before", "during", "until", "except", "without", "with"}


def is_place(word: str) -> bool:
    """Whether `word` names a room, a piece of furniture or somewhere else that things are kept."""
    return not _PLACES.isdisjoint((word, *singulars(word)))


def is_place_word(word: str) -> bool:
    """Whether `word` can stand in the name of a place: "living", "top", "kitchen"."""
    return is_place(word) or word in _PLACE_MODIFIERS


def describes_a_place(word: str) -> bool:
    """Whether `word` can stand in a prepositional phrase that only says where to look."""
    is_grammar = word in _LOCATIVE_WORDS or word in lexicon.DETERMINERS or word in ("and", "one", POSSESSIVE)
    return is_grammar or is_place_word(word) or word in ("everywhere", "here", "there", "all")


@lru_cache(maxsize=4096)
def is_activity(word: str) -> bool:
    """Whether `word` is a form of an everyday verb."""
    stems = [word, *singulars(word)]
    for ending, restored in _DERIVATIONS:
        if word.endswith(ending):
            stem = word.removesuffix(ending)
            stems += [stem + restored, stem[:-1]] if stem[-1:] == stem[-2:-1] else [stem + restored]
    return not _VERBS.isdisjoint(stems)


@lru_cache(maxsize=4096)
def is_everyday_noun(word: str) -> bool:
    """Whether `word` names a thing, a place, a person or an occasion of home life."""
    forms = (word, *singulars(word))
    is_listed = not (_NOUNS.isdisjoint(forms) and lexicon.PERSONS.isdisjoint(forms))
    return is_listed or lexicon.is_thing(word) or is_place(word)


def is_everyday_word(word: str) -> bool:
    """Whether `word` is an everyday noun, verb or adjective that could not be a colour or a side."""
    if word in lexicon.COLOURS or word in ("left", "right"):
        return False
    return is_everyday_noun(word) or is_activity(word) or word in _ADJECTIVES or word in _PLACE_MODIFIERS
