"""Data augmentation: the faults of real sensors and of segmentation, for training on them and testing against them."""

import cv2
import numpy as np

from servoing.arrays import Depth, FloatImage, Mask
from servoing.pose_bank import Example
from servoing.view import View, object_view, resized

# The chance of each fault in a view that is not left clean.
LOST_FOOT_CHANCE = 0.4
TABLE_BEHIND_CHANCE = 0.7  # otherwise the background has no depth
MASK_ERROR_CHANCE = 0.6
OCCLUSION_CHANCE = 0.5
HOLES_CHANCE = 0.5
LOW_RESOLUTION_CHANCE = 0.15

MAX_LOST_FOOT = 0.008  # metres above the table that segmenting by depth may lose
MASK_ERRORS = (-2, -1, -1, 1, 1, 2)  # pixels of erosion or dilation
MAX_OCCLUDED_SHARE = 0.28  # of the mask
MAX_HOLE_SHARE = 0.15  # of the depth image
LOW_RESOLUTION = (0.35, 0.7)  # range of the factor on the image's size
DEPTH_NOISES = (0.0003, 0.0015, 0.0015, 0.0028)  # standard deviations in metres
COLOUR_NOISE = 3  # grey levels, at most


def augment_view(example: Example, rng: np.random.Generator, clean_share: float) -> View | None:
    """The view as a robot might get it, cropped to its mask; None if too little of the object is left.

    Args:
        example: its view must have depth.
        clean_share: the share of views that get noise only. The others may also be coarse, have holes, and have a
            mask that is off or partly occluded.
    """
    view = _with_faults(example, rng) if rng.random() > clean_share else example.view
    rgb, mask, camera_matrix, depth = view
    assert depth is not None
    depth_noise = rng.standard_normal(depth.shape, np.float32) * np.float32(rng.choice(DEPTH_NOISES))
    colour_noise = rng.integers(-COLOUR_NOISE, COLOUR_NOISE + 1, rgb.shape, np.int16)
    rgb = cv2.add(rgb, colour_noise, dtype=cv2.CV_8U)
    return object_view(rgb, mask, camera_matrix, (depth + depth_noise) * (depth > 0))


def perturb_mask(mask: Mask, pixels: int, shift: np.ndarray) -> Mask:
    """The mask dilated by some pixels (eroded if negative), then moved by `shift`, (x, y) pixels."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(pixels) + 1,) * 2)
    morphology = cv2.dilate if pixels > 0 else cv2.erode
    changed = morphology(mask.astype(np.uint8), disc)
    return cv2.warpAffine(changed, np.column_stack([np.eye(2), shift]), mask.shape[::-1]).view(bool)


def occlude(mask: Mask, share: float, direction: float) -> Mask:
    """The mask less that share of it, behind a straight edge that comes from a direction in radians."""
    rows, columns = np.nonzero(mask)
    nearest_first = np.argsort(-columns * np.cos(direction) - rows * np.sin(direction))
    hidden = nearest_first[: int(share * len(rows))]
    mask = mask.copy()
    mask[rows[hidden], columns[hidden]] = False
    return mask


def _with_faults(example: Example, rng: np.random.Generator) -> View:
    rgb, true_mask, camera_matrix, depth = example.view
    assert depth is not None
    height_per_depth, table_height = _table_geometry(example)
    mask = true_mask
    if rng.random() < LOST_FOOT_CHANCE:
        above_table = height_per_depth * depth - table_height
        mask = mask & (above_table > rng.uniform(0, MAX_LOST_FOOT))
    behind = table_height / np.minimum(height_per_depth, -1e-3) if rng.random() < TABLE_BEHIND_CHANCE else 0
    depth = np.where(true_mask, depth, behind).astype(np.float32)
    rgb = np.where(true_mask[..., None], rgb, rng.integers(256, size=3, dtype=np.uint8))
    if rng.random() < MASK_ERROR_CHANCE:
        mask = perturb_mask(mask, int(rng.choice(MASK_ERRORS)), rng.integers(-1, 2, 2))
    if rng.random() < OCCLUSION_CHANCE:
        mask = occlude(mask, rng.uniform(0, MAX_OCCLUDED_SHARE), rng.uniform(0, 2 * np.pi))
    if rng.random() < HOLES_CHANCE:
        depth = _with_holes(depth, rng)
    if rng.random() < LOW_RESOLUTION_CHANCE:
        factor = rng.uniform(*LOW_RESOLUTION)
        rgb, _ = resized(rgb, camera_matrix, factor, cv2.INTER_NEAREST_EXACT)
        depth, _ = resized(depth, camera_matrix, factor, cv2.INTER_NEAREST_EXACT)
        mask, camera_matrix = resized(mask.view(np.uint8), camera_matrix, factor, cv2.INTER_NEAREST_EXACT)
    return View(rgb, mask, camera_matrix, depth)


def _with_holes(depth: Depth, rng: np.random.Generator) -> Depth:
    hole_pixels = int(rng.integers(1, 6))
    height, width = depth.shape
    kept = rng.random((height // hole_pixels, width // hole_pixels)) > rng.uniform(0, MAX_HOLE_SHARE)
    return depth * cv2.resize(kept.view(np.uint8), (width, height), interpolation=cv2.INTER_NEAREST)


def _table_geometry(example: Example) -> tuple[FloatImage, float]:
    """Height gained per metre of depth along each pixel's ray, and the table's height, both from the camera."""
    up, origin = example.camera_from_object[:3, 2], example.camera_from_object[:3, 3]
    per_column, per_row, offset = up @ np.linalg.inv(example.view.camera_matrix)
    height, width = example.view.mask.shape
    rows, columns = np.arange(height)[:, None], np.arange(width)
    return per_column * columns + per_row * rows + offset, float(up @ origin) - example.instance.height
