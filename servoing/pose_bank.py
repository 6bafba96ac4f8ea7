"""Pose banks: views of a category's instances, each with the pose that it was taken from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from servoing.poses import displaced, rescaled, turned
from servoing.view import View

Render = Callable[[np.ndarray], View]
"""Gives the view of one instance, with depth, from a `camera_from_object`. It may choose its own camera matrix."""

NEAR_SHARE = 0.5  # of a bank's views; they teach the last millimetres


@dataclass(frozen=True)
class Instance:
    """What training needs to know of a shape, in metres.

    Attributes:
        radius: of its bounding sphere.
        waist: how far it reaches from its axis on its narrowest side. Only what lies beyond shows how it is turned.
    """

    radius: float
    height: float
    waist: float
    symmetry_deg: int


@dataclass(frozen=True, eq=False)
class Example:
    view: View
    camera_from_object: np.ndarray
    instance: Instance


def collect(render: Render, instance: Instance, poses: Iterable[np.ndarray]) -> list[Example]:
    """One instance's part of a bank."""
    return [Example(render(pose), pose, instance) for pose in poses]


def poses_around(goal: np.ndarray, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Poses from every side: half at about the goal's elevation and distance, half wherever a run may start."""
    poses = []
    for near in rng.random(count) < NEAR_SHARE:
        if near:
            tilt_deg, zoom = rng.normal(0, [6, 3, 3]), np.exp(rng.normal(0, 0.13))
        else:
            tilt_deg, zoom = rng.uniform([-45, -30, -30], [36, 30, 30]), np.exp(rng.uniform(-0.45, 0.8))
        azimuth = rng.normal(0, 0.25) if near and rng.random() < 0.3 else rng.uniform(-np.pi, np.pi)
        poses.append(rescaled(displaced(turned(goal, azimuth), np.radians(tilt_deg), 0), zoom))
    return poses
