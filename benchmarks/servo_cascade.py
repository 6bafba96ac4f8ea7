"""The default law: accuracy, reach, robustness and honesty."""

import numpy as np

from benchmarks.data import data_folder
from benchmarks.tables import rate, section, table
from benchmarks.visual_servoing.subjects import SEED, model_of, source, subjects_of
from robot_stack.scoring.servo_results import HEADER, row, summary
from robot_stack.scoring.servo_runs import Conditions, Flight, Run, fly, law_of, plan
from servoing.control import UNFAMILIAR
from servoing.model import make_controller

KINDS = ("cup", "bottle", "can", "bowl", "box")
FAR = "≥ 95% within 1.25 cm, 5°"
CASES = (  # name, kind, starts, runs of each object, conditions, target
    ("Cups, near", "cup", "near", 2, Conditions(), "mean ≤ 0.25 cm, 2°; median ≤ 60 steps"),
    ("Cups, far", "cup", "far", 5, Conditions(), "≥ 98% within 1.25 cm, 5°"),
    ("Bottles, far", "bottle", "far", 3, Conditions(), FAR),
    ("Cans, far", "can", "far", 2, Conditions(), FAR),
    ("Bowls, far", "bowl", "far", 3, Conditions(), FAR),
    ("Boxes, far", "box", "far", 4, Conditions(), FAR),
    ("Cups, near, no depth", "cup", "near", 2, Conditions(use_depth=False), "mean ≤ 1.25 cm, 5°"),
    ("Cups, far, no depth", "cup", "far", 1, Conditions(use_depth=False), ""),
    ("Cups, near, harsh", "cup", "near", 3, Conditions(harsh=True), "≥ 90% within 2.5 cm, 10°"),
    ("Cups, far, frames 100 ms late", "cup", "far", 1, Conditions(delay=3), ""),
)
METHOD = """
A free-flying 320×240 camera with 1.5 mm of depth noise, at 30 Hz; [servoing.md](servoing.md#measuring) defines the
starts, the error and "harsh". Every run counts, and the law decides when to stop. "Falsely" counts arrivals claimed
outside 2.5 cm or 10°. Intervals are 95%, and treat runs as independent.
"""


def run() -> str:
    rows, everything = [], list[Run]()
    for name, kind, starts, copies, conditions, target in CASES:
        model, subjects = model_of(kind), subjects_of(kind, copies)
        runs = list(fly(law_of(model), plan(model, subjects, starts, len(subjects), conditions, SEED)))
        everything += runs
        rows.append([name, target, rate(sum(run.within(0.0125, 5) for run in runs), len(runs)), *row(runs)])
    return section(
        "Servo: the cascade",
        f"{METHOD}{source()}",
        table(["Case", "Target", "Within 1.25 cm, 5°", *HEADER], rows),
        f"False arrivals in all: {rate(summary(everything)['false_arrivals'], len(everything))}; the target is ≤ 1%.",
        "Objects of the other categories, each placed exactly at the goal:",
        table(["Servo", "Refused as unfamiliar", "The same without depth"], map(_refusals, KINDS)),
    )


def _refusals(kind: str) -> list[str]:
    model = model_of(kind)
    others = [*(other for other in KINDS if other != kind), *(["misc"] if data_folder() else [])]
    controller, refused = make_controller(model), []
    for subject in (subject for other in others for subject in subjects_of(other)):
        with Flight(subject, Conditions()) as flight:
            view = flight.view(model.goal)
        for depth in (view.depth, None):
            controller.reset()
            refused.append(controller.step(*view._replace(depth=depth)).reason == UNFAMILIAR)
    return [kind, *(rate(column.sum(), len(column)) for column in np.reshape(refused, (-1, 2)).T)]
