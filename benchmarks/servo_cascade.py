"""The default law: accuracy, reach, robustness, and refusal of other objects."""

from collections import Counter

import cv2
import numpy as np

from benchmarks.data import data_folder
from benchmarks.tables import rate, section, table
from benchmarks.visual_servoing.subjects import SEED, model_of, source, subjects_of
from robot_stack.scoring.servo_results import HEADER, row, summary
from robot_stack.scoring.servo_runs import RunConditions, ServoRun, ServoTrial, fly, law_of, plan
from servoing.control import UNFAMILIAR
from simulation.shape import Shape

KINDS = ("cup", "bottle", "can", "bowl", "box")
TOLERANCE = (0.0125, 5)  # metres and degrees
CASES = (  # name, kind, starts, runs of each object, conditions
    ("Cups, near", "cup", "near", 2, RunConditions()),
    ("Cups, far", "cup", "far", 5, RunConditions()),
    ("Bottles, far", "bottle", "far", 3, RunConditions()),
    ("Cans, far", "can", "far", 2, RunConditions()),
    ("Bowls, far", "bowl", "far", 3, RunConditions()),
    ("Boxes, far", "box", "far", 4, RunConditions()),
    ("Cups, near, no depth", "cup", "near", 2, RunConditions(use_depth=False)),
    ("Cups, far, no depth", "cup", "far", 1, RunConditions(use_depth=False)),
    ("Cups, near, harsh", "cup", "near", 3, RunConditions(harsh=True)),
    ("Cups, far, frames 100 ms late", "cup", "far", 1, RunConditions(delay=3)),
    ("Cups, far, 4 Hz and 250 ms late", "cup", "far", 1, RunConditions(dt=0.25, delay=1)),
)
REFUSALS = ("Refused at the first frame", "Arrived at")
METHOD = """
A free-flying 320×240 camera at 30 Hz, with **true masks** and 1.5 mm of depth noise;
[servoing.md](servoing.md#measuring) defines the starts and the error. Every run counts, and the law decides when to
stop. "Falsely" counts arrivals claimed outside 2.5 cm or 10°. Intervals are 95%, and treat runs as independent.
"""


def run() -> str:
    rows, misses, everything = [], [], list[ServoRun]()
    for name, kind, starts, copies, conditions in CASES:
        model, subjects = model_of(kind), subjects_of(kind, copies)
        runs = list(fly(law_of(model), plan(model, subjects, starts, len(subjects), conditions, SEED)))
        everything += runs
        if kind != "cup":
            misses += [run.subject for run in runs if not run.within(*TOLERANCE)]
        rows.append([name, rate(sum(run.within(*TOLERANCE) for run in runs), len(runs)), *row(runs)])
    return section(
        "Servo: the cascade",
        f"{METHOD}{source()}",
        table(["Case", "Within 1.25 cm, 5°", *HEADER], rows),
        _missed(misses),
        f"False arrivals in all: {rate(summary(everything)['false_arrivals'], len(everything))}.",
        "Objects of the other categories, in runs that start exactly at the goal:",
        table(["Servo", *REFUSALS, *(f"{title}, no depth" for title in REFUSALS)], map(_refusals, KINDS)),
    )


def _missed(misses: list[str]) -> str:
    """A mesh that stands turned in its own file is scored against that file all the same."""
    shapes = {subject.name: subject.shape for kind in KINDS[1:] for subject in subjects_of(kind)}
    notes = [f"{name}, {count} runs ({_yaw_deg(shapes[name]):.1f}°)" for name, count in Counter(misses).items()]
    return (
        "Misses other than cups, with the yaw of each mesh in its own file, which counts as the servo's error: "
        f"{'; '.join(notes) or 'none'}."
    )


def _yaw_deg(shape: Shape) -> float:
    """The angle between the long axis of the footprint and +Y."""
    moments = cv2.moments(cv2.convexHull(1000 * shape.vertices[:, :2].astype(np.float32)))
    return abs(float(np.degrees(np.arctan2(2 * moments["mu11"], moments["mu02"] - moments["mu20"])))) / 2


def _refusals(kind: str) -> list[str]:
    model = model_of(kind)
    others = [*(other for other in KINDS if other != kind), *(["misc"] if data_folder() else [])]
    subjects, cells = [subject for other in others for subject in subjects_of(other)], [kind]
    for use_depth in (True, False):
        conditions = RunConditions(use_depth=use_depth, max_steps=150)
        runs = list(
            fly(law_of(model), [ServoTrial(each, model.goal, model.goal, conditions, SEED) for each in subjects])
        )
        cells += [rate(sum(run.steps[0].reason == UNFAMILIAR for run in runs), len(runs))]
        cells += [", ".join(run.subject for run in runs if run.arrived) or "none"]
    return cells
