"""What real sensors and segmentation do to a view, for training on it and for testing against it."""

import cv2
import numpy as np

from servoing.pose_bank import Example
from servoing.view import View, object_view, resized

FOOT = 0.008  # metres above the table that segmenting by depth may lose


def augment_view(example: Example, rng: np.random.Generator, clean_share: float) -> View | None:
    """The view as a robot might get it: noisy, coarse, with holes, and with a mask that is off or partly hidden.

    `clean_share` of the views get noise only.
    """
    rgb, mask, camera_matrix, depth = example.view
    assert depth is not None
    if rng.random() > clean_share:
        height_per_depth, table = _table(example)
        if rng.random() < 0.4:
            mask = mask & (height_per_depth * depth - table > rng.uniform(0, FOOT))
        behind = table / np.minimum(height_per_depth, -1e-3) if rng.random() < 0.7 else 0
        depth = np.where(example.view.mask, depth, behind).astype(np.float32)
        rgb = np.where(example.view.mask[..., None], rgb, rng.integers(256, size=3, dtype=np.uint8))
        if rng.random() < 0.6:
            mask = perturb_mask(mask, int(rng.choice([-2, -1, -1, 1, 1, 2])), rng.integers(-1, 2, 2))
        if rng.random() < 0.5:
            mask = occlude(mask, rng.uniform(0, 0.28), rng.uniform(0, 2 * np.pi))
        if rng.random() < 0.5:
            patches = (rng.random(np.array(mask.shape) // rng.integers(1, 6)) > rng.uniform(0, 0.15)).view(np.uint8)
            depth = depth * cv2.resize(patches, mask.shape[::-1], interpolation=cv2.INTER_NEAREST)
        if rng.random() < 0.15:
            factor = rng.uniform(0.35, 0.7)
            rgb, depth = (resized(image, camera_matrix, factor, cv2.INTER_NEAREST_EXACT)[0] for image in (rgb, depth))
            mask, camera_matrix = resized(mask.view(np.uint8), camera_matrix, factor, cv2.INTER_NEAREST_EXACT)
    assert depth is not None
    noise = rng.standard_normal(depth.shape, np.float32) * np.float32(rng.choice([0.0003, 0.0015, 0.0015, 0.0028]))
    rgb = cv2.add(rgb, rng.integers(-3, 4, rgb.shape, np.int16), dtype=cv2.CV_8U)
    return object_view(rgb, mask, camera_matrix, (depth + noise) * (depth > 0))


def perturb_mask(mask: np.ndarray, pixels: int, shift: np.ndarray) -> np.ndarray:
    """The mask grown by some pixels (shrunk if negative), then moved by (x, y) pixels."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(pixels) + 1,) * 2)
    changed = (cv2.dilate if pixels > 0 else cv2.erode)(mask.astype(np.uint8), disc)
    return cv2.warpAffine(changed, np.column_stack([np.eye(2), shift]), mask.shape[::-1]).view(bool)


def occlude(mask: np.ndarray, share: float, direction: float) -> np.ndarray:
    """The mask less that share of it, behind a straight edge that comes from a direction in radians."""
    rows, columns = np.nonzero(mask)
    hidden = np.argsort(-columns * np.cos(direction) - rows * np.sin(direction))[: int(share * len(rows))]
    mask = mask.copy()
    mask[rows[hidden], columns[hidden]] = False
    return mask


def _table(example: Example) -> tuple[np.ndarray, float]:
    """Height gained per metre of depth along each pixel's ray, and the table's height, both from the camera."""
    up, origin = example.camera_from_object[:3, 2], example.camera_from_object[:3, 3]
    per_column, per_row, offset = up @ np.linalg.inv(example.view.camera_matrix)
    height, width = example.view.mask.shape
    rows, columns = np.arange(height)[:, None], np.arange(width)
    return per_column * columns + per_row * rows + offset, float(up @ origin) - example.instance.height
