"""Whether a frame shows the present: not old, not repeated, not on another clock, and with depth in metres."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recognition.arrays import Pose
from robot_stack.robot.faults import RobotFaultError
from robot_stack.robot.protocol import Frame
from robot_stack.robot.self_filter import pixel_grid
from robot_stack.robot.transforms import pixel_points, project

MAX_AGE = 0.5  # seconds from capture to arrival
CLOCK_SLACK = 0.05  # seconds by which a stamp may run ahead of the robot's clock
OTHER_CLOCK = 10.0  # seconds; no camera is this late
MAX_DEPTH = 20.0  # metres; a greater median depth is in another unit
REMEMBERED = 16  # frames; a driver that loops over its buffers repeats one of these
NOTICEABLE_DEPTH, NOTICEABLE_GREY = 0.003, 16  # metres, and grey levels
NOTICEABLE_SHARE = 0.01  # of the pixels
STILL = 1e-3  # metres, and radians, between two poses that count as one


class _Thumbnail(NamedTuple):
    grey: np.ndarray
    depth: np.ndarray
    pose: Pose
    size: tuple[int, ...]


def checked(frame: Frame) -> Frame:
    """The frame with float32 depth that is 0 wherever unknown. Raises if it breaks the `Robot` protocol."""
    rgb, depth = np.asarray(frame.rgb), np.asarray(frame.depth)
    if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8:
        raise RobotFaultError(f"The colour image is {rgb.dtype} of shape {rgb.shape}, not (height, width, 3) uint8.")
    if depth.shape != rgb.shape[:2]:
        raise RobotFaultError(f"Depth is {depth.shape} and colour {rgb.shape[:2]}. Align the depth to the colour.")
    if not np.isfinite([*np.ravel(frame.base_from_camera), *np.ravel(frame.camera_matrix), frame.time]).all():
        raise RobotFaultError("A frame's time, camera matrix or pose is not a number.")
    metres = np.where((depth > 0) & (depth < np.inf), depth, 0).astype(np.float32, copy=False)
    frame = Frame(rgb, metres, np.asarray(frame.camera_matrix), frame.time, frame.joints, frame.base_from_camera)
    samples = metres[pixel_grid(frame)]
    if samples.any() and (median := np.median(samples[samples > 0])) > MAX_DEPTH:
        raise RobotFaultError(f"The depth reads about {median:.0f}, so it is in millimetres. Give it in metres.")
    return frame


class CameraMonitor:
    """Judges each frame against the clock, and against the frames before it."""

    def __init__(self) -> None:
        self._stamps: dict[tuple[int, ...], float] = {}  # the newest of each image size
        self._recent: deque[_Thumbnail] = deque(maxlen=REMEMBERED)
        self._has_noise = False

    def complaint(self, frame: Frame, now: float) -> str | None:
        """Why the arm must not move by this frame, or None. Raises if waiting for another would not help."""
        age = now - frame.time
        if age < -CLOCK_SLACK or (age > OTHER_CLOCK and not self._stamps):
            raise RobotFaultError(
                f"The camera's stamps are {abs(age):.3g} s {'behind' if age > 0 else 'ahead of'} the robot's clock: "
                "they are on another clock, or the camera stopped long ago."
            )
        if frame.time <= self._stamps.get(frame.depth.shape, -np.inf):
            return "The camera has frozen: it gives no new frame."
        if age > MAX_AGE:
            return f"The camera's frames are {age:.1f} s old, and at most {MAX_AGE} s is safe."
        grid = pixel_grid(frame)
        thumbnail = _Thumbnail(frame.rgb[*grid, 1], frame.depth[grid], frame.base_from_camera, frame.depth.shape)
        if any(self._repeats(thumbnail, earlier, frame) for earlier in self._recent):
            return "The camera has frozen: it repeats a picture under new stamps."
        if self._recent and _is_still(thumbnail, self._recent[-1]):
            last = self._recent[-1]
            self._has_noise |= last.size == thumbnail.size and bool(np.mean(last.grey != thumbnail.grey) > 0.5)
        self._recent.append(thumbnail)
        self._stamps[frame.depth.shape] = frame.time
        return None

    def _repeats(self, new: _Thumbnail, old: _Thumbnail, frame: Frame) -> bool:
        """Equal pixels are a repeat if the sensor has noise, or if the camera has moved enough for them to differ."""
        same_grey, same_depth = np.array_equal(new.grey, old.grey), np.array_equal(new.depth, old.depth)
        if same_grey and self._has_noise and np.ptp(new.grey) > 0:
            return True
        if not (same_grey or same_depth) or _is_still(new, old):
            return False
        rows, columns = pixel_grid(frame)
        measured = frame.depth[rows, columns] > 0
        points = pixel_points(replace(frame, base_from_camera=old.pose), columns, rows, new.depth)[measured]
        inside, (rows, columns), depths = project(frame, points)
        there = frame.depth[rows, columns]
        expected_changes = np.zeros(len(inside), bool)
        if same_depth:
            expected_changes |= (there > 0) & (np.abs(there - depths) > NOTICEABLE_DEPTH)
        if same_grey:
            grey_before = new.grey[measured][inside].astype(int)
            expected_changes |= np.abs(frame.rgb[rows, columns, 1] - grey_before) > NOTICEABLE_GREY
        return bool(np.count_nonzero(expected_changes) > NOTICEABLE_SHARE * measured.size)


def _is_still(one: _Thumbnail, other: _Thumbnail) -> bool:
    return bool(np.abs(one.pose - other.pose).max() < STILL)
