"""Cameras from `camera_info` messages."""

from functools import lru_cache
from typing import Any

import numpy as np

from recognition.arrays import Pose
from robot_stack.errors import InputError
from robot_stack.files.calibrations import Calibration, RegionOfInterest, lens_model
from robot_stack.files.cameras import Camera, camera_from, crop_and_bin
from robot_stack.recordings.ros.bag import BagMessage


def camera_of(info: BagMessage | None, is_rectified: bool, override: Camera | None = None) -> Camera | None:
    """The camera of a topic's images; None if it has no calibration.

    Args:
        info: the topic's `camera_info`.
        is_rectified: the driver has undistorted the images already.
        override: the user's calibration of the same camera, to which the topic's cropping and rectification apply.
    """
    if info is None:
        return _published_camera(None, is_rectified, override, "")
    return _published_camera(_calibration(info), is_rectified, override, info.topic)


def optical_from_frame(info: BagMessage | None, is_rectified: bool) -> Pose:
    """(4, 4) from the frame that a stereo pair shares to this camera's: P's baseline, and R if it is unrectified."""
    pose = np.eye(4)
    if info is None:
        return pose
    projection, rectification = _numbers(info, "p").reshape(3, 4), _numbers(info, "r").reshape(3, 3)
    if projection[0, 0] and projection[1, 1]:
        pose[:2, 3] = projection[:2, 3] / np.diag(projection)[:2]
    if not is_rectified and np.allclose(rectification @ rectification.T, np.eye(3), atol=1e-3):
        pose[:3] = rectification.T @ pose[:3]
    return pose


@lru_cache(maxsize=8)  # most messages repeat the last one, and a Camera keeps its undistortion maps
def _published_camera(
    calibration: Calibration | None, is_rectified: bool, override: Camera | None, topic: str
) -> Camera | None:
    if override:
        camera = override
        if calibration and override.size == (calibration.image_width, calibration.image_height):
            camera = crop_and_bin(override, calibration, topic)
    elif calibration is None or not any(calibration.camera_matrix):  # zeros mark a camera that was never calibrated
        return None
    else:
        try:
            camera = camera_from(_without_lens(calibration) if is_rectified else calibration, topic)
        except InputError as error:
            raise InputError(f"{error} A calibration file can take its place: --camera FILE.") from None
    return camera.rectified() if is_rectified else camera


def _without_lens(calibration: Calibration) -> Calibration:
    return calibration.model_copy(update={"distortion_coefficients": (), "distortion_model": None})


def _calibration(info: BagMessage) -> Calibration:
    fields, roi = info.fields, info.fields.roi
    calibration = Calibration.model_construct(
        camera_matrix=tuple(_numbers(info, "k").tolist()),
        distortion_coefficients=tuple(_numbers(info, "d").tolist()),
        distortion_model=fields.distortion_model,
        projection_matrix=tuple(_numbers(info, "p").tolist()),
        image_width=fields.width,
        image_height=fields.height,
        binning_x=fields.binning_x,
        binning_y=fields.binning_y,
        roi=RegionOfInterest.model_construct(
            x_offset=roi.x_offset, y_offset=roi.y_offset, width=roi.width, height=roi.height
        ),
    )
    return _without_lens(calibration) if lens_model(fields.distortion_model) == "none" else calibration


def _numbers(info: BagMessage, name: str) -> Any:
    """A matrix of the message: `K` in ROS 1 is `k` in ROS 2."""
    return np.asarray(getattr(info.fields, name if hasattr(info.fields, name) else name.upper()), float)
