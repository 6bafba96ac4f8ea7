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
RINGS = ((0.08, 25), (0.11, 35))  # metres and degrees from the goal
METHOD = """
Each law alone steers, on cups with **true masks**, from 4 to 6 cm and 12° to 18° away; the cascade only confirms an
arrival. The paper is monocular, with plain SVMs, and reports a mean under 2.5 cm and 10°. No row is its method
unchanged: ours add a steering loss, and with depth read projections of the point cloud
([servoing.md](servoing.md#the-papers-laws)). The plain SVM, from 200 cups, leaves that loss out.
"""


def run() -> str:
    model, subjects = model_of("cup"), subjects_of("cup", 2)
    with_depth = plan(model, subjects, "basin", 40, WITH_DEPTH, SEED)
    without_depth = plan(model, subjects, "basin", 20, WITHOUT_DEPTH, SEED)
    runs = {f"{law}, projections": list(fly(law_of(model, law), with_depth)) for law in LAWS}
    runs |= {f"{law}, monocular": list(fly(law_of(model, law), without_depth)) for law in LAWS}
    plain = model_for(model.goal, training_banks([model.goal])[0], use_depth=True, steering=0)
    runs["linear, projections, plain SVM"] = list(fly(law_of(plain, "linear"), with_depth[1:20:2]))

    rng, basin = np.random.default_rng(SEED), []
    for metres, degrees in RINGS:
        trials = [replace(trial, start=start_at(model.goal, metres, degrees, rng)) for trial in with_depth[1:20:2]]
        ends = [[run.within(0.025, 10) for run in fly(law_of(model, law), trials)] for law in LAWS]
        basin.append([f"{100 * metres:g} cm, {degrees}°", *(rate(sum(end), len(end)) for end in ends)])
    return section(
        "Servo: the paper's laws",
        f"{METHOD}{source()}",
        table(["Law", *HEADER], ([law, *row(own)] for law, own in runs.items())),
        "The basin: runs on projections that end within 2.5 cm and 10°, from farther away.",
        table(["Start", *LAWS], basin),
    )
