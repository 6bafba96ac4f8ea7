"""The paper's three laws: accuracy, and the basin in which they converge."""

from dataclasses import replace

import numpy as np

from benchmarks.tables import rate, section, table
from benchmarks.visual_servoing.goals import model_for, training_banks
from benchmarks.visual_servoing.subjects import SEED, model_of, source, subjects_of
from robot_stack.scoring.servo_results import HEADER, row
from robot_stack.scoring.servo_runs import RunConditions, fly, law_of, plan, start_at

LAWS = ("linear", "kernel", "exemplar")
WITH_DEPTH, WITHOUT_DEPTH = RunConditions(max_steps=150), RunConditions(use_depth=False, max_steps=150)
TARGET = "mean ≤ 2.5 cm, 10°"
RINGS = ((0.08, 25), (0.11, 35))  # metres and degrees from the goal
METHOD = """
Each law alone, on cups, from starts 4 to 6 cm and 12° to 18° away; the target is the paper's mean of 2.5 cm and 10°,
with every run counted. With depth the glyphs are those of three plans of the points; without, of the grey image.
The plain SVM is the same linear machine, from fewer cups, without the steering term in its loss
([servoing.md](servoing.md#the-papers-laws)).
"""


def run() -> str:
    model, subjects = model_of("cup"), subjects_of("cup", 2)
    with_depth = plan(model, subjects, "basin", 40, WITH_DEPTH, SEED)
    without_depth = plan(model, subjects, "basin", 20, WITHOUT_DEPTH, SEED)
    runs = {law: list(fly(law_of(model, law), with_depth)) for law in LAWS}
    runs |= {f"{law}, no depth": list(fly(law_of(model, law), without_depth)) for law in LAWS}
    plain = model_for(model.goal, training_banks([model.goal])[0], use_depth=True, steering=0)
    runs["linear, plain SVM"] = list(fly(law_of(plain, "linear"), with_depth[1:20:2]))

    rng, basin = np.random.default_rng(SEED), []
    for metres, degrees in RINGS:
        trials = [replace(trial, start=start_at(model.goal, metres, degrees, rng)) for trial in with_depth[1:20:2]]
        ends = [[run.within(0.025, 10) for run in fly(law_of(model, law), trials)] for law in LAWS]
        basin.append([f"{100 * metres:g} cm, {degrees}°", *(rate(sum(end), len(end)) for end in ends)])
    return section(
        "Servo: the paper's laws",
        f"{METHOD}{source()}",
        table(["Law", "Target", *HEADER], ([law, TARGET * (law in LAWS), *row(own)] for law, own in runs.items())),
        "The basin: runs with depth that end within 2.5 cm and 10°, from farther away.",
        table(["Start", *LAWS], basin),
    )
