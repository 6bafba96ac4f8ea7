"""The pinhole camera model with lens distortion, made from a calibration file or a `camera_info` message."""

import logging
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.arrays import CameraMatrix, Vector
from robot_stack.errors import InputError
from robot_stack.files.calibrations import MAX_SIDE_PX, Calibration, lens_model, read_calibration

log = logging.getLogger(__name__)

type Size = tuple[int, int]  # width and height in pixels

# 848x480 and 1280x720 are the same view to within this; 640x480 is a crop of it.
ASPECT_TOLERANCE = 0.01
MAX_CENTRE_OFFSET = 0.15  # of the image's side, between its middle and the principal point of an uncropped camera
MAX_TANGENTIAL = 0.01  # p1 and p2 of real lenses are a few thousandths

_COEFFICIENT_COUNTS = {"plumb_bob": (4, 5, 8, 12, 14), "rational_polynomial": (8, 12, 14), "equidistant": (4,)}


def same_aspect(size: Size, other: Size) -> bool:
    """Whether images of these two sizes can show the same view."""
    return abs(size[0] * other[1] / (size[1] * other[0]) - 1) <= ASPECT_TOLERANCE


def size_of(image: NDArray[np.generic]) -> Size:
    """(width, height) of an (h, w) or (h, w, channels) image."""
    return image.shape[1], image.shape[0]


