"""The categoriser's evidence: as fields, as text, and as a page with a plot for each step."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from recognition.arrays import Rgb
from recognition.categoriser.classifier import OUTLIER_SHARE, Categorisation, Categoriser
from recognition.categoriser.measurements import BINS_DEG, Texture, orientation_distance
from recognition.categoriser.routing import CATEGORIES
from robot_stack.reports import page

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURES_SHOWN = 24
INK, BOUNDARY = "#2a6fb0", "#c8452d"


def evidence(found: Categorisation) -> dict[str, Any]:
    """Every step's measurements and answer. `used` says whether the decision got as far as that step."""
    return {
        "category": found.category,
        "method": found.method,
        "specific_method": found.route(specific=True).method,
        "pictures": len(found.textures),
        "keypoints": {
            "used": True,
            "counts": [len(texture.keypoints) for texture in found.textures],
            "textured_share": round(found.textured_share, 3),
        },
        "orientations": {
            "used": found.textured_share >= 1 - OUTLIER_SHARE,
            "histograms": [texture.orientations.mean(axis=0).round(3).tolist() for texture in found.textures],
            "unlikeness": round(orientation_distance(found.textures), 3),
            "alike": round(found.alike, 3),
        },
        "greys": {
            "used": found.category > 2,
            "widths": [texture.width for texture in found.textures],
            "wide": round(found.wide, 3),
        },
    }


def summary(found: Categorisation) -> str:
    """The verdict, then a line for each step."""
    return "\n".join([_verdict(found), *(f"  {number}. {step}" for number, step in enumerate(_steps(found), 1))])


def write_category_page(
    folder: Path, title: str, found: Categorisation, categoriser: Categoriser, files: Sequence[Path]
) -> Path:
    """Write `categorize.html` into the folder and return its path. `files` are the pictures that were measured."""
    blocks = [page.paragraph(_verdict(found))]
    for step, plot in zip(_steps(found), (_count_plot, _orientation_plot, _grey_plot), strict=True):
        name, _, finding = step.partition(": ")
        blocks += [page.heading(name), page.paragraph(finding), page.figure(plot(found, categoriser))]
    blocks += [page.heading("The objects, as they were measured")]
    for file, texture in list(zip(files, found.textures, strict=True))[:PICTURES_SHOWN]:
        blocks.append(page.picture(_with_keypoints(texture), f"{file.name}: {len(texture.keypoints)}"))
    return page.write_page(folder / "categorize.html", f"Category of {title}", blocks)


def _verdict(found: Categorisation) -> str:
    as_class, as_specific = found.route(specific=False), found.route(specific=True)
    return (
        f"Category {found.category} ({CATEGORIES[found.category]}). As a class: {as_class.method} (case "
        f"{as_class.case}). As a specific object: {as_specific.method} (case {as_specific.case})."
    )


def _steps(found: Categorisation) -> list[str]:
    fields = evidence(found)
    counts, orientations, greys = fields["keypoints"]["counts"], fields["orientations"], fields["greys"]
    steps = [
        f"SIFT keypoints: {min(counts)} to {max(counts)}, median {np.median(counts):.0f}; "
        f"{round(found.textured_share * len(counts))} of {len(counts)} pictures show a texture.",
        f"Orientation histograms: they differ by {orientations['unlikeness']:.2f} from patch to patch; "
        f"one texture with probability {found.alike:.2f}.",
        f"Grey histograms: median width {np.median(greys['widths']):.0f} levels; "
        f"wide with probability {found.wide:.2f}.",
    ]
    used = (True, orientations["used"], greys["used"])
    return [step if needed else f"{step} (Not needed.)" for step, needed in zip(steps, used, strict=True)]


def _panels(*labels: tuple[str, str]) -> tuple[Figure, Any]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5 * len(labels), 3), layout="constrained")
    panels = figure.subplots(1, len(labels), squeeze=False)[0]
    for panel, (across, up) in zip(panels, labels, strict=True):
        panel.set(xlabel=across, ylabel=up)
    return figure, panels


def _count_plot(found: Categorisation, categoriser: Categoriser) -> Figure:
    figure, (panel,) = _panels(("SIFT keypoints", "probability of a texture"))
    counts = [len(texture.keypoints) for texture in found.textures]
    grid = np.arange(max(*counts, 100) + 1)
    panel.plot(grid, categoriser.textured.probability(np.sqrt(grid)[:, None]), color=BOUNDARY, label="classifier")
    panel.scatter(counts, found.textured, color=INK, alpha=0.6, label="pictures")
    panel.set_xscale("symlog", linthresh=10)
    panel.set_xlim(left=0)
    panel.legend()
    return figure


def _orientation_plot(found: Categorisation, categoriser: Categoriser) -> Figure:
    figure, (left, right) = _panels(
        ("degrees from the dominant orientation", "edge strength"),
        ("distance between histograms", "probability of one texture"),
    )
    histograms = [texture.orientations.mean(axis=0) for texture in found.textures]
    left.plot(BINS_DEG, np.transpose(histograms), color=INK, alpha=0.4)
    left.set_xticks(BINS_DEG)
    grid = np.linspace(0, 2, 200)[:, None]
    right.plot(grid, categoriser.alike.probability(grid), color=BOUNDARY, label="classifier")
    right.scatter(orientation_distance(found.textures), found.alike, color=INK, label="these pictures")
    right.legend()
    return figure


def _grey_plot(found: Categorisation, categoriser: Categoriser) -> Figure:
    figure, (left, right) = _panels(("grey level", "share of pixels"), ("histogram width", "probability of wide"))
    coarse = np.array([texture.greys.reshape(32, 8).sum(axis=1) for texture in found.textures])
    left.plot(np.arange(4, 256, 8), coarse.T, color=INK, alpha=0.4)
    grid, widths = np.arange(256.0)[:, None], np.array([[texture.width] for texture in found.textures])
    right.plot(grid, categoriser.wide.probability(grid), color=BOUNDARY, label="classifier")
    right.scatter(widths, categoriser.wide.probability(widths), color=INK, alpha=0.6, label="pictures")
    right.legend()
    return figure


def _with_keypoints(texture: Texture) -> Rgb:
    picture = texture.picture.copy()
    for point in texture.keypoints.round().astype(int):
        cv2.circle(picture, point.tolist(), 2, (255, 60, 30))
    return picture
