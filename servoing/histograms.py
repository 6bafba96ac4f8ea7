"""Soft binning, which keeps histograms smooth in the pose."""

import numpy as np


def soft_bins(values: np.ndarray, low: float, high: float, count: int) -> np.ndarray:
    """(count, n) share of each of n values in each of the evenly spaced bins; the end bins are open."""
    places = ((values - low) * np.float32((count - 1) / (high - low))).clip(0, count - 1.001)
    return _votes(places, np.float32(1), count)


def orientation_votes(turns: np.ndarray, strengths: np.ndarray, count: int) -> np.ndarray:
    """(count, *shape) strengths, shared between the two bins nearest to each angle, given in whole turns."""
    votes = _votes((turns - np.floor(turns)).ravel() * np.float32(count - 0.001), strengths.ravel(), count + 1)
    votes[0] += votes[count]
    return votes[:count].reshape(count, *turns.shape)


def _votes(places: np.ndarray, strengths: np.ndarray | np.float32, count: int) -> np.ndarray:
    lower, size = np.floor(places), len(places)
    upper_votes = (places - lower) * strengths
    votes, cells = np.zeros(count * size, np.float32), lower.astype(np.intp) * size + np.arange(size)
    votes[cells] = strengths - upper_votes
    votes[size:][cells] = upper_votes
    return votes.reshape(count, size)
