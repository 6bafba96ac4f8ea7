"""How well an object's coloured point cloud matches one segment: registration, then shape, colour and texture."""

from typing import NamedTuple

import cv2
import numpy as np

from recognition.arrays import Flags, Floats, Matrix, Rgb
from recognition.geometry import back_project, crop_matrix, transform
from recognition.image import colour
from recognition.tabletop.icp import POINTS, TOLERANCE, YAWS, PlanarPoses, inlier_shares, register
from recognition.tabletop.label_image import pad_window, window_of
from recognition.tabletop.occupancy import SQUARE
from recognition.tabletop.segments import Segment, Tabletop
from recognition.tabletop.surface_model import SurfaceModel, group_means

CLOUD_POINTS, POSE_POINTS = 2000, 400  # of the segment: in all, and for comparing poses
SEARCH_POINTS, REFINE_POINTS, FINAL_POINTS = 700, 1500, 8000  # of the model, at each stage
MIN_INLIERS = 0.6  # share of the segment; with fewer at every yaw, colours are not compared
INLIER_SLACK = 0.2  # below the best yaw's share, within which colour chooses the yaw
YAW_STEPS = 3  # colours are compared this many times between two yaws of the ICP
REFINE_STEPS = (1.5, 1, 0.5, 0.5)  # of a pattern search, in the model's spacing and in REFINE_YAW
REFINE_YAW = np.radians(2)
BLUR, MIN_BLUR = 0.35, 0.5  # the image's anti-aliasing: sigma in the model's spacing, and its least in pixels
MAX_COLOUR_ERROR = 200  # grey levels over the three channels, at which a point counts as wholly wrong
PRIOR_POINTS = 5  # wrong points added to each pose, so that one which shows hardly any cannot win
MIN_MATCHED = 30  # points, fewer of which say nothing of colour or texture

GRAZING = 0.14  # cosine below which a surface is seen too obliquely to show its colour
AT_OUTLINE = 0.3  # and below which a small error of pose takes it off the object
UPWARD = 0.7  # z of a normal, from which a surface is a top
SHOULDER = 0.88  # of the height, from which a wall belongs to the top
NEAR_SIDE = 0.25  # of the main part: a view that faces less of it shows less than a side
FEW = 100  # points of the main part, fewer of which cannot speak against its colours

LIGHTING = (0.45, 1.4)  # the range of seen over true brightness
LIGHTING_RIDGE, LIGHTING_SCALE, LIGHTING_REFITS = 0.01, 0.1, 3  # of the robust fit; the scale is a brightness ratio
BLACK_LEVEL = 5  # grey levels added before two brightnesses are divided
MAX_CAST = 1.12  # gain of one channel that the light's colour explains
SHADOW = 1.3  # the most that one patch is darker or lighter than a far lamp explains
SAME_COLOUR = 0.5  # colour difference; tighter than between photos, as shading has been divided out
PATCH = 8  # points across the patches within which textures are correlated
FINEST_PRINT = 3  # px across the finest print that is compared


class Fit(NamedTuple):
    """The evidence at the best pose. The shares and the correlation run from 0 to 1.

    An object's main part is its walls, or its top if that is larger. Many cans share one lid, so that proves nothing.

    Attributes:
        inliers: Share of the segment that lies on the model.
        missing: Share of the model that violates free space: the camera sees past where it would be.
        shown: Share of the near side of its main part that the segment shows.
        colour: Share of what shows, or of its main part if that is less, which has the right colour.
        pattern: Normalised cross-correlation of the main part's texture with the model's, within patches.
        detail: Standard deviation of the model's texture, in grey levels: how much there is to correlate.
        pose: The best pose, if there was enough to compare.
    """

    inliers: float
    missing: float = 1.0
    shown: float = 0.0
    colour: float = 0.0
    pattern: float = 0.0
    detail: float = 0.0
    pose: PlanarPoses | None = None


