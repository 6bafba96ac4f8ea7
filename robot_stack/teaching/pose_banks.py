"""Pose banks rendered from shapes."""

from collections.abc import Callable, Sequence

import numpy as np

from robot_stack.parallel import run_jobs
from servoing.arrays import CameraMatrix, Pose
from servoing.pose_bank import Example, Instance, collect
from servoing.symmetry import waist_of
from servoing.view import View
from simulation.shape import Shape
from simulation.studio import Light, Studio

SIDE = 104  # pixels; a cup is about this wide in the wrist camera at the goal
MARGIN = 4  # pixels around the object, for a mask to grow into
MAX_RAY = 1.2  # tangent of the largest angle from the optical axis that a view takes in
MIN_ASPECT = 0.02  # keeps the image of a thin object from growing long

type BankJob = tuple[Shape, int, list[Pose]]
"""A shape, its symmetry in degrees, and the 4x4 `camera_from_object` poses to render it from."""


def pose_bank(
    shapes_and_poses: Sequence[BankJob],
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> list[list[Example]]:
    """Each shape's views, each under its own light and zoomed to the object.

    They are the same for any number of processes (`jobs`), and on the Dask cluster at `scheduler`.
    """
    bank = []
    for examples in run_jobs(_render_shape, enumerate(shapes_and_poses), jobs, scheduler):
        bank.append(examples)
        progress(len(bank) / len(shapes_and_poses))
    return bank


def random_light(rng: np.random.Generator) -> Light:
    """A lamp from somewhere above, of random strength and a slight tint."""
    x, y = rng.normal(0, 0.8, 2)
    red, green, blue = rng.uniform(0.8, 1, 3)
    return Light((x, y, 1.0), (red, green, blue), ambient=rng.uniform(0.3, 0.7), diffuse=rng.uniform(0.25, 0.65))


def _render_shape(job: tuple[int, BankJob]) -> list[Example]:
    seed, (shape, symmetry_deg, poses) = job
    rng = np.random.default_rng(seed)
    instance = Instance(shape.radius, shape.height, waist_of(shape.vertices), symmetry_deg)

    def render(camera_from_object: Pose) -> View:
        camera_matrix, size = _framing(shape, camera_from_object)
        view = studio.render(camera_from_object, camera_matrix, size, random_light(rng))
        return View(view.rgb, view.mask, camera_matrix, view.depth)

    with Studio() as studio:
        studio.show([shape])
        return collect(render, instance, poses)


def _framing(shape: Shape, camera_from_object: Pose) -> tuple[CameraMatrix, tuple[int, int]]:
    """The camera matrix and size of an image that just holds the shape."""
    points = camera_from_object[:3, :3] @ shape.vertices.T + camera_from_object[:3, 3:]
    rays = np.clip(points[:2] / np.maximum(points[2], 1e-3), -MAX_RAY, MAX_RAY)
    extent = np.maximum(np.ptp(rays, axis=1), 1e-3)
    focal = (SIDE - 2 * MARGIN) / np.sqrt(extent.prod() + MIN_ASPECT * extent.max() ** 2)
    width, height = np.ceil(focal * extent + 2 * MARGIN).astype(int)
    cx, cy = MARGIN - focal * rays.min(axis=1)
    return np.array([[focal, 0, cx], [0, focal, cy], [0, 0, 1]]), (int(width), int(height))
