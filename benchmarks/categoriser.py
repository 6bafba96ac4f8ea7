"""The categoriser's answers beside those of Mansur and Kuno, and on generated classes of known category."""

from pathlib import Path

import numpy as np

from benchmarks.data import data_folder
from benchmarks.tables import rate, section, table
from recognition.categoriser.classifier import Categoriser
from recognition.categoriser.measurements import orientation_distance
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
            f"{orientation_distance(found.textures):.2f}",
            f"{found.alike:.2f}",
            f"{width:.0f}",
        )
        rows.append((name, published, found.category, *evidence))
        if found.category == published:
            agreed.append(name)
    return [
        f"On up to 100 Caltech photos a class, cluttered ones included, it agrees with the paper on {len(agreed)} of "
        f"{len(PAPER)} classes. No parameter is fitted to them, but they guided the design of the second step.",
        table(("Class", "Paper", "Here", "Textured", "Orientation distance", "P(one texture)", "Grey width"), rows),
    ]
