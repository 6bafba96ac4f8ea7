"""Files to time the commands on, made from objects and seeds that nothing was tuned on."""

import json
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image

from benchmarks.on_table.approaches import approach
from recognition.arrays import Rgb
from robot_stack.library.builtin import KINDS
from simulation.generators import generate

FIRST_SEED = 7_000_000
SIZE = (640, 480)
CROP_MARGIN = 0.3  # of an object's size, kept on each side of it in its photo


def write_inputs(folder: Path, times: int) -> None:
    """The usual inputs, or `times` as much of each."""
    folder.mkdir()
    rng = np.random.default_rng(FIRST_SEED)
    sentences = (f"{opening} a {kind}" for opening, kind in product(("find", "could you get me", "I need"), KINDS))
    (folder / "lines.txt").write_text("\n".join(islice(cycle(sentences), 100 * times)))
    for number in range(10 * times):
        _save(folder / f"photos/{number}.jpg", _photo("cup", number, rng))
    for number in range(2 * times):
        _save(folder / f"each/box {number}/0.jpg", _photo("box", number, rng, "labelled"))
        shape = generate("cup", FIRST_SEED + number)
        (folder / "meshes").mkdir(exist_ok=True)
        trimesh.Trimesh(shape.vertices, shape.faces).export(folder / f"meshes/{number}.stl")
    shapes = [generate(kind, FIRST_SEED - 1) for kind in KINDS]
    views = list(approach(shapes, 30, SIZE, rng))
    for number, view in enumerate(islice(cycle(views + views[::-1]), 30 * times)):
        _save(folder / f"recording/{number}.jpg", view.rgb)
        _save(folder / f"recording/depth/{number}.png", np.rint(1000 * view.depth).astype(np.uint16))
    camera = {"image_width": SIZE[0], "image_height": SIZE[1], "camera_matrix": views[0].camera_matrix.tolist()}
    (folder / "recording/camera.yaml").write_text(json.dumps(camera | {"depth_unit": "mm"}))
    [table] = approach(shapes, 1, (round(SIZE[0] * times**0.5), round(SIZE[1] * times**0.5)), rng)
    _save(folder / "table.jpg", table.rgb)
    others = islice(cycle(("can", "bottle")), times - 1)
    objects = [{"generate": kind} for kind in ("cup", *others)]
    (folder / "scene.yaml").write_text(json.dumps({"seed": FIRST_SEED, "objects": objects}))


def _photo(kind: str, number: int, rng: np.random.Generator, look: str | None = None) -> Rgb:
    """A generated object, cropped with some of its surroundings."""
    [view] = approach([generate(kind, FIRST_SEED + number, look)], 1, (1280, 960), rng)
    pixels = np.argwhere(view.ids == 0)
    room = (CROP_MARGIN * np.ptp(pixels, axis=0)).astype(int)
    (top, left), (bottom, right) = np.maximum(pixels.min(axis=0) - room, 0), pixels.max(axis=0) + room
    return view.rgb[top:bottom, left:right]


def _save(path: Path, pixels: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, quality=92, compress_level=1)
