"""Finding objects in a picture file, with the answers in that file's own pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from recognition.arrays import Rgb, Vector
from recognition.detection import Box, Detection, box_of
from robot_stack.errors import InputError
from robot_stack.files.cameras import Camera, Size, same_aspect, size_of
from robot_stack.files.images import picture_size, read_depth, read_picture
from robot_stack.library.library import ObjectLibrary

SEARCHED_SIDE = 1600  # px; a larger picture is shrunk as it is read


@dataclass(frozen=True, eq=False)
class FileDetections:
    """The detections in `rgb`, which is the picture at `path`, of (width, height) `size`, as it was searched."""

    path: Path
    size: Size
    rgb: Rgb
    detections: list[Detection]

    @property
    def scale(self) -> Vector:
        """(2,) the file's pixels for each searched one, in x and y."""
        return np.divide(self.size, size_of(self.rgb))

    def box(self, found: Detection) -> Box:
        """A detection's box in the upright picture at its full size."""
        low = np.multiply(found.box[:2], self.scale).round()
        high = (np.add(found.box[:2], found.box[2:]) * self.scale).round()
        return int(low[0]), int(low[1]), int(high[0] - low[0]), int(high[1] - low[1])


def find_in_file(
    library: ObjectLibrary,
    path: Path,
    names: Sequence[str] | None,
    whole: bool = False,
    depth_path: Path | None = None,
    camera: Camera | None = None,
    depth_unit: float | None = None,
) -> FileDetections:
    """Search one picture for the named objects, or for all; with depth if both that and the camera are given.

    `whole` classifies the picture as one crop. `depth_unit` is `read_depth`'s.
    """
    size, rgb = picture_size(path), read_picture(path, SEARCHED_SIDE)
    if depth_path is None or camera is None:
        return FileDetections(path, size, rgb, library.find(rgb, names, whole=whole))
    depth = read_depth(depth_path, depth_unit)
    if not same_aspect(size_of(depth), size):
        raise InputError(
            f"{depth_path} is {depth.shape[1]}x{depth.shape[0]} and {path} is {size[0]}x{size[1]}, another shape. "
            "Save depth aligned to the colour camera."
        )
    camera = camera.resized(size).stretched(size_of(rgb))
    depth = cv2.resize(depth, size_of(rgb), interpolation=cv2.INTER_NEAREST_EXACT)
    found = library.find(camera.undistort(rgb), names, camera.undistort(depth), camera.matrix)
    return FileDetections(path, size, rgb, [_distorted(each, camera) for each in found])


def _distorted(found: Detection, camera: Camera) -> Detection:
    """A detection in the undistorted picture, laid back on the picture as it was taken."""
    if not camera.has_distortion:
        return found
    pixels = np.arange(1, found.mask.size + 1, dtype=np.float32).reshape(found.mask.shape)
    sources = camera.undistort(pixels)
    mask = np.isin(pixels, sources[found.mask]).astype(np.uint8)
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((3, 3))) > 0
    return replace(found, mask=mask, box=box_of(mask)) if mask.any() else found
