"""The classes of English words that give a request its shape."""

from robot_stack.language.tokeniser import singulars


def word_set(words: str) -> frozenset[str]:
    """The words of a text, split at white space."""
    return frozenset(words.split())


def _meanings(**groups: str) -> dict[str, str]:
    return {word: meaning for meaning, words in groups.items() for word in words.split()}


COLOURS = _meanings(
    red="red reddish crimson scarlet maroon burgundy",
    orange="orange",
    yellow="yellow yellowish gold golden",
    green="green greenish lime olive",
    blue="blue bluish navy cyan turquoise teal",
    purple="purple violet lilac",
    pink="pink pinkish magenta",
    brown="brown brownish beige tan",
    black="black",
    grey="grey gray silver",
    white="white",
)
SIDES = _meanings(
    left="left leftmost lefthand",
    right="right rightmost righthand",
    middle="middle centre center central",
    nearest="nearest closest nearer closer near front",
    farthest="farthest furthest farther further far back rear",
)
SIZES = _meanings(
    big="big bigger biggest large larger largest huge",
    small="small smaller smallest little tiny",
    tall="tall taller tallest",
    short="short shorter shortest",
)
NUMBERS = {
    word: number
    for number, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    )
} | {"single": 1, "couple": 2, "both": 2, "few": 3, "several": 3, "dozen": 12, "twenty": 20}

DEFINITE = word_set("the this that these those")
INDEFINITE = word_set("a an any some another either whichever whatever more")
OWNERS = word_set("my our your his her their")
EVERY = word_set("all every each")
DETERMINERS = DEFINITE | INDEFINITE | OWNERS | EVERY | {"no"}
OBJECT_BEGINS = DETERMINERS | word_set("it them me us over one two three both")

# Words that stand for something named elsewhere in the sentence.
PRONOUNS = word_set("it them they one ones mine")
PEOPLE = word_set(
    """i me you we us he him she myself yourself ourselves someone somebody anyone anybody
    everyone everybody nobody"""
)
PREPOSITIONS = word_set(
    """about above across after against along alongside among around at atop before behind below
    beneath beside besides between beyond by down during except for from in inside into near nearby
    next of off on onto opposite out outside over past through to toward towards under underneath
    until up upon with within without"""
)
AUXILIARIES = word_set(
    """am is are was were be been being do does did have has had will would shall should could may
    might must need needs want wants seems seem looks keeps"""
)
# After a noun phrase these make it the subject of a statement: "the bottle is empty".
PREDICATES = word_set("is are was were has have will could should does looks goes stays")
COURTESIES = word_set(
    """please kindly thanks thank thx cheers ok okay alright hey yo hi hello oh um uh er erm hmm ah
    well yes yeah robot bot buddy mate pal friend dear darling man dude sir bro love"""
)
ADVERBS = word_set(
    """here there now then too also again just only quick quickly fast asap soon first instead away
    back right straight pronto real really very still already yet ever anywhere somewhere
    everywhere today tonight tomorrow later yesterday earlier last maybe perhaps possibly actually
    somehow anyway though always never not upstairs downstairs home ready handy once together
    ahead sometime sometimes double stat like even rather wait sorry"""
)
CONNECTIVES = word_set(
    """and or nor but so because cause cos since as if when whenever while where wherever which
    who whom whose what why how whether unless although than plus"""
)
FUNCTION_WORDS = (
    DETERMINERS | PRONOUNS | PEOPLE | PREPOSITIONS | AUXILIARIES | COURTESIES | ADVERBS | CONNECTIVES | {",", "."}
)

# After a noun these begin what is said about it: "the cup sitting there", "the can closest to you".
AFTER_NOUN = word_set(
    """hanging leaning sitting standing lying laying resting waiting hiding using missing gone went got left kept
    brought sent charging taken found lost put set sat hidden close closest closer nearest furthest farthest far
    adjacent end fell fallen slid ran broke stood sat lay flew spilt rang
    get go goes come came lives sits stands lies belongs sounds"""
)
# Praise and padding, which pick out no object.
IDLE_ADJECTIVES = word_set(
    """nice good lovely fine damn damned bloody stupid darn extra spare random ordinary
    regular normal simple coloured colored colour color ish hand
    refreshing tasty delicious juicy trusty beloved wretched side most sized size looking available"""
)
# These pick out an object in a way that the robot cannot follow, though often there is only one.
VAGUE_ADJECTIVES = word_set("other same usual bright dark light pale")
# Plurals that name another thing than their singular does.
PLURALS_OF_THEIR_OWN = word_set("glasses shorts")
# After a name these make it another thing, as "holder" and "opener" do by their ending.
PARTS = word_set("top stand holder label sleeve mark lining base hanger rim spring tab shop store trophy cosy cozy")
# A pack of something is asked for by what is in it.
CONTAINERS = word_set(
    """bag bar bottle bowl box bunch can carton container cup glass jar jug loaf mug pack package
    packet pair piece pot roll set sheet slice stick tin tub tube"""
)
# Compounds whose first word says what any such thing is for.
PLAIN_COMPOUNDS = frozenset(
    (use, thing)
    for thing, uses in {
        "cup": "coffee tea drinking",
        "mug": "coffee tea drinking",
        "glass": "drinking",
        "bowl": "cereal soup breakfast",
        "can": "tin",
        "box": "cardboard",
        "phone": "cell mobile smart",
        "remote": "tv television",
    }.items()
    for use in uses.split()
)
SYNONYMS = [
    tuple(tuple(name.split()) for name in group.split(","))
    for group in [
        "cup,mug,teacup",
        "can,tin",
        "phone,telephone,cellphone,smartphone,mobile",
        "remote,remote control,remote controller",
        "television,tv,telly",
        "glasses,spectacles,eyeglasses,specs",
        "fridge,refrigerator",
        "laptop,laptop computer",
        "soda,soft drink",
    ]
]

