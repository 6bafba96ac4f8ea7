"""Is the top of some points one level circle? Such a rim or lid marks out exactly one cup, bowl, can or bottle."""

from typing import NamedTuple

import numpy as np

TOP_BAND = 0.008  # metres below its highest points: an object's rim, lid or cap
SECTORS = 24
LEAST_SECTORS = 16  # in which the outline must follow the circle; a handle or a neighbour may take the rest
ROUGHNESS = 0.002, 0.03  # metres, and share of the radius, by which it may stray


class Circle(NamedTuple):
    """On the table, in metres."""

    x: float
    y: float
    radius: float

    def beyond(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """How far outside it each point is, in units of what a round rim may stray."""
        return (np.hypot(x - self.x, y - self.y) - self.radius) / (ROUGHNESS[0] + ROUGHNESS[1] * self.radius)


def round_top(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> Circle | None:
    """The outline of the top of (n,) points in the table's frame, if it is a circle."""
    if len(z) < LEAST_SECTORS:
        return None
    top = z > np.quantile(z, 0.98) - TOP_BAND
    x, y = x[top].astype(float), y[top].astype(float)
    offsets = x - (x.min() + x.max()) / 2 + 1j * (y - (y.min() + y.max()) / 2)
    outward = np.argsort(-abs(offsets))
    sectors = (np.angle(offsets[outward]) * SECTORS / (2 * np.pi) % SECTORS).astype(int)
    outermost = outward[np.unique(sectors, return_index=True)[1]]
    if len(outermost) < LEAST_SECTORS:
        return None
    x, y, trust = x[outermost], y[outermost], np.ones(len(outermost))
    design = np.column_stack([2 * x, 2 * y, trust])
    for _ in range(5):  # Kåsa's fit, reweighted
        cx, cy, rest = np.linalg.lstsq(design * trust[:, None], (x * x + y * y) * trust)[0]
        circle = Circle(cx, cy, np.sqrt(max(rest + cx * cx + cy * cy, 0)))
        stray = abs(circle.beyond(x, y))
        trust = 1 / (1 + stray**2)
    return circle if np.count_nonzero(stray < 1) >= LEAST_SECTORS else None
