"""The loop that runs at every frame: tracking, segmentation and the control step."""

import time

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.on_table.approaches import approach
from benchmarks.on_table.trials import FIRST_SEED
from benchmarks.tables import section, table
from recognition.tracking.tracker import Tracker
from robot_stack.library.builtin import KINDS
from robot_stack.library.library import Library
from simulation.generators import generate

FRAMES = 60
CASES = (
    ("640×480 RGB-D", (640, 480), True),
    ("320×240 RGB-D", (320, 240), True),
    ("640×480 colour", (640, 480), False),
)
METHOD = f"""
The camera closes in on one of five generated objects, once for each built-in kind, over {FRAMES} noisy frames; halfway
the object is pushed 5 cm. Each frame goes through `Tracker.update`, which finds the table and segments round the object
afresh, and through that kind's `controller.step`. One core; rendering is not counted, and the first frame is.
The target is for 640×480 RGB-D.
"""


def run() -> str:
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            rows = [_row(*case) for case in CASES]
    finally:
        cv2.setNumThreads(threads)
    header = ("Frames", "Rate", "99th percentile", "Tracking, median", "Control, median", "Mean mask IoU")
    return section("The loop", METHOD, table(header, [("Target", "≥ 100 Hz", "< 20 ms", "", "", ""), *rows]))


def _row(name: str, size: tuple[int, int], with_depth: bool) -> tuple[str, ...]:
    library, rng = Library.builtin(), np.random.default_rng(FIRST_SEED)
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
            overlaps.append(np.count_nonzero(mask & (view.ids == 0)) / np.count_nonzero(mask | (view.ids == 0)))
    totals = np.sum(seconds, axis=1)
    times = (np.percentile(totals, 99), *np.median(seconds, axis=0))
    return name, f"{1 / totals.mean():.0f} Hz", *(f"{1000 * each:.1f} ms" for each in times), f"{np.mean(overlaps):.3f}"
