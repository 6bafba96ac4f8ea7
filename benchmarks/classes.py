"""Mansur and Kuno's Tables 2 and 3 and their curves, without any pretrained network."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from benchmarks.data import data_folder
from benchmarks.photographs.caltech import (
    DEVELOPMENT,
    PAPER,
    SPLITS,
    TABLE_2,
    TABLE_3,
    CaltechClass,
    Rates,
    error,
    rates,
)
from benchmarks.tables import section, table
from recognition.detector.training.fit import TrainingConfig

TITLE = "Classes in Caltech photographs"
SERRE = {"watch": (0.85, 0.13), "ewer": (0.79, 0.20), "lamp": (0.805, 0.18), "chair": (0.575, 0.25)}
COMPONENTS = (5, 10, 20, 30, 40, 50)
JOINT_COMPONENTS = (10, 20, 50, 100, None)

Scorer = Callable[[CaltechClass], Rates]


def run() -> str:
    data = data_folder()
    if data is None:
        return section(TITLE, "Skipped: it needs the photographs in `ROBOT_STACK_DATA`.")
    return section(
        TITLE,
        f"Each class is trained at the paper's size and tested on the rest, against unseen backgrounds, over {SPLITS} "
        "random splits, as `find --whole` does. Error is the mean of the miss and false-positive rates; pairs are "
        "detection / false-positive rates in percent. The kinds of feature were chosen on these classes, and their "
        "parameters on three development classes (cup, coffee mug, computer mouse), so none is a blind test.",
        _summary(data),
        "The paper's Table 2. Its preset has as many negatives as positives, and the default has 200.",
        _table_2(data),
        "The paper's Table 3, all by Gabor features.",
        _table_3(data),
        "The paper claims that routing by category beats any one method:",
        _routing(data),
        "The paper's Figures 4 and 5, with its preset: rates against the components kept from each side.",
        _curves(data),
        "The default's one joint KPCA: error on the three development classes against the components kept.",
        _joint_curve(data),
    )


def _scorer(data: Path, preset: str, negatives: int | None, method: str | None = None) -> Scorer:
    return lambda kind: rates(data, kind, TrainingConfig(method or kind.method, preset), negatives)


def _published(method: str | None = None) -> Scorer:
    return lambda kind: getattr(kind, method or kind.method)


def _mean_error(scorer: Scorer, classes: Mapping[str, CaltechClass] = PAPER) -> float:
    return float(np.mean([error(scorer(kind)) for kind in classes.values()]))


def _pair(pair: Rates) -> str:
    return f"{100 * pair[0]:.1f} / {100 * pair[1]:.1f}"


def _summary(data: Path) -> str:
    rows = [
        ("Published", _published(), PAPER),
        ("`--preset paper`, as many negatives as positives", _scorer(data, "paper", None), PAPER),
        ("`--preset paper`, 200 negatives", _scorer(data, "paper", 200), PAPER),
        ("**Default, 200 negatives**", _scorer(data, "default", 200), PAPER),
        ("Default, as many negatives as positives", _scorer(data, "default", None), PAPER),
        ("Default, no negatives given", _scorer(data, "default", 0), PAPER),
        ("Default, 200 negatives, the three development classes", _scorer(data, "default", 200), DEVELOPMENT),
    ]
    cells = [
        (name, _pair(np.mean([*map(scorer, classes.values())], axis=0)), f"{_mean_error(scorer, classes):.1%}")
        for name, scorer, classes in rows
    ]
    return table(["Eleven classes", "Rates", "Error"], cells)


def _table_2(data: Path) -> str:
    columns = {}
    for method in ("intensity", "gabor"):
        columns[f"{method.title()}: published"] = _published(method)
        columns[f"{method.title()}: preset"] = _scorer(data, "paper", None, method)
    columns["Default"] = _scorer(data, "default", 200)
    rows = [
        (name, kind.category, *(_pair(scorer(kind)) for scorer in columns.values())) for name, kind in TABLE_2.items()
    ]
    return table(["Class", "Category", *columns], rows)


def _table_3(data: Path) -> str:
    scorers = (_published(), _scorer(data, "paper", None), _scorer(data, "default", 200))
    rows = [(name, _pair(SERRE[name]), *(_pair(scorer(kind)) for scorer in scorers)) for name, kind in TABLE_3.items()]
    return table(["Class", "Serre et al., as the paper reports", "Published", "Preset", "Default"], rows)


def _routing(data: Path) -> str:
    methods = (None, "gabor", "intensity")
    errors = {
        "Published, Table 2's classes": [_mean_error(_published(method), TABLE_2) for method in methods],
        "Preset": [_mean_error(_scorer(data, "paper", None, method)) for method in methods],
        "Default": [_mean_error(_scorer(data, "default", 200, method)) for method in methods],
    }
    rows = [(name, *(f"{value:.1%}" for value in values)) for name, values in errors.items()]
    return table(["Error", "Routed", "Always Gabor", "Always intensity"], rows)


def _curves(data: Path) -> str:
    rows = [
        (
            name,
            method,
            *(_pair(rates(data, PAPER[name], TrainingConfig(method, "paper", components=n), None)) for n in COMPONENTS),
        )
        for name in ("car", "leopard")
        for method in ("intensity", "gabor")
    ]
    return table(["Class", "Features", *map(str, COMPONENTS)], rows)


def _joint_curve(data: Path) -> str:
    errors = [
        np.mean([error(rates(data, kind, TrainingConfig(components=count), 200)) for kind in DEVELOPMENT.values()])
        for count in JOINT_COMPONENTS
    ]
    return table([str(count or "All (default)") for count in JOINT_COMPONENTS], [[f"{value:.1%}" for value in errors]])
