"""Soft binning by linear interpolation, which keeps histograms smooth in the pose."""

import numpy as np

from servoing.arrays import Floats, Matrix, Vector


def soft_bins(values: Vector, low: float, high: float, count: int) -> Matrix:
    """(count, n) share of each of n values in each of the evenly spaced bins; the end bins are open."""
    bins_per_unit = np.float32((count - 1) / (high - low))
    positions = ((values - low) * bins_per_unit).clip(0, count - 1.001)
    return _votes(positions, np.float32(1), count)


def orientation_votes(turns: Floats, strengths: Floats, count: int) -> Floats:
    """(count, *shape) strengths, shared between the two bins nearest to each angle, given in whole turns."""
    positions = (turns - np.floor(turns)).ravel() * np.float32(count - 0.001)
    votes = _votes(positions, strengths.ravel(), count + 1)
    votes[0] += votes[count]  # the bins wrap round
    return votes[:count].reshape(count, *turns.shape)


def _votes(positions: Vector, strengths: Vector | np.float32, count: int) -> Matrix:
    size = len(positions)
    lower = np.floor(positions)
    upper_votes = (positions - lower) * strengths
    lower_cells = lower.astype(np.intp) * size + np.arange(size)
    votes = np.zeros(count * size, np.float32)
    votes[lower_cells] = strengths - upper_votes
    votes[size:][lower_cells] = upper_votes
    return votes.reshape(count, size)
