"""pybullet's software renderer, as a calibrated pinhole camera."""

from dataclasses import dataclass

import numpy as np

from simulation.bullet import Client

NEAR, FAR = 0.02, 5.0  # metres
_GL_FROM_CAMERA = np.diag([1.0, -1.0, -1.0, 1.0])
_PIXEL_SHIFT = (0.0, 1.0)  # the renderer samples each pixel at its lower left corner


@dataclass(frozen=True)
class Light:
    """A far lamp, in the world's frame, and light from all around."""

    direction: tuple[float, float, float] = (0.3, 0.4, 1.0)
    colour: tuple[float, float, float] = (1.0, 1.0, 1.0)
    ambient: float = 0.55
    diffuse: float = 0.45


def render_bodies(
    client: Client, camera_from_world: np.ndarray, camera_matrix: np.ndarray, size: tuple[int, int], light: Light
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Colour, depth (0 where nothing is) and body id (-1 there) of every pixel."""
    width, height = size
    (fx, _, cx), (_, fy, cy) = camera_matrix[:2]
    cx, cy = cx + _PIXEL_SHIFT[0], cy + _PIXEL_SHIFT[1]
    projection = np.array(
        [
            [2 * fx / width, 0, 1 - 2 * cx / width, 0],
            [0, 2 * fy / height, 2 * cy / height - 1, 0],
            [0, 0, (FAR + NEAR) / (NEAR - FAR), 2 * FAR * NEAR / (NEAR - FAR)],
            [0, 0, -1, 0],
        ]
    )
    _, _, rgba, buffer, bodies = client.getCameraImage(
        width,
        height,
        (_GL_FROM_CAMERA @ camera_from_world).T.ravel().tolist(),
        projection.T.ravel().tolist(),
        lightDirection=list(light.direction),
        lightColor=list(light.colour),
        lightAmbientCoeff=light.ambient,
        lightDiffuseCoeff=light.diffuse,
        lightSpecularCoeff=0.05,
        renderer=client.ER_TINY_RENDERER,
    )
    bodies = np.asarray(bodies, np.int32).reshape(height, width)
    depth = FAR * NEAR / (FAR - (FAR - NEAR) * np.asarray(buffer, np.float32).reshape(height, width))
    return np.asarray(rgba, np.uint8).reshape(height, width, 4)[..., :3], depth * (bodies >= 0), bodies
