"""The page and the CSV of `robot-stack servo`."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from robot_stack.reports import page
from robot_stack.scoring.servo_results import HEADER, row
from robot_stack.scoring.servo_runs import DT, Flight, Run, Trial
from servoing.pog import glyph_picture
from servoing.poses import nearest_twin, rotation_vector

SHOWN = 3  # episodes with pictures, besides each law's worst
PLOTTED = 100  # episodes in the plots
COLUMNS = (
    *(
        "law",
        "episode",
        "object",
        "step",
        "seconds",
        "translation_error",
        "rotation_error_deg",
        "camera_position_error",
    ),
    *("vx", "vy", "vz", "wx", "wy", "wz", "camera_x", "camera_y", "camera_z", "rx", "ry", "rz", "score", "reason"),
)

Results = Mapping[str, Sequence[Run]]


def write_servo_report(folder: Path, title: str, trials: Sequence[Trial], results: Results) -> Path:
    """Write servo.html and steps.csv; `results` holds each law's runs of the trials."""
    folder.mkdir(parents=True, exist_ok=True)
    _write_steps(folder / "steps.csv", results)
    columns = zip(HEADER, *(row(runs) for runs in results.values()), strict=True)
    blocks = [
        page.paragraph(
            f"{len(trials)} episodes, the same for each law. Errors are the simulator's, less any turn that the shape "
            "cannot show, with 95% intervals. steps.csv holds every step."
        ),
        page.table(["", *results], columns),
        page.heading("Error, velocity and path"),
        page.figure(plot_runs({law: runs[:PLOTTED] for law, runs in results.items()})),
    ]
    worst = {max(range(len(runs)), key=lambda i: runs[i].error.camera_position) for runs in results.values()}
    for index in sorted({*range(min(SHOWN, len(trials))), *worst}):
        blocks.append(
            page.heading(f"Episode {index}: {trials[index].subject.name}" + " (a law's worst)" * (index in worst))
        )
        blocks += _pictures(trials[index], {law: runs[index] for law, runs in results.items()})
    return page.write_page(folder / "servo.html", title, blocks)


def plot_runs(results: Results) -> Figure:
    """Each law in its own colour: errors, score and speeds against time, and the camera's path from above."""
    figure = Figure(figsize=(10.5, 6), layout="constrained")
    *over_time, path = figure.subplots(2, 3).ravel()
    labels = ("translation error (cm)", "rotation error (°)", "score", "speed (m/s)", "turn rate (rad/s)")
    for number, (law, runs) in enumerate(results.items()):
        style = {"color": f"C{number}", "alpha": max(0.3, len(runs) ** -0.3), "linewidth": 1.2}
        for run in runs:
            errors = np.array([run.error_at(index) for index in range(len(run.steps))])
            speeds = np.linalg.norm([step.twist.reshape(2, 3) for step in run.steps], axis=2)
            curves = (100 * errors[:, 0], errors[:, 1], [step.score for step in run.steps], *speeds.T)
            for axes, curve in zip(over_time, curves, strict=True):
                axes.plot(np.arange(len(curve)) * DT, curve, **style)
            x, y = 100 * np.array([np.linalg.inv(pose)[:2, 3] for pose in run.poses]).T
            path.plot(x, y, marker="o", markevery=[-1], markersize=3, **style)
        path.plot([], [], color=f"C{number}", label=law.replace("$", r"\$"))
    path.plot(*100 * np.linalg.inv(runs[0].goal)[:2, 3], "k+", markersize=12, label="goal")
    for axes, label in zip(over_time, labels, strict=True):
        axes.set(xlabel="seconds", ylabel=label)
    path.set(xlabel="camera x (cm)", ylabel="camera y (cm)", aspect="equal", adjustable="datalim")
    path.legend(fontsize="small")
    return figure


def _pictures(trial: Trial, runs: Mapping[str, Run]) -> list[page.Block]:
    with Flight(trial.subject, trial.conditions) as flight:
        start = flight.view(trial.start)
        goal = flight.view(nearest_twin(trial.goal, next(iter(runs.values())).poses[-1], trial.subject.symmetry_deg))
        blocks = [
            page.picture(start.rgb, "start"),
            page.picture(goal.rgb, "goal"),
            page.picture(glyph_picture(goal.rgb, goal.mask), "the goal's POG"),
        ]
        for law, run in runs.items():
            ending = f"{100 * run.error.translation:.2f} cm, {run.error.rotation_deg:.1f}°, {run.steps[-1].reason}"
            blocks.append(page.picture(flight.view(run.poses[-1]).rgb, f"{law}: {ending}"))
    return blocks


def _write_steps(path: Path, results: Results) -> None:
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for law, runs in results.items():
            for episode, run in enumerate(runs):
                for index, (pose, step) in enumerate(zip(run.poses, run.steps, strict=True)):
                    camera = np.linalg.inv(pose)
                    placed = *camera[:3, 3], *rotation_vector(camera[:3, :3])
                    numbers = np.round([index * DT, *run.error_at(index), *step.twist, *placed, step.score], 6)
                    writer.writerow([_as_text(law), episode, _as_text(run.subject), index, *numbers, step.reason])


def _as_text(name: str) -> str:
    """A spreadsheet would run a file name that starts like a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name
