"""A shape's rotational symmetry about +Z, from the support function of its convex hull."""

from collections.abc import Sequence

import numpy as np

from servoing.arrays import Matrix
from servoing.poses import ASYMMETRIC, ROUND

SYMMETRIES_DEG = (ROUND, 90, 180, ASYMMETRIC)
AZIMUTHS = 72
# Change of outline, as a share of the mean half-width, that a yaw may make: a scan is lumpy and a little off-centre.
TOLERANCE = {ROUND: 0.16, 90: 0.1, 180: 0.22}
RARE_SHARE = 0.2  # a category ignores a front that fewer of its members have
_ANGLES = np.arange(AZIMUTHS) * 2 * np.pi / AZIMUTHS
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


def support_function(vertices: Matrix) -> Matrix:
    """(3, AZIMUTHS) metres that (n, 3) vertices reach all round: level, 45° downwards and 45° upwards."""
    outwards = vertices[:, :2] @ _DIRECTIONS
    return np.array([(outwards + slope * vertices[:, 2:]).max(axis=0) for slope in (0, -1, 1)])


def symmetry_of(vertices: Matrix) -> int:
    """The symmetry in degrees, one of SYMMETRIES_DEG, of (n, 3) vertices in the object's frame."""
    reach = support_function(vertices)
    reach /= max(reach[0].mean(), 1e-9)
    if np.ptp(reach, axis=1).max() < TOLERANCE[ROUND]:
        return ROUND
    for yaw_deg in (90, 180):
        yawed = np.roll(reach, yaw_deg * AZIMUTHS // 360, axis=1)
        if np.abs(reach - yawed).max() < TOLERANCE[yaw_deg]:
            return yaw_deg
    return ASYMMETRIC


def waist_of(vertices: Matrix) -> float:
    """Metres that (n, 3) vertices reach from the object's axis on its narrowest side."""
    return float((vertices[:, :2] @ _DIRECTIONS).max(axis=0).min())


def category_symmetry(symmetries_deg: Sequence[int]) -> int:
    """The least symmetry that is common among the members. Those with more are recognised one by one."""
    return int(np.quantile(symmetries_deg, 1 - RARE_SHARE, method="higher"))
