"""The objects that the servo is measured on."""

import csv
from functools import cache

import numpy as np

from benchmarks.data import data_folder
from robot_stack import Library
from robot_stack.scoring.servo_results import generated_subjects, read_shape
from robot_stack.scoring.servo_runs import Subject
from servoing.model import ServoModel

SEED = 8  # of the starts; the laws were developed on others
SIZE_SPREAD = 0.15  # of a size that the mesh's source does not give
GENERATED = 20  # objects of a kind, without the data


@cache
def model_of(kind: str) -> ServoModel:
    """The built-in model."""
    return Library.builtin().servo_model(kind)


@cache
def subjects_of(kind: str, copies: int = 1) -> list[Subject]:
    """Every mesh of the kind, then all again for each further copy. An assumed size varies from copy to copy."""
    if (data := data_folder()) is None:
        return generated_subjects(kind, GENERATED * copies, model_of(kind).symmetry_deg)
    with (data / "objects" / "objects.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["category"] == kind]
    shapes = [read_shape(data / "objects" / kind / row["instance"] / "model.obj") for row in rows]
    rng, subjects = np.random.default_rng(SEED), []
    for row, shape in copies * list(zip(rows, shapes, strict=True)):
        variation = rng.uniform(-SIZE_SPREAD, SIZE_SPREAD)
        scale = 1 + variation if row["size_origin"] == "assumed" else 1
        symmetry_deg = int({"round": 0, "none": 360, "": 360}.get(row["symmetry"], row["symmetry"]))
        subjects.append(Subject(row["instance"], shape.scaled(scale), symmetry_deg))
    return subjects


def source() -> str:
    """A sentence on where the objects come from."""
    if data_folder() is None:
        return "The objects are generated ones that no model has seen, as ROBOT_STACK_DATA is not set."
    return (
        "Third-party meshes, with assumed sizes varied by ±15%: not trained on, but used in tuning, from other starts."
    )
