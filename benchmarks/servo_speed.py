"""The time of one frame, tracking included, against the peers' on the same frames and masks."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.servo_peers import DINO, PHOTOMETRIC, SIFT
from benchmarks.tables import section, table
from benchmarks.visual_servoing.subjects import model_of
from benchmarks.visual_servoing.timing import one_thread
from recognition.tracking.tracker import Tracker
from robot_stack.scoring.servo_results import generated_subjects
from robot_stack.scoring.servo_runs import RunConditions, fly, law_of, plan
from servoing.arrays import Pose
from servoing.model import make_controller
from servoing.poses import pose_of
from servoing.view import View
from simulation.camera import pinhole
from simulation.sensor import Noise
from simulation.shape import Shape
from simulation.studio import Studio, Table

SIZE = (640, 480)
CUPS, FRAMES = 4, 30
OURS = {  # each row's law, and whether it and its tracker get depth
    "**cascade**": ("cascade", True),
    "cascade, no depth": ("cascade", False),
    "linear": ("linear", True),
    "kernel": ("kernel", True),
    "exemplar": ("exemplar", True),
}
PEERS = {"photometric": (PHOTOMETRIC, 1), "SIFT": (SIFT, 1), "DINOv2": (DINO, 6)}  # timed every so many frames
METHOD = f"""
Median processor time on one core, over the first {FRAMES} noisy 640×480 frames of an approach to each of {CUPS} cups
on a table. Our times include tracking. The peers get our tracker's masks free, and crop to them.
"""


def run() -> str:
    model = model_of("cup")
    trials = plan(model, generated_subjects("cup", CUPS, 360), "near", CUPS, RunConditions(max_steps=FRAMES))
    tracking, control = defaultdict(list), defaultdict(list)
    with one_thread():
        for trial, approach in zip(trials, list(fly(law_of(model), trials, jobs=1)), strict=True):
            goal, *frames = _frames(trial.subject.shape, [model.goal, *approach.poses])
            tracked = {use_depth: _track(frames, use_depth) for use_depth in (True, False)}
            for name, (law, use_depth) in OURS.items():
                views, seconds = tracked[use_depth]
                tracking[name] += seconds
                control[name] += _timed(make_controller(model, law).step, views)[1]
            for name, (make_peer, every) in PEERS.items():
                control[name] += _timed(make_peer(goal).step, tracked[True][0][::every])[1]

    totals = {name: np.median(np.add(tracking.get(name, 0), control[name])) for name in control}
    rows = []
    for name, total in totals.items():
        ratio = total / totals["**cascade**"]
        rows.append(
            [name, _ms(tracking[name]) if name in OURS else "", _ms(control[name]), _ms([total]), f"{ratio:.1f}"]
        )
    header = ["Law", "Tracking, ms", "Control, ms", "Frame, ms", "Times the cascade's"]
    return section("Servo: speed", METHOD, table(header, rows))


def _frames(shape: Shape, poses: Sequence[Pose]) -> list[View]:
    camera_matrix = pinhole(*SIZE)
    rng = np.random.default_rng(0)
    world_from_object = pose_of(np.eye(3), [0, 0, shape.height])
    frames = []
    with Studio(Table()) as studio:
        studio.show([shape], [world_from_object])
        for pose in poses:
            view = studio.render(pose @ np.linalg.inv(world_from_object), camera_matrix, SIZE)
            rgb, depth = Noise().apply(view.rgb, view.depth, rng)
            frames.append(View(rgb, view.mask, camera_matrix, depth))
    return frames


def _track(frames: Sequence[View], use_depth: bool) -> tuple[list[View], list[float]]:
    """The frames with the masks of a tracker that starts from the first true one, and its seconds for each."""
    tracker = Tracker(frames[0].mask)

    def update(rgb, _, camera_matrix, depth) -> View:
        depth = depth if use_depth else None
        return View(rgb, tracker.update(rgb, depth, camera_matrix), camera_matrix, depth)

    return _timed(update, frames)


def _timed[T](function: Callable[..., T], frames: Sequence[View]) -> tuple[list[T], list[float]]:
    results, seconds = [], []
    for frame in frames:
        began = time.process_time()
        results.append(function(*frame))
        seconds.append(time.process_time() - began)
    return results, seconds


def _ms(seconds: Sequence[float]) -> str:
    return f"{1000 * np.median(seconds):.1f}"
