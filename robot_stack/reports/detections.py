"""What `find` saw: each picture with its detections drawn on, and all of them as COCO JSON."""

import json
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from recognition.detection import Detection
from robot_stack.commands.find_in_file import Findings

COCO_FILE = "detections.json"
COLOURS = ((0, 200, 90), (255, 170, 0), (70, 170, 255), (255, 100, 200), (0, 220, 220), (220, 220, 60))


class DetectionWriter:
    """Writes `NAME-found.png` for each picture as it comes, and the JSON at the end."""

    def __init__(self, folder: Path, names: Sequence[str]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._categories = {name: number for number, name in enumerate(names, 1)}
        self._images: list[dict[str, Any]] = []
        self._annotations: list[dict[str, Any]] = []
        self._written: set[str] = set()

    def add(self, findings: Findings) -> None:
        stem = findings.path.stem
        choices = (f"{stem}-found{'' if n == 1 else f'-{n}'}.png" for n in count(1))
        file_name = next(name for name in choices if name.casefold() not in self._written)
        self._written.add(file_name.casefold())
        annotated(findings.rgb, findings.detections).save(self._folder / file_name, compress_level=1)
        width, height = findings.size
        number = len(self._images) + 1
        self._images.append(
            {"id": number, "file_name": str(findings.path), "width": width, "height": height, "annotated": file_name}
        )
        for found in findings.detections:
            polygons = ((outline + 0.5) * findings.scale for outline in _outlines(found.mask) if len(outline) > 2)
            self._annotations.append(
                {
                    "id": len(self._annotations) + 1,
                    "image_id": number,
                    "category_id": self._categories[found.label],
                    "bbox": findings.box(found),
                    "area": round(np.count_nonzero(found.mask) * findings.scale.prod()),
                    "segmentation": [polygon.round(1).ravel().tolist() for polygon in polygons],
                    "iscrowd": 0,
                    "score": round(found.score, 4),
                    "method": found.method,
                }
            )

    def finish(self) -> Path:
        categories = [{"id": number, "name": name} for name, number in self._categories.items()]
        coco = {"info": {}, "images": self._images, "categories": categories, "annotations": self._annotations}
        path = self._folder / COCO_FILE
        path.write_text(json.dumps(coco) + "\n")
        return path


def annotated(rgb: np.ndarray, detections: Sequence[Detection]) -> Image.Image:
    """The picture with each detection's mask tinted, and its box, name and score."""
    canvas = rgb.copy()
    labels = list(dict.fromkeys(found.label for found in detections))
    colours = [COLOURS[labels.index(found.label) % len(COLOURS)] for found in detections]
    for found, colour in zip(detections, colours, strict=True):
        canvas[found.mask] = 0.8 * canvas[found.mask] + 0.2 * np.array(colour)
        cv2.polylines(canvas, _outlines(found.mask), True, colour)
    picture = Image.fromarray(canvas)
    pen, font_size = ImageDraw.Draw(picture), max(max(picture.size) // 45, 11)
    font = ImageFont.load_default(font_size)
    for found, colour in zip(detections, colours, strict=True):
        x, y, width, height = found.box
        pen.rectangle((x, y, x + width - 1, y + height - 1), outline=colour, width=1 + font_size // 12)
        text = f"{found.label} {found.score:.2f}"
        length = pen.textlength(text, font) + 4
        left, top = max(min(x, picture.width - length), 0), max(y - font_size - 4, 0)
        pen.rectangle((left, top, left + length, top + font_size + 4), fill=colour)
        pen.text((left + 2, top), text, fill="black", font=font)
    return picture


def _outlines(mask: np.ndarray) -> list[np.ndarray]:
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_TC89_KCOS)
    return [contour[:, 0] for contour in contours]
