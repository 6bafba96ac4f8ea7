"""What the change detector sees of a registered pair: features for each cell of a grid over the reference.

They say how a cell differs (in gradients and in colour), whether it is surrounded by what matches (an occluder or
another face of a solid reaches the outline, and other print does not), and how good the view is as a whole.
"""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from recognition.arrays import Floats, Mask, Matrix
from recognition.image import colour
from recognition.image.morphology import convex_hull, distance_inside
from recognition.sift.registration import Registration
from recognition.sift.verification import ramp

VIEW_FEATURES = 6
CELL = 4  # px of the thumbnail
WINDOWS = (0.8, 2.0)  # cells; standard deviations of the windows in which gradients are correlated
GRADIENT_NOISE = 1.5  # (grey levels / px)²
TEXTURE = (3.0, 25.0)  # (grey levels / px)² at which a cell begins to count as textured, and does in full
CONFIRMING_NCC = (0.6, 0.85)  # at which it begins to count as confirmed, and does in full
SLIPS = (3, 9)  # px; sides of the windows within which a colour may be found, for a misalignment
RESIDUAL_UNIT = 10.0  # grey levels
SURROUNDINGS = (2.5, 6.0)  # cells; standard deviations over which a cell's context is averaged
FLOOD_STEPS = 14  # cells that an occluder may reach in from the outline


def cell_grid(image: np.ndarray) -> Floats:
    """The mean of an (h, w) or (h, w, channels) image over each cell."""
    rows, columns = image.shape[0] // CELL, image.shape[1] // CELL
    whole_cells = image[: rows * CELL, : columns * CELL].astype(np.float32, copy=False)
    return cv2.resize(whole_cells, (columns, rows), interpolation=cv2.INTER_AREA)


def change_features(pair: Registration) -> tuple[Matrix, Mask]:
    """The (n, d) features of the cells that are in view, and the (rows, columns) mask of those cells.

    The last `VIEW_FEATURES` are of the whole view. The shipped networks depend on every feature and on their order.
    """
    coverage = cell_grid(pair.visible)
    cells = coverage > 0.5
    gradients, texture, confirmed = _gradient_features(pair, coverage)
    colours = _colour_features(pair, cells, confirmed)
    weight = confirmed + 1e-3 * coverage

    def where_confirmed(values: Floats) -> float:
        return float(np.vdot(values, weight) / weight.sum())

    flow = cell_grid(pair.flow)
    context = _context_features(cells, texture, confirmed, colours["residual"])
    features: dict[str, ArrayLike] = {
        **gradients,
        **colours,
        **context,
        "flow": np.log1p(flow),
        "typical_flow": np.log1p(flow[cells].mean()),
        "typical_residual": where_confirmed(colours["residual"]),
        "typical_chroma_residual": where_confirmed(colours["chroma_residual"]),
        "typical_mismatch": where_confirmed(gradients["mismatch_0"]),
        "confirmed_share": confirmed.sum() / (texture.sum() + 1),
        "most_blur": max(pair.blur),
    }
    columns = [np.broadcast_to(values, cells.shape)[cells] for values in features.values()]
    return np.stack(columns, axis=1, dtype=np.float32), cells


def _around(values: Floats, sigma: float) -> Floats:
    return cv2.GaussianBlur(values, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT)


def _gradient_features(pair: Registration, coverage: Floats) -> tuple[dict[str, Floats], Floats, Floats]:
    """Energies and correlations of the colour gradients, in all directions and along the edges alone.

    Returns:
        The features; how textured each cell of the reference is; and how far the scene confirms that texture.
    """
    weight = pair.visible[..., None] * np.float32(1 / 8)
    ours, theirs = (
        (cv2.Sobel(image, -1, 1, 0) * weight, cv2.Sobel(image, -1, 0, 1) * weight)
        for image in (pair.predicted, pair.observed)
    )
    products = [
        cell_grid(product).sum(axis=2)
        for (ax, ay), (bx, by) in ((ours, ours), (theirs, theirs), (ours, theirs))
        for product in (ax * bx, ax * by + ay * bx, ay * by)
    ]
    features = {}
    for scale, sigma in enumerate(WINDOWS):
        share = _around(coverage, sigma) + 1e-3
        tensors = np.reshape([_around(product, sigma) / share for product in products], (3, 3, *coverage.shape))
        xx, xy, yy = tensors[0] + tensors[1]
        major_axis = np.arctan2(xy, xx - yy) / 2
        x, y = -np.sin(major_axis), np.cos(major_axis)
        energies = {"": tensors[:, 0] + tensors[:, 2], "corner_": (tensors * [x * x, x * y, y * y]).sum(axis=1)}
        for kind, (expected, found, shared) in energies.items():
            ncc = shared / np.sqrt((expected + GRADIENT_NOISE) * (found + GRADIENT_NOISE))
            mismatch = (expected + found - 2 * shared + 0.05 * GRADIENT_NOISE) / (expected + found + GRADIENT_NOISE)
            features[f"{kind}expected_{scale}"] = np.log(expected + GRADIENT_NOISE)
            features[f"{kind}found_{scale}"] = np.log(found + GRADIENT_NOISE)
            features[f"{kind}ncc_{scale}"] = ncc
            features[f"{kind}mismatch_{scale}"] = np.log(np.maximum(mismatch, 0) + 0.02)
    texture = ramp(features["expected_0"], *np.log(TEXTURE)).astype(np.float32) * coverage
    return features, texture, texture * ramp(features["ncc_0"], *CONFIRMING_NCC)


