"""The time of one control step, against the peers' on the same frames."""

import time
from collections import defaultdict
from functools import partial
from importlib.util import find_spec

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.servo_peers import DINO
from benchmarks.tables import section, table
from benchmarks.visual_servoing.subjects import model_of
from robot_stack.scoring.servo_results import generated_subjects
from robot_stack.scoring.servo_runs import RunConditions, fly, law_of, plan
from servoing.model import make_controller
from servoing.poses import pose_of
from servoing.view import View
from simulation.camera import pinhole
from simulation.sensor import Noise
from simulation.studio import Studio, Table

SIZE = (640, 480)
CUPS, FRAMES = 4, 30
SIFT, PEER = "SIFT detection and matching", "DINOv2 point servoing"
METHOD = f"""
Median processor time on one core, over the first {FRAMES} noisy 640×480 frames of an approach to each of {CUPS} cups
on a table, the first frame included. SIFT is OpenCV's with its defaults, on the whole frame, matched to the goal frame.
The cascade's targets are 10 times SIFT's rate and 20 times the DINOv2 peer's.
"""


def run() -> str:
    model, seconds = model_of("cup"), defaultdict(list)
    trials = plan(model, generated_subjects("cup", CUPS, 360), "near", CUPS, RunConditions(max_steps=FRAMES))
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        for trial, approach in zip(trials, list(fly(law_of(model), trials, jobs=1)), strict=True):
            goal, *frames = _frames(trial.subject.shape, [model.goal, *approach.poses])
            for name, (step, every) in _contenders(goal).items():
                for frame in frames[::every]:
                    began = time.process_time()
                    step(frame)
                    seconds[name].append(time.process_time() - began)
    cv2.setNumThreads(threads)
    medians = {name: float(np.median(times)) for name, times in seconds.items()}
    peers = [peer for peer in (SIFT, PEER) if peer in medians]
    rows = [
        [name, f"{1000 * median:.2f}", *(f"{medians[peer] / median:.1f}" for peer in peers)]
        for name, median in medians.items()
    ]
    return section(
        "Servo: speed", METHOD, table(["Step", "ms", *(f"Times the rate of {peer}" for peer in peers)], rows)
    )


def _frames(shape, poses: list[np.ndarray]) -> list[View]:
    camera_matrix, rng, frames = pinhole(*SIZE), np.random.default_rng(0), []
    world_from_object = pose_of(np.eye(3), [0, 0, shape.height])
    with Studio(Table()) as studio:
        studio.show([shape], [world_from_object])
        for pose in poses:
            view = studio.render(pose @ np.linalg.inv(world_from_object), camera_matrix, SIZE)
            rgb, depth = Noise().apply(view.rgb, view.depth, rng)
            frames.append(View(rgb, view.mask, camera_matrix, depth))
    return frames


def _contenders(goal: View) -> dict:
    """Each one's step, and every how many frames to time it."""

    def step_of(law, use_depth: bool, frame: View) -> None:
        law.step(*frame[:3], frame.depth if use_depth else None)

    def described(frame: View) -> np.ndarray:
        found = sift.detectAndCompute(cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2GRAY), None)[1]
        return np.zeros((2, 128), np.float32) if found is None else found

    model, sift = model_of("cup"), cv2.SIFT_create()
    wanted = described(goal)
    return {
        "**cascade**": (partial(step_of, make_controller(model), True), 1),
        "cascade, no depth": (partial(step_of, make_controller(model), False), 1),
        **{law: (partial(step_of, make_controller(model, law), True), 1) for law in ("linear", "kernel", "exemplar")},
        SIFT: (lambda frame: cv2.BFMatcher().knnMatch(described(frame), wanted, k=2), 6),
        **({PEER: (partial(step_of, DINO(goal), True), 6)} if find_spec("onnxruntime") else {}),
    }
