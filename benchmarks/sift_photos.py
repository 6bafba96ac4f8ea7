"""Specific objects in real photographs: book covers, cluttered tables, look-alike cartons, and rooms without them."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks.data import data_folder
from benchmarks.photographs.rooms import read_rooms
from benchmarks.tables import rate, section, table
from recognition.arrays import Rgb
from recognition.image.boxes import box_iou
from recognition.image.foreground import reference_mask
from recognition.sift.model import SiftModel
from recognition.sift.search import SiftSearch
from robot_stack.files.images import picture_files, read_picture

TITLE = "Specific objects in photographs"
STRANGERS = 5  # other books that are looked for, each taught alone, in a book's scene
MIN_IOU = 0.5
TUNED_BRANDS = ("Arla", "Bravo", "God", "Yoggi")  # whose cartons, but for Arla's yoghurts, guided the change detector
METHOD = """
Objects are taught from their reference pictures, uncropped and with no negatives: a set's together, unless a row says
alone. Of the 60 book scenes, one shows no book and two show other editions. Siblings are the cartons of one brand.
Other listed products stand behind the carton in a scene, so a sibling that is accepted there may really be present.

All weights are fitted on generated objects. The books, ycb-video and two scenes of each carton guided the match score.
Half of the books and of ycb-video, and the cartons marked "tuned", guided the change detector and its threshold.
All of ycb-video guided which shapes it is used on. The rooms were not used in tuning.
"""

type Row = tuple[str, str]


def run() -> str:
    data = data_folder()
    if data is None:
        return section(TITLE, "Skipped: it needs the third-party data.")
    photos = data / "photos"
    books, cartons = (
        taught({path.stem: [path] for path in picture_files(photos / name / "references")})
        for name in ("smvs-book-covers", "grocery-cartons")
    )
    rows = [
        *_books(photos / "smvs-book-covers", books),
        *_tables(photos / "ycb-video"),
        *_cartons(photos / "grocery-cartons", cartons),
        *_siblings(photos / "grocery-cartons", cartons),
        _rooms(data, dict([*books.items()][::3] + [*cartons.items()][::3])),
    ]
    return section(TITLE, METHOD, table(("", "Measured"), rows))


def taught(references: Mapping[str, Sequence[Path]]) -> dict[str, SiftModel]:
    """Method 1's models, from the masks that teaching makes."""
    pictures = {name: [read_picture(path) for path in paths] for name, paths in references.items()}
    return {name: SiftModel.learn(own, [reference_mask(rgb) for rgb in own]) for name, own in pictures.items()}


def _alone(models: Mapping[str, SiftModel]) -> dict[str, SiftSearch]:
    return {name: SiftSearch({name: model}) for name, model in models.items()}


def _accepts(search: SiftSearch, rgb: Rgb) -> bool:
    return bool(search.find(rgb, search.names))


def _books(folder: Path, models: Mapping[str, SiftModel]) -> list[Row]:
    together, alone, rng = SiftSearch(models), _alone(models), np.random.default_rng(1)
    found, wrong, found_alone, wrong_alone = [], [], [], []
    for path in picture_files(folder / "scenes"):
        rgb = read_picture(path)
        labels = {each.label for each in together.find(rgb, together.names)}
        found.append(path.stem in labels)
        wrong.append(bool(labels - {path.stem}))
        found_alone.append(_accepts(alone[path.stem], rgb))
        others = rng.choice(sorted(models.keys() - {path.stem}), STRANGERS, replace=False).tolist()
        wrong_alone += [_accepts(alone[name], rgb) for name in others]
    return [
        _row("Book covers: found", found),
        _row("Book covers: scenes where another of the 60 is accepted", wrong),
        _row("Book covers, each taught alone: found", found_alone),
        _row("Book covers, each taught alone: accepted in another book's scene", wrong_alone),
    ]


def _tables(folder: Path) -> list[Row]:
    coco = json.loads((folder / "annotations.json").read_text())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    search = SiftSearch(taught({name: picture_files(folder / "references" / name) for name in names.values()}))
    found: dict[str, list[bool]] = {name: [] for name in names.values()}
    false = []
    for image in coco["images"]:
        boxes = (box for box in coco["annotations"] if box["image_id"] == image["id"])
        truth = {names[box["category_id"]]: box["bbox"] for box in boxes}
        missing = set(truth)
        for each in search.find(read_picture(folder / image["file_name"]), search.names):
            is_hit = each.label in missing and box_iou(each.box, truth[each.label]).item() >= MIN_IOU
            if is_hit:
                missing.remove(each.label)
            false.append(not is_hit)
        for name in truth:
            found[name].append(name not in missing)
    return [
        _row(f"ycb-video: boxes found at IoU {MIN_IOU}", [trial for own in found.values() for trial in own]),
        *(_row(f"ycb-video: of those, {name}", own) for name, own in found.items()),
        _row("ycb-video: detections that are false or misplaced", false),
    ]


def _cartons(folder: Path, models: Mapping[str, SiftModel]) -> list[Row]:
    search, right, wrong = SiftSearch(models), [], []
    for name in models:
        for path in picture_files(folder / "scenes" / name):
            largest = max(search.find(read_picture(path), search.names), key=lambda each: each.mask.sum(), default=None)
            right.append(largest is not None and largest.label == name)
            wrong.append(largest is not None and largest.label != name)
    return [
        _row("Cartons: the largest detection has the right one of 31 names", right),
        _row("Cartons: it has a wrong one", wrong),
    ]


def _siblings(folder: Path, models: Mapping[str, SiftModel]) -> list[Row]:
    alone, trials = _alone(models), defaultdict(list)
    for reference in picture_files(folder / "references"):
        shown = reference.stem
        pictures = [
            ("reference picture", reference),
            *(("scenes", path) for path in picture_files(folder / "scenes" / shown)),
        ]
        for where, path in pictures:
            rgb = read_picture(path)
            trials[f"found in its own {where}"].append(_accepts(alone[shown], rgb))
            for name in models:
                if name != shown and _brand(name) == _brand(shown):
                    split = "tuned" if _is_tuned(name) and _is_tuned(shown) else "not tuned"
                    trials[f"accepted in a sibling's {where}, {split}"].append(_accepts(alone[name], rgb))
    return [_row(f"Cartons, each taught alone: {title}", trials[title]) for title in sorted(trials)]


def _brand(carton: str) -> str:
    return carton.split("-")[0]


def _is_tuned(carton: str) -> bool:
    return _brand(carton) in TUNED_BRANDS and not (_brand(carton) == "Arla" and carton.endswith("Yoghurt"))


def _rooms(data: Path, models: Mapping[str, SiftModel]) -> Row:
    pairs = zip(read_rooms(data), cycle(_alone(models).values()), strict=False)
    accepted = [_accepts(search, room.rgb) for room, search in pairs]
    return _row("A book or carton, taught alone: accepted in a photo of a room", accepted)


def _row(title: str, trials: Sequence[bool]) -> Row:
    return title, rate(sum(trials), len(trials))
