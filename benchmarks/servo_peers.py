"""Our laws against photometric, SIFT and DINOv2 servoing, on the same starts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

import numpy as np

from benchmarks.peers.point_servo import PointLaw, dino_points, sift_points
from benchmarks.tables import section, table
from benchmarks.visual_servoing.subjects import SEED, model_of, source, subjects_of
from robot_stack.scoring.servo_results import HEADER, row
from robot_stack.scoring.servo_runs import Flight, RunConditions, ServoTrial, fly, law_of, plan
from servoing.control import Law
from servoing.goal_image import GoalImageLaw
from servoing.view import View

PHOTOMETRIC = partial(GoalImageLaw, describe=np.asarray)
SIFT = partial(PointLaw, describe=sift_points, ratio=0.85)
DINO = partial(PointLaw, describe=dino_points, ratio=1.0)
DIRECT, POINTS = RunConditions(max_steps=150), RunConditions(size=(640, 480), max_steps=60)
TARGET = "≤ half of DINOv2's error"
METHOD = """
Every other cup, from near starts. A peer servos to a noiseless goal image with depth: the same instance's, or the next
cup's, resized to this one so that its size is no handicap. All get true masks and depth, and our speed limits.
Photometric servoing shares our POG law's code: three scales, Levenberg-Marquardt, and the goal's depth map. The point
laws run at 640×480 for 60 steps, on mutual matches with outliers weighed down; DINOv2-small sees a 308 px crop of the
object, after the method of ViT-VS. Their damping was compared at two or three values on three of the other cups.
"""


def run() -> str:
    model, cups = model_of("cup"), subjects_of("cup")
    trials = plan(model, cups, "near", len(cups), DIRECT, SEED)[1::2]
    entries = [
        ("**cascade**", "none", law_of(model), DIRECT),
        ("kernel", "none", law_of(model, "kernel"), DIRECT),
        ("photometric", "another cup's", partial(_peer, PHOTOMETRIC, 1), DIRECT),
        ("SIFT", "another cup's", partial(_peer, SIFT, 1), POINTS),
        *([("DINOv2", "another cup's", partial(_peer, DINO, 1), POINTS)] if find_spec("onnxruntime") else []),
        ("photometric", "its own", partial(_peer, PHOTOMETRIC, 0), DIRECT),
        ("SIFT", "its own", partial(_peer, SIFT, 0), POINTS),
    ]
    rows = []
    for name, picture, make_law, conditions in entries:
        runs = list(fly(make_law, [replace(trial, conditions=conditions) for trial in trials]))
        rows.append([name, picture, TARGET * (name == "**cascade**"), *row(runs)[:6]])
    return section("Servo: peers", f"{METHOD}{source()}", table(["Law", "Goal image", "Target", *HEADER[:6]], rows))


def _peer(make: Callable[[View], Law], skip: int, trial: ServoTrial) -> Law:
    cups = subjects_of("cup")
    shown = cups[([cup.name for cup in cups].index(trial.subject.name) + skip) % len(cups)]
    shown = replace(shown, shape=shown.shape.scaled(trial.subject.shape.radius / shown.shape.radius))
    with Flight(shown, trial.conditions) as flight:
        return make(flight.view(trial.goal))
