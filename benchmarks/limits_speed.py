"""How quickly input past each stated limit is refused, and how quickly a phone photo is read."""

import json
import tempfile
import timeit
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.tables import section, table
from benchmarks.timing.measuring import measure
from robot_stack.files.config import MAX_YAML_BYTES
from robot_stack.files.images import read_picture
from robot_stack.files.meshes.read import MAX_MESH_BYTES
from robot_stack.files.meshes.triangles import MAX_TRIANGLES
from robot_stack.library.archive import MAX_ARCHIVE_BYTES, MAX_ARCHIVE_FILES
from robot_stack.teaching.sources import KEPT_SIDE


def run() -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [[case, *_refusal(folder, arguments, words)] for case, arguments, words in _cases(folder)]
        photo = _phone_photo(folder)
    return section(
        "Limits",
        "Whole commands, start-up included, given input past one of the [limits](files.md#limits). Refused means "
        "status 2 and a message that names the limit.",
        table(["Input", "Refused", "Seconds", "Peak MB"], rows),
        photo,
    )


def _cases(folder: Path) -> Iterator[tuple[str, list[str], str]]:
    """What is wrong, the command, and words that its message must hold."""
    Image.new("1", (12_000, 11_000)).save(folder / "a.png")
    yield "A PNG of 132 megapixels", ["find", "cup", "a.png"], "megapixels"
    (folder / "a.obj").write_bytes(b"v 0 0 0\nv .1 0 0\nv 0 .1 0\n" + b"f 1 2 3\n" * (MAX_TRIANGLES + 1))
    yield "An OBJ of 1,000,001 triangles", ["teach", "a", "--meshes", "a.obj"], "triangles"
    (folder / "b.obj").write_bytes(b"v 0 0 0\nv .1 0 0\nv 0 .1 0\nv .1 .1 0\n" + b"f 1 2 4 3\n" * 600_000)
    yield "An OBJ of 600,000 quads", ["teach", "a", "--meshes", "b.obj"], "triangles"
    _sparse(folder / "a.stl", MAX_MESH_BYTES + 1)
    yield "An STL past 200 MB", ["teach", "a", "--meshes", "a.stl"], "at most"
    scene = ["fetch", "find a cup", "--scene", "a.yaml"]
    objects = [{"id": f"o{number}", "generate": "cup"} for number in range(1000)]
    (folder / "a.yaml").write_text(json.dumps({"objects": objects}))
    yield "A scene of 1,000 objects", scene, "at most"
    _sparse(folder / "a.yaml", 10_000 * MAX_YAML_BYTES)
    yield "A YAML file of 1 GB", scene, "at most"
    (folder / "a.yaml").write_text("a0: &a0 1\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)))
    yield "YAML aliases that double 60 times", scene, "aliases"
    _sparse(folder / "a.zip", MAX_ARCHIVE_BYTES + 1)
    yield "An archive past 1 GB", ["objects", "import", "a.zip"], "at most"
    with (
        zipfile.ZipFile(folder / "a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("zeros", "w") as member,
    ):
        for _ in range(101):
            member.write(bytes(MAX_ARCHIVE_BYTES // 100))
    yield "A small archive that unpacks past 1 GB", ["objects", "import", "a.zip"], "limits"
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        for number in range(5 * MAX_ARCHIVE_FILES):
            archive.writestr(str(number), b"")
    yield "An archive of 100,000 files", ["objects", "import", "a.zip"], "limits"


def _sparse(path: Path, size: int) -> None:
    with path.open("wb") as file:
        file.truncate(size)


def _refusal(folder: Path, arguments: list[str], words: str) -> list[str]:
    done = measure(folder, arguments)
    refused = done.status == 2 and words in done.messages
    return ["yes" if refused else "NO", f"{done.seconds:.2f}", f"{done.megabytes:.0f}"]


def _phone_photo(folder: Path) -> str:
    path, side = folder / "phone.jpg", KEPT_SIDE["photo"]
    grain = np.random.default_rng(0).integers(0, 255, (600, 800, 3), np.uint8)
    Image.fromarray(grain).resize((8000, 6000)).save(path, quality=92)
    quick = min(timeit.repeat(lambda: read_picture(path, side), number=1, repeat=3))
    whole = min(timeit.repeat(lambda: Image.open(path).convert("RGB").thumbnail((side, side)), number=1, repeat=3))
    return (
        f"A 48-megapixel JPEG of {path.stat().st_size / 1e6:.0f} MB is read for teaching in {quick:.2f} s; "
        f"decoding all of it with Pillow and then shrinking it takes {whole:.2f} s."
    )
