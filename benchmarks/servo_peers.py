"""Our laws against photometric, SIFT and DINOv2 servoing, with the same starts, masks and number of steps."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.peers.point_servo import PointLaw, dino_points, sift_points
from benchmarks.tables import section, table
from benchmarks.visual_servoing.subjects import SEED, model_of, source, subjects_of
from robot_stack.scoring.servo_results import HEADER, row
from robot_stack.scoring.servo_runs import Flight, MakeLaw, RunConditions, ServoTrial, fly, law_of, plan
from servoing.control import Law
from servoing.goal_image import GoalImageLaw
from servoing.view import View

PHOTOMETRIC = partial(GoalImageLaw, describe=np.asarray)
SIFT = partial(PointLaw, describe=sift_points, ratio=0.85)
DINO = partial(PointLaw, describe=dino_points, ratio=1.0)
USUAL = RunConditions()
DETAILED = replace(USUAL, size=(640, 480))  # keypoints need the pixels
METHOD = f"""
Ten cups, from near starts. Every law gets true masks, depth, the same speed limits and up to {USUAL.max_steps} steps.
A peer servos to a noiseless goal image with depth: the cup's own, or another cup's at the same size. The peers are our
implementations: photometric at three scales, and image-based servoing on SIFT or DINOv2-small matches (after ViT-VS) at
640×480. Their damping was chosen from two or three values on three other cups.
"""


def run() -> str:
    model = model_of("cup")
    rows = [
        _row("**cascade**", "none", law_of(model), USUAL),
        _row("kernel, on point-cloud projections", "none", law_of(model, "kernel"), USUAL),
        _row("photometric", "another cup's", partial(_peer, PHOTOMETRIC, 1), USUAL),
        _row("SIFT", "another cup's", partial(_peer, SIFT, 1), DETAILED),
        _row("DINOv2", "another cup's", partial(_peer, DINO, 1), DETAILED),
        _row("photometric", "its own", partial(_peer, PHOTOMETRIC, 0), USUAL),
        _row("SIFT", "its own", partial(_peer, SIFT, 0), DETAILED),
    ]
    return section("Servo: peers", f"{METHOD}{source()}", table(["Law", "Goal image", *HEADER], rows))


def _row(name: str, goal_image: str, make_law: MakeLaw, conditions: RunConditions) -> list[str]:
    cups = subjects_of("cup")
    trials = plan(model_of("cup"), cups, "near", len(cups), conditions, SEED)[1::2]
    return [name, goal_image, *row(list(fly(make_law, trials)))]


def _peer(make: Callable[[View], Law], skip: int, trial: ServoTrial) -> Law:
    """A law whose goal image shows the cup that comes `skip` after the trial's."""
    cups = subjects_of("cup")
    own = [cup.name for cup in cups].index(trial.subject.name)
    shown = cups[(own + skip) % len(cups)]
    shown = replace(shown, shape=shown.shape.scaled(trial.subject.shape.radius / shown.shape.radius))
    with Flight(shown, trial.conditions) as flight:
        return make(flight.view(trial.goal))
