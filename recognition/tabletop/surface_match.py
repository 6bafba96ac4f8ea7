"""How well an object's coloured surface matches one segment of a colour and depth picture."""

from typing import NamedTuple

import cv2
import numpy as np

from recognition.detection import box_of
from recognition.image import colour
from recognition.tabletop.icp import POINTS, TOLERANCE, YAWS, PlanarPoses, explained, stances
from recognition.tabletop.surface_model import SurfaceModel

YAW_STEPS = 3  # colours are compared this many times between two aligned yaws
SEARCH_POINTS, REFINE_POINTS, VERDICT_POINTS = 700, 1500, 8000
GRAZING = 0.14  # cosine below which a surface is seen too obliquely to show its colour
AT_OUTLINE = 0.3  # and below which a small error of pose takes it off the object
FEW = 100  # points of the main part, fewer of which cannot speak against its colours
MOST_CAST = 1.12
SHADOW = 1.3  # the most that one patch is darker or lighter than a far lamp explains
ALIKE = 0.5  # colour difference; tighter than between photos, as shading has been divided out
PATCH = 8  # points across the patches within which patterns are compared
UPWARD = 0.7  # of a normal, from which a surface is a top
SHOULDER = 0.88  # of the height, from which a wall belongs to the top
NEAR_SIDE = 0.25  # of the main part: a view that faces less of it shows less than a side
FINEST = 3  # px across the finest print that is compared
LIGHTING = (0.45, 1.4)  # the range of seen over true brightness


class Fit(NamedTuple):
    """The evidence at the best pose. All but `detail` run from 0 to 1.

    An object's main part is its walls, or its top if that is larger. Many cans share one lid, so that proves nothing.

    Attributes:
        explained: Share of the segment that lies on the object's surface.
        missing: Share of the object that would be seen where the camera sees past it.
        shown: Share of the near side of its main part that the segment shows.
        colour: Share of what shows, or of its main part if that is less, which has the right colour.
        pattern: Correlation of the main part's print with the right one, within patches.
        detail: Standard deviation of the right print, in grey levels: how much there is to correlate.
    """

    explained: float
    missing: float = 1.0
    shown: float = 0.0
    colour: float = 0.0
    pattern: float = 0.0
    detail: float = 0.0


class SegmentCloud:
    """One segment of a picture, with its points in the table's frame (z up from the top)."""

    def __init__(
        self,
        rgb: np.ndarray,
        depth: np.ndarray,
        mask: np.ndarray,
        camera_matrix: np.ndarray,
        table_from_camera: np.ndarray,
        scale: float = 1.0,
    ) -> None:
        """`scale` is how many times larger than its model the object is taken to be."""
        x, y, width, height = box_of(mask)
        margin = max(width, height) // 2
        left, top = max(x - margin, 0), max(y - margin, 0)
        window = np.s_[top : y + height + margin, left : x + width + margin]
        self.rgb, self.depth = rgb[window], cv2.medianBlur(np.float32(depth[window] / scale), 3)
        self.core = (cv2.erode(mask[window].astype(np.uint8), np.ones((3, 3))) > 0) & (self.depth > 0)
        self.focal = camera_matrix[0, 0]
        self.eye = table_from_camera[:3, 3] / scale
        self.projection = (camera_matrix - [[0, 0, left], [0, 0, top], [0, 0, 0]]) @ table_from_camera[:3, :3].T
        rows, columns = np.random.default_rng(0).permutation(np.argwhere(self.core))[:2000].T
        pixels = np.column_stack([columns, rows, np.ones(len(rows))]) * self.depth[rows, columns, None]
        self.cloud = pixels @ np.linalg.inv(self.projection).T + self.eye


