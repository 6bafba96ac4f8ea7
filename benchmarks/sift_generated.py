"""Specific objects in generated photographs, from seeds that no weight or setting has seen."""

from collections import defaultdict
from itertools import chain

import numpy as np

from benchmarks.tables import rate, section, table
from recognition.sift.search import SiftSearch
from robot_stack.parallel import run_jobs
from robot_stack.teaching.sift_weights import COVERS, SERIES, collection, is_solid

SEEDS = range(4_100_001, 4_100_013)
PLAIN_SIGHT = 60 * 60  # px of an object that must show
METHOD = f"""
Covers and printed solids come from the generators that the score was fitted on, with new seeds. They are slanted,
bent, partly hidden, blurred and under glare. An object counts as present if {PLAIN_SIGHT} px of it show, even if
those are a blank side or a corner at the frame's edge, so not all can be found. Each scene is asked for those, for
one absent object, and for any absent cover of a series that it shows. A series shares its colours, type and layout,
and differs in its words and picture; {2 * SERIES} of each {COVERS} covers are in one.
"""
ROWS = ("A cover is found", "A solid is found", "An absent object is accepted", "An absent one of a series is accepted")

Trial = tuple[str, bool, bool]  # its row, and whether it was accepted when taught alone and together


def run() -> str:
    trials = defaultdict(list)
    for row, *accepted in chain.from_iterable(run_jobs(_trials, SEEDS)):
        trials[row].append(accepted)
    rows = [(row, *(rate(int(count), len(trials[row])) for count in np.sum(trials[row], axis=0))) for row in ROWS]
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
        asked = [(ROWS[is_solid(seed)], index) for index in present] + [(ROWS[2], stranger)]
        asked += [(ROWS[3], index) for index in related if not areas[index]]
        for row, index in asked:
            name = str(index)
            answers = (search.find(rgb, [name]) for search in (alone[name], together))
            hits = (any(not areas[index] or (ids[each.mask] == index).mean() > 0.3 for each in own) for own in answers)
            trials.append((row, *hits))
    return trials
