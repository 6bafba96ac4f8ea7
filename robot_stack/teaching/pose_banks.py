"""Pose banks rendered from shapes."""

from collections.abc import Callable, Sequence

import numpy as np

from robot_stack.parallel import run_jobs
from servoing.pose_bank import Example, Instance, collect
from servoing.symmetry import waist_of
from servoing.view import View
from simulation.shape import Shape
from simulation.studio import Light, Studio

SIDE = 104  # pixels; a cup is about this wide in the wrist camera at the goal
MARGIN = 4  # pixels around the object, for a mask to grow into
WIDEST = 1.2  # tangent of the largest angle from the optical axis that a view takes in

Sitting = tuple[Shape, int, list[np.ndarray]]
"""A shape, its symmetry in degrees, and the poses to see it from."""


def pose_bank(
    sittings: Sequence[Sitting],
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> list[list[Example]]:
    """Each sitting's views, each under its own light and zoomed to the object.

    They are the same for any number of processes (`jobs`), and on the Dask cluster at `scheduler`.
    """
    bank = []
    for examples in run_jobs(_render_sitting, enumerate(sittings), jobs, scheduler):
        bank.append(examples)
        progress(len(bank) / len(sittings))
    return bank


def random_light(rng: np.random.Generator) -> Light:
    x, y = rng.normal(0, 0.8, 2)
    red, green, blue = rng.uniform(0.8, 1, 3)
    return Light((x, y, 1.0), (red, green, blue), rng.uniform(0.3, 0.7), rng.uniform(0.25, 0.65))


def _render_sitting(job: tuple[int, Sitting]) -> list[Example]:
    seed, (shape, symmetry_deg, poses) = job
    rng = np.random.default_rng(seed)

    def render(camera_from_object: np.ndarray) -> View:
        camera_matrix, size = _framing(shape, camera_from_object)
        view = studio.render(camera_from_object, camera_matrix, size, random_light(rng))
        return View(view.rgb, view.mask, camera_matrix, view.depth)

    with Studio() as studio:
        studio.show([shape])
        return collect(render, Instance(shape.radius, shape.height, waist_of(shape.vertices), symmetry_deg), poses)


def _framing(shape: Shape, camera_from_object: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """The camera matrix and size of an image that just holds the shape."""
    points = camera_from_object[:3, :3] @ shape.vertices.T + camera_from_object[:3, 3:]
    rays = np.clip(points[:2] / np.maximum(points[2], 1e-3), -WIDEST, WIDEST)
    low, extent = rays.min(axis=1), np.maximum(np.ptp(rays, axis=1), 1e-3)
    focal = (SIDE - 2 * MARGIN) / np.sqrt(extent.prod() + 0.02 * extent.max() ** 2)
    width, height = np.ceil(focal * extent + 2 * MARGIN).astype(int)
    centre = MARGIN - focal * low
    return np.array([[focal, 0, centre[0]], [0, focal, centre[1]], [0, 0, 1]]), (int(width), int(height))
