"""Fetches that must be refused, and fetches with poor sensors, a push or another arm."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.fetching.baselines import look_once_then_move
from benchmarks.fetching.trials import CATEGORIES, FIRST_SEED, HEADER, graspable, row, run_all, source, stock, untrue
from benchmarks.tables import section, table
from robot_stack.files.scenes import Push, Scene, Sensors
from robot_stack.robot.description import read_arm
from robot_stack.scoring.episodes import TARGET, Episode
from robot_stack.scoring.scene_sampler import SceneSampler

EPISODES = 20
REFUSALS = {"absent": 10, "out of reach": 5, "too wide": 5}
OUT_OF_REACH = 0.98  # metres from the base
POOR = Sensors(depth_noise=0.003, delay=0.1, hand_eye_error=0.005, hand_eye_error_deg=1)
XARM = Path(__file__).parents[1] / "configs/arms/xarm6.yaml"


def run() -> str:
    pushed = graspable(
        SceneSampler(stock(), settings=Scene().model_copy(update={"push": Push(id=TARGET)})), EPISODES, 3000
    )
    cases = [
        ("Absent, out of reach or too wide", run_all(refusals())),
        (
            "Poor sensors, eight objects",
            run_all(graspable(SceneSampler(stock(), settings=Scene(sensors=POOR), objects=8), EPISODES, 2000)),
        ),
        ("Pushed 5 cm during the approach", run_all(pushed)),
        ("xArm6", run_all(graspable(SceneSampler(stock(), read_arm(XARM)), EPISODES, 4000))),
    ]
    rows = [row(*case) for case in cases]
    rows.insert(3, row("The same, looking once and then moving", run_all(pushed, task=look_once_then_move)))
    corrected = sum(not verdict.cause and verdict.attempts == 1 for verdict in cases[2][1])
    mix = ", ".join(f"{count} {case}" for case, count in REFUSALS.items())
    return section(
        "Fetching under stress",
        f"""Set and judged as above, on {source()}. The refusals are {mix}, and must move nothing; an object
that is both far and too wide may be refused as either. The other rows leave out objects that are too wide.
Poor sensors are 3 mm of depth noise, 100 ms of delay, and a hand-eye error of 5 mm and 1°. The baseline has
the same task, with one pose estimate and a straight move in place of the servo loop.""",
        table(HEADER, graspable, rows),
        f"""Of the pushed objects, {corrected} were delivered at the first attempt, the servo having followed them.
Wrong objects and false deliveries, baseline apart: {untrue(v for _, verdicts in cases for v in verdicts)}.""",
    )


def refusals() -> list[Episode]:
    tables, seed = SceneSampler(stock()), FIRST_SEED + 5000
    absent = [tables.episode(CATEGORIES[n % 5], None, seed + n) for n in range(REFUSALS["absent"])]
    far = []
    for n in range(REFUSALS["out of reach"]):
        name, angle = CATEGORIES[n % 5], np.random.default_rng(seed + n).uniform(-0.35, 0.25)
        items, xy = stock().items[name], (OUT_OF_REACH * np.cos(angle), OUT_OF_REACH * np.sin(angle))
        episode = tables.episode(name, items[n % len(items)].model_copy(update={"xy": xy}), seed + 100 + n)
        far.append(replace(episode, expected=("unreachable", *{"too_wide"} & set(episode.expected))))
    # A generated object is drawn to fit the hand unless it has a seed of its own.
    sources = [(name, item) for name in ("can", "box") for item in stock().items[name]] * 200
    drawn = (
        tables.episode(name, item.model_copy(update={"seed": n}), seed + 200 + n)
        for n, (name, item) in enumerate(sources)
    )
    wide = islice((episode for episode in drawn if episode.expected == ("too_wide",)), REFUSALS["too wide"])
    return [*absent, *far, *wide]
