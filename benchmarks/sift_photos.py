"""Specific objects in real photographs: book covers, cluttered tables, look-alike cartons, and rooms without them."""

import json
from collections.abc import Mapping, Sequence
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np

from benchmarks.data import data_folder
from benchmarks.photographs.rooms import read_rooms
from benchmarks.tables import rate, section, table
from recognition.detection import ACCEPTED
from recognition.image.boxes import box_iou
from recognition.image.foreground import reference_mask
from recognition.sift.model import SiftModel
from recognition.sift.search import SiftSearch
from robot_stack.files.images import picture_files, read_picture

TITLE = "Specific objects in photographs"
HEADER = ("", "Measured", "Target")
STRANGERS = 5  # other books that are looked for, each taught alone, in a book's scene
BANDS = (0.1, 0.5, 0.9, 1.0)
NOT_A_PHOTO = "055"  # this book's scene is a notice that reads "This image does not exist"
METHOD = f"""
Each set's objects are taught together from their reference pictures, uncropped and with no negatives. The score's
weights are fitted on generated objects alone. Still, only the rooms are a blind test: the books, the ycb-video scenes
and the first two scenes of each carton guided the choice of its terms, its thresholds and the grouping of views. The
scene of book {NOT_A_PHOTO} is a notice that the image does not exist. Those of books 008 and 037 show other editions,
with other layouts and colours, and must be found too. In trials before this project, textbook SIFT found 99% of the
books and accepted another in 26% of the scenes.
"""


def run() -> str:
    data = data_folder()
    if data is None:
        return section(TITLE, "Skipped: it needs the third-party data.")
    photos, scored = data / "photos", []
    books = _books(photos / "smvs-book-covers", scored)
    tables = _tables(photos / "ycb-video", scored)
    scores, right = np.array(scored).T
    bands = [(low, high, (scores > low) & (scores <= high)) for low, high in pairwise(BANDS)]
    return section(
        TITLE,
        METHOD,
        table(HEADER, [*books, *tables, *_cartons(photos / "grocery-cartons"), _absent(data)]),
        "How often a score is borne out, taking each object's best sighting in each book and ycb-video scene:",
        table(
            ("Score", "The object is in the scene"),
            [(f"{low} to {high}", rate(int(right[within].sum()), int(within.sum()))) for low, high, within in bands],
        ),
    )


def taught(references: Mapping[str, Sequence[Path]]) -> dict[str, SiftModel]:
    """Method 1's models, from the masks that teaching makes."""
    pictures = {name: [read_picture(path) for path in paths] for name, paths in references.items()}
    return {name: SiftModel.learn(own, [reference_mask(rgb) for rgb in own]) for name, own in pictures.items()}


def _best_scores(search: SiftSearch, rgb: np.ndarray) -> dict[str, float]:
    """Each object's best score, before objects compete for regions."""
    return {each.name: each.score for each in sorted(search.hypotheses(rgb, search.names), key=lambda each: each.score)}


def _books(folder: Path, scored: list[tuple[float, bool]]) -> list[tuple[str, ...]]:
    models = taught({path.stem: [path] for path in picture_files(folder / "references")})
    search, alone = SiftSearch(models), {name: SiftSearch({name: model}) for name, model in models.items()}
    found, wrong, unopposed, found_alone, wrong_alone, rng = {}, [], [], [], [], np.random.default_rng(1)
    for path in picture_files(folder / "scenes"):
        rgb = read_picture(path)
        labels, scores = {each.label for each in search.find(rgb, search.names)}, _best_scores(search, rgb)
        found[path.stem] = path.stem in labels
        wrong.append(bool(labels - {path.stem}))
        unopposed.append(any(s >= ACCEPTED for name, s in scores.items() if name != path.stem))
        scored += [(score, name == path.stem) for name, score in scores.items()]
        found_alone.append(bool(alone[path.stem].find(rgb, [path.stem])))
        others = rng.choice(sorted(models.keys() - {path.stem}), STRANGERS, replace=False).tolist()
        wrong_alone += [bool(alone[name].find(rgb, [name])) for name in others]
    return [
        _row("Book covers: found, of all the scenes", list(found.values()), "≥ 97%"),
        _row("Book covers: found, of those that show a book", [found[n] for n in found if n != NOT_A_PHOTO], "≥ 97%"),
        _row("Book covers: scenes where another of the 60 is accepted", wrong, "≤ 1%"),
        _row("Book covers: the same, if the right book does not compete", unopposed, ""),
        _row("Book covers, each taught alone: found", found_alone, "≥ 97%"),
        _row("Book covers, each taught alone: accepted in another book's scene", wrong_alone, "≤ 1%"),
    ]


def _tables(folder: Path, scored: list[tuple[float, bool]]) -> list[tuple[str, ...]]:
    coco = json.loads((folder / "annotations.json").read_text())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    search = SiftSearch(taught({name: picture_files(folder / "references" / name) for name in names.values()}))
    found: dict[str, list[bool]] = {name: [] for name in names.values()}
    false = []
    for image in coco["images"]:
        rgb = read_picture(folder / image["file_name"])
        truth = {
            names[box["category_id"]]: box["bbox"] for box in coco["annotations"] if box["image_id"] == image["id"]
        }
        missing = set(truth)
        for each in search.find(rgb, search.names):
            hit = each.label in missing and box_iou(each.box, truth[each.label]).item() >= 0.5
            missing -= {each.label} if hit else set()
            false.append(not hit)
        for name in truth:
            found[name].append(name not in missing)
        scored += [(score, name in truth) for name, score in _best_scores(search, rgb).items()]
    return [
        _row("ycb-video: boxes found at IoU 0.5", [trial for own in found.values() for trial in own], "≥ 80%"),
        *(_row(f"ycb-video: of those, {name}", own, "") for name, own in found.items()),
        _row("ycb-video: detections that are false or misplaced", false, "≤ 5%"),
    ]


def _cartons(folder: Path) -> list[tuple[str, ...]]:
    search = SiftSearch(taught({path.stem: [path] for path in picture_files(folder / "references")}))
    right, wrong = [], []
    for name in sorted(search.names):
        for path in picture_files(folder / "scenes" / name):
            largest = max(search.find(read_picture(path), search.names), key=lambda each: each.mask.sum(), default=None)
            right.append(largest is not None and largest.label == name)
            wrong.append(largest is not None and largest.label != name)
    return [
        _row("Grocery cartons: the largest detection has the right one of 31 names", right, ""),
        _row("Grocery cartons: it has a wrong one", wrong, ""),
    ]


def _absent(data: Path) -> tuple[str, ...]:
    folders = (data / "photos" / name / "references" for name in ("smvs-book-covers", "grocery-cartons"))
    models = taught({path.stem: [path] for folder in folders for path in picture_files(folder)[::3]})
    searches = cycle([SiftSearch({name: model}) for name, model in models.items()])
    accepted = [bool(each.find(room.rgb, each.names)) for room, each in zip(read_rooms(data), searches, strict=False)]
    return _row("A book or carton, taught alone, is accepted in a photo of a room (a blind test)", accepted, "")


def _row(title: str, trials: Sequence[bool], target: str) -> tuple[str, ...]:
    return title, rate(sum(trials), len(trials)), target