@dataclass(frozen=True, eq=False)
class Camera:
    """A pinhole camera and its lens.

    Attributes:
        matrix: (3, 3) intrinsics in pixels.
        distortion: coefficients in OpenCV's order; empty or zero for none.
        size: (width, height) of the images that it was calibrated on, if known.
        fisheye: the coefficients are those of the equidistant model.
        rectified_matrix: (3, 3) intrinsics of the images that ROS rectifies from it, if known.
        depth_unit: metres for each step of its depth images, if known.
    """

    matrix: CameraMatrix
    distortion: Vector = field(default_factory=lambda: np.zeros(0))
    size: Size | None = None
    fisheye: bool = False
    rectified_matrix: CameraMatrix | None = None
    depth_unit: float | None = None

    @property
    def has_distortion(self) -> bool:
        return self.fisheye or bool(self.distortion.any())

    def resized(self, size: Size) -> Camera:
        """The same camera for images of `size`, (width, height), that show the same view."""
        if size == self.size:
            return self
        if self.size is None:
            centre = self.matrix[:2, 2]
            if np.abs(centre / size - 0.5).max() > MAX_CENTRE_OFFSET:
                raise InputError(
                    f"The camera's centre, {centre.round().tolist()}, does not suit a "
                    f"{size[0]}x{size[1]} image. Add image_width and image_height to the camera file."
                )
            return replace(self, size=size)
        if not same_aspect(size, self.size):
            raise InputError(
                f"The camera was calibrated at {self.size[0]}x{self.size[1]}, but the image is {size[0]}x{size[1]}, "
                "which is another shape. Give the calibration of this camera mode."
            )
        return self.stretched(size)

    def stretched(self, size: Size) -> Camera:
        """The camera of its images once they are resampled to `size`, which may be of another shape."""
        scale = np.divide(size, self.size or size)
        return self._resampled(scale, (scale - 1) / 2, size)  # pixel centres are at whole numbers

    def rectified(self) -> Camera:
        """The camera of its images once the driver has undistorted them, as on an `image_rect` topic."""
        matrix = self.matrix if self.rectified_matrix is None else self.rectified_matrix
        return Camera(matrix, size=self.size, depth_unit=self.depth_unit)

    def _resampled(self, scale: Vector, shift: Vector, size: Size) -> Camera:
        """The camera whose pixel is `scale * pixel + shift` of this one's."""
        new_from_old = np.array([[scale[0], 0, shift[0]], [0, scale[1], shift[1]], [0, 0, 1]])
        rectified = None if self.rectified_matrix is None else new_from_old @ self.rectified_matrix
        return replace(self, matrix=new_from_old @ self.matrix, size=size, rectified_matrix=rectified)

    def undistort[Pixel: np.generic](self, image: NDArray[Pixel]) -> NDArray[Pixel]:
        """An (h, w, 3) or (h, w) `image` as a perfect lens with the same `matrix` would show it.

        Colour is interpolated. Depth and masks are not, as a blend of two depths is neither.
        """
        if not self.has_distortion:
            return image
        if size_of(image) != self.size:
            return self.resized(size_of(image)).undistort(image)
        if image.ndim == 3:
            return cv2.remap(image, *self._maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        plane = image.view(np.uint8) if image.dtype == bool else image
        return cv2.remap(plane, *self._maps, cv2.INTER_NEAREST).view(image.dtype)

    @cached_property
    def _maps(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        make = (cv2.fisheye if self.fisheye else cv2).initUndistortRectifyMap
        return make(self.matrix, self.distortion, np.eye(3), self.matrix, self.size, cv2.CV_32FC1)


def read_camera(path: str | Path, name: str | None = None) -> Camera:
    """The camera in a calibration file, or in a saved `camera_info` message.

    Args:
        path: YAML, JSON or XML, as ROS, OpenCV, Kalibr, Open3D and others write it.
        name: which camera, in a file that holds several: "cam1".
    """
    camera = camera_from(read_calibration(Path(path), name), str(path))
    if camera.size is None:
        log.warning("%s has no image_width and image_height, so it is taken to fit the images as they are.", path)
    return camera


def camera_from(calibration: Calibration, source: str) -> Camera:
    """The checked camera of the images as they are published, after any cropping and binning.

    `source` names the calibration in messages.
    """
    size = (calibration.image_width, calibration.image_height)
    if any(size) and not all(size):
        raise InputError(f"{source}: give both image_width and image_height.")
    matrix = _checked_matrix(calibration.camera_matrix, size if all(size) else (MAX_SIDE_PX, MAX_SIDE_PX), source)
    distortion, is_fisheye = _checked_distortion(calibration, source)
    camera = Camera(
        matrix,
        distortion,
        size if all(size) else None,
        is_fisheye,
        _rectified_matrix(calibration.projection_matrix, source),
        calibration.depth_unit,
    )
    return crop_and_bin(camera, calibration, source)


def _checked_matrix(numbers: tuple[float, ...], size: Size, source: str) -> CameraMatrix:
    if len(numbers) != 9:
        raise InputError(f"{source}: the camera matrix has {len(numbers)} numbers, not 9.")
    if not any(numbers):
        raise InputError(f"{source}: the camera matrix is all zeros. Calibrate the camera first.")
    fx, _, cx, zero, fy, cy, *last_row = numbers
    is_in_pixels = 1 < fx < 10 * MAX_SIDE_PX and 1 < fy < 10 * MAX_SIDE_PX
    if zero or last_row != [0, 0, 1] or not is_in_pixels:
        raise InputError(f"{source}: the camera matrix must be [fx, 0, cx, 0, fy, cy, 0, 0, 1], by rows, in pixels.")
    if not (0 < cx < size[0] and 0 < cy < size[1]):
        raise InputError(f"{source}: the centre ({cx:g}, {cy:g}) lies outside the image. Check the size.")
    return np.reshape(numbers, (3, 3)).astype(float)


def _rectified_matrix(projection: tuple[float, ...], source: str) -> CameraMatrix | None:
    if not any(projection):
        return None
    if len(projection) not in (9, 12):
        raise InputError(f"{source}: the projection matrix has {len(projection)} numbers, not 12.")
    matrix = np.reshape(projection, (3, -1))[:, :3].astype(float)
    is_pinhole = min(matrix[0, 0], matrix[1, 1]) > 1 and np.array_equal(matrix[2], (0, 0, 1))
    return matrix if is_pinhole else None


def _checked_distortion(calibration: Calibration, source: str) -> tuple[Vector, bool]:
    """The coefficients, and whether they are a fisheye's."""
    coefficients = np.array(calibration.distortion_coefficients, dtype=float)
    given = calibration.distortion_model
    model = lens_model(given) if given else "plumb_bob"
    if not np.isfinite(coefficients).all():
        raise InputError(f"{source}: the distortion coefficients must be finite numbers.")
    if model == "equidistant" and not coefficients[4:].any():
        coefficients = coefficients[:4]  # some drivers pad them to five
    if model not in ("equidistant", "unsupported") and not coefficients.any():
        return coefficients, False
    if model == "none":
        raise InputError(f'{source}: distortion_model is "{given}", but the coefficients are not 0. Name their model.')
    if model not in _COEFFICIENT_COUNTS:
        raise InputError(f'{source}: unknown distortion_model "{given}". Valid: {", ".join(_COEFFICIENT_COUNTS)}.')
    if len(coefficients) not in _COEFFICIENT_COUNTS[model]:
        counts = " or ".join(map(str, _COEFFICIENT_COUNTS[model]))
        raise InputError(f"{source}: {model} takes {counts} distortion coefficients, not {len(coefficients)}.")
    if not given and len(coefficients) == 4:
        advice = "Add distortion_model: plumb_bob if they are k1 k2 p1 p2, or equidistant if they are a fisheye's."
        if np.abs(coefficients[2:]).max() > MAX_TANGENTIAL:
            raise InputError(f"{source} has four distortion coefficients and no model. {advice}")
        log.warning("%s has four distortion coefficients, which are taken for plumb_bob. %s", source, advice)
    return coefficients, model == "equidistant"


def crop_and_bin(camera: Camera, calibration: Calibration, source: str) -> Camera:
    """From the whole sensor's `camera`, that of the calibration's region of interest and binning (REP 104)."""
    roi = calibration.roi
    offset = np.array([roi.x_offset, roi.y_offset])
    binning = np.maximum([calibration.binning_x, calibration.binning_y], 1)
    if not (offset.any() or roi.width or roi.height or binning.max() > 1):
        return camera
    if camera.size is None:
        raise InputError(f"{source} has a roi or binning, so it needs image_width and image_height.")
    window = np.array([roi.width or camera.size[0] - roi.x_offset, roi.height or camera.size[1] - roi.y_offset])
    if (offset + window > camera.size).any() or (window < binning).any():
        raise InputError(f"{source}: the roi does not lie within the {camera.size[0]}x{camera.size[1]} image.")
    width, height = (window // binning).tolist()
    return camera._resampled(1 / binning, -offset / binning, (width, height))
