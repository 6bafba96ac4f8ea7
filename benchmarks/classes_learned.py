"""The paper's classes with pretrained features behind the same KPCA+SVM."""

import numpy as np

from benchmarks.data import data_folder
from benchmarks.photographs.caltech import PAPER, SPLITS, error, rates
from benchmarks.tables import section, table
from recognition.detector.training.fit import TrainingConfig

TITLE = "Classes in Caltech photographs, with learned features"
# Each column's negatives, and photos (None for the paper's number).
SETTINGS = {
    "Paper's sizes, 200 negatives": (200, None),
    "Five photos, 200 negatives": (200, 5),
    "Five photos, no negatives": (0, 5),
}


def run() -> str:
    data = data_folder()
    if data is None:
        return section(TITLE, "Skipped: it needs the photographs in `ROBOT_STACK_DATA`.")
    errors = {
        name: [
            error(rates(data, kind, TrainingConfig("learned"), given, photos)) for given, photos in SETTINGS.values()
        ]
        for name, kind in PAPER.items()
    }
    errors["**Mean**"] = np.mean(list(errors.values()), axis=0).tolist()
    rows = [(name, *(f"{value:.1%}" for value in values)) for name, values in errors.items()]
    return section(
        TITLE,
        f"The mean of the miss and false-positive rates over the same {SPLITS} splits as without them. Settings were "
        "chosen on cup, coffee mug and computer mouse. DINOv2 was pretrained on pictures from the web, "
        "which may include some of these.",
        table(["Class", *SETTINGS], rows),
    )
