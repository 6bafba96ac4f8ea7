"""What every law has in common: its result, its interface, and its limits on motion."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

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
        camera_from_object: the law's estimate, if it makes one.
        law: the name of the law that computed this step; None from a user's own.
    """

    twist: np.ndarray
    done: bool = False
    score: float = float("nan")
    reason: str = MOVING
    camera_from_object: np.ndarray | None = None
    law: str | None = None


class Law(Protocol):
    """The least that a user's own controller offers."""

    def reset(self, goal: np.ndarray | None = None) -> None: ...

    def step(
        self,
        rgb: np.ndarray,
        mask: np.ndarray,
        camera_matrix: np.ndarray,
        depth: np.ndarray | None = None,
        dt: float = 1 / 30,
    ) -> Step: ...


class Controller(Law, Protocol):
    """A law with its goals (4x4 `camera_from_object`) and a one-shot estimate by which to choose among them."""

    goal: np.ndarray
    goals: list[np.ndarray]
    symmetry_deg: int
    seen_symmetry_deg: int

    def estimate(
        self, rgb: np.ndarray, mask: np.ndarray, camera_matrix: np.ndarray, depth: np.ndarray | None = None
    ) -> np.ndarray | None: ...

    def moved(self, current_from_previous: np.ndarray) -> None:
        """Give the camera's measured motion since the last frame (4x4), before `step`. Optional for callers."""


@dataclass(frozen=True)
class Limits:
    """Of the camera: m/s, rad/s, m/s² and rad/s²."""

    speed: float = 0.35
    turn_rate: float = 1.5
    acceleration: float = 1.5
    turn_acceleration: float = 6.0

    def next_twist(self, last: np.ndarray, wanted: np.ndarray, dt: float) -> np.ndarray:
        """As near to `wanted` as one step allows. Both halves are scaled alike, which keeps the path."""
        dt = checked_dt(dt)
        change = capped(wanted, self.speed, self.turn_rate) - last
        return last + capped(change, self.acceleration * dt, self.turn_acceleration * dt)


class Settling:
    """Decides when a law has come to rest.

    Noise is averaged out, and the longer the error stays near, the more of it counts as none, so that a noisy camera
    stops too. Once at rest, the camera moves again only if the error is no longer near.
    """

    NEAR = 8  # times the error that counts as none
    PATIENCE = 0.5  # seconds near that widen that error by as much again
    DOUBT = 2.0  # seconds near after which a classifier that still refuses means a stall

    def __init__(self, metres: float, degrees: float) -> None:
        self._unit = np.repeat([metres, np.radians(degrees)], 3)
        self._mean: np.ndarray | None = None
        self._seconds_near, self._resting = 0.0, False

    def update(self, error: np.ndarray, dt: float) -> bool:
        """Whether to stand still, given the (6,) shift and rotation that the law thinks are left."""
        self._mean = error if self._mean is None else (self._mean + error) / 2
        size = float(np.linalg.norm((self._mean / self._unit).reshape(2, 3), axis=1).max())
        self._seconds_near = self._seconds_near + dt if size < self.NEAR else 0.0
        self._resting = size < (self.NEAR if self._resting else max(self._seconds_near / self.PATIENCE, 1))
        return self._resting

    def verdict(self, score: float) -> str:
        """The reason to give at rest."""
        return ARRIVED if score <= 0 else STALLED if self._seconds_near > self.DOUBT else MOVING


def checked_dt(dt: float) -> float:
    """The seconds between two frames, or a ValueError."""
    if not 0 < dt < np.inf:
        raise ValueError(f"dt is the time between frames in seconds, so it must be above 0, not {dt}.")
    return dt


def stable_gain(gain: float, dt: float) -> float:
    """The proportional gain in 1/s, lowered where frames `dt` seconds apart would make it overshoot."""
    return min(gain, MAX_SHARE_PER_FRAME / checked_dt(dt))


def capped(twist: np.ndarray, linear: float, angular: float) -> np.ndarray:
    return twist / max(float(np.linalg.norm(twist[:3])) / linear, float(np.linalg.norm(twist[3:])) / angular, 1.0)
