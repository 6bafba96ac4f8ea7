"""Finding taught cups, bottles, bowls and more in real rooms, beside DETR."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.data import data_folder
from benchmarks.peers import detr
from benchmarks.photographs.caltech import DEVELOPMENT, PAPER, album, split
from benchmarks.photographs.rooms import LARGE, SETS, Room, read_rooms
from benchmarks.tables import rate, section, table
from recognition.detection import ACCEPTED
from recognition.detector.detect import search
from recognition.detector.model import ClassModel
from recognition.detector.training.samples import TrainingImage
from recognition.detector.training.train import train_best
from recognition.image.boxes import box_iou, pad_box

TITLE = "Classes in real rooms"
SOURCES = " and ".join(SETS)
PHOTOS = 25
RIGHT = 0.5  # IoU
SCORE_BANDS = ((0.5, 0.7), (0.7, 0.9), (0.9, 1))
NOTHING = (0.0, (0, 0, 0, 0))

Best = Mapping[str, tuple[float, Any]]  # each task's best score and box in one picture


class RoomTask(NamedTuple):
    """A class, what it is taught from, and the rooms that it is then looked for in."""

    label: str
    photos: list[TrainingImage]
    rooms: list[int]


class BestBox(NamedTuple):
    """The best box in one picture that has a large instance, or none at all."""

    is_there: bool
    is_right: bool
    score: float


def run() -> str:
    data = data_folder()
    if data is None:
        return section(TITLE, "Skipped: it needs the photographs in `ROBOT_STACK_DATA`.")
    rooms = read_rooms(data)
    tasks = _tasks(data, rooms)
    outcomes = {finder: _outcomes(tasks, rooms, find) for finder, find in _finders(tasks)}
    rows = [(name, finder, *_shares(by_task[name])) for name in tasks for finder, by_task in outcomes.items()]
    return section(
        TITLE,
        f"Each class is taught from {PHOTOS} photos and no negatives, and sought in the other pictures of {SOURCES}. "
        f"A picture counts if it holds an instance of {LARGE} px or more, and a box is right at IoU {RIGHT}. These "
        "sets' cups include glasses, which the taught ones do not, and some have no label. The detector was tuned on "
        "these cups and bottles. DETR sees each picture at its own size, and was trained on some of the COCO ones. "
        + _enlarged_detr(tasks, rooms),
        table(
            ["Class", "Finder", "Best box is right", "And is reported", "Reported where there is none"],
            rows,
        ),
        "How often a picture's best box is right, by its score, over all of these classes:",
        table(
            ["Finder", *(f"{low} to {high}" for low, high in SCORE_BANDS)],
            [(finder, *_reliability(by_task)) for finder, by_task in outcomes.items()],
        ),
    )


def _tasks(data: Path, rooms: list[Room]) -> dict[str, RoomTask]:
    everywhere = list(range(len(rooms)))

    def from_caltech(label: str, seed: int = 0) -> RoomTask:
        return RoomTask(label, split(album(data, (PAPER | DEVELOPMENT)[label].folder), PHOTOS, seed)[0], everywhere)

    bottles = [index for index in everywhere if list(rooms[index].boxes) == ["bottle"]][:PHOTOS]
    bowls = [
        TrainingImage(rooms[index].rgb, pad_box(box, 0, rooms[index].rgb.shape), group=index)
        for index in everywhere[1::2]
        for box in rooms[index].large("bowl")
    ]
    return {
        "cup": from_caltech("cup"),
        "cup, from another draw of photos": from_caltech("cup", seed=2),
        "bottle": RoomTask(
            "bottle", [TrainingImage(rooms[i].rgb) for i in bottles], [i for i in everywhere if i not in bottles]
        ),
        "bowl": RoomTask("bowl", bowls[:PHOTOS], everywhere[::2]),
        "keyboard": from_caltech("keyboard"),
    }


def _finders(tasks: Mapping[str, RoomTask]) -> Iterable[tuple[str, Callable[[Room, Mapping[str, RoomTask]], Best]]]:
    for features in ("classical", "learned"):
        models = {name: train_best(task.photos, features=features).model for name, task in tasks.items()}
        yield features, partial(_searched, models)
    if detr.available():
        yield "DETR", partial(_detected, detr.Detr().detect)


def _searched(models: Mapping[str, ClassModel], room: Room, tasks: Mapping[str, RoomTask]) -> Best:
    """Boxes that `find` would not report are asked for only where there is something to find, as masks take time."""
    threshold = 0 if any(room.large(task.label) for task in tasks.values()) else ACCEPTED
    found = search(room.rgb, {name: models[name] for name in tasks}, threshold=threshold)
    return {each.label: (each.score, each.box) for each in reversed(found)}


def _detected(detect: Callable, room: Room, tasks: Mapping[str, RoomTask]) -> Best:
    best = {label: (score, box) for label, score, box in reversed(detect(room.rgb))}
    return {name: best.get(task.label, NOTHING) for name, task in tasks.items()}


def _outcomes(tasks: Mapping[str, RoomTask], rooms: list[Room], find: Callable) -> dict[str, list[BestBox]]:
    outcomes: dict[str, list[BestBox]] = {name: [] for name in tasks}
    for index, room in enumerate(rooms):
        asked = {
            name: task
            for name, task in tasks.items()
            if index in task.rooms and (room.large(task.label) or task.label not in room.boxes)
        }
        best = find(room, asked) if asked else {}
        for name, task in asked.items():
            (score, box), truth = best.get(name, NOTHING), room.boxes.get(task.label, [])
            outcomes[name].append(BestBox(bool(truth), bool(box_iou(box, truth).max(initial=0) >= RIGHT), score))
    return outcomes


def _enlarged_detr(tasks: Mapping[str, RoomTask], rooms: list[Room]) -> str:
    if not detr.available():
        return "It is left out, as the extra `peers` is not installed."
    with_cups = tasks["cup"]._replace(rooms=[index for index, room in enumerate(rooms) if room.large("cup")])
    find = partial(_detected, partial(detr.Detr().detect, enlarge=True))
    right = _shares(_outcomes({"cup": with_cups}, rooms, find)["cup"])[0]
    return f"With pictures enlarged to 800 px, as published, its best box is a cup in {right}."


def _shares(outcomes: Sequence[BestBox]) -> tuple[str, str, str]:
    present, absent = ([each for each in outcomes if each.is_there == side] for side in (True, False))
    return (
        rate(sum(each.is_right for each in present), len(present)),
        rate(sum(each.is_right and each.score >= ACCEPTED for each in present), len(present)),
        rate(sum(each.score >= ACCEPTED for each in absent), len(absent)),
    )


def _reliability(by_task: Mapping[str, Sequence[BestBox]]) -> list[str]:
    outcomes = [each for own in by_task.values() for each in own]
    bands = [[each.is_right for each in outcomes if low < each.score <= high] for low, high in SCORE_BANDS]
    return [rate(sum(band), len(band)) for band in bands]
