"""The four experiments of Pandya et al., and their cost surfaces."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from benchmarks.data import data_folder
from benchmarks.tables import section, table
from benchmarks.visual_servoing.goals import CUPS, model_for, training_banks
from benchmarks.visual_servoing.photographs import ETH80_GOAL, servo_on
from benchmarks.visual_servoing.subjects import SEED, model_of, source, subjects_of
from robot_stack.reports.servo import plot_runs
from robot_stack.scoring.servo_results import HEADER, row
from robot_stack.scoring.servo_runs import Flight, RunConditions, ServoTrial, fly, law_of, plan
from servoing.goal_image import GoalImageLaw
from servoing.model import make_controller
from servoing.paper.glyphs import soft_glyph
from servoing.pog import segmented
from servoing.poses import displaced, orbit_pose

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
LAWS = ("linear", "kernel", "exemplar")
CONDITIONS = RunConditions(max_steps=150)
PAPER_START = (np.radians([12.5, -8.4, -15.5]), [0.05, 0.02, 0.05])
GOALS = [
    orbit_pose(distance, elevation_deg, azimuth_deg)
    for distance, elevation_deg, azimuth_deg in zip(
        (0.30, 0.26, 0.34, 0.28, 0.32) * 2, (35, 50, 65, 45, 75, 55, 40, 70, 60, 30), range(0, 360, 36), strict=True
    )
]
METHOD = """
With true masks. In 2, 4 and the cost surfaces the SVM laws read projections of the point cloud, where the paper is
monocular, and all of them have our steering loss.
"""


def run() -> str:
    PICTURES.mkdir(exist_ok=True)
    parts = _same_instance(), _compared(), _photographs(), _ten_goals(), _cost_surfaces()
    return section("Servo: the paper's experiments", f"{METHOD}{source()}", *parts)


def _paper_trials(count: int) -> list[ServoTrial]:
    goal = model_of("cup").goal
    return [
        ServoTrial(cup, displaced(goal, *PAPER_START), goal, CONDITIONS, SEED)
        for cup in subjects_of("cup")[1::2][:count]
    ]


def _to_own_picture(trial: ServoTrial) -> GoalImageLaw:
    with Flight(trial.subject, trial.conditions) as flight:
        return GoalImageLaw(flight.view(trial.goal))


def _same_instance() -> str:
    runs = list(fly(_to_own_picture, _paper_trials(10)))
    return (
        "**1. POG servoing to the same instance's picture,** from the paper's displacement of (5, 2, 5) cm and "
        f"(12.5, -8.4, -15.5)°.\n\n{table(HEADER, [row(runs)])}"
    )


def _compared() -> str:
    results = {law: list(fly(law_of(model_of("cup"), law), _paper_trials(1))) for law in (*LAWS, "cascade")}
    plot_runs(results).savefig(PICTURES / "servo_laws.png", dpi=80)
    return (
        "**2. The laws compared** on one unseen cup, from that displacement.\n\n"
        "![Error, score, speed and path of each law](pictures/servo_laws.png)"
    )


def _photographs() -> str:
    if (data := data_folder()) is None:
        return "**3. Real photographs:** skipped, as ROBOT_STACK_DATA is not set."
    model = model_for(ETH80_GOAL, training_banks([ETH80_GOAL])[0], use_depth=False)
    photos = sorted((data / "photos" / "eth80" / "cup").glob("*-045-180.png"))
    masks = []
    for cup in subjects_of("cup"):
        with Flight(replace(cup, shape=cup.shape.scaled(model.radius / cup.shape.radius)), CONDITIONS) as flight:
            masks.append(flight.view(ETH80_GOAL).mask)
    wanted, rows = np.mean(masks, axis=0) > 0.5, []
    for law in LAWS:
        rng = np.random.default_rng(SEED)
        pairs = [servo_on(photo, make_controller(model, law), rng) for photo in photos]
        before, after = np.array([[_overlap(view.mask, wanted) for view in pair] for pair in pairs]).T
        rows.append([law, f"{before.mean():.2f}", f"{after.mean():.2f}", f"{(after > before).sum()}/{len(photos)}"])
    return (
        "**3. Real photographs,** monocular. Ten ETH-80 cups (Leibe and Schiele), each warped as a flat picture, from "
        "5 cm and 15° of roll away. Their pose is unknown, so the measure is IoU with the meshes' median silhouette at "
        f"the goal, on which the meshes score {np.mean([_overlap(mask, wanted) for mask in masks]):.2f}.\n\n"
    ) + table(["Law", "IoU at the start", "At the end", "Improved"], rows)


def _overlap(mask: np.ndarray, other: np.ndarray) -> float:
    return float((mask & other).sum() / (mask | other).sum())


def _ten_goals() -> str:
    cups, runs = subjects_of("cup"), []
    for number, (goal, bank) in enumerate(zip(GOALS, training_banks(GOALS), strict=True)):
        model = model_for(goal, bank, use_depth=True)
        runs += fly(
            law_of(model, "exemplar"), plan(model, cups[number % 4 :: 4], "basin", 5, CONDITIONS, SEED + number)
        )
    return (
        f"**4. Ten goal poses × five instances,** with the exemplar law, trained for each goal on {CUPS} generated "
        "cups. Goals are 0.26 to 0.34 m away, 30° to 75° up and all round; starts are 4 to 6 cm and 12° to 18° away. "
        "The paper, without depth, reports a mean under 2.5 cm and 10°.\n\n"
    ) + table(HEADER[:6], [row(runs)[:6]])


def _cost_surfaces() -> str:
    model, (other, cup) = model_of("cup"), subjects_of("cup")[:2]
    classifiers = model.paper[0].with_depth
    shifts = np.linspace(-0.08, 0.08, 17)
    with Flight(other, CONDITIONS) as flight:
        wanted = cv2.GaussianBlur(segmented(*flight.view(model.goal)[:2]), (0, 0), 2)
    costs = []
    with Flight(cup, CONDITIONS) as flight:
        for view in (flight.view(displaced(model.goal, [0, 0, 0], [x, y, 0])) for y in shifts for x in shifts):
            glyph = soft_glyph(classifiers.canvas.pog(view)).ravel()
            photometric = np.square(cv2.GaussianBlur(segmented(view.rgb, view.mask), (0, 0), 2) - wanted).sum()
            costs.append([photometric, *(classifiers.cost_of(law).cost(glyph)[0] for law in LAWS)])
    figure = Figure(figsize=(11, 3.1), layout="constrained")
    surfaces = np.transpose(costs).reshape(4, len(shifts), -1)
    for axes, name, surface in zip(figure.subplots(1, 4), ("photometric", *LAWS), surfaces, strict=True):
        axes.contourf(100 * shifts, 100 * shifts, surface, 14)
        if name in LAWS:
            axes.contour(100 * shifts, 100 * shifts, surface, [classifiers.cost_of(name).goal_level], colors="red")
        axes.set(title=name, xlabel="x (cm)", ylabel="y (cm)", aspect="equal")
    figure.savefig(PICTURES / "servo_costs.png", dpi=80)
    return (
        "**Cost surfaces** of an unseen cup as it moves sideways from the goal; red is the edge of the desired class. "
        "The photometric cost is against another cup's picture.\n\n![Cost surfaces](pictures/servo_costs.png)"
    )
