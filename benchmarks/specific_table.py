"""Specific objects on the simulated table, among look-alikes that were never taught."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.data import data_folder
from benchmarks.tables import rate, section, table
from recognition.detection import ACCEPTED
from recognition.finder import Finder
from recognition.recogniser import Recogniser
from recognition.tabletop import Tabletop, find_table, segment
from recognition.training import train_from_photos
from robot_stack.files.meshes.read import read_mesh
from robot_stack.teaching.recognisers import teach_from_shapes
from robot_stack.teaching.synthetic.references import reference_views
from robot_stack.teaching.synthetic.table_scenes import TableView, ViewConditions, table_views
from simulation.generators import generate
from simulation.shape import Shape

SEED = 2_000_000
CLOSE = ViewConditions(distance=(0.28, 0.4), elevation_deg=(40, 70), depth_noise=(0.001, 0.003), sizes=((640, 480),))
TABLES, PER_TABLE, VIEWS = 12, 4, 4
SIZE_SPREAD = 0.15
PHOTOS = slice(10, 22, 2)  # six of the reference views, all round at 30 degrees
PEPSI = "gendp_pepsi"
FRUIT = ("ycb_banana", "ycb_lemon", "ycb_pear", "ycb_tennis_ball", "ycb_orange", "ycb_sponge")


class Tally(NamedTuple):
    """Scores of the segments that are the object and in full view, and of all those that are something else."""

    own: list[float]
    other: list[float]


def run() -> str:
    data, rng = data_folder(), np.random.default_rng(SEED)
    if data is None:
        cans = {f"can {n}": generate("can", SEED + n, "labelled") for n in range(8)}
    else:
        cans = {path.parent.name: Shape(*read_mesh(path)) for path in sorted(data.glob("objects/can/*/model.obj"))}
    first = PEPSI if data else next(iter(cans))
    frames = list(_frames(cans, first, SIZE_SPREAD, TABLES, rng))
    by_mesh = {name: _tally(name, teach_from_shapes([can], True).recogniser, frames) for name, can in cans.items()}
    photos = [view.rgb for view in reference_views(cans[first])[PHOTOS]]
    rows = [
        _row(f"{first}, from its mesh", [by_mesh.pop(first)]),
        _row(f"Each of the other {len(by_mesh)} cans, from its mesh", by_mesh.values()),
        _row(
            f"{first}, from six renders as photos",
            [_tally(first, train_from_photos(photos, specific=True).recogniser, frames)],
        ),
    ]
    if data:
        fruit = {name: Shape(*read_mesh(data / "objects" / "misc" / name / "model.obj")) for name in FRUIT}
        banana = teach_from_shapes([fruit[FRUIT[0]]], specific=True).recogniser
        tally = _tally(FRUIT[0], banana, list(_frames(fruit, FRUIT[0], 0, TABLES // 2, rng)))
        rows.append(_row(f"A plain banana ({banana.method}), from its mesh, among fruit", [tally]))
    return section(
        "Specific objects on the table",
        f"One {'third-party' if data else 'generated'} object is taught alone, and stands at any yaw with three that "
        "were never taught. Each figure is for a single noisy 640×480 frame, from 0.28 to 0.4 m and 40° to 70°; a "
        f"fetch takes several. Cans are scaled by up to ±{SIZE_SPREAD:.0%} from the mesh that was taught. A score "
        "from 0.15 to 0.5 means that it may be the object. Thresholds were set on generated objects and on other "
        "views of seven of these cans, the Pepsi among them, and the banana.",
        table(("Taught", "Found, when in full view", "Found, or may be", "Others accepted (target 0)"), rows),
    )


def _frames(
    shapes: Mapping[str, Shape], always: str, spread: float, tables: int, rng: np.random.Generator
) -> Iterator[tuple[list[str], TableView]]:
    others = [name for name in shapes if name != always]
    for _ in range(tables):
        names = [always, *rng.choice(others, PER_TABLE - 1, replace=False).tolist()]
        sized = [shapes[name].scaled(rng.uniform(1 - spread, 1 + spread)) for name in names]
        yield from ((names, view) for view in table_views(sized, VIEWS, rng, CLOSE))


def _tally(name: str, recogniser: Recogniser, frames: Sequence[tuple[list[str], TableView]]) -> Tally:
    finder, tally = Finder({name: recogniser}), Tally([], [])
    for names, view in frames:
        plane = find_table(view.depth, view.camera_matrix)
        segments = segment(view.rgb, view.depth, view.camera_matrix, plane) if plane else []
        labels = finder.label(Tabletop(view.rgb, view.depth, view.camera_matrix, plane, segments), [name])
        for thing, scores in zip(segments, labels, strict=True):
            shown, _ = view.shape_in(thing.mask)
            if shown < 0 or names[shown] != name:
                tally.other.append(scores[name].probability)
            elif not (thing.cut or thing.hidden):
                tally.own.append(scores[name].probability)
    return tally


def _row(title: str, tallies: Sequence[Tally]) -> tuple[str, ...]:
    own, other = (np.concatenate(scores) for scores in zip(*tallies, strict=True))
    accepted = f"{np.sum(other >= ACCEPTED)} of {len(other)}"
    return title, rate(np.sum(own >= ACCEPTED), len(own)), rate(np.sum(own >= 0.15), len(own)), accepted
