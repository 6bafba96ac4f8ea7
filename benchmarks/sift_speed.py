"""What a search for one specific object costs, and for a hundred."""

import time
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from benchmarks.data import data_folder
from benchmarks.specific import textbook
from benchmarks.tables import section, table
from recognition.arrays import Rgb
from recognition.image.backgrounds import dead_leaves
from recognition.sift.model import SiftModel
from recognition.sift.search import SiftSearch
from robot_stack.files.images import picture_files, read_picture
from simulation.textures import label, random_colour

OBJECTS, SCENES, ROUNDS = 100, 4, 3


def run() -> str:
    rng, data = np.random.default_rng(1_000_000), data_folder()
    if data:
        books = data / "photos" / "smvs-book-covers"
        pictures = [read_picture(path) for path in picture_files(books / "references")]
        scenes = [cv2.resize(read_picture(path), (640, 480)) for path in picture_files(books / "scenes")[:SCENES]]
    else:
        pictures, scenes = [], [dead_leaves(rng, (640, 480)) for _ in range(SCENES)]
    pictures += [label(rng, random_colour(rng)) for _ in range(OBJECTS - len(pictures))]
    if not data:
        for scene, picture in zip(scenes, pictures, strict=False):
            scene[100:356, 200:456] = picture
    models = {str(n): SiftModel.learn([rgb], [np.ones(rgb.shape[:2], bool)]) for n, rgb in enumerate(pictures)}
    indexing = _seconds(partial(SiftSearch, models))
    everything, described = SiftSearch(models), [textbook.features(rgb) for rgb in pictures]
    times = []
    for number, scene in enumerate(scenes):
        alone = SiftSearch({str(number): models[str(number)]})
        searches = (
            partial(alone.find, scene, alone.names),
            partial(everything.find, scene, everything.names),
            partial(_textbook_search, scene, described[number : number + 1]),
        )
        best = np.min([[_seconds(search) for search in searches] for _ in range(ROUNDS)], axis=0)
        times.append([*best, _seconds(partial(_textbook_search, scene, described))])
    one, hundred, peer_one, peer_hundred = 1000 * np.median(times, axis=0)
    return section(
        "Speed of the search for specific objects",
        f"Median over {SCENES} scenes of 640×480 that each show one of the objects, each taught from one picture "
        f"({'60 book covers and 40 generated labels' if data else 'generated labels'}). Textbook SIFT is brute-force "
        f"matching, the ratio test and RANSAC. Indexing {OBJECTS} objects takes {indexing:.2f} s, once.",
        table(
            ("Objects", "Here", "Textbook SIFT"),
            [
                (1, f"{one:.0f} ms", f"{peer_one:.0f} ms"),
                (OBJECTS, f"{hundred:.0f} ms", f"{peer_hundred:.0f} ms"),
                ("Ratio", f"{hundred / one:.1f}x", f"{peer_hundred / peer_one:.1f}x"),
            ],
        ),
    )


def _textbook_search(rgb: Rgb, references: list[textbook.Features]) -> list[bool]:
    scene = textbook.features(rgb)
    return [textbook.is_found(reference, scene) for reference in references]


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
