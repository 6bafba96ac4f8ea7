"""The gripper's outline, as points in the tool frame."""

from functools import cache

import numpy as np

from robot_stack.robot.description import Gripper

SPACING = 0.008  # metres between points


def hand_points(gripper: Gripper, gap: float) -> np.ndarray:
    """(n, 3) points on the undersides of the body and of the fingers, when they are `gap` apart."""
    half = gripper.finger_width / 2
    finger = _underside((-half, half), (0.0, gripper.finger_thickness), 0.0) + np.array([0, gap / 2, 0])
    body = [_underside(box.x, box.y, box.z[1]) for box in gripper.body]
    return np.concatenate([finger, finger * (1, -1, 1), *body])


@cache
def _underside(x: tuple[float, float], y: tuple[float, float], z: float) -> np.ndarray:
    across = [np.linspace(low, high, int((high - low) / SPACING) + 2) for low, high in (x, y)]
    return np.stack(np.meshgrid(*across, [z]), axis=-1).reshape(-1, 3)
