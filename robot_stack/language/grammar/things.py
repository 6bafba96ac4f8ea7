"""Everyday things. Asking for one is never a slip for a like-sounding name: a cap is not a cup."""

from robot_stack.language.grammar.lexicon import word_set
from robot_stack.language.tokeniser import singulars

_THINGS = word_set(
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
    return not _THINGS.isdisjoint((word, *singulars(word)))
