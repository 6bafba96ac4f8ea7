"""What every control law has in common: its result, its interface, its limits on motion and its stopping rule."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from servoing.arrays import CameraMatrix, Depth, Mask, Pose, Rgb, Twist, Vector

MOVING = "moving"
ARRIVED = "arrived"
NO_OBJECT = "no_object"  # the mask is empty
UNFAMILIAR = "unfamiliar"  # the mask shows something unlike the category
STALLED = "stalled"  # the law has come to rest, but its classifier does not see the goal

MAX_SHARE_PER_FRAME = 0.6  # of the error that one frame's twist may remove; below 1 a late frame is still stable


@dataclass(frozen=True, eq=False)
class Step:
    """What a controller makes of one frame.

    Attributes:
        twist: (6,) for the camera, in its own frame; m/s and rad/s. It is zero unless `reason` is "moving".
        done: the camera has arrived, and is at rest.
        score: the law's cost, at most 0 at the goal; NaN when there is nothing to score.
        reason: "moving", "arrived", "no_object", "unfamiliar" or "stalled".
        camera_from_object: the law's 4x4 estimate, if it makes one.
        law: the name of the law that computed this step; None from a user's own that gives none.
    """

    twist: Twist
    done: bool = False
    score: float = float("nan")
    reason: str = MOVING
    camera_from_object: Pose | None = None
    law: str | None = None


class Law(Protocol):
    """The least that a user's own controller offers."""

    def reset(self, goal: Pose | None = None) -> None:
        """Start a run to a goal, a 4x4 `camera_from_object`."""

    def step(
        self, rgb: Rgb, mask: Mask, camera_matrix: CameraMatrix, depth: Depth | None = None, dt: float = 1 / 30
    ) -> Step:
        """The twist to follow until the next frame. `dt` is the time since the last one, in seconds."""


class Controller(Law, Protocol):
    """A law with its goals, and a single-frame pose estimate by which to choose among them.

    Attributes:
        goal, goals: 4x4 `camera_from_object`: the one in use, and all that it serves.
        symmetry_deg, seen_symmetry_deg: of the category, and of the object in the last frame; see `servoing.poses`.
    """

    goal: Pose
    goals: list[Pose]
    symmetry_deg: int
    seen_symmetry_deg: int

    def estimate(self, rgb: Rgb, mask: Mask, camera_matrix: CameraMatrix, depth: Depth | None = None) -> Pose | None:
        """`camera_from_object` from this frame alone, or None if the mask is empty."""

    def moved(self, current_from_previous: Pose) -> None:
        """Give the camera's measured motion since the last frame (4x4), before `step`. Optional for callers."""


@dataclass(frozen=True)
class Limits:
    """Of the camera: m/s, rad/s, m/s² and rad/s²."""

    speed: float = 0.35
    turn_rate: float = 1.5
    acceleration: float = 1.5
    turn_acceleration: float = 6.0

    def next_twist(self, last: Twist, wanted: Twist, dt: float) -> Twist:
        """As near to `wanted` as `dt` seconds allow. Both halves are scaled alike, which keeps the path."""
        dt = checked_dt(dt)
        change = capped(wanted, self.speed, self.turn_rate) - last
        return last + capped(change, self.acceleration * dt, self.turn_acceleration * dt)


class ConvergenceMonitor:
    """Decides when a law has come to rest.

    The error is low-pass filtered, and the tolerance widens while it stays near, so that a noisy camera stops too.
    There is hysteresis: once at rest, the camera moves again only if the error is no longer near.

    Args:
        metres, degrees: the tolerance.
    """

    NEAR = 8  # tolerances
    WIDENING_SECONDS = 0.5  # each such time spent near adds one tolerance
    STALL_SECONDS = 2.0  # spent near, after which a classifier that still refuses means a stall

    def __init__(self, metres: float, degrees: float) -> None:
        self._tolerance = np.repeat([metres, np.radians(degrees)], 3)
        self._mean: Vector | None = None
        self._seconds_near = 0.0
        self._at_rest = False

    def update(self, error: Vector, dt: float) -> bool:
        """Whether to stand still, given the (6,) translation and rotation vector that the law thinks are left."""
        self._mean = error if self._mean is None else (self._mean + error) / 2
        relative = self._mean / self._tolerance
        size = float(np.linalg.norm(relative.reshape(2, 3), axis=1).max())
        self._seconds_near = self._seconds_near + dt if size < self.NEAR else 0.0
        allowed = self.NEAR if self._at_rest else max(self._seconds_near / self.WIDENING_SECONDS, 1)
        self._at_rest = size < allowed
        return self._at_rest

    def reason_at_rest(self, score: float) -> str:
        """The `Step.reason` of a camera that stands still, given the law's score."""
        if score <= 0:
            return ARRIVED
        return STALLED if self._seconds_near > self.STALL_SECONDS else MOVING


def checked_dt(dt: float) -> float:
    """The seconds between two frames, or a ValueError."""
    if not 0 < dt < np.inf:
        raise ValueError(f"dt is the time between frames in seconds, so it must be above 0, not {dt}.")
    return dt


def stable_gain(gain: float, dt: float) -> float:
    """The proportional gain in 1/s, lowered where frames `dt` seconds apart would make it overshoot."""
    return min(gain, MAX_SHARE_PER_FRAME / checked_dt(dt))


def capped(twist: Twist, linear: float, angular: float) -> Twist:
    """The twist scaled down as a whole, until it is within `linear` m/s and `angular` rad/s."""
    linear_excess = float(np.linalg.norm(twist[:3])) / linear
    angular_excess = float(np.linalg.norm(twist[3:])) / angular
    return twist / max(linear_excess, angular_excess, 1.0)
