"""Specific objects on the simulated table, among look-alikes that were never taught."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.data import data_folder
from benchmarks.tables import rate, section, table
from recognition import Finder, Recogniser, Tabletop, train_from_photos
from recognition.detection import ACCEPTED
from robot_stack.files.meshes.read import read_mesh
from robot_stack.teaching.recognisers import teach_from_shapes
from robot_stack.teaching.synthetic.object_views import ViewStyle, render_object_views
from robot_stack.teaching.synthetic.references import reference_views
from robot_stack.teaching.synthetic.table_scenes import TableView, ViewConditions, table_views
from simulation.generators import generate
from simulation.shape import Shape

SEED = 2_000_000
CLOSE = ViewConditions(distance=(0.28, 0.4), elevation_deg=(40, 70), depth_noise=(0.001, 0.003), sizes=((640, 480),))
TABLES, PER_TABLE, VIEWS = 12, 4, 4
SIZE_SPREAD = 0.15
MAY_BE = 0.15  # score from which a fetch looks closer
PHOTOS = slice(10, 22, 2)  # six of the reference views, all round at 30 degrees
PEPSI = "gendp_pepsi"
FRUIT = ("ycb_banana", "ycb_lemon", "ycb_pear", "ycb_tennis_ball", "ycb_orange", "ycb_sponge")
TAUGHT_MUGS = 4
MUG_PAINT = np.array([[[40, 90, 190]]], np.uint8)
MUG_PHOTOS = [ViewStyle((400, 400), (4, 6), (35, 65), roll_deg=2, on_clutter=0, blur=(0.3, 0.6))] * 8
METHOD = f"""
One {{source}} object is taught alone, and stands at any yaw among three that were never taught. Each trial is one
segment of one noisy 640×480 frame, from 0.28 to 0.4 m and 40° to 70° up. Cans are scaled by up to ±{SIZE_SPREAD:.0%}.
All the mugs are painted one colour, so that only shape tells them apart. "May be" is a score from {MAY_BE}. Thresholds
were tuned on seven of the cans, the Pepsi among them, on the banana, and on ten mugs other than these.
"""


class TableFrame(NamedTuple):
    """A view, the names of the shapes in it, and its segmentation."""

    names: list[str]
    view: TableView
    table: Tabletop


class Tally(NamedTuple):
    """Scores of the segments that are the object in full view, another object, and a smaller copy of it."""

    own: list[float]
    other: list[float]
    smaller: list[float]


def run() -> str:
    rows = [row for part in (_can_rows, _banana_rows, _mug_rows) for row in part(np.random.default_rng(SEED))]
    header = ("Taught", "Found, in full view", "Found, or may be", "Others accepted", "A copy 15% smaller accepted")
    source = "third-party" if data_folder() else "generated"
    return section("Specific objects on the table", METHOD.format(source=source), table(header, rows))


def _can_rows(rng: np.random.Generator) -> Iterator[tuple[str, ...]]:
    cans = _meshes("can") or {f"can {n}": generate("can", SEED + n, "labelled") for n in range(8)}
    first = PEPSI if PEPSI in cans else next(iter(cans))
    frames = list(_frames(cans, first, SIZE_SPREAD, TABLES, rng))
    by_mesh = {name: _tally(name, _from_mesh(can), frames) for name, can in cans.items()}
    yield _row(f"{first}, from its mesh", [by_mesh.pop(first)])
    yield _row(f"Each of the other {len(by_mesh)} cans, from its mesh", by_mesh.values())
    photos = [view.rgb for view in reference_views(cans[first])[PHOTOS]]
    by_photos = _tally(first, train_from_photos(photos, specific=True).recogniser, frames)
    yield _row(f"{first}, from six renders as photos", [by_photos])


def _banana_rows(rng: np.random.Generator) -> Iterator[tuple[str, ...]]:
    if data := data_folder():
        fruit = {name: Shape(*read_mesh(data / "objects" / "misc" / name / "model.obj")) for name in FRUIT}
        frames = list(_frames(fruit, FRUIT[0], 0, TABLES // 2, rng))
        yield _row(
            "A plain banana, from its mesh, among fruit", [_tally(FRUIT[0], _from_mesh(fruit[FRUIT[0]]), frames)]
        )


def _mug_rows(rng: np.random.Generator) -> Iterator[tuple[str, ...]]:
    mugs, taught, frames = _mug_scenes(rng)
    by_mesh = [_tally(name, _from_mesh(mugs[name]), frames) for name in taught]
    yield _row(f"Each of {len(taught)} plain mugs, from its mesh, among {len(mugs)}", by_mesh)
    by_photos = [_tally(name, _from_portraits(mugs[name]), frames) for name in taught]
    yield _row(f"The same, from {len(MUG_PHOTOS)} renders as photos", by_photos)


def _mug_scenes(rng: np.random.Generator) -> tuple[dict[str, Shape], list[str], list[TableFrame]]:
    """The mugs, the names of those to teach, and frames in which each of those, or its smaller copy, stands."""
    shapes = _meshes("cup") or {f"mug {n}": generate("cup", SEED + n) for n in range(20)}
    untuned = list(shapes)[1::2]
    mugs = {name: replace(shapes[name], texture=MUG_PAINT) for name in untuned}
    taught, frames = untuned[:TAUGHT_MUGS], []
    for name in taught:
        others = {other: mug for other, mug in mugs.items() if other != name}
        copy = {_smaller(name): mugs[name].scaled(1 - SIZE_SPREAD)}
        frames += _frames(mugs, name, 0, 2, rng)
        frames += _frames(others | copy, _smaller(name), 0, 1, rng)
    return mugs, taught, frames


def _meshes(kind: str) -> dict[str, Shape]:
    data = data_folder()
    paths = sorted(data.glob(f"objects/{kind}/*/model.obj")) if data else []
    return {path.parent.name: Shape(*read_mesh(path)) for path in paths}


def _from_mesh(shape: Shape) -> Recogniser:
    return teach_from_shapes([shape], specific=True).recogniser


def _from_portraits(shape: Shape) -> Recogniser:
    (views,) = render_object_views([shape], MUG_PHOTOS)
    return train_from_photos([view.rgb for view in views], specific=True).recogniser


def _smaller(name: str) -> str:
    return f"{name}, smaller"


def _frames(
    shapes: Mapping[str, Shape], always: str, spread: float, tables: int, rng: np.random.Generator
) -> Iterator[TableFrame]:
    others = [name for name in shapes if name != always]
    for _ in range(tables):
        names = [always, *rng.choice(others, PER_TABLE - 1, replace=False).tolist()]
        sized = [shapes[name].scaled(rng.uniform(1 - spread, 1 + spread)) for name in names]
        for view in table_views(sized, VIEWS, rng, CLOSE):
            if found := Tabletop.from_frame(view.rgb, view.depth, view.camera_matrix):
                yield TableFrame(names, view, found)


def _tally(name: str, recogniser: Recogniser, frames: Sequence[TableFrame]) -> Tally:
    finder, tally = Finder({name: recogniser}), Tally([], [], [])
    for frame in frames:
        for segment, scores in zip(frame.table.segments, finder.label(frame.table, [name]), strict=True):
            index, _ = frame.view.shape_in(segment.mask)
            shown = frame.names[index] if index >= 0 else None
            if shown == _smaller(name):
                tally.smaller.append(scores[name].probability)
            elif shown != name:
                tally.other.append(scores[name].probability)
            elif not (segment.cut or segment.hidden):
                tally.own.append(scores[name].probability)
    return tally


def _row(title: str, tallies: Iterable[Tally]) -> tuple[str, ...]:
    own, *wrong = (np.concatenate(scores) for scores in zip(*tallies, strict=True))
    accepted = (f"{np.sum(scores >= ACCEPTED)} of {len(scores)}" if len(scores) else "" for scores in wrong)
    return title, rate(np.sum(own >= ACCEPTED), len(own)), rate(np.sum(own >= MAY_BE), len(own)), *accepted
