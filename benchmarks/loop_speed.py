"""The loop that runs at every frame: tracking, segmentation and the control step."""

import time

import numpy as np

from benchmarks.on_table.approaches import approach
from benchmarks.on_table.trials import FIRST_SEED
from benchmarks.tables import section, table
from benchmarks.visual_servoing.timing import one_thread
from recognition.tracking.tracker import Tracker
from robot_stack.library.builtin import KINDS
from robot_stack.library.library import ObjectLibrary
from simulation.generators import generate

FRAMES = 60
CASES = (
    ("640×480 RGB-D", (640, 480), True),
    ("320×240 RGB-D", (320, 240), True),
    ("640×480 colour", (640, 480), False),
)
METHOD = f"""
`Tracker.update` and `controller.step` on one core, as the camera closes in on one of five generated objects over
{FRAMES} noisy frames, once for each built-in kind. Halfway the object is pushed 5 cm. The first frame counts; rendering
does not.
"""


def run() -> str:
    with one_thread():
        rows = [_row(*case) for case in CASES]
    header = ("Frames", "Rate", "99th percentile", "Tracking, median", "Control, median", "Mean mask IoU")
    return section("The loop", METHOD, table(header, rows))


def _row(name: str, size: tuple[int, int], with_depth: bool) -> tuple[str, ...]:
    library, rng = ObjectLibrary.builtin(), np.random.default_rng(FIRST_SEED)
    seconds, overlaps = [], []
    for seed, kind in enumerate(KINDS, FIRST_SEED):
        shapes = [generate(each, seed) for each in sorted(KINDS, key=lambda each: each != kind)]
        views = list(approach(shapes, FRAMES, size, rng))
        tracker, controller = Tracker(views[0].ids == 0), library.controller(kind)
        for view in views:
            depth = view.depth if with_depth else None
            started = time.perf_counter()
            mask = tracker.update(view.rgb, depth, view.camera_matrix)
            tracked = time.perf_counter()
            controller.step(view.rgb, mask, view.camera_matrix, depth)
            seconds.append((tracked - started, time.perf_counter() - tracked))
            truth = view.ids == 0
            overlaps.append(np.count_nonzero(mask & truth) / np.count_nonzero(mask | truth))
    totals = np.sum(seconds, axis=1)
    times = (np.percentile(totals, 99), *np.median(seconds, axis=0))
    return name, f"{1 / totals.mean():.0f} Hz", *(f"{1000 * each:.1f} ms" for each in times), f"{np.mean(overlaps):.3f}"
