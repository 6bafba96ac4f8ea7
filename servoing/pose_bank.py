"""Pose banks: views of a category's instances, each labelled with the pose that it was taken from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from servoing.arrays import Pose
from servoing.poses import displaced, rescaled, turned
from servoing.view import View

type RenderView = Callable[[Pose], View]
"""Gives the view of one instance, with depth, from a `camera_from_object`. It may choose its own camera matrix."""

NEAR_SHARE = 0.5  # of a bank's views; they teach the last millimetres
NEAR_TILT_DEG = (6, 3, 3)  # standard deviations about the camera's x, y and z
NEAR_LOG_DISTANCE = 0.13  # standard deviation
GOAL_SIDE_SHARE = 0.3  # of the near views, which also keep to the goal's azimuth
GOAL_SIDE_AZIMUTH = 0.25  # standard deviation in radians
FAR_TILT_DEG = ((-45, -30, -30), (36, 30, 30))  # least and greatest
FAR_LOG_DISTANCE = (-0.45, 0.8)


@dataclass(frozen=True)
class Instance:
    """What training needs to know of a shape, in metres.

    Attributes:
        radius: of its bounding sphere.
        waist: how far it reaches from its axis on its narrowest side. Only what lies beyond shows its yaw.
    """

    radius: float
    height: float
    waist: float
    symmetry_deg: int


@dataclass(frozen=True, eq=False)
class Example:
    """One view of a bank, with its true 4x4 pose and the instance that it shows."""

    view: View
    camera_from_object: Pose
    instance: Instance


def collect(render: RenderView, instance: Instance, poses: Iterable[Pose]) -> list[Example]:
    """One instance's part of a bank, from 4x4 `camera_from_object` poses."""
    return [Example(render(pose), pose, instance) for pose in poses]


def poses_around(goal: Pose, count: int, rng: np.random.Generator) -> list[Pose]:
    """Poses from every side: half at about the goal's elevation and distance, half wherever a run may start."""
    poses = []
    for is_near in rng.random(count) < NEAR_SHARE:
        if is_near:
            tilt_deg = rng.normal(0, NEAR_TILT_DEG)
            log_distance = rng.normal(0, NEAR_LOG_DISTANCE)
        else:
            tilt_deg = rng.uniform(*FAR_TILT_DEG)
            log_distance = rng.uniform(*FAR_LOG_DISTANCE)
        keeps_side = is_near and rng.random() < GOAL_SIDE_SHARE
        azimuth = rng.normal(0, GOAL_SIDE_AZIMUTH) if keeps_side else rng.uniform(-np.pi, np.pi)
        pose = displaced(turned(goal, azimuth), np.radians(tilt_deg), 0)
        poses.append(rescaled(pose, np.exp(log_distance)))
    return poses
