"""Time to teach a class, to judge a picture and to search a scene, beside a plain version of the paper and DETR."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import cv2
import numpy as np

from benchmarks.data import data_folder
from benchmarks.peers import detr
from benchmarks.peers.plain_kpca import PlainClassifier, plain_maps
from benchmarks.photographs.caltech import BACKGROUNDS, DEVELOPMENT, PAPER, album
from benchmarks.photographs.rooms import read_rooms
from benchmarks.tables import section, table
from recognition.detector.detect import search
from recognition.detector.training.fit import TrainingConfig, train_whole
from recognition.detector.training.negatives import Negatives
from recognition.detector.training.samples import TrainingImage
from recognition.detector.training.train import train_class
from recognition.training import train_from_photos

TITLE = "Speed of class recognition"
PHOTOS = 25
SCENES = 7
SLOW_SAMPLES = 2  # of whatever takes seconds a picture


def run() -> str:
    data = data_folder()
    if data is None:
        return section(TITLE, "Skipped: it needs the photographs in `ROBOT_STACK_DATA`.")
    cups, backgrounds = ([p.rgb for p in album(data, folder)] for folder in (DEVELOPMENT["cup"].folder, BACKGROUNDS))
    rooms = [room.rgb for room in read_rooms(data) if room.large("cup") and room.rgb.shape[1] > room.rgb.shape[0]]
    scenes = [cv2.resize(rgb, (640, 480)) for rgb in rooms[:SCENES]]
    rows = _learned(cups[:PHOTOS], scenes)  # first, while nothing is cached
    rows = [*_classical(cups, backgrounds[:PHOTOS], scenes), _growth(album(data, PAPER["watch"].folder)), *rows]
    return section(
        TITLE,
        f"Wall-clock times in one run on {cv2.getNumThreads()} thread(s); medians over pictures. The plain version is "
        "the paper's Method 2 with `skimage.filters.gabor`, `KernelPCA` and `SVC`; its filtering is timed on "
        f"{SLOW_SAMPLES} pictures and scaled to the training set. A tuned twin filters by FFT. Neither locates the "
        "object or trains a detector. Searches include masks, on rooms that hold a cup.",
        table(["Case", "Ours", "Peer", "Ratio"], rows),
    )


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def _median(work: Callable[[Any], Any], items: Iterable[Any]) -> float:
    return float(np.median([_timed(partial(work, item))[0] for item in items]))


def _row(case: str, ours: float, peer: float | None) -> tuple[str, ...]:
    shown = [f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.0f} ms" for seconds in (ours, peer or 0)]
    return (case, *shown, f"{peer / ours:.1f}x") if peer else (case, shown[0], "", "")


def _classical(cups: list, negatives: list, scenes: list) -> list[tuple[str, ...]]:
    shown, unseen = cups[:PHOTOS], cups[PHOTOS:]
    filtering = _median(plain_maps, unseen[:SLOW_SAMPLES])
    by_fft, maps = _timed(lambda: np.array([plain_maps(rgb, by_fft=True) for rgb in shown + negatives]))
    fitting, plain = _timed(lambda: PlainClassifier(maps, np.arange(len(maps)) < PHOTOS))
    deciding = _median(plain.predict, maps[:5, None])
    plain_training = filtering * len(maps) + fitting

    photos, given = ([TrainingImage(rgb) for rgb in side] for side in (shown, negatives))
    preset, _ = _timed(
        lambda: train_whole(photos, Negatives(given), TrainingConfig(preset="paper"), np.random.default_rng(0))
    )
    training, model = _timed(lambda: train_class(shown, negatives))
    whole = _median(lambda rgb: model.score_whole([rgb]), unseen)
    return [
        _row(f"Training on {PHOTOS} + {PHOTOS} pictures: the paper preset's classifier", preset, plain_training),
        _row("The same, against the FFT twin", preset, by_fft + fitting),
        _row("Training the default, with its detector", training, plain_training),
        _row("`--whole`, one picture", whole, filtering + deciding),
        _row("The same, against the FFT twin", whole, by_fft / len(maps) + deciding),
        _row("Searching 640×480", _median(lambda rgb: search(rgb, {"cup": model}), scenes), None),
    ]


def _growth(photos: list[TrainingImage]) -> tuple[str, ...]:
    few = len(photos) // 10
    short, long = (
        _timed(partial(train_from_photos, [photo.rgb for photo in photos[:count]], features="classical"))[0]
        for count in (few, 10 * few)
    )
    return _row(f"Categorising and training on {few} photos, against {10 * few}", short, long)


def _learned(cups: list, scenes: list) -> list[tuple[str, ...]]:
    teaching, trained = _timed(lambda: train_from_photos(cups))
    model = trained.recogniser.photos
    ours = _median(lambda rgb: search(rgb, {"cup": model}), scenes)
    rows = [_row(f"Categorising and training on {PHOTOS} photos, both kinds of feature compared", teaching, None)]
    case = f"Searching 640×480 with {model.method} features"
    if not detr.available():
        return [*rows, _row(case, ours, None)]
    peer = detr.Detr()
    same_size, enlarged = (
        _median(peer.detect, scenes),
        _median(partial(peer.detect, enlarge=True), scenes[:SLOW_SAMPLES]),
    )
    return [
        *rows,
        _row(f"{case}, against DETR as published (800 px)", ours, enlarged),
        _row("The same, against DETR at 640×480", ours, same_size),
    ]
