"""Geometric verification: pose clustering of matches, and the affine map or homography that a cluster supports."""

from typing import NamedTuple

import cv2
import numpy as np

from recognition.arrays import Flags, Floats, Matrix, Pixels, Vector
from recognition.sift.matching import Matches

type Homography = Matrix  # (3, 3) from pixels of a reference's thumbnail to pixels of the scene

SEEDS = 32  # the most distinctive matches each propose a pose
BASE_VOTE = 0.25  # added to a match's weight in pose clustering, so that indistinct ones count too
MIN_INLIERS = 3  # matches worth photometric verification
FEWEST_FOR_PERSPECTIVE = 12  # inliers from which a homography is fitted, and not only an affine map
TOLERANCE = 5.0  # px of reprojection error in the thumbnail, in which the object is about 128 px across
DRIFT = 0.3  # px of error in one match's pose for each pixel away from that match
FRAME_TOLERANCE = 0.6  # relative difference between local affine maps: about 35 degrees of rotation
FRAME_LEVER = 4.0  # px; a keypoint's frame counts as much as a point at this distance
AFFINE_SLACKS = (3, 2, 1)  # multiples of TOLERANCE at which the affine map is refitted in turn
RANSAC_ROUNDS = 3
RANSAC_SLACK = 4  # multiple of TOLERANCE within which matches are offered to RANSAC
TIGHT_SLACK = 0.4  # multiple of TOLERANCE at which the two models are compared
PERSPECTIVE_GAIN, PERSPECTIVE_EXTRA = 1.1, 2  # a homography must have this many times the inliers, and this many more
MAX_ANISOTROPY = 4.0  # a surface turned by 75 degrees
MAX_DEPTH_RATIO = 2.5  # the farthest corner's distance over the nearest's


class Placement(NamedTuple):
    """A homography from a reference's thumbnail to the scene, and the matches that support it."""

    homography: Homography
    inliers: Matches

    @property
    def support(self) -> float:
        """The number of inliers, each weighted by how distinctive it is."""
        return float(self.inliers.weight.sum())


def largest_cluster(matches: Matches) -> Flags:
    """Pose clustering: the matches that agree with the best of the affine maps that single matches propose."""
    seeds = matches.take(np.s_[:SEEDS])
    source, target = matches.source.T.copy(), matches.target.T.copy()  # rows that are contiguous are far quicker
    offset = seeds.linear @ (source - seeds.source[..., None])
    error = _length(target - seeds.target[..., None] - offset, axis=1)
    maps, seed_maps = matches.linear.reshape(-1, 4).T.copy(), seeds.linear.reshape(-1, 4, 1)
    scale = _length(seed_maps, axis=1)
    same_place = error < TOLERANCE * scale / 2 + DRIFT * _length(offset, axis=1)
    same_frame = _length(maps - seed_maps, axis=1) < FRAME_TOLERANCE * scale
    clusters = same_place & same_frame
    return clusters[np.argmax(clusters @ (matches.weight + BASE_VOTE))]


def place(matches: Matches, cluster: Flags, shape: tuple[int, ...]) -> tuple[Placement | None, Matches]:
    """Fit a reference of this shape to a cluster of matches.

    Returns:
        The placement, or None if it is implausible; and the matches that are left for other instances.
    """
    homography, is_inlier = _refine(matches, cluster, shape)
    inliers = _one_to_one(matches.take(is_inlier))
    rest = matches.take(~(cluster | is_inlier))
    if len(inliers.weight) < MIN_INLIERS or not is_plausible(homography, shape):
        return None, rest
    return Placement(homography, inliers), rest


def project(homography: Homography, points: Pixels) -> Pixels:
    """(n, 2) points through a homography."""
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return mapped[:, :2] / mapped[:, 2:]


def corners(shape: tuple[int, ...]) -> Pixels:
    """(4, 2) corners of an image of this shape, clockwise from the top left."""
    return np.array([[0, 0], [shape[1], 0], [shape[1], shape[0]], [0, shape[0]]], float)


def jacobian(homography: Homography, point: Vector) -> Matrix:
    """(2, 2) derivative of a homography at a pixel."""
    here, *beside = project(homography, point + np.array([[0, 0], [1, 0], [0, 1]]))
    return (beside - here).T


