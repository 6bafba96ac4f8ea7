"""The gripper's outline, as points in the tool frame."""

from functools import cache

import numpy as np

from recognition.arrays import Points
from robot_stack.robot.description import Gripper
from robot_stack.robot.self_filter import hand_boxes

FINE, COARSE = 0.008, 0.025  # metres between points

type Span = tuple[float, float]


def hand_underside(gripper: Gripper, gap: float) -> Points:
    """The undersides of the body and of the fingers, when they are `gap` apart: what would meet things that stand."""
    half = gripper.finger_width / 2
    finger = _lattice((-half, half), (0.0, gripper.finger_thickness), (0.0, 0.0), FINE) + np.array([0, gap / 2, 0])
    body = [_lattice(box.x, box.y, (box.z[1], box.z[1]), FINE) for box in gripper.body]
    return np.concatenate([finger, finger * (1, -1, 1), *body])


@cache
def hand_volume(gripper: Gripper) -> Points:
    """All of the gripper, at any gap: what could meet things overhead."""
    return np.concatenate([_lattice(box.x, box.y, box.z, COARSE) for box in hand_boxes(gripper)])


@cache
def _lattice(x: Span, y: Span, z: Span, spacing: float) -> Points:
    across = [np.unique(np.linspace(low, high, int((high - low) / spacing) + 2)) for low, high in (x, y, z)]
    return np.stack(np.meshgrid(*across), axis=-1).reshape(-1, 3)
