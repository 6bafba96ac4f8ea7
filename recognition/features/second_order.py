"""Second-order pooling of local descriptors (Carreira et al., 2012).

It records which edges occur together, and roughly where, as Fisher vectors do, but needs no vocabulary: every class
can share the features of one crop.
"""

from functools import cache

import numpy as np

from recognition.arrays import Floats, Vector
from recognition.features.gradients import cell_weights, unit

POWER = 0.25  # of the eigenvalues; keeps a repeated texture from drowning a rare part
FAINT = 0.3  # descriptors shorter than this, from blank areas, stay short
CELL_STEP = 2  # grid steps between a descriptor's cells
CENTRE_FALLOFF = 1.5  # weight is exp(-this) in the middle of a side, where the background usually is
CENTRE_PLACE, QUADRANT_PLACE = 0.3, 0.15  # scale of the coordinates that are appended to a descriptor
CONSTANT = 0.2  # appended too, so that the second moments hold the first


def local_descriptors(channels: Floats, cells: int) -> Floats:
    """(cells² × bins, m, m) a SIFT-like descriptor at each point of a (bins, n, n) grid of pooled edges."""
    side = channels.shape[1] - (cells - 1) * CELL_STEP
    roots, starts = np.sqrt(channels), range(0, cells * CELL_STEP, CELL_STEP)
    descriptors = np.concatenate([roots[:, y : y + side, x : x + side] for y in starts for x in starts])
    descriptors /= np.linalg.norm(descriptors, axis=0) + FAINT
    return descriptors - descriptors.mean(axis=0)


def centre_moments(descriptors: Floats) -> Vector:
    """Unit vector of the second moments of (d, m, m) descriptors and their places, weighted towards the centre."""
    x, y = _places(descriptors.shape[1])
    radial = x * x + y * y
    rows = np.concatenate([descriptors, CENTRE_PLACE * np.array([x, y, radial - radial.mean()])])
    weights = np.exp(-CENTRE_FALLOFF * radial)
    return _moments(rows, (weights / weights.sum())[None])


def quadrant_moments(descriptors: Floats) -> Vector:
    """Unit vector of the first and second moments of (d, m, m) descriptors in each quarter of the grid."""
    side = descriptors.shape[1]
    rows = np.concatenate([descriptors, QUADRANT_PLACE * _places(side), np.full((1, side, side), CONSTANT, np.float32)])
    halves = cell_weights(side, 2)
    return _moments(rows, np.array([np.outer(down, along) for down in halves for along in halves]))


def _moments(rows: Floats, weights: Floats) -> Vector:
    """The lower triangles of the power-normalised moment matrices of (d, m, m) rows, under (k, m, m) weights."""
    flat = rows.reshape(len(rows), -1)
    values, vectors = np.linalg.eigh((flat * weights.reshape(len(weights), 1, -1)) @ flat.T)
    powered = (vectors * np.maximum(values, 0)[:, None] ** POWER) @ vectors.transpose(0, 2, 1)
    return unit(powered[:, np.tri(len(rows), dtype=bool)])


@cache
def _places(side: int) -> Floats:
    """(2, side, side) x and y, from -1 to 1."""
    return np.array(np.meshgrid(*[np.linspace(-1, 1, side, dtype=np.float32)] * 2))
