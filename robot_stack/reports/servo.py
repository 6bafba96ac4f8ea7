"""The page and the CSV of `robot-stack servo`."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.spatial.transform import RigidTransform

from robot_stack.reports import page
from robot_stack.scoring.servo_results import driver_of, text_summary
from robot_stack.scoring.servo_runs import ServoRun, ServoTrial, trial_views
from servoing.pog import glyph_picture

EPISODES_SHOWN = 3  # with pictures, besides each law's worst
EPISODES_PLOTTED = 100
COLUMNS = (
    *("law", "episode", "object", "step", "seconds"),
    *("translation_error", "rotation_error_deg", "camera_position_error"),
    *("vx", "vy", "vz", "wx", "wy", "wz"),
    *("camera_x", "camera_y", "camera_z", "rx", "ry", "rz"),
    *("score", "reason", "driven_by"),
)

type RunsByLaw = Mapping[str, Sequence[ServoRun]]


def write_servo_report(folder: Path, title: str, trials: Sequence[ServoTrial], results: RunsByLaw) -> Path:
    """Write servo.html and steps.csv, and return the page's path. `results` holds each law's runs of the trials."""
    folder.mkdir(parents=True, exist_ok=True)
    _write_steps(folder / "steps.csv", results)
    summaries = [text_summary(runs) for runs in results.values()]
    rows = [[measure, *(summary[measure] for summary in summaries)] for measure in summaries[0]]
    blocks = [
        page.paragraph(
            f"{len(trials)} episodes, the same for each law. Masks come from the simulator, not from a tracker. Errors "
            "are the simulator's, less any yaw that the shape cannot show, with 95% intervals. steps.csv holds every "
            "step, and the law that drove it."
        ),
        page.table(["", *results], rows),
        page.heading("Error, velocity and path"),
        page.figure(plot_runs({law: runs[:EPISODES_PLOTTED] for law, runs in results.items()})),
    ]
    worst = {int(np.argmax([run.error.camera_position for run in runs])) for runs in results.values()}
    for index in sorted({*range(min(EPISODES_SHOWN, len(trials))), *worst}):
        remark = " (a law's worst)" if index in worst else ""
        blocks.append(page.heading(f"Episode {index}: {trials[index].subject.name}{remark}"))
        blocks += _pictures(trials[index], {law: runs[index] for law, runs in results.items()})
    return page.write_page(folder / "servo.html", title, blocks)


def plot_runs(results: RunsByLaw) -> Figure:
    """Each law in its own colour: errors, score and speeds against time, and the camera's path from above."""
    figure = Figure(figsize=(10.5, 6), layout="constrained")
    *over_time, path = figure.subplots(2, 3).ravel()
    labels = ("translation error (cm)", "rotation error (°)", "score", "speed (m/s)", "turn rate (rad/s)")
    for number, (law, runs) in enumerate(results.items()):
        style = {"color": f"C{number}", "alpha": max(0.3, len(runs) ** -0.3), "linewidth": 1.2}
        for run in runs:
            errors = np.array([run.error_at(index) for index in range(len(run.steps))])
            speeds = np.linalg.norm([step.twist.reshape(2, 3) for step in run.steps], axis=2)
            seconds = np.arange(len(run.steps)) * run.dt
            curves = (100 * errors[:, 0], errors[:, 1], [step.score for step in run.steps], *speeds.T)
            for axes, curve in zip(over_time, curves, strict=True):
                axes.plot(seconds, curve, **style)
            x, y, _ = 100 * _object_from_camera(run.poses).translation.T
            path.plot(x, y, marker="o", markevery=[-1], markersize=3, **style)
        path.plot([], [], color=f"C{number}", label=law.replace("$", r"\$"))
    x, y, _ = 100 * _object_from_camera([runs[0].goal]).translation.T
    path.plot(x, y, "k+", markersize=12, label="goal")
    for axes, label in zip(over_time, labels, strict=True):
        axes.set(xlabel="seconds", ylabel=label)
    path.set(xlabel="camera x (cm)", ylabel="camera y (cm)", aspect="equal", adjustable="datalim")
    path.legend(fontsize="small")
    return figure


def _pictures(trial: ServoTrial, runs: Mapping[str, ServoRun]) -> list[page.Block]:
    start, goal, ends = trial_views(trial, list(runs.values()))
    blocks = [
        page.picture(start.rgb, "start"),
        page.picture(goal.rgb, "goal"),
        page.picture(glyph_picture(goal.rgb, goal.mask), "the goal's POG"),
    ]
    for (law, run), end in zip(runs.items(), ends, strict=True):
        last = run.steps[-1]
        caption = f"{law}: {100 * run.error.translation:.2f} cm, {run.error.rotation_deg:.1f}°, {last.reason}"
        if last.law not in (law, None):
            caption += f", finished by {last.law}"
        blocks.append(page.picture(end.rgb, caption))
    return blocks


def _write_steps(path: Path, results: RunsByLaw) -> None:
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for law, runs in results.items():
            for episode, run in enumerate(runs):
                writer.writerows([_as_text(law), episode, _as_text(run.subject), *row] for row in _step_rows(run))


def _step_rows(run: ServoRun) -> list[list[object]]:
    """The columns from "step" on."""
    cameras = _object_from_camera(run.poses)
    placements = np.hstack([cameras.translation, cameras.rotation.as_rotvec()])
    rows: list[list[object]] = []
    for index, (placement, step) in enumerate(zip(placements, run.steps, strict=True)):
        numbers = np.round([index * run.dt, *run.error_at(index), *step.twist, *placement, step.score], 6)
        rows.append([index, *numbers, step.reason, _as_text(driver_of(step))])
    return rows


def _object_from_camera(cameras_from_object: Sequence[np.ndarray]) -> RigidTransform:
    return RigidTransform.from_matrix(np.array(cameras_from_object)).inv()


def _as_text(name: str) -> str:
    """A spreadsheet would run a file name that starts like a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name
