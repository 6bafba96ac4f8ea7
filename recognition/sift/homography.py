"""Where a reference lies in a scene: groups of matches that agree on one sane homography."""

from typing import NamedTuple

import cv2
import numpy as np

from recognition.sift.matching import Matches

SEEDS = 32  # the most distinctive matches each propose a pose
FEWEST = 3  # matches worth a look at the pixels
FEWEST_FOR_PERSPECTIVE = 12
TOLERANCE = 5.0  # px of the thumbnail, in which the object is about 128 px across
DRIFT = 0.3  # error of one match's pose for each pixel away from that match
FRAME_TOLERANCE = 0.6  # relative difference between local maps: about 35 degrees of turn
FRAME_LEVER = 4.0  # px; a keypoint's frame counts as much as a point at this distance
MOST_SQUEEZE = 4.0  # a surface turned by 75 degrees
MOST_PERSPECTIVE = 2.5  # the farthest corner's distance over the nearest's


class Placement(NamedTuple):
    """A homography from a reference's thumbnail to the scene, and the matches that support it."""

    homography: np.ndarray
    inliers: Matches

    @property
    def support(self) -> float:
        """The number of inliers, each weighted by how distinctive it is."""
        return float(self.inliers.weight.sum())


def largest_group(matches: Matches) -> np.ndarray:
    """(n,) bool: the matches that agree with the best of the poses that single matches propose."""
    seeds = matches.take(np.s_[:SEEDS])
    source, target = matches.source.T.copy(), matches.target.T.copy()  # rows that are contiguous are far quicker
    offset = seeds.linear @ (source - seeds.source[..., None])
    error = _length(target - seeds.target[..., None] - offset, axis=1)
    maps, seed_maps = matches.linear.reshape(-1, 4).T.copy(), seeds.linear.reshape(-1, 4, 1)
    scale = _length(seed_maps, axis=1)
    near = error < TOLERANCE * scale / 2 + DRIFT * _length(offset, axis=1)
    agree = near & (_length(maps - seed_maps, axis=1) < FRAME_TOLERANCE * scale)
    return agree[np.argmax(agree @ (matches.weight + 0.25))]


def place(matches: Matches, group: np.ndarray, shape: tuple[int, ...]) -> tuple[Placement | None, Matches]:
    """The placement that a group leads to, if it is sane, and the matches left for other instances."""
    homography, agreeing = _refined(matches, group, shape)
    inliers = _one_to_one(matches.take(agreeing))
    sound = len(inliers.weight) >= FEWEST and is_sane(homography, shape)
    return Placement(homography, inliers) if sound else None, matches.take(~(group | agreeing))


def project(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(n, 2) points through a homography."""
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return mapped[:, :2] / mapped[:, 2:]


def corners(shape: tuple[int, ...]) -> np.ndarray:
    """(4, 2) corners of a picture of this shape."""
    return np.array([[0, 0], [shape[1], 0], [shape[1], shape[0]], [0, shape[0]]], float)


def local_map(homography: np.ndarray, point: np.ndarray) -> np.ndarray:
    """(2, 2) derivative of a homography at a point."""
    here, *beside = project(homography, point + np.array([[0, 0], [1, 0], [0, 1]]))
    return (beside - here).T


def is_sane(homography: np.ndarray, shape: tuple[int, ...]) -> bool:
    """Whether a camera could see a flat picture so: not mirrored, folded or squeezed to a line."""
    distance = corners(shape) @ homography[2, :2] + homography[2, 2]
    if distance.min() <= 0 or distance.max() > MOST_PERSPECTIVE * distance.min():
        return False
    linear = local_map(homography, corners(shape).mean(axis=0))
    return bool(np.linalg.det(linear) > 0 and np.linalg.cond(linear) < MOST_SQUEEZE)


def _refined(matches: Matches, group: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Grow a group under an affine map, then under a homography if that explains clearly more."""
    for slack in (3, 2, 1):
        homography = _affine(matches.take(group))
        group = _agreeing(matches, homography, slack)
        if np.count_nonzero(group) < FEWEST:
            return homography, group
    if np.count_nonzero(group) < FEWEST_FOR_PERSPECTIVE:
        return homography, group
    tolerance = TOLERANCE / 2 * np.sqrt(abs(np.linalg.det(homography[:2, :2])))
    full = homography
    for _ in range(3):
        near = matches.take(_agreeing(matches, full, 4))
        full, _ = cv2.findHomography(near.source, near.target, cv2.RANSAC, tolerance, maxIters=100)
        if (
            full is None
            or not is_sane(full, shape)
            or np.count_nonzero(_agreeing(matches, full, 1)) < FEWEST_FOR_PERSPECTIVE
        ):
            return homography, group
    by_affine, by_full = (np.count_nonzero(_agreeing(matches, fitted, 0.4)) for fitted in (homography, full))
    return (full, _agreeing(matches, full, 1)) if by_full > 1.1 * by_affine + 2 else (homography, group)


def _affine(matches: Matches) -> np.ndarray:
    """Least squares on points and frames, which is well posed even if the points are in a line."""
    weight = (matches.weight / matches.weight.sum())[:, None]
    source, target = (weight * matches.source).sum(axis=0), (weight * matches.target).sum(axis=0)
    spread = matches.source - source
    covariance = (weight * spread).T @ spread + FRAME_LEVER**2 * np.eye(2)
    mean_map = (weight[..., None] * matches.linear).sum(axis=0)
    cross = (weight * (matches.target - target)).T @ spread + FRAME_LEVER**2 * mean_map
    linear = cross @ np.linalg.inv(covariance)
    return np.vstack([np.column_stack([linear, target - linear @ source]), [0, 0, 1]])


def _agreeing(matches: Matches, homography: np.ndarray, slack: float) -> np.ndarray:
    linear = local_map(homography, matches.source.mean(axis=0))
    scale = np.linalg.norm(linear)
    error = _length(project(homography, matches.source) - matches.target)
    turn = _length((matches.linear - linear).reshape(-1, 4))
    return (error < slack * TOLERANCE * scale / np.sqrt(2)) & (turn < FRAME_TOLERANCE * scale)


def _one_to_one(matches: Matches) -> Matches:
    """Keep the most distinctive match at each place of the reference and of the scene."""
    for side in ("source", "target"):
        places = np.round(getattr(matches, side) / 2) @ np.array([1, 1 << 16])
        matches = matches.take(np.sort(np.unique(places, return_index=True)[1]))
    return matches


def _length(vectors: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.sqrt((vectors * vectors).sum(axis=axis))