# Standing by one of these says where an object is, not which one it is.
FURNITURE = word_set(
    """armchair bath bathtub bed bookcase bookshelf cabinet chair closet couch cupboard dishwasher door dresser
    fireplace fridge microwave nightstand oven refrigerator shelf sink sofa stairs stove television tv wall wardrobe
    window"""
)
# Where the robot looks anyway, and where it can deliver.
WORKSPACE = word_set("table tabletop desk counter countertop worktop bench workbench surface")
SERVED = word_set("me us here tray hand hands way myself you yourself")
# "A cup to drink from" names a purpose, not a destination.
PURPOSES = word_set(
    """be brush carry charge check clean cook cut do drink dry eat feed fill get go have help hold
    keep look make mix open pack pay play pour put read see serve show sip start store take try use
    sign stir wash watch water wear wipe work write"""
)
PERSONS = word_set(
    """adult boy brother child children dad daughter doctor father friend gentleman girl guest guests guy host human
    husband individual kid kids lady man men mom mother mum neighbor neighbour nurse operator owner people person
    sister son visitor whoever wife woman women"""
)
# Nouns that follow "get", "take" or "give me" and are no thing to carry.
NOT_THINGS = PERSONS | word_set(
    """advice answer attention bath bathroom bedroom bit break breath call care chance clue control
    corridor day direction directions example exit favor favour five forecast going grip guess hallway
    hand help hint holiday hug idea information job joke kitchen left lesson life lift look lost
    message minute moment move name nap news nothing number opinion point rest rid ride right room
    route seat sec second shower sleep space started status step story time turn update vacation
    walk way weather word address age amount count date description doorway entrance film flight gender hotel list
    movie music place price quantity question recipe report restaurant score show solution song spot summary taxi
    temperature total tour truth try attitude charge effort energy exercise feedback greeting love mood
    notice pace permission pleasure regards respect responsibility risk speed strength thanks volume"""
)
# Everyday things. Asking for one is never a slip for a like-sounding name: a cap is not a cup.
THINGS = word_set(
    """apple apron aspirin axe backpack bacon badge bag bagel ball balloon banana band bandage bar
    basin basket bat battery bead beaker bean bear bed beef beer beet bell belt bench berry bib bike
    bill bin binder biscuit blade blanket blender block blouse board boat bolt bone book boot bottle
    bow bowl box bra bracelet bread brick broom brush bucket buckle bulb bull bun burger butter
    button cab cabbage cabinet cable cage cake calculator calendar camera can candle candy cane cap
    cape car card carpet carrot cart carton case cash cat cereal chain chair chalk charger cheese
    cherry chicken chip chocolate chopstick cigar cigarette clamp clip clock cloth clothes club coal
    coaster coat cob cocoa cod coffee coil coin coke cola comb computer cone controller cookie cord
    cork corn couch cover cow crab cracker crate crayon cream crisp crown cube cucumber cuff cup
    curtain cushion desk detergent diary dice disc dish disk dog doll donut door drawer dress drill
    drink drum duck duster earphone egg envelope eraser fan file fish flag flashlight flask flour
    flower flute foil folder food fork fox frame fridge fruit funnel game garbage garlic gift gin
    glass glove glue grape grass grater guitar gum gun ham hammer handbag handle hanger hat
    headphone helmet honey hook horn horse hose ice ink iron jacket jam jar jeans jelly jug juice
    keg ketchup kettle key keyboard kit kite kiwi knife knob ladder ladle lamp laptop lead leaf
    leash lemon lemonade letter lettuce lid lighter lime lipstick lock log lotion magazine magnet
    mail mallet mango map marble marker mask mat match meat medal medication medicine melon menu
    milk mint mirror mitt mixer money monitor mop mouse muffin mug mustard nail napkin necklace
    needle net newspaper noodle note notebook nut oil olive onion orange oven package packet pad
    paddle pail paint pan pants paper parcel passport pasta paste pea peach peanut pear peg pen
    pencil pepper perfume phone photo pickle picture pie pill pillow pin pipe pitcher pizza plane
    plant plate platter pliers plug plum pod pole pool poster pot potato pouch powder printer
    pudding pump purse puzzle rack racket radio rag rake razor remote ribbon rice ring rock rod roll
    rope rose rubber rubbish rug ruler sack salad salt sandal sandwich sauce saucer sausage saw
    scale scarf scissors scoop screen screw screwdriver seed shampoo sheet shelf shell shirt shoe
    shorts shovel sieve skirt slipper snack sneaker soap sock socket soda sofa soup spade spanner
    spatula speaker spice sponge spool spoon spray stamp stapler steak stick sticker stone stool
    strap straw strawberry string sugar suit suitcase sunglasses sweater sweet syrup table tablet
    tack tag tape tea teapot teddy television thermometer thermos thread ticket tie tile timer tin
    tissue toast toaster tomato tongs tool toothbrush toothpaste torch towel tower toy train trash
    tray trousers trowel truck tub tube tuna umbrella vase vest vinegar vitamin wafer waffle wallet
    wand watch water wheel whisk whistle wig wine wipe wire wood wool wrench yarn yogurt"""
)


def is_thing(word: str) -> bool:
    """Whether `word` names an everyday thing, or several."""
    return not THINGS.isdisjoint((word, *singulars(word)))
