"""Finding objects in a picture file, with the answers in that file's own pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from recognition.detection import Box, Detection, box_of
from robot_stack.errors import InputError
from robot_stack.files.cameras import ASPECT_TOLERANCE, Camera
from robot_stack.files.images import picture_size, read_depth, read_picture
from robot_stack.library.library import Library

SEARCHED_SIDE = 1600  # px; a larger picture is shrunk as it is read


@dataclass(frozen=True, eq=False)
class Findings:
    """The detections in `rgb`, which is the picture at `path`, of (width, height) `size`, as it was searched."""

    path: Path
    size: tuple[int, int]
    rgb: np.ndarray
    detections: list[Detection]

    @property
    def scale(self) -> np.ndarray:
        """(2,) the file's pixels for each searched one, in x and y."""
        return np.divide(self.size, self.rgb.shape[1::-1])

    def box(self, found: Detection) -> Box:
        """A detection's box in the upright picture at its full size."""
        low = np.multiply(found.box[:2], self.scale).round()
        high = (np.add(found.box[:2], found.box[2:]) * self.scale).round()
        return int(low[0]), int(low[1]), int(high[0] - low[0]), int(high[1] - low[1])


def find_in_file(
    library: Library,
    path: Path,
    names: Sequence[str] | None,
    whole: bool = False,
    depth_path: Path | None = None,
    camera: Camera | None = None,
) -> Findings:
    """Search one picture for the named objects, or for all; with depth if both that and the camera are given."""
    size, rgb = picture_size(path), read_picture(path, SEARCHED_SIDE)
    if depth_path is None or camera is None:
        return Findings(path, size, rgb, library.find(rgb, names, whole=whole))
    depth = read_depth(depth_path)
    if abs(depth.shape[1] / depth.shape[0] / (size[0] / size[1]) - 1) > ASPECT_TOLERANCE:
        raise InputError(
            f"{depth_path} is {depth.shape[1]}x{depth.shape[0]} and {path} is {size[0]}x{size[1]}, another shape. "
            "Save depth aligned to the colour camera."
        )
    searched = (rgb.shape[1], rgb.shape[0])
    camera = camera.resized(size).resized(searched)
    depth = cv2.resize(depth, searched, interpolation=cv2.INTER_NEAREST_EXACT)
    found = library.find(camera.undistort(rgb), names, camera.undistort(depth), camera.matrix)
    return Findings(path, size, rgb, [_through_lens(each, camera) for each in found])


def _through_lens(found: Detection, camera: Camera) -> Detection:
    """A detection in the undistorted picture, laid back on the picture as it was taken."""
    pixels = np.arange(1, found.mask.size + 1, dtype=np.float32).reshape(found.mask.shape)
    sources = camera.undistort(pixels)
    if sources is pixels:
        return found
    mask = np.isin(pixels, sources[found.mask]).astype(np.uint8)
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((3, 3))) > 0
    return replace(found, mask=mask, box=box_of(mask)) if mask.any() else found
