"""Finding taught cups, bottles and bowls in real rooms, beside DETR."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.data import data_folder
from benchmarks.peers import detr
from benchmarks.photographs.caltech import DEVELOPMENT, album, split
from benchmarks.photographs.rooms import LARGE, SETS, Room, read_rooms
from benchmarks.tables import rate, section, table
from recognition import learned
from recognition.boxes import grown, overlaps
from recognition.class_training import train_best
from recognition.detection import ACCEPTED
from recognition.regions import Photo
from recognition.search import search

TITLE = "Classes in real rooms"
PHOTOS = 25
RIGHT = 0.5  # IoU

Answers = Sequence[tuple[str, float, Any]]  # label, score and box, best first


class Task(NamedTuple):
    """What a class is taught from, and the rooms that it is then looked for in."""

    photos: list[Photo]
    rooms: list[int]


def run() -> str:
    data = data_folder()
    if data is None:
        return section(TITLE, "Skipped: it needs the photographs in `ROBOT_STACK_DATA`.")
    rooms = read_rooms(data)
    tasks = _tasks(data, rooms)
    answers = {name: [find(room.rgb) for room in rooms] for name, find in _finders(tasks)}
    cups = tasks["cup"].rooms
    parts = [
        ("cup", "all", cups),
        ("cup", "held-out half", [index for index in cups if not rooms[index].is_development]),
        *(("cup", source, [index for index in cups if rooms[index].source == source]) for source in SETS),
        *((name, "not taught from", tasks[name].rooms) for name in ("bottle", "bowl")),
    ]
    rows = [
        (name, part, finder, *_shares(name, [(rooms[index], found[index]) for index in chosen]))
        for name, part, chosen in parts
        for finder, found in answers.items()
    ]
    return section(
        TITLE,
        f"Pictures of {' and '.join(SETS)}. The cup is taught from {PHOTOS} Caltech cups, the bottle from {PHOTOS} "
        "uncropped phone photos, and the bowl from boxed bowls in half of the COCO pictures; none is given negatives. "
        f"A picture counts if it holds an instance of {LARGE} px or more on its shorter side, and a box is right at IoU "
        f"{RIGHT} with any instance. COCO's cups include drinking glasses, which the Caltech cups do not. The search "
        "and its thresholds were designed on the cups of every second picture and on bottles, so the held-out half "
        "is the unbiased figure. DETR sees each picture at its own size and reports from a score of 0.5; it was "
        "trained on COCO's labels, those of the `train2017` pictures here among them. " + _enlarged_detr(rooms),
        table(
            ["Class", "Pictures", "Finder", "Best box is right", "And is reported", "Reported where there is none"],
            [("cup", "all", "Target, learned", "≥ 90%", "", "≤ 10%"), *rows],
        ),
    )


def _tasks(data: Path, rooms: list[Room]) -> dict[str, Task]:
    everywhere = range(len(rooms))
    cups, _ = split(album(data, DEVELOPMENT["cup"].folder), PHOTOS, seed=0)
    bottles = [index for index in everywhere if list(rooms[index].boxes) == ["bottle"]][:PHOTOS]
    bowls = [
        Photo(room.rgb, grown(box, 0, room.rgb.shape), group=index)
        for index, room in enumerate(rooms)
        for box in room.large("bowl")
        if room.is_development
    ]
    return {
        "cup": Task(cups, list(everywhere)),
        "bottle": Task([Photo(rooms[i].rgb) for i in bottles], [i for i in everywhere if i not in bottles]),
        "bowl": Task(bowls[:PHOTOS], [i for i in everywhere if not rooms[i].is_development]),
    }


def _finders(tasks: dict[str, Task]) -> Iterable[tuple[str, Callable[[np.ndarray], Answers]]]:
    for features in ("classical", "learned") if learned.available() else ("classical",):
        models = {name: train_best(task.photos, features=features).model for name, task in tasks.items()}
        yield features, lambda rgb, models=models: [(d.label, d.score, d.box) for d in search(rgb, models, threshold=0)]
    if detr.available():
        yield "DETR", detr.Detr().detect


def _enlarged_detr(rooms: list[Room]) -> str:
    if not detr.available():
        return "It is left out, as torch and transformers are not installed."
    peer = detr.Detr()
    right = _shares("cup", [(room, peer.detect(room.rgb, enlarge=True)) for room in rooms if room.large("cup")])[0]
    return f"With pictures enlarged to 800 px, as published, its best box is a cup in {right}."


def _shares(name: str, results: list[tuple[Room, Answers]]) -> tuple[str, str, str]:
    right, reported, false = [], [], []
    for room, answers in results:
        score, box = next(((score, box) for label, score, box in answers if label == name), (0.0, (0, 0, 0, 0)))
        if room.large(name):
            right.append(overlaps(box, room.boxes[name]).max() >= RIGHT)
            reported.append(right[-1] and score >= ACCEPTED)
        elif name not in room.boxes:
            false.append(score >= ACCEPTED)
    return rate(sum(right), len(right)), rate(sum(reported), len(reported)), rate(sum(false), len(false))
