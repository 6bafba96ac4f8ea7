"""The page of one fetch."""

from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from robot_stack.reports import page
from robot_stack.reports.film import FPS, Film
from robot_stack.scoring.truth import Truth
from robot_stack.task.result import Result

CATEGORIES = {
    1: "plain",
    2: "its members' textures differ",
    3: "one texture, of high contrast",
    4: "one texture, of low contrast",
}
METHODS = {
    "sift": "SIFT keypoints",
    "gabor": "Gabor KPCA+SVM",
    "intensity": "intensity KPCA+SVM",
    "learned": "DINOv2 KPCA+SVM",
    "shape": "KPCA+SVM on the 3-D shape descriptor",
    "icp": "ICP on its coloured point cloud",
    "colour": "its colour signature",
}
SHOWN_LOOKS = 9


def write_fetch_report(path: Path, result: Result, film: Film, truth: Truth | None, spoken: bool) -> Path:
    facts = {"Heard" if spoken else "Typed": result.request.text, "Outcome": f"{result.outcome}. {result.reason}"}
    if result.category:
        facts["Category"] = f"{result.category}: {CATEGORIES[result.category]}"
    if result.method:
        facts["Decided by"] = ", with ".join(METHODS.get(part, part) for part in result.method.split("+"))
    if result.law:
        facts["Servo"] = f"{len(film.samples)} steps, the last by {result.law}; attempts: {result.attempts}"
    if result.seconds:
        stages = ", ".join(f"{stage} {seconds:.1f}" for stage, seconds in result.seconds.items())
        facts["Robot time"] = f"{sum(result.seconds.values()):.1f} s ({stages})"
    sections = [page.facts(facts)]
    if film.frames:
        caption = "The run. Right: the wrist camera with its masks and labels, over their principal orientation glyphs."
        sections.append(page.animation(film.frames, FPS, caption))
        sections.append(page.table(["Time", "Step"], [(f"{time:.1f} s", text) for time, text in film.stages]))
    if film.samples:
        sections += [page.heading("Servo"), page.figure(_servo_plots(film))]
    if film.looks:
        sections.append(page.heading("What it saw"))
        sections += [
            page.picture(cv2.resize(seen, None, fx=0.75, fy=0.75, interpolation=cv2.INTER_AREA), f"At {time:.1f} s")
            for time, seen in film.looks[:SHOWN_LOOKS]
        ]
    if truth:
        rows = [
            (name, "yes" * (name in truth["delivered"]), f"{fate['moved'] * 100:.1f} cm", f"{fate['tilt_deg']:.0f}°")
            for name, fate in truth["objects"].items()
        ]
        sections += [
            page.heading("The simulator's truth"),
            page.table(["Object", "On the tray", "Moved", "Tilt"], rows),
        ]
    return page.write_page(path, f"Fetch: {result.request.text or 'nothing heard'}", sections)


def _servo_plots(film: Film) -> Figure:
    times = [sample.time for sample in film.samples]
    twists = np.array([sample.step.twist for sample in film.samples])
    figure = Figure(figsize=(10.5, 2.9), layout="constrained")
    score, linear, angular = figure.subplots(1, 3)
    score.plot(times, [sample.step.score for sample in film.samples], color="black")
    score.axhline(0, color="grey", linestyle=":")
    linear.plot(times, twists[:, :3], label=["vx", "vy", "vz"])
    angular.plot(times, twists[:, 3:], label=["wx", "wy", "wz"])
    titles = "Score (the goal lies below 0)", "Camera velocity, m/s", "Camera turn rate, rad/s"
    for axes, title in zip((score, linear, angular), titles, strict=True):
        axes.set(title=title, xlabel="robot time, s")
    linear.legend(frameon=False)
    angular.legend(frameon=False)
    return figure
