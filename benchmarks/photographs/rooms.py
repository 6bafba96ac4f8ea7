"""Photos of rooms and tables, with their authors' boxes."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from robot_stack.files.images import read_picture

SETS = ("phone-bottles-cups", "coco-household")
LARGE = 48  # px along a box's shorter side


class Room(NamedTuple):
    """A picture, and its boxes by class name."""

    rgb: np.ndarray
    boxes: dict[str, list[list[float]]]

    def large(self, name: str) -> list[list[float]]:
        return [box for box in self.boxes.get(name, []) if min(box[2:]) >= LARGE]


def read_rooms(data: Path) -> list[Room]:
    """Both sets, in the order of their annotation files."""
    rooms = []
    for source in SETS:
        folder = data / "photos" / source
        coco = json.loads((folder / "annotations.json").read_text())
        names = {category["id"]: category["name"] for category in coco["categories"]}
        boxes: dict[int, dict[str, list[list[float]]]] = {image["id"]: {} for image in coco["images"]}
        for each in coco["annotations"]:
            boxes[each["image_id"]].setdefault(names[each["category_id"]], []).append(each["bbox"])
        rooms += [Room(read_picture(folder / image["file_name"]), boxes[image["id"]]) for image in coco["images"]]
    return rooms
