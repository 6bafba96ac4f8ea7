"""The categoriser's answers beside those of Mansur and Kuno, and on generated classes of known category."""

from pathlib import Path

import numpy as np

from benchmarks.data import data_folder
from benchmarks.tables import rate, section, table
from recognition.categoriser.classifier import Categoriser
from recognition.categoriser.measurements import unlikeness
from robot_stack.teaching.categories import measure_files
from robot_stack.teaching.categoriser import generated_classes

PAPER = {
    "car": ("caltech101/car_side", 2),
    "leopard": ("caltech101/Leopards", 3),
    "sunflower": ("caltech101/sunflower", 3),
    "umbrella": ("caltech101/umbrella", 2),
    "scissors": ("caltech101/scissors", 2),
    "pizza": ("caltech101/pizza", 2),
    "keyboard": ("caltech256/computer-keyboard", 4),
    "watch": ("caltech101/watch", 2),
    "ewer": ("caltech101/ewer", 2),
    "lamp": ("caltech101/lamp", 2),
    "chair": ("caltech101/chair", 2),
    "cup": ("caltech101/cup", 2),
}
FRESH_SEED = 1_000_000


def run() -> str:
    categoriser, data = Categoriser.load(), data_folder()
    answers = [
        (known, categoriser.categorise(textures).category) for known, textures in generated_classes(10, FRESH_SEED)
    ]
    return section(
        "The categoriser",
        "Its three classifiers are fitted on generated classes alone. On new generated classes it gives the known "
        f"category to {rate(sum(known == given for known, given in answers), len(answers))}.",
        *(_beside_the_paper(categoriser, data) if data else ["The paper's classes are skipped: they need the data."]),
    )


def _beside_the_paper(categoriser: Categoriser, data: Path) -> list[str]:
    rows, agreed = [], []
    for name, (folder, published) in PAPER.items():
        found = categoriser.categorise(measure_files(data / "photos" / folder)[1])
        width = np.median([texture.width for texture in found.textures])
        evidence = (
            f"{found.textured_share:.0%}",
            f"{unlikeness(found.textures):.2f}",
            f"{found.alike:.2f}",
            f"{width:.0f}",
        )
        rows.append((name, published, found.category, *evidence))
        agreed += [name] * (found.category == published)
    one_texture = len({"leopard", "sunflower", "keyboard"} & set(agreed))
    return [
        "The paper's classes are up to 100 Caltech photos each, cluttered backgrounds included, where the paper chose "
        "samples on plain ones. No rule or parameter is fitted to them. They are not a blind test either: this is "
        "the third design of the second step to be run on them, and the first two agreed on 7 and 4.",
        table(
            ("Class", "Paper", "Here", "Textured", "Unlikeness", "P(one texture)", "Grey width"),
            rows,
        ),
        table(
            ("Agreement with the paper", "Measured", "Target"),
            [
                ("All classes", f"{len(agreed)} of 12", "≥ 10"),
                ("Leopard, sunflower, keyboard", f"{one_texture} of 3", "≥ 2"),
            ],
        ),
    ]