def is_plausible(homography: Homography, shape: tuple[int, ...]) -> bool:
    """Whether a camera could see a planar image of this shape so: not mirrored, folded or squeezed to a line."""
    depths = corners(shape) @ homography[2, :2] + homography[2, 2]
    if depths.min() <= 0 or depths.max() > MAX_DEPTH_RATIO * depths.min():
        return False
    linear = jacobian(homography, corners(shape).mean(axis=0))
    return bool(np.linalg.det(linear) > 0 and np.linalg.cond(linear) < MAX_ANISOTROPY)


def _refine(matches: Matches, cluster: Flags, shape: tuple[int, ...]) -> tuple[Homography, Flags]:
    """Grow a cluster under an affine map, then under a homography if that explains clearly more."""
    for slack in AFFINE_SLACKS:
        affine = _fit_affine(matches.take(cluster))
        cluster = _inliers(matches, affine, slack)
        if np.count_nonzero(cluster) < MIN_INLIERS:
            return affine, cluster
    if np.count_nonzero(cluster) < FEWEST_FOR_PERSPECTIVE:
        return affine, cluster
    homography = _fit_homography(matches, affine, shape)
    if homography is None:
        return affine, cluster
    by_affine = np.count_nonzero(_inliers(matches, affine, TIGHT_SLACK))
    by_homography = np.count_nonzero(_inliers(matches, homography, TIGHT_SLACK))
    if by_homography > PERSPECTIVE_GAIN * by_affine + PERSPECTIVE_EXTRA:
        return homography, _inliers(matches, homography)
    return affine, cluster


def _fit_affine(matches: Matches) -> Homography:
    """Weighted least squares on points and frames, which is well posed even if the points are collinear."""
    weight = (matches.weight / matches.weight.sum())[:, None]
    source, target = (weight * matches.source).sum(axis=0), (weight * matches.target).sum(axis=0)
    centred = matches.source - source
    covariance = (weight * centred).T @ centred + FRAME_LEVER**2 * np.eye(2)
    mean_map = (weight[..., None] * matches.linear).sum(axis=0)
    cross_covariance = (weight * (matches.target - target)).T @ centred + FRAME_LEVER**2 * mean_map
    linear = cross_covariance @ np.linalg.inv(covariance)
    return np.vstack([np.column_stack([linear, target - linear @ source]), [0, 0, 1]])


def _fit_homography(matches: Matches, affine: Homography, shape: tuple[int, ...]) -> Homography | None:
    """RANSAC on the matches near the last estimate, starting from the affine map; None if it is not borne out."""
    threshold = TOLERANCE / 2 * np.sqrt(abs(np.linalg.det(affine[:2, :2])))
    homography = affine
    for _ in range(RANSAC_ROUNDS):
        near = matches.take(_inliers(matches, homography, RANSAC_SLACK))
        homography, _ = cv2.findHomography(near.source, near.target, cv2.RANSAC, threshold, maxIters=100)
        if homography is None or not is_plausible(homography, shape):
            return None
        if np.count_nonzero(_inliers(matches, homography)) < FEWEST_FOR_PERSPECTIVE:
            return None
    return homography


def _inliers(matches: Matches, homography: Homography, slack: float = 1) -> Flags:
    """The matches whose frames agree with a homography, and whose points do within `slack` tolerances."""
    linear = jacobian(homography, matches.source.mean(axis=0))
    scale = np.linalg.norm(linear)
    point_error = _length(project(homography, matches.source) - matches.target)
    frame_error = _length((matches.linear - linear).reshape(-1, 4))
    return (point_error < slack * TOLERANCE * scale / np.sqrt(2)) & (frame_error < FRAME_TOLERANCE * scale)


def _one_to_one(matches: Matches) -> Matches:
    """Keep the most distinctive match in each 2 px cell of the reference, and of the scene."""
    matches = matches.take(_first_in_cell(matches.source))
    return matches.take(_first_in_cell(matches.target))


def _first_in_cell(points: Pixels) -> np.ndarray:
    cells = np.round(points / 2) @ np.array([1, 1 << 16])
    _, first = np.unique(cells, return_index=True)
    return np.sort(first)


def _length(vectors: Floats, axis: int = -1) -> Floats:
    return np.sqrt((vectors * vectors).sum(axis=axis))
