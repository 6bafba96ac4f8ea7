"""How far a shape must be turned about +Z to look the same again."""

from collections.abc import Sequence

import numpy as np

from servoing.poses import ASYMMETRIC, ROUND

SYMMETRIES_DEG = (ROUND, 90, 180, ASYMMETRIC)
AZIMUTHS = 72
# Change of outline, as a share of the mean half-width, that a turn may make: a scan is lumpy and a little off-centre.
TOLERANCE = {ROUND: 0.16, 90: 0.1, 180: 0.22}
RARE = 0.2  # a category ignores a front that fewer of its members have
_COMPASS = np.array([wave(np.arange(AZIMUTHS) * 2 * np.pi / AZIMUTHS) for wave in (np.cos, np.sin)])


def hull_of(vertices: np.ndarray) -> np.ndarray:
    """(3, AZIMUTHS) how far (n, 3) vertices reach all round: level, downwards and upwards."""
    outwards = vertices[:, :2] @ _COMPASS
    return np.array([(outwards + slope * vertices[:, 2:]).max(axis=0) for slope in (0, -1, 1)])


def symmetry_of(vertices: np.ndarray) -> int:
    """The symmetry of (n, 3) vertices in the object's frame, judged by their convex hull."""
    reach = hull_of(vertices)
    reach /= max(reach[0].mean(), 1e-9)
    if np.ptp(reach, axis=1).max() < TOLERANCE[ROUND]:
        return ROUND
    for turn_deg in (90, 180):
        if np.abs(reach - np.roll(reach, turn_deg * AZIMUTHS // 360, axis=1)).max() < TOLERANCE[turn_deg]:
            return turn_deg
    return ASYMMETRIC


def waist_of(vertices: np.ndarray) -> float:
    """How far the shape reaches from its axis on its narrowest side."""
    return float((vertices[:, :2] @ _COMPASS).max(axis=0).min())


def category_symmetry(symmetries_deg: Sequence[int]) -> int:
    """The least symmetry that is common among the members. Those with more are recognised one by one."""
    return int(np.quantile(symmetries_deg, 1 - RARE, method="higher"))
