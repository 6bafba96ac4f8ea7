"""Camera calibrations: ROS `camera_info` YAML, and OpenCV's YAML, JSON and XML."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any
from xml.etree import ElementTree

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, FiniteFloat

from robot_stack.errors import InputError
from robot_stack.files.config import Loader, parse_yaml, validated
from robot_stack.files.folders import check_file

MAX_CAMERA_BYTES = 500_000
MAX_SIDE_PX = 100_000
# 848x480 and 1280x720 are the same view to within this; 640x480 is a crop of it.
ASPECT_TOLERANCE = 0.01

_COEFFICIENT_COUNTS = {
    "plumb_bob": (4, 5, 8, 12, 14),
    "rational_polynomial": (8, 12, 14),
    "radtan": (4, 5),
    "equidistant": (4,),
    "fisheye": (4,),
}
_MATRIX_KEYS = ("camera_matrix", "cameramatrix", "k", "mtx", "intrinsic_matrix", "intrinsics")
_DISTORTION_KEYS = (
    *("distortion_coefficients", "distortion_coeffs", "distortioncoefficients", "distortion"),
    *("dist_coeffs", "dist_coeff", "distcoeffs", "dist", "d"),
)


@dataclass(frozen=True, eq=False)
class Camera:
    """A pinhole camera and its lens.

    Attributes:
        matrix: (3, 3) intrinsics in pixels.
        distortion: coefficients in OpenCV's order; empty or zero for none.
        size: (width, height) of the images that it was calibrated on, if known.
        fisheye: the coefficients are those of the equidistant model.
    """

    matrix: NDArray[np.float64]
    distortion: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    size: tuple[int, int] | None = None
    fisheye: bool = False

    def resized(self, size: tuple[int, int]) -> Camera:
        """The same camera for images of `size`, (width, height), that show the same view."""
        if size == self.size:
            return self
        if self.size is None:
            centre = self.matrix[:2, 2] / size
            if np.abs(centre - 0.5).max() > 0.15:
                raise InputError(
                    f"The camera's centre, {self.matrix[:2, 2].round().tolist()}, does not suit a "
                    f"{size[0]}x{size[1]} image. Add image_width and image_height to the camera file."
                )
            return replace(self, size=size)
        scale = np.divide(size, self.size)
        if abs(scale[0] / scale[1] - 1) > ASPECT_TOLERANCE:
            raise InputError(
                f"The camera was calibrated at {self.size[0]}x{self.size[1]}, but the image is {size[0]}x{size[1]}, "
                "which is another shape. Give the calibration of this camera mode."
            )
        matrix = self.matrix.copy()
        matrix[:2] *= scale[:, None]
        matrix[:2, 2] += (scale - 1) / 2  # pixel centres are at whole numbers
        return replace(self, matrix=matrix, size=size)

    def undistort(self, image: NDArray[Any]) -> NDArray[Any]:
        """`image` as a perfect lens with the same `matrix` would show it.

        Colour is interpolated. Depth and masks are not, as a blend of two depths is neither.
        """
        if not (self.fisheye or self.distortion.any()):
            return image
        size = (image.shape[1], image.shape[0])
        if size != self.size:
            return self.resized(size).undistort(image)
        if image.ndim == 3:
            return cv2.remap(image, *self._maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        plane = image.view(np.uint8) if image.dtype == bool else image
        return cv2.remap(plane, *self._maps, cv2.INTER_NEAREST).view(image.dtype)

    @cached_property
    def _maps(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        make = (cv2.fisheye if self.fisheye else cv2).initUndistortRectifyMap
        return make(self.matrix, self.distortion, np.eye(3), self.matrix, self.size, cv2.CV_32FC1)


def read_camera(path: str | Path) -> Camera:
    """The camera in a calibration file, or in a saved `camera_info` message."""
    path = Path(path)
    check_file(path, "camera", MAX_CAMERA_BYTES)
    settings = _parse_xml(path) if path.suffix.lower() == ".xml" else _parse_yaml(path)
    if not isinstance(settings, dict):
        raise InputError(f"{path} is not a camera file: it should hold camera_matrix, as in configs/cameras.")
    settings = {str(key).lower(): value for key, value in settings.items()}
    for keys in (_MATRIX_KEYS, _DISTORTION_KEYS):
        if len(given := [key for key in keys if key in settings]) > 1:
            raise InputError(f"{path} has both {given[0]} and {given[1]}. Keep one.")
    _refuse_mistyped_keys(settings, path)
    found = validated(settings, _Calibration, path)
    if (found.image_width is None) != (found.image_height is None):
        raise InputError(f"{path}: give both image_width and image_height.")
    size = (found.image_width, found.image_height) if found.image_width and found.image_height else None
    model = "fisheye" if found.fisheye_model else found.distortion_model or ""
    return checked_camera(found.camera_matrix, found.distortion_coefficients, model, size, str(path))


def checked_camera(
    matrix: Sequence[float], distortion: Sequence[float], model: str, size: tuple[int, int] | None, source: str
) -> Camera:
    """A camera from the fields of a `camera_info`. `source` names it in messages."""
    if len(matrix) != 9:
        raise InputError(f"{source}: the camera matrix has {len(matrix)} numbers, not 9.")
    fx, _, cx, zero, fy, cy, *last_row = matrix
    if not any(matrix):
        raise InputError(f"{source}: the camera matrix is all zeros. Calibrate the camera first.")
    if zero or last_row != [0, 0, 1] or not 1 < min(fx, fy) <= max(fx, fy) < 10 * MAX_SIDE_PX:
        raise InputError(f"{source}: the camera matrix must be [fx, 0, cx, 0, fy, cy, 0, 0, 1], by rows, in pixels.")
    width, height = size or (MAX_SIDE_PX, MAX_SIDE_PX)
    if not (0 < cx < width and 0 < cy < height):
        raise InputError(f"{source}: the centre ({cx:g}, {cy:g}) lies outside the image. Check the size.")
    model = model.strip().lower() or "plumb_bob"
    is_fisheye = model in ("equidistant", "fisheye")
    coefficients = np.array(distortion, dtype=float)
    if is_fisheye and not coefficients[4:].any():
        coefficients = coefficients[:4]  # some drivers pad them to five
    if is_fisheye or coefficients.any():
        if model not in _COEFFICIENT_COUNTS:
            raise InputError(f'{source}: unknown distortion_model "{model}". Valid: {", ".join(_COEFFICIENT_COUNTS)}.')
        if len(coefficients) not in _COEFFICIENT_COUNTS[model]:
            counts = " or ".join(map(str, _COEFFICIENT_COUNTS[model]))
            raise InputError(f"{source}: {model} takes {counts} distortion coefficients, not {len(coefficients)}.")
    return Camera(np.array(matrix, dtype=float).reshape(3, 3), coefficients, size, is_fisheye)


def _flat(value: Any) -> Any:
    """The numbers of a matrix, whether it is {rows, cols, data}, a list of rows or one list."""
    if isinstance(value, dict):
        value = {str(key).lower(): item for key, item in value.items()}.get("data", value)
    if isinstance(value, list):
        return [number for row in value for number in (row if isinstance(row, list) else [row])]
    return value


_Numbers = Annotated[list[FiniteFloat], BeforeValidator(_flat)]
_Pixels = Annotated[int, Field(gt=0, le=MAX_SIDE_PX)]


class _Calibration(BaseModel):
    """The keys that matter. Calibration tools write many others."""

    camera_matrix: _Numbers = Field(validation_alias=AliasChoices(*_MATRIX_KEYS))
    distortion_coefficients: _Numbers = Field([], validation_alias=AliasChoices(*_DISTORTION_KEYS))
    distortion_model: str | None = None
    fisheye_model: bool = False
    image_width: _Pixels | None = Field(None, validation_alias=AliasChoices("image_width", "width"))
    image_height: _Pixels | None = Field(None, validation_alias=AliasChoices("image_height", "height"))


def _refuse_mistyped_keys(settings: dict[str, Any], path: Path) -> None:
    """A slip in an optional key would otherwise lose the distortion or the size without a word."""
    valid = [*_Calibration.model_fields, *_MATRIX_KEYS, *_DISTORTION_KEYS, "width", "height"]
    for key in settings:
        if key not in valid and (close := difflib.get_close_matches(key, valid, n=1, cutoff=0.85)):
            raise InputError(
                f'{path}: unknown key "{key}". Did you mean "{close[0]}"? '
                f"Valid keys: {', '.join(_Calibration.model_fields)}."
            )


class _CameraLoader(Loader):
    def get_single_node(self) -> Any:
        """The first document: `ros2 topic echo` follows each message with `---`."""
        return self.get_node() if self.check_node() else None


_CameraLoader.add_multi_constructor(
    "tag:yaml.org,2002:opencv-", lambda loader, _, node: loader.construct_mapping(node, deep=True)
)


def _parse_yaml(path: Path) -> Any:
    # OpenCV's "%YAML:1.0" and the comments in its JSON are not YAML.
    content = re.sub(rb"(?m)^(\xef\xbb\xbf)?(%YAML[: ]|[ \t]*//)[^\r\n]*", b"", path.read_bytes())
    return parse_yaml(content, path, _CameraLoader)


def _parse_xml(path: Path) -> dict[str, Any]:
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not valid XML: {error}.") from None
    return {
        node.tag: (node.text or "").strip().strip('"') if (data := node.findtext("data")) is None else data.split()
        for node in root
    }