def compare(surface: SurfaceModel, sight: SegmentCloud) -> Fit:
    """Align the surface by shape, choose its yaw by colour, and weigh what then agrees."""
    if len(sight.cloud) < POINTS // 2:
        return Fit(0.0)
    poses = stances(surface, sight.cloud, sight.eye)
    shares = explained(surface, sight.cloud[:POINTS], poses)
    if shares.max() < 0.6:
        return Fit(float(shares.max()))
    blur = max(0.35 * surface.spacing * sight.focal / np.median(sight.depth[sight.core]), 0.5)
    picture = cv2.GaussianBlur(sight.rgb, (0, 0), blur)
    poses = poses.take(np.flatnonzero(shares > shares.max() - 0.2))
    turns = (np.arange(YAW_STEPS) - YAW_STEPS // 2) * 2 * np.pi / (YAWS * YAW_STEPS)
    poses = PlanarPoses(np.add.outer(poses.yaws, turns).ravel(), np.repeat(poses.shifts, YAW_STEPS, axis=0))
    best = _best(surface, sight, picture, poses, SEARCH_POINTS)
    for step in (1.5, 1, 0.5, 0.5):
        moves = np.vstack([np.zeros(4), np.eye(4), -np.eye(4)]) * step
        around = PlanarPoses(best.yaws + moves[:, 3] * np.radians(2), best.shifts + moves[:, :3] * surface.spacing)
        best = _best(surface, sight, picture, around, REFINE_POINTS)
    return _weighed(surface, sight, picture, best)


class _Overlay(NamedTuple):
    """For each pose and surface point: its pixel, the colour there, and what the depth there says of it."""

    pixels: tuple[np.ndarray, np.ndarray]
    colours: np.ndarray
    facing: np.ndarray
    confirmed: np.ndarray
    missing: np.ndarray


def _overlay(
    surface: SurfaceModel, sight: SegmentCloud, picture: np.ndarray, poses: PlanarPoses, count: int
) -> _Overlay:
    turned = poses.rotations.transpose(0, 2, 1)
    rays = surface.points[:count] @ turned + (poses.shifts - sight.eye).astype(np.float32)[:, None]
    cosine = -np.einsum("kni,kni->kn", rays, surface.normals[:count] @ turned) / np.linalg.norm(rays[:, :1], axis=2)
    x, y, z = np.moveaxis(rays @ np.float32(sight.projection.T), -1, 0)
    x, y = x / z, y / z
    beyond = cv2.remap(sight.depth, x, y, cv2.INTER_NEAREST) - z
    on_segment = cv2.remap(sight.core.view(np.uint8), x, y, cv2.INTER_NEAREST) > 0
    facing, reach = cosine > GRAZING, 2 * TOLERANCE + surface.spacing
    colours = cv2.remap(picture, x, y, cv2.INTER_LINEAR).astype(np.float32)
    confirmed = facing & on_segment & (np.abs(beyond) < reach)
    return _Overlay((x, y), colours, facing, confirmed, (cosine > AT_OUTLINE) & (beyond > reach))


def _best(
    surface: SurfaceModel, sight: SegmentCloud, picture: np.ndarray, poses: PlanarPoses, count: int
) -> PlanarPoses:
    """The pose whose colours and outline differ least from the picture's."""
    seen = _overlay(surface, sight, picture, poses, count)
    expected, weight = surface.colours[:count].astype(np.float32), seen.confirmed.astype(np.float32)
    light = _lighting(seen.colours, expected, surface.normals[:count], weight)
    error = np.abs(seen.colours / light - expected) @ np.full(3, 1 / 200, np.float32)
    wrong = np.einsum("kn,kn->k", weight, np.minimum(error, 1)) + seen.missing.sum(axis=1)
    return poses.take([int(np.argmin((wrong + 5) / (weight.sum(axis=1) + seen.missing.sum(axis=1) + 5)))])


def _weighed(surface: SurfaceModel, sight: SegmentCloud, picture: np.ndarray, pose: PlanarPoses) -> Fit:
    pixels, *overlay = _overlay(surface, sight, picture, pose, VERDICT_POINTS)
    colours, facing, confirmed, missing = (row[0] for row in overlay)
    share = float(explained(surface, sight.cloud, pose)[0])
    chosen = np.flatnonzero(confirmed)
    if len(chosen) < 30:
        return Fit(share)
    points, normals, seen = surface.points[chosen], surface.normals[chosen], colours[chosen]
    expected = surface.colours[chosen].astype(np.float32)
    seen = seen / _lighting(seen[None], expected, normals, np.ones((1, len(chosen)), np.float32))[0]
    seen = colour.white_balanced(seen, expected, MOST_CAST)
    upward, is_main = normals[:, 2] > UPWARD, _main_part(surface)[:VERDICT_POINTS]
    main = is_main[chosen]
    patch = np.floor(points / (PATCH * surface.spacing)) @ [1 << 16, 1 << 10, 1 << 4] + upward
    # On a slanted or distant wall several points share a few pixels, which show only their mean.
    x, y = (axis[0, chosen] // FINEST for axis in pixels)
    pair = _group_means(np.hstack([expected, seen]), x + (1 << 12) * y)
    expected, seen = pair[:, :3], pair[:, 3:]
    around = _group_means(pair, patch)
    # A lid or a band is the same all the way round, and on many other objects too: it is not print.
    detail = pair - around
    detail -= _group_means(detail, 2 * np.floor(2 * points[:, 2] / surface.spacing) + upward)
    ours, theirs = detail[main, :3], detail[main, 3:]
    shadow = (colour.brightness(around[:, :3]) + 5) / (colour.brightness(around[:, 3:]) + 5)
    alike = colour.difference(expected, seen * np.clip(shadow, 1 / SHADOW, SHADOW)[:, None]) < ALIKE
    return Fit(
        share,
        float(missing.sum() / (missing.sum() + len(chosen))),
        float(main.sum() / max((facing & is_main).sum(), NEAR_SIDE * is_main.sum())),
        float(min(alike.mean(), 1 - (~alike[main]).sum() / max(main.sum(), FEW))),
        float((ours * theirs).sum() / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1)),
        float(np.linalg.norm(ours) / np.sqrt(ours.size + 1)),
    )


def _main_part(surface: SurfaceModel) -> np.ndarray:
    top = (surface.normals[:, 2] > UPWARD) | (surface.points[:, 2] > SHOULDER * surface.height)
    return top if top.mean() > 0.5 else ~top


def _lighting(seen: np.ndarray, expected: np.ndarray, normals: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """(poses, n, 1) strength of the light that best explains (poses, n, 3) colours; linear in the normal."""
    design = np.column_stack([np.ones(len(normals), np.float32), normals])
    ratio = (colour.brightness(seen) + 5) / (colour.brightness(expected) + 5)
    trust = weight
    for _ in range(3):
        weighted = design.T * trust[:, None]
        lamp = np.linalg.solve(weighted @ design + np.float32(0.01 * np.eye(4)), weighted @ ratio[..., None])
        light = lamp[..., 0] @ design.T
        trust = weight / (1 + ((ratio - light) / 0.1) ** 2)
    return np.clip(light, *LIGHTING)[..., None]


def _group_means(values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """For each row, the mean of the rows that share its key."""
    _, group, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return (np.column_stack([np.bincount(group, column) for column in values.T]) / counts[:, None])[group]
