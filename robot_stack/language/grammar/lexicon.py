"""The classes of English words that give a request its shape."""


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
    """nice good lovely fine damn damned bloody stupid darn other extra spare random ordinary
    regular normal simple usual same coloured colored colour color ish bright dark light pale hand
    refreshing tasty delicious juicy trusty beloved wretched side most sized size looking available"""
)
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
# "A latte" is an order at a counter: it has to be made before anything could be picked up.
MADE_TO_ORDER = word_set("americano cappuccino cocktail coffee espresso latte macchiato mocha smoothie tea")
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
