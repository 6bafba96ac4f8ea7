"""What to servo to, and the figures of a set of runs."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from robot_stack.errors import InputError
from robot_stack.files.meshes.read import mesh_files, read_mesh
from robot_stack.scoring.intervals import rate
from robot_stack.scoring.servo_runs import ServoRun, Subject
from servoing.control import Step
from servoing.symmetry import symmetry_of
from simulation.bodies import drawn_texture
from simulation.generators import KINDS, generate
from simulation.shape import Shape

FIRST_SEED = 1_000_000  # of generated objects; the built-in models learned from lower ones
TOLERANCES = ((0.01, 3), (0.025, 10), (0.05, 20))  # metres and degrees
FALSE_ARRIVAL = (0.025, 10)  # beyond which a claim to have arrived is false
Z_95 = 1.96  # standard errors in half of a 95% interval
HEADER = (
    "Mean error",
    "Median",
    *(f"Within {100 * metres:g} cm, {degrees}°" for metres, degrees in TOLERANCES),
    "Camera position",
    "Arrived",
    "Falsely",
    "Median steps",
)


def generated_subjects(kind: str, count: int, symmetry_deg: int) -> list[Subject]:
    """Objects that no built-in model has seen. `symmetry_deg` is the category's."""
    if kind not in KINDS:
        raise InputError(f'There is no generator of "{kind}". Give some to servo to with --meshes.')
    seeds = range(FIRST_SEED, FIRST_SEED + count)
    return [_subject(f"{kind} {seed}", generate(kind, seed), symmetry_deg) for seed in seeds]


def mesh_subjects(path: Path, most: int, symmetry_deg: int, scale: float = 1.0, up: str | None = None) -> list[Subject]:
    """The first `most` meshes of a file or folder, named by their paths within it."""
    files = mesh_files(path)[:most]
    names = [str(file.relative_to(path)) if path.is_dir() else file.name for file in files]
    return [_subject(name, read_shape(file, scale, up), symmetry_deg) for name, file in zip(names, files, strict=True)]


def read_shape(path: Path, scale: float = 1.0, up: str | None = None) -> Shape:
    """A mesh file as the simulator draws it. `scale` and `up` are as for `read_mesh`."""
    vertices, faces, uv, texture = read_mesh(path, scale, up)
    return Shape(vertices, faces, uv, drawn_texture(texture))


def summary(runs: Sequence[ServoRun]) -> dict[str, Any]:
    """Every run counts, wherever and however it ended. Lengths are metres."""
    errors = np.array([run.error for run in runs])
    return {
        "episodes": len(runs),
        "mean": dict(zip(runs[0].error._fields, errors.mean(axis=0).tolist(), strict=True)),
        "median": dict(zip(runs[0].error._fields, np.median(errors, axis=0).tolist(), strict=True)),
        "within": [
            {"translation": metres, "rotation_deg": degrees, "runs": sum(run.within(metres, degrees) for run in runs)}
            for metres, degrees in TOLERANCES
        ],
        "arrived": sum(run.arrived for run in runs),
        "false_arrivals": sum(run.arrived and not run.within(*FALSE_ARRIVAL) for run in runs),
        "median_steps": float(np.median([len(run.steps) for run in runs])),
        "mean_path": float(np.mean([run.path_length for run in runs])),
        "endings": dict(Counter(run.steps[-1].reason for run in runs)),
        "finished_by": dict(Counter(driver_of(run.steps[-1]) for run in runs)),
    }


def driver_of(step: Step) -> str:
    """The law that computed a step, which after a handover need not be the one that was asked for."""
    return step.law or "own"


def text_summary(runs: Sequence[ServoRun]) -> dict[str, str]:
    """Each measure of `row` under its name, and how many runs each law finished."""
    finishers = ", ".join(f"{law} {count}" for law, count in summary(runs)["finished_by"].items())
    return dict(zip(HEADER, row(runs), strict=True)) | {"Finished by": finishers}


def row(runs: Sequence[ServoRun]) -> list[str]:
    """The summary as text, under HEADER. Means carry their 95% intervals, as the shares do."""
    figures = summary(runs)
    count = len(runs)
    mean, median = figures["mean"], figures["median"]
    margins = Z_95 * np.std([run.error for run in runs], axis=0) / np.sqrt(max(count - 1, 1))
    return [
        f"{100 * mean['translation']:.2f} ± {100 * margins[0]:.2f} cm, {mean['rotation_deg']:.1f} ± {margins[1]:.1f}°",
        f"{100 * median['translation']:.2f} cm, {median['rotation_deg']:.1f}°",
        *(rate(share["runs"], count) for share in figures["within"]),
        f"{100 * mean['camera_position']:.2f} cm",
        str(figures["arrived"]),
        str(figures["false_arrivals"]),
        f"{figures['median_steps']:g}",
    ]


def _subject(name: str, shape: Shape, symmetry_deg: int) -> Subject:
    return Subject(name, shape, min(symmetry_of(shape.vertices), symmetry_deg))
