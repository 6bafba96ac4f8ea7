"""Interaction matrices (image Jacobians), and the twist that follows from one (Pandya et al., sections IV-B and F)."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from servoing.arrays import CameraMatrix, FloatImage, Floats, Flow, Matrix, Twist, Vector


def point_interaction(x: Floats, y: Floats, depth: ArrayLike) -> Floats:
    """(2, 6, ...) motion of normalised image points per unit of camera twist (eq. 7); depth is in metres."""
    inverse_depth = np.broadcast_to(1 / np.asarray(depth), x.shape)
    zero = np.zeros_like(x)
    along_x: list[Floats] = [-inverse_depth, zero, x * inverse_depth, x * y, -(1 + x * x), y]
    along_y: list[Floats] = [zero, -inverse_depth, y * inverse_depth, 1 + y * y, -x * y, -x]
    return np.array([along_x, along_y])


def pixel_flow(shape: tuple[int, ...], camera_matrix: CameraMatrix, depth: ArrayLike) -> Flow:
    """(2, 6, h, w) pixels that each pixel moves per unit of twist; depth is one number or an image, in metres."""
    (fx, _, cx), (_, fy, cy), _ = camera_matrix
    rows, columns = np.indices(shape)
    flow = point_interaction((columns - cx) / fx, (rows - cy) / fy, depth)
    return np.array([fx * flow[0], fy * flow[1]], np.float32)


def image_interaction(image: FloatImage, flow: Flow) -> Matrix:
    """(h * w, 6) change of a float32 image per unit of twist (eqs. 6 and 8), given its `pixel_flow`."""
    fall_x = cv2.Sobel(image, -1, 1, 0, ksize=1, scale=-0.5)
    fall_y = cv2.Sobel(image, -1, 0, 1, ksize=1, scale=-0.5)
    return (fall_x * flow[0] + fall_y * flow[1]).reshape(6, -1).T


def damped_hessian(interaction: Matrix, damping: float | Vector) -> Matrix:
    """(6, 6) H + mu diag(H), with H = L'L for an (n, 6) L. It stays invertible for a blank image."""
    hessian = (interaction.T @ interaction).astype(float)
    return hessian + np.diag(damping * hessian.diagonal() + 1e-9)


def damped_twist(interaction: Matrix, cost_gradient: Vector, damping: float | Vector) -> Twist:
    """Camera twist that lowers the cost, by Levenberg-Marquardt (eq. 17).

    Args:
        interaction: (n, 6) change of each feature per unit of camera twist.
        cost_gradient: (n,) change of the cost per unit of each feature.
        damping: mu, for all axes or for each. 0 gives Gauss-Newton; large values give scaled gradient descent.
    """
    return -np.linalg.solve(damped_hessian(interaction, damping), interaction.T @ cost_gradient)
