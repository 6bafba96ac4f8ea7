"""The limit on a mesh's triangles, checked before the time is spent on parsing them."""

import json
import re
from pathlib import Path
from typing import Any

from robot_stack.errors import InputError

MAX_TRIANGLES = 1_000_000
GLB_HEADER_BYTES = 20  # the file's, and the JSON chunk's
SAMPLED_FACES = 200


def declared_triangles(content: bytes, suffix: str) -> int:
    """About how many triangles there are, found without parsing them."""
    if suffix == ".obj":
        return _obj_triangles(content)
    if suffix == ".ply":
        header = re.search(rb"element\s+face\s+(\d+)", content[:10_000])
        return int(header[1]) if header else 0
    if suffix == ".stl":
        count = int.from_bytes(content[80:84], "little")
        return count if len(content) == 84 + 50 * count else content.count(b"endfacet")
    tree, _ = split_glb(content)
    return sum(
        tree["accessors"][primitive.get("indices", primitive["attributes"]["POSITION"])]["count"] // 3
        for mesh in tree.get("meshes", ())
        for primitive in mesh["primitives"]
    )


def split_glb(content: bytes) -> tuple[dict[str, Any], bytes]:
    """A GLB's JSON chunk, parsed, and the chunks after it."""
    end = GLB_HEADER_BYTES + int.from_bytes(content[12:16], "little")
    return json.loads(content[GLB_HEADER_BYTES:end]), content[end:]


def _obj_triangles(content: bytes) -> int:
    """Counted as if every face had as many corners as the simplest of a sample."""
    faces = content.count(b"\nf ")
    places = range(0, len(content), len(content) // SAMPLED_FACES + 1)
    lines = (re.compile(rb"\nf ([^\n#]*)").search(content, place, place + 1000) for place in places)
    corners = min((len(line[1].split()) for line in lines if line), default=3)
    return faces * max(corners - 2, 1)


def check_triangles(path: Path, count: int) -> None:
    """Refuse a mesh of more than MAX_TRIANGLES."""
    if count > MAX_TRIANGLES:
        raise InputError(
            f"{path} has {count:,} triangles; the limit is {MAX_TRIANGLES:,}. Decimate it: a few thousand are enough."
        )