class SegmentCloud:
    """The RGB-D crop round one segment, and its point cloud in the table's frame.

    Attributes:
        interior: The segment's pixels in the crop, less its outline and those without depth.
        eye: (3,) the camera's position in the table's frame.
        projection: (3, 3) from a ray in the table's frame to homogeneous pixels of the crop.
        points: (n, 3) in shuffled order.
    """

    def __init__(self, table: Tabletop, segment: Segment, scale: float = 1.0) -> None:
        """`scale` is how many times larger than its model the object is taken to be; all lengths are divided by it."""
        window = pad_window(window_of(segment.mask), max(segment.box[2:]) // 2)
        matrix = crop_matrix(table.camera_matrix, window[1].start, window[0].start)
        table_from_camera = table.plane.table_from_camera.copy()
        table_from_camera[:3, 3] /= scale
        self.rgb = table.rgb[window]
        self.depth = cv2.medianBlur((table.depth[window] / scale).astype(np.float32), 3)
        self.interior = (cv2.erode(segment.mask[window].astype(np.uint8), SQUARE) > 0) & (self.depth > 0)
        self.focal = matrix[0, 0]
        self.eye = table_from_camera[:3, 3]
        self.projection = matrix @ table_from_camera[:3, :3].T
        rows, columns = np.random.default_rng(0).permutation(np.argwhere(self.interior))[:CLOUD_POINTS].T
        self.points = transform(table_from_camera, back_project(columns, rows, self.depth[rows, columns], matrix))


def match_surface(surface: SurfaceModel, cloud: SegmentCloud) -> Fit:
    """Register the model by ICP, refine its pose by photometric error, and measure what then agrees."""
    if len(cloud.points) < POINTS // 2:
        return Fit(0.0)
    poses = register(surface, cloud.points, cloud.eye)
    shares = inlier_shares(surface, cloud.points[:POINTS], poses)
    if shares.max() < MIN_INLIERS:
        return Fit(float(shares.max()))
    pixels_per_metre = cloud.focal / np.median(cloud.depth[cloud.interior])
    image = cv2.GaussianBlur(cloud.rgb, (0, 0), max(BLUR * surface.spacing * pixels_per_metre, MIN_BLUR))
    poses = poses.take(np.flatnonzero(shares > shares.max() - INLIER_SLACK))
    turns = (np.arange(YAW_STEPS) - YAW_STEPS // 2) * 2 * np.pi / (YAWS * YAW_STEPS)
    poses = PlanarPoses(np.add.outer(poses.yaws, turns).ravel(), np.repeat(poses.translations, YAW_STEPS, axis=0))
    best = _best_pose(surface, cloud, image, poses, SEARCH_POINTS)
    for step in REFINE_STEPS:
        moves = np.vstack([np.zeros(4), np.eye(4), -np.eye(4)]) * step
        around = PlanarPoses(best.yaws + moves[:, 3] * REFINE_YAW, best.translations + moves[:, :3] * surface.spacing)
        best = _best_pose(surface, cloud, image, around, REFINE_POINTS)
    return _measure_fit(surface, cloud, image, best)


class _Projection(NamedTuple):
    """(poses, n) for each pose and model point: its pixel, the colour there, and what the depth there says of it."""

    x: Floats
    y: Floats
    colours: Floats
    facing: Flags
    matched: Flags
    missing: Flags


def _project(surface: SurfaceModel, cloud: SegmentCloud, image: Rgb, poses: PlanarPoses, count: int) -> _Projection:
    rotations = poses.rotations.mT
    rays = surface.points[:count] @ rotations + (poses.translations - cloud.eye).astype(np.float32)[:, None]
    distance = np.linalg.norm(rays[:, :1], axis=2)  # one for the whole object is near enough
    cosine = -np.einsum("kni,kni->kn", rays, surface.normals[:count] @ rotations) / distance
    x, y, z = np.unstack(rays @ cloud.projection.T.astype(np.float32), axis=-1)
    x, y = x / z, y / z
    behind = cv2.remap(cloud.depth, x, y, cv2.INTER_NEAREST) - z
    on_segment = cv2.remap(cloud.interior.view(np.uint8), x, y, cv2.INTER_NEAREST) > 0
    reach = 2 * TOLERANCE + surface.spacing
    facing = cosine > GRAZING
    return _Projection(
        x,
        y,
        colours=cv2.remap(image, x, y, cv2.INTER_LINEAR).astype(np.float32),
        facing=facing,
        matched=facing & on_segment & (np.abs(behind) < reach),
        missing=(cosine > AT_OUTLINE) & (behind > reach),
    )


def _best_pose(surface: SurfaceModel, cloud: SegmentCloud, image: Rgb, poses: PlanarPoses, count: int) -> PlanarPoses:
    """The pose whose colours and outline differ least from the image's."""
    seen = _project(surface, cloud, image, poses, count)
    expected = surface.colours[:count].astype(np.float32)
    weights = seen.matched.astype(np.float32)
    light = _fit_lighting(seen.colours, expected, surface.normals[:count], weights)
    errors = np.abs(seen.colours / light - expected) @ np.full(3, 1 / MAX_COLOUR_ERROR, np.float32)
    missing = seen.missing.sum(axis=1) + PRIOR_POINTS
    mean_errors = (np.vecdot(weights, np.minimum(errors, 1)) + missing) / (weights.sum(axis=1) + missing)
    outliers = 1 - inlier_shares(surface, cloud.points[:POSE_POINTS], poses)  # all that places a plain mug's handle
    return poses.take([int(np.argmin(mean_errors + outliers))])


def _measure_fit(surface: SurfaceModel, cloud: SegmentCloud, image: Rgb, pose: PlanarPoses) -> Fit:
    x, y, colours, facing, matched, missing = (rows[0] for rows in _project(surface, cloud, image, pose, FINAL_POINTS))
    inliers = float(inlier_shares(surface, cloud.points, pose)[0])
    chosen = np.flatnonzero(matched)
    if len(chosen) < MIN_MATCHED:
        return Fit(inliers)
    points, normals = surface.points[chosen], surface.normals[chosen]
    expected = surface.colours[chosen].astype(np.float32)
    light = _fit_lighting(colours[None, chosen], expected, normals, np.ones((1, len(chosen)), np.float32))[0]
    seen = colour.white_balanced(colours[chosen] / light, expected, MAX_CAST)

    # On a slanted or distant wall several points share a few pixels, which show only their mean.
    pixel = x[chosen] // FINEST_PRINT + (1 << 12) * (y[chosen] // FINEST_PRINT)
    both = _smoothed(np.hstack([expected, seen]), pixel)
    upward = normals[:, 2] > UPWARD
    patch = np.floor(points / (PATCH * surface.spacing)) @ [1 << 16, 1 << 10, 1 << 4] + upward
    patch_means = _smoothed(both, patch)
    # A lid or a band is the same all the way round, and on many other objects too: it is not print.
    ring = 2 * np.floor(2 * points[:, 2] / surface.spacing) + upward
    texture = both - patch_means
    texture -= _smoothed(texture, ring)

    model_main = _main_part(surface)[:FINAL_POINTS]
    main = model_main[chosen]
    ours, theirs = texture[main, :3], texture[main, 3:]
    shadow = _brightness_ratio(patch_means[:, :3], patch_means[:, 3:]).clip(1 / SHADOW, SHADOW)
    alike = colour.difference(both[:, :3], both[:, 3:] * shadow[:, None]) < SAME_COLOUR
    return Fit(
        inliers=inliers,
        missing=float(missing.sum() / (missing.sum() + len(chosen))),
        shown=float(main.sum() / max((facing & model_main).sum(), NEAR_SIDE * model_main.sum())),
        colour=float(min(alike.mean(), 1 - (~alike[main]).sum() / max(int(main.sum()), FEW))),
        pattern=float((ours * theirs).sum() / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1)),
        detail=float(np.linalg.norm(ours) / np.sqrt(ours.size + 1)),
        pose=pose,
    )


def _main_part(surface: SurfaceModel) -> Flags:
    top = (surface.normals[:, 2] > UPWARD) | (surface.points[:, 2] > SHOULDER * surface.height)
    return top if top.mean() > 0.5 else ~top


def _fit_lighting(seen: Floats, expected: Matrix, normals: Matrix, weights: Matrix) -> Floats:
    """(poses, n, 1) the shading that best explains (poses, n, 3) colours: first-order spherical harmonics."""
    design = np.column_stack([np.ones(len(normals), np.float32), normals])
    ridge = LIGHTING_RIDGE * np.eye(4, dtype=np.float32)
    ratio = _brightness_ratio(seen, expected)
    robust_weights = weights
    for _ in range(LIGHTING_REFITS):
        weighted = design.T * robust_weights[:, None]
        coefficients = np.linalg.solve(weighted @ design + ridge, weighted @ ratio[..., None])
        light = coefficients[..., 0] @ design.T
        robust_weights = weights / (1 + ((ratio - light) / LIGHTING_SCALE) ** 2)
    return np.clip(light, *LIGHTING)[..., None]


def _brightness_ratio(a: Floats, b: Floats) -> Floats:
    return (colour.brightness(a) + BLACK_LEVEL) / (colour.brightness(b) + BLACK_LEVEL)


def _smoothed(values: Matrix, keys: np.ndarray) -> Matrix:
    """Each row replaced by the mean of the rows that share its key."""
    means, group = group_means(values, keys)
    return means[group]
