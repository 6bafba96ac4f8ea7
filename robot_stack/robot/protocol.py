"""What the fetch task knows of a robot. Simulated or real, an arm offers this and nothing more.

The base frame has x forward, y left and z up. The tool frame lies between the tips of the closed fingers, with z
along them and y the direction in which they close.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from robot_stack.robot.description import Arm


@dataclass(frozen=True, eq=False)
class Frame:
    """One image of the wrist camera, with the state of the arm when it was captured.

    Attributes:
        rgb: (h, w, 3) uint8, undistorted.
        depth: (h, w) float32 metres, aligned with the colour; 0 where unknown.
        time: of capture, on the clock of `Robot.now`.
        base_from_camera: from the joints and the hand-eye transform.
    """

    rgb: np.ndarray
    depth: np.ndarray
    camera_matrix: np.ndarray
    time: float
    joints: np.ndarray
    base_from_camera: np.ndarray


class Fingers(NamedTuple):
    gap: float  # metres
    force: float  # newtons, pressing inwards; 0 if the gripper reports none


@runtime_checkable
class Robot(Protocol):
    """An arm with a parallel gripper and an RGB-D camera on its wrist. Every motion returns when it is over."""

    @property
    def arm(self) -> Arm:
        """Hand-eye transform, hand size, speed, and where the table and the tray are: see `read_arm`."""

    def now(self) -> float:
        """Seconds."""

    def frame(self, detailed: bool = False) -> Frame:
        """The newest frame. `detailed` asks for the full resolution, where a camera also has a quicker one."""

    def pose(self) -> np.ndarray:
        """`base_from_tool`."""

    def can_follow(self, path: Sequence[np.ndarray], is_clear: Callable[[np.ndarray], bool]) -> bool:
        """Whether `move` could take the tool from where it is through each `base_from_tool` in turn.

        `is_clear(points)` says whether (n, 3) points of the arm's links would miss all that has been seen,
        and keep out of the arm file's `keep_out` boxes.
        """

    def move(self, base_from_tool: np.ndarray, speed: float) -> bool:
        """Go straight to a nearby pose, at no more than `speed` m/s; False if the arm had to stop short."""

    def send_twist(self, twist: np.ndarray, dt: float) -> bool:
        """Move the camera at this twist, in its own frame, for `dt` seconds; False if it stood still instead."""

    def move_fingers(self, gap: float) -> None:
        """Open or close to `gap` metres. At 0 the fingers keep pressing on whatever stops them."""

    def fingers(self) -> Fingers: ...

    def stop(self) -> None:
        """Halt the arm at once, and keep the fingers as they are."""
