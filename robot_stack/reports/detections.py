"""What `find` saw: each picture with its detections drawn on, and all of them as COCO JSON."""

import json
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from recognition.arrays import Mask, Pixels, Rgb
from recognition.detection import Detection
from robot_stack.recordings.stills import FileDetections

COCO_FILE = "detections.json"
COLOURS = ((0, 200, 90), (255, 170, 0), (70, 170, 255), (255, 100, 200), (0, 220, 220), (220, 220, 60))
MASK_OPACITY = 0.2
FONT_SHARE, MIN_FONT_PX = 1 / 45, 11  # of the picture's longer side, and at least
LABEL_MARGIN_PX = 2


class DetectionWriter:
    """Writes `NAME-found.png` for each picture as it comes, and the JSON at the end."""

    def __init__(self, folder: Path, names: Sequence[str]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._categories = {name: number for number, name in enumerate(names, 1)}
        self._images: list[dict[str, Any]] = []
        self._annotations: list[dict[str, Any]] = []
        self._written: set[str] = set()

    def add(self, result: FileDetections) -> None:
        """Write one picture, and note its detections in that file's own pixels."""
        file_name = self._unused_name(result.path.stem)
        annotated(result.rgb, result.detections).save(self._folder / file_name, compress_level=1)
        width, height = result.size
        number = len(self._images) + 1
        self._images.append(
            {"id": number, "file_name": str(result.path), "width": width, "height": height, "annotated": file_name}
        )
        for found in result.detections:
            polygons = ((outline + 0.5) * result.scale for outline in _outlines(found.mask) if len(outline) > 2)
            self._annotations.append(
                {
                    "id": len(self._annotations) + 1,
                    "image_id": number,
                    "category_id": self._categories[found.label],
                    "bbox": result.box(found),
                    "area": round(np.count_nonzero(found.mask) * result.scale.prod()),
                    "segmentation": [polygon.round(1).ravel().tolist() for polygon in polygons],
                    "iscrowd": 0,
                    "score": round(found.score, 4),
                    "method": found.method,
                }
            )

    def finish(self) -> Path:
        """Write the COCO JSON, and return its path."""
        categories = [{"id": number, "name": name} for name, number in self._categories.items()]
        coco = {"info": {}, "images": self._images, "categories": categories, "annotations": self._annotations}
        path = self._folder / COCO_FILE
        path.write_text(json.dumps(coco) + "\n")
        return path

    def _unused_name(self, stem: str) -> str:
        """Pictures of several folders may share a name, and some file systems ignore case."""
        names = chain([f"{stem}-found.png"], (f"{stem}-found-{number}.png" for number in count(2)))
        name = next(name for name in names if name.casefold() not in self._written)
        self._written.add(name.casefold())
        return name


def annotated(rgb: Rgb, detections: Sequence[Detection]) -> Image.Image:
    """The picture with each detection's mask tinted, and its box, name and score."""
    canvas = rgb.copy()
    labels = list(dict.fromkeys(found.label for found in detections))
    colours = [COLOURS[labels.index(found.label) % len(COLOURS)] for found in detections]
    for found, colour in zip(detections, colours, strict=True):
        canvas[found.mask] = (1 - MASK_OPACITY) * canvas[found.mask] + MASK_OPACITY * np.array(colour)
        cv2.polylines(canvas, _outlines(found.mask), True, colour)
    picture = Image.fromarray(canvas)
    pen = ImageDraw.Draw(picture)
    font_size = max(int(FONT_SHARE * max(picture.size)), MIN_FONT_PX)
    font = ImageFont.load_default(font_size)
    for found, colour in zip(detections, colours, strict=True):
        x, y, width, height = found.box
        pen.rectangle((x, y, x + width - 1, y + height - 1), outline=colour, width=1 + font_size // 12)
        text = f"{found.label} {found.score:.2f}"
        label_width = pen.textlength(text, font) + 2 * LABEL_MARGIN_PX
        label_height = font_size + 2 * LABEL_MARGIN_PX
        left = max(min(x, picture.width - label_width), 0)
        top = max(y - label_height, 0)
        pen.rectangle((left, top, left + label_width, top + label_height), fill=colour)
        pen.text((left + LABEL_MARGIN_PX, top), text, fill="black", font=font)
    return picture


def _outlines(mask: Mask) -> list[Pixels]:
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_TC89_KCOS)
    return [contour[:, 0] for contour in contours]
