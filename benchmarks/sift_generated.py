"""Specific objects in generated photographs, from seeds that no weight or setting has seen."""

from collections import defaultdict
from itertools import chain

import numpy as np

from benchmarks.tables import rate, section, table
from recognition.sift.model import Reference, SiftModel
from recognition.sift.search import SiftSearch
from robot_stack.parallel import run_jobs
from robot_stack.teaching.sift_weights import COVERS, SERIES, collection, is_solid
from robot_stack.teaching.synthetic.product_ranges import MEMBERS, ProductRange

SEEDS = range(4_100_001, 4_100_013)
RANGE_SEEDS = range(4_200_001, 4_200_031)
ON_OBJECT = 0.3  # share of a detection's mask
PLAIN_SIGHT = 60 * 60  # px of an object that must show
METHOD = f"""
Covers, printed solids and product ranges come from the generators that the weights were fitted on, with seeds that
were not used in tuning. They are slanted, bent, partly hidden, blurred and under glare. An object counts as present if
{PLAIN_SIGHT} px of it show, even if those are a blank side or a corner at the frame's edge, so not all can be found.
A series shares its colours, type and layout. Flavours may differ in as little as one line of print, which a scene may
blur or hide.
"""
COVER, SOLID, PACKAGE = "A cover is found", "A solid is found", "A product is found"
ABSENT, TITLE, FLAVOUR = (f"{what} is accepted" for what in ("An absent object", "Another title", "Another flavour"))

type Trial = tuple[str, bool, bool]  # its row, and whether it was accepted when taught alone and together


def run() -> str:
    trials = defaultdict(list)
    for row, *accepted in chain(*run_jobs(_trials, SEEDS), *run_jobs(_range_trials, RANGE_SEEDS)):
        trials[row].append(accepted)
    titles = COVER, SOLID, PACKAGE, ABSENT, TITLE, FLAVOUR
    rows = [(row, *(rate(int(count), len(trials[row])) for count in np.sum(trials[row], axis=0))) for row in titles]
    header = ("", "Taught alone", "Taught with its collection")
    return section("Specific objects in generated photographs", METHOD, table(header, rows))


def _trials(seed: int) -> list[Trial]:
    models, scenes = collection(seed)
    together, alone = SiftSearch(models), {name: SiftSearch({name: model}) for name, model in models.items()}
    pairs = [] if is_solid(seed) else [(first, COVERS - SERIES + first) for first in range(SERIES)]
    siblings = dict(pairs + [pair[::-1] for pair in pairs])
    rng, trials = np.random.default_rng(seed), []
    for rgb, ids in scenes:
        areas = np.bincount(ids[ids >= 0], minlength=len(models))
        present = np.flatnonzero(areas >= PLAIN_SIGHT).tolist()
        related = [siblings[index] for index in np.flatnonzero(areas) if index in siblings]
        stranger = rng.choice([index for index in np.flatnonzero(areas == 0) if index not in related])
        asked = [(SOLID if is_solid(seed) else COVER, index) for index in present] + [(ABSENT, stranger)]
        asked += [(TITLE, index) for index in related if not areas[index]]
        for row, index in asked:
            name = str(index)
            answers = (search.find(rgb, [name]) for search in (alone[name], together))
            hits = (
                any(not areas[index] or (ids[each.mask] == index).mean() > ON_OBJECT for each in own) for own in answers
            )
            trials.append((row, *hits))
    return trials


def _range_trials(seed: int) -> list[Trial]:
    rng = np.random.default_rng(seed)
    products = ProductRange(rng)
    models = {str(member): SiftModel((Reference.learn(*products.reference(member)),)) for member in range(MEMBERS)}
    together, alone = SiftSearch(models), {name: SiftSearch({name: model}) for name, model in models.items()}
    trials = []
    for shown in models:
        rgb, _ = products.scene(int(shown), rng)
        found_together = {each.label for each in together.find(rgb, models)}
        for name, search in alone.items():
            trials.append(
                (PACKAGE if name == shown else FLAVOUR, bool(search.find(rgb, [name])), name in found_together)
            )
    return trials
