"""The table and the tray as the camera measures them. The arm file only says where to look."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from recognition.arrays import Floats, Pose, Vector
from recognition.tabletop import Plane, find_table
from robot_stack.robot.description import Arm, Surface
from robot_stack.robot.protocol import Frame
from robot_stack.robot.self_filter import pixel_grid
from robot_stack.robot.transforms import UP, pixel_points, rotation_about, shifted, tilt_of

OUTSKIRTS = 0.15  # metres round the search area that are taken to be the same table
TRAY_BORDER = 0.02  # metres either side of the tray's edge, which belong to neither surface
MAX_OFFSET = 0.08  # metres from the declared height, past which a plane is the floor or a shelf
MAX_TILT_DEG = 10
REMEASURED_WITHIN = 0.05  # metres of where a surface was measured before; calibration errors stay inside
ON_PLANE, LEAST_NOISE = 3, 0.001  # standard deviations of the plane's noise, and metres
LEAST_SHARE = 0.04  # of a frame; a plane fitted to less is too uncertain


@dataclass(frozen=True, eq=False)
class Support:
    """A flat, nearly level surface in the base frame, through `point` and with the unit `normal` pointing up."""

    point: Vector
    normal: Vector
    noise: float = Plane.noise  # metres
    spread: float = np.inf  # metres; the standard deviation of what was seen of it, across its narrowest

    @classmethod
    def declared(cls, surface: Surface) -> Support:
        return cls(np.array([*surface.centre, surface.z]), UP)

    @property
    def tilt_deg(self) -> float:
        return float(np.degrees(np.arccos(min(self.normal[2], 1.0))))

    def height_at(self, points: Floats) -> Floats:
        """Its z beneath each of (..., 2 or more) points."""
        return self.point[2] - (points[..., :2] - self.point[:2]) @ self.normal[:2] / self.normal[2]

    def seen_from(self, base_from_camera: Pose) -> Plane:
        """The same plane in a camera's frame."""
        return Plane(
            self.normal @ base_from_camera[:3, :3],
            float(self.normal @ (base_from_camera[:3, 3] - self.point)),
            self.noise,
        )

    def is_near(self, surface: Surface) -> bool:
        """Whether it can be the surface that the arm file declares."""
        return bool(abs(self.height_at(surface.centre) - surface.z) < MAX_OFFSET and self.tilt_deg < MAX_TILT_DEG)

    def levelling(self, surface: Surface) -> Pose:
        """The transform that lays it where the arm file declares a surface."""
        centre = np.array([*surface.centre, self.height_at(surface.centre)])
        return shifted(rotation_about(-tilt_of(self.normal), centre), (surface.z - centre[2]) * UP)


def measure_table(frame: Frame, arm: Arm, within: float = np.inf) -> Support | None:
    """The plane in and round the search area, `within` so many metres of its declared height, if enough is seen."""
    return _fit(frame, Support.declared(arm.table), within, lambda p: arm.table.holds(p, OUTSKIRTS) & _off_tray(p, arm))


def measure_surroundings(frame: Frame, arm: Arm, within: float) -> Support | None:
    """The same outside the search area too, where it may be another table."""
    return _fit(frame, Support.declared(arm.table), within, lambda points: _off_tray(points, arm))


def measure_tray(frame: Frame, arm: Arm, expected: Support, within: float) -> Support | None:
    """The tray's floor, `within` so many metres of where it is expected, if enough is seen."""
    return _fit(frame, expected, within, lambda points: arm.tray.holds(points, -TRAY_BORDER))


def _off_tray(points: Floats, arm: Arm) -> np.ndarray:
    return ~arm.tray.holds(points, TRAY_BORDER)


def _fit(frame: Frame, expected: Support, within: float, region: Callable[[Floats], np.ndarray]) -> Support | None:
    """RANSAC on the points of a region. The band of heights keeps the top of a box from passing for the surface."""
    rows, columns = pixel_grid(frame)
    depths = frame.depth[rows, columns]
    points = pixel_points(frame, columns, rows, depths)
    wanted = (depths > 0) & region(points) & (np.abs(points[..., 2] - expected.height_at(points)) < within)
    if wanted.mean() < LEAST_SHARE:
        return None
    left, top, width, height = cv2.boundingRect(wanted.view(np.uint8))
    grid_from_image = np.diag([(columns.size - 1) / columns.max(), (rows.size - 1) / rows.max(), 1])
    grid_from_image[:2, 2] = -left, -top
    pose, cropped = frame.base_from_camera, (depths * wanted)[top : top + height, left : left + width]
    plane = find_table(cropped, grid_from_image @ frame.camera_matrix, expected.seen_from(pose))
    if plane is None:
        return None
    normal, points = pose[:3, :3] @ plane.normal, points[wanted]
    heights = (points - pose[:3, 3]) @ normal + plane.offset
    patch = (points - np.outer(heights, normal))[np.abs(heights) <= ON_PLANE * max(plane.noise, LEAST_NOISE)]
    if len(patch) < LEAST_SHARE * wanted.size:
        return None
    spread = float(np.sqrt(max(np.linalg.eigvalsh(np.cov(patch[:, :2].T))[0], 0.0)))
    return Support(patch.mean(axis=0), normal, plane.noise, spread)