def _colour_features(pair: Registration, cells: Mask, confirmed: Floats) -> dict[str, Floats]:
    """What the radiometric model leaves over, and what is left if it may change no hue."""

    def level(channels: Floats) -> Floats:
        return np.log1p(np.linalg.norm(channels, axis=2) / RESIDUAL_UNIT)

    predicted, observed = cell_grid(pair.predicted), cell_grid(pair.observed)
    difference = observed - predicted
    residual = level(cell_grid(cv2.absdiff(pair.observed, pair.predicted)))
    features = {
        "residual": residual,
        "least_residual": cv2.erode(residual, None),
        "brighter": np.arcsinh(difference[..., 0] / RESIDUAL_UNIT),
        "chroma_residual": level(difference[..., 1:]),
        "brightness": colour.brightness(cell_grid(pair.scene)) / 255,
        "expected_chroma": level(predicted[..., 1:]),
        "found_chroma": level(observed[..., 1:]),
    }
    for side in SLIPS:
        features[f"added_{side}"] = level(cell_grid(_beyond_range(pair.observed, pair.predicted, side)))
        features[f"missing_{side}"] = level(cell_grid(_beyond_range(pair.predicted, pair.observed, side)))
    ours, theirs = cell_grid(pair.reference)[cells], cell_grid(pair.scene)[cells]
    features["unlike"], features["clash"] = np.zeros((2, *cells.shape), np.float32)
    unlike, features["clash"][cells] = colour.between_cameras(ours, theirs, confirmed[cells] + 0.05)
    features["unlike"][cells] = np.log1p(unlike)
    return features


def _beyond_range(image: Floats, other: Floats, side: int) -> Floats:
    """How far each value lies outside those that the other image has within a window of this side."""
    window = np.ones((side, side), np.uint8)
    return np.maximum(np.maximum(image - cv2.dilate(other, window), cv2.erode(other, window) - image), 0)


def _context_features(cells: Mask, texture: Floats, confirmed: Floats, residual: Floats) -> dict[str, Floats]:
    """Where each cell lies among the confirmed ones, and whether its residual is connected to the outline."""
    depth, inside = distance_inside(cells), cells.astype(np.float32)
    solid = _around(confirmed, 1.0)
    enclosed = [
        np.minimum(np.maximum.accumulate(solid, axis), np.flip(np.maximum.accumulate(np.flip(solid, axis), axis), axis))
        for axis in (0, 1)
    ]
    # Morphological reconstruction: the least residual on the best path from the outline.
    connected = np.where(depth < 2, residual * inside, 0)
    for _ in range(FLOOD_STEPS):
        connected = np.minimum(cv2.dilate(connected, None), residual * inside)
    features = {
        "depth": np.log1p(depth),
        "depth_in_confirmed": np.log1p(distance_inside(convex_hull(solid > 0.4))),
        "enclosed_one_way": np.maximum(*enclosed),
        "enclosed_both_ways": np.minimum(*enclosed),
        "connected_residual": connected,
    }
    for scale, sigma in enumerate(SURROUNDINGS):
        area = _around(inside, sigma) + 1e-3
        features[f"confirmed_around_{scale}"] = _around(confirmed, sigma) / (_around(texture, sigma) + 0.02)
        features[f"residual_around_{scale}"] = _around(residual * inside, sigma) / area
        features[f"connected_around_{scale}"] = _around(connected, sigma) / area
    return features
