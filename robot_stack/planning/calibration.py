"""Whether the hand-eye transform and the depth scale are right: then the table is the same from every view."""

from typing import NamedTuple

import numpy as np

from recognition.arrays import Matrix, Pose, Vector
from robot_stack.planning.surfaces import Support

# Standard deviations. A plane from a real depth camera is about this good; the priors keep what the views do not
# determine at zero.
NORMAL_NOISE, OFFSET_NOISE = np.radians(0.2), 0.0015
WIDE = 0.1  # metres of spread; the normal of a narrower patch is less certain, in proportion
ROTATION_PRIOR, TRANSLATION_PRIOR, SCALE_PRIOR = np.radians(3), 0.02, 0.05
# Grasps succeed at 1°, 5 mm and 2%, and miss from about twice these limits.
MAX_ROTATION_DEG, MAX_TRANSLATION, MAX_SCALE_ERROR = 2.5, 0.011, 0.04
SIGNIFICANT = 3.0  # standard deviations; a smaller error may be noise, and counts as none
ENOUGH_EQUATIONS = 20  # from which the noise is taken from the fit's own residuals
LEAST_NOISE_SHARE = 0.3  # of the figures above, however well the views agree

_TILT, _HEIGHT, _ROTATION, _TRANSLATION, _SCALE = np.s_[0:2], 2, np.s_[3:6], np.s_[6:9], 9
_UNKNOWNS = 10


class PlaneView(NamedTuple):
    """A level surface as one camera pose measured it. Unless it `is_table`, only its normal is used."""

    base_from_camera: Pose
    surface: Support
    is_table: bool


class CalibrationError(NamedTuple):
    """Each error, if the views show it beyond doubt: degrees, metres, and the share by which depth reads long."""

    rotation_deg: float
    translation: float
    depth_scale: float

    @property
    def hand_eye_complaint(self) -> str | None:
        if self.rotation_deg < MAX_ROTATION_DEG and self.translation < MAX_TRANSLATION:
            return None
        return (
            f"The hand-eye transform is off by at least {self.rotation_deg:.1f}° and {self.translation * 1000:.0f} mm: "
            "the table is not the same from each view. Measure camera.xyz and camera.rpy_deg again."
        )

    @property
    def scale_complaint(self) -> str | None:
        if abs(self.depth_scale) < MAX_SCALE_ERROR:
            return None
        way = "long" if self.depth_scale > 0 else "short"
        return f"The depth reads {abs(self.depth_scale):.0%} too {way}. Check the camera's depth scale."


def estimate_error(views: list[PlaneView]) -> CalibrationError:
    """Regularised linear least squares for the table's tilt and height, the hand-eye error and the depth scale."""
    design, measured = _equations(views)
    solution, covariance = _solve(design, measured)
    if len(measured) >= ENOUGH_EQUATIONS:
        misfit = np.linalg.norm(design @ solution - measured) / np.sqrt(len(measured) - _UNKNOWNS)
        noise = max(float(misfit), LEAST_NOISE_SHARE)
        solution, covariance = _solve(design / noise, measured / noise)

    def size_of(part: slice) -> float:
        error = solution[part]
        spread = np.sqrt(error @ covariance[part, part] @ error)  # along the error, times its length
        return float(np.linalg.norm(error)) if error @ error > SIGNIFICANT * spread else 0.0

    scale = float(np.copysign(size_of(np.s_[_SCALE : _SCALE + 1]), solution[_SCALE]))
    return CalibrationError(float(np.degrees(size_of(_ROTATION))), size_of(_TRANSLATION), scale / (1 - scale))


def _solve(design: Matrix, measured: Vector) -> tuple[Vector, Matrix]:
    """The posterior mean and covariance."""
    priors = np.repeat([1.0, ROTATION_PRIOR, TRANSLATION_PRIOR, SCALE_PRIOR], 3)[:_UNKNOWNS]
    covariance = np.linalg.inv(design.T @ design + np.diag(priors**-2))
    return covariance @ design.T @ measured, covariance


def _equations(views: list[PlaneView]) -> tuple[Matrix, Vector]:
    """Two for each view's normal and one for its height, linearised and divided by their noise."""
    rows: list[np.ndarray] = []
    residuals: list[np.ndarray] = []
    for pose, surface, is_table in views:
        plane = surface.seen_from(pose)
        tilt = np.zeros((2, _UNKNOWNS))
        tilt[:, _TILT] = np.eye(2)
        tilt[:, _ROTATION] = -(pose[:3, :3] @ np.cross(np.eye(3), plane.normal).T)[:2]
        noise = NORMAL_NOISE * max(1.0, WIDE / (surface.spread + 1e-3))
        rows.append(tilt / noise)
        residuals.append(surface.normal[:2] / noise)
        if is_table:
            height = np.zeros((1, _UNKNOWNS))
            height[0, _TILT], height[0, _HEIGHT] = surface.point[:2], -1
            height[0, _ROTATION] = np.cross((surface.point - pose[:3, 3]) @ pose[:3, :3], plane.normal)
            height[0, _TRANSLATION], height[0, _SCALE] = plane.normal, plane.offset
            rows.append(height / OFFSET_NOISE)
            residuals.append(-surface.point[2:] / OFFSET_NOISE)
    return np.concatenate(rows), np.concatenate(residuals)
