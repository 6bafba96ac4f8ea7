"""How images change as the camera moves, and the twist that follows from it (Pandya et al., sections IV-B and F)."""

import cv2
import numpy as np
from numpy.typing import ArrayLike


def point_interaction(x: np.ndarray, y: np.ndarray, depth: ArrayLike) -> np.ndarray:
    """(2, 6, ...) motion of normalised image points per unit of camera twist (eq. 7); depth is in metres."""
    nearness, zero = np.broadcast_to(1 / np.asarray(depth), x.shape), np.zeros_like(x)
    return np.array(
        [
            [-nearness, zero, x * nearness, x * y, -(1 + x * x), y],
            [zero, -nearness, y * nearness, 1 + y * y, -x * y, -x],
        ]
    )


def pixel_flow(shape: tuple[int, ...], camera_matrix: np.ndarray, depth: ArrayLike) -> np.ndarray:
    """(2, 6, height, width) pixels that each pixel moves per unit of twist; depth is one number or an image."""
    (fx, _, cx), (_, fy, cy), _ = camera_matrix
    rows, columns = np.indices(shape)
    flow = point_interaction((columns - cx) / fx, (rows - cy) / fy, depth)
    return np.array([fx * flow[0], fy * flow[1]], np.float32)


def image_interaction(image: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """(pixels, 6) change of a float32 image per unit of twist (eqs. 6 and 8), given its `pixel_flow`."""
    along_x, along_y = (cv2.Sobel(image, -1, x, 1 - x, ksize=1, scale=-0.5) for x in (1, 0))
    return (along_x * flow[0] + along_y * flow[1]).reshape(6, -1).T


def damped_hessian(interaction: np.ndarray, damping: float | np.ndarray) -> np.ndarray:
    """H + mu diag(H), with H = L'L. It stays invertible for a blank image."""
    hessian = (interaction.T @ interaction).astype(float)
    return hessian + np.diag(damping * hessian.diagonal() + 1e-9)


def damped_twist(interaction: np.ndarray, cost_gradient: np.ndarray, damping: float | np.ndarray) -> np.ndarray:
    """Camera twist that lowers the cost, by Levenberg-Marquardt (eq. 17).

    Args:
        interaction: (n, 6) change of each feature per unit of camera twist.
        cost_gradient: (n,) change of the cost per unit of each feature.
        damping: mu, for all axes or for each. 0 gives Gauss-Newton; large values give scaled gradient descent.
    """
    return -np.linalg.solve(damped_hessian(interaction, damping), interaction.T @ cost_gradient)
