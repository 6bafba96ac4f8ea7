"""Position-based visual servoing: estimate the object's pose, filter it, and drive the pose error to zero."""

from dataclasses import dataclass

import numpy as np

from servoing.arrays import CameraMatrix, Depth, Mask, Pose, Rgb, Twist, Vector
from servoing.cascade.cloud_features import ObjectCloud
from servoing.cascade.image_features import ObjectImage
from servoing.cascade.model import CascadeModel
from servoing.cascade.pose_estimator import Cascade, Measurement, PoseEstimate, facing_camera
from servoing.cascade.pose_filter import PoseFilter
from servoing.control import (
    ARRIVED,
    MOVING,
    NO_OBJECT,
    UNFAMILIAR,
    ConvergenceMonitor,
    Limits,
    Step,
    checked_dt,
    stable_gain,
)
from servoing.poses import (
    ASYMMETRIC,
    checked_motion,
    checked_pose,
    displaced,
    error_vector,
    moved,
    nearest_equivalent,
    rescaled,
    turned,
)
from servoing.view import View, object_view

GAIN = 4.0  # 1/s; frames may be 100 ms late before this overshoots
TOLERANCE, TOLERANCE_DEG = 0.001, 0.6  # metres and degrees of estimated error at which to stop
NOVELTY_MARGIN_AT_GOAL = 0.5  # added to the novelty there, where the estimator is at its surest
# Viewpoints from which to look for a hidden handle, relative to the goal.
VIEWPOINT_RISE = np.radians(12)  # to see one that is behind its cup
VIEWPOINT_YAWS = np.radians([60, -60])  # or behind something else
VIEWPOINT_REACHED = np.radians(14)


@dataclass(frozen=True, eq=False)
class _ScaledMeasurement:
    """A frame's measurement with the estimator that reads it. Poses go in and out in metres."""

    cascade: Cascade
    measurement: Measurement
    metres_per_unit: float

    @classmethod
    def from_view(cls, view: View, model: CascadeModel) -> _ScaledMeasurement:
        if cloud := ObjectCloud.from_view(view):
            return cls(model.with_depth, cloud, 1.0)
        return cls(model.without_depth, ObjectImage.from_view(view), model.radius)

    def estimate(self, prior: Pose | None = None) -> PoseEstimate:
        if prior is not None:
            prior = rescaled(prior, 1 / self.metres_per_unit)
        estimate = self.cascade.estimate(self.measurement, prior)
        return estimate._replace(camera_from_object=rescaled(estimate.camera_from_object, self.metres_per_unit))

    def goal_score(self, goal: Pose) -> float:
        return self.cascade.goal_score(self.measurement, rescaled(goal, 1 / self.metres_per_unit))


class CascadeController:
    """Drives the camera to a goal pose on any instance of the model's category. It is a `Controller`."""

    law = "cascade"
    _twist: Twist
    _convergence: ConvergenceMonitor

    def __init__(self, model: CascadeModel, limits: Limits | None = None) -> None:
        self.model = model
        self.limits = limits or Limits()
        self.goals = model.goals
        self.symmetry_deg = self.seen_symmetry_deg = model.symmetry_deg
        self.reset()

    def reset(self, goal: Pose | None = None) -> None:
        """Forget the last run. The goal is one of `goals`, by default the first."""
        self.goal = self.model.goal.copy() if goal is None else checked_pose(goal)
        self._filter: PoseFilter | None = None
        self._measured_motion: Pose | None = None
        self._viewpoints: list[Pose] = []
        if self.symmetry_deg == ASYMMETRIC:
            self._viewpoints = [displaced(turned(self.goal, yaw), [VIEWPOINT_RISE, 0, 0], 0) for yaw in VIEWPOINT_YAWS]
        self._halt()

    def estimate(self, rgb: Rgb, mask: Mask, camera_matrix: CameraMatrix, depth: Depth | None = None) -> Pose | None:
        """`camera_from_object` from this frame alone, or None if the mask is empty. It leaves the run as it is."""
        view = object_view(rgb, mask, camera_matrix, depth)
        if view is None:
            return None
        estimate = _ScaledMeasurement.from_view(view, self.model).estimate()
        self.seen_symmetry_deg = estimate.symmetry_deg
        return estimate.camera_from_object

    def step(
        self, rgb: Rgb, mask: Mask, camera_matrix: CameraMatrix, depth: Depth | None = None, dt: float = 1 / 30
    ) -> Step:
        """As `Law.step`. Without depth the object is taken to be of the category's usual size."""
        view = object_view(rgb, mask, camera_matrix, depth)
        self._predict(checked_dt(dt))
        if view is None:
            self._halt()
            return Step(np.zeros(6), reason=NO_OBJECT, law=self.law)
        measurement = _ScaledMeasurement.from_view(view, self.model)
        pose_filter = self._update(measurement)

        goal_as_seen = nearest_equivalent(self.goal, facing_camera(self.goal), self.seen_symmetry_deg)
        score = measurement.goal_score(goal_as_seen)
        novelty = pose_filter.novelty
        if score <= 0 and not self._viewpoints:
            novelty += NOVELTY_MARGIN_AT_GOAL
        if novelty > 0:
            self._halt()
            return Step(np.zeros(6), score=max(score, novelty), reason=UNFAMILIAR, law=self.law)

        pose = pose_filter.pose_nearest(self.goal)
        error = error_vector(pose, self._target(pose, pose_filter))
        settled = self._convergence.update(error, dt) and not pose_filter.is_yaw_pending
        wanted = np.zeros(6) if settled else self._proportional_twist(pose, error, dt)
        self._twist = self.limits.next_twist(self._twist, wanted, dt)
        reason = self._convergence.reason_at_rest(score) if settled and not self._twist.any() else MOVING
        return Step(self._twist.copy(), reason == ARRIVED, score, reason, pose, self.law)

    def moved(self, current_from_previous: Pose) -> None:
        """Use this measured motion (4x4) in the next `step`, instead of assuming that the last twist was followed."""
        self._measured_motion = checked_motion(current_from_previous)

    @property
    def is_seeking_yaw(self) -> bool:
        """Whether it is still finding out which way the object faces."""
        return bool(self._viewpoints) or self._filter is None or self._filter.is_yaw_pending

    def override_twist(self, twist: Twist) -> None:
        """Tell the controller that the camera follows this twist instead of the one from its last step."""
        self._twist = twist.copy()

    def _predict(self, dt: float) -> None:
        """Carry the filtered pose over to this frame."""
        motion = self._measured_motion
        self._measured_motion = None
        if self._filter:
            self._filter.predict(moved(np.eye(4), self._twist, dt) if motion is None else motion)

    def _update(self, measurement: _ScaledMeasurement) -> PoseFilter:
        prior = self._filter.pose if self._filter and self._filter.novelty <= 0 else None
        estimate = measurement.estimate(prior)
        self._filter = self._filter or PoseFilter(estimate, self.goal)
        self._filter.update(estimate)
        self.seen_symmetry_deg = estimate.symmetry_deg
        return self._filter

    def _target(self, pose: Pose, pose_filter: PoseFilter) -> Pose:
        """The goal, unless the object should have a front and has not shown it clearly: then the next viewpoint."""
        if pose_filter.is_yaw_reliable:
            self._viewpoints.clear()
        elif self._viewpoints and np.linalg.norm(error_vector(pose, self._viewpoints[0])[3:]) < VIEWPOINT_REACHED:
            del self._viewpoints[0]
        if self._viewpoints and not pose_filter.is_yaw_pending:
            return self._viewpoints[0]
        return self.goal

    def _proportional_twist(self, pose: Pose, error: Vector, dt: float) -> Twist:
        """The origin goes straight to its place in the image as the camera circles it, and so stays in view."""
        object_velocity, object_spin = stable_gain(GAIN, dt) * error.reshape(2, 3)
        up, origin = pose[:3, 2], pose[:3, 3]
        yaw_rate = object_spin @ up
        # Limited apart from the rest, so that a long way round does not hold up the centring and the tilt.
        allowed_yaw_rate = np.clip(yaw_rate, -self.limits.turn_rate, self.limits.turn_rate)
        object_spin = object_spin + (allowed_yaw_rate - yaw_rate) * up
        return np.concatenate([np.cross(object_spin, origin) - object_velocity, -object_spin])

    def _halt(self) -> None:
        self._twist = np.zeros(6)
        self._convergence = ConvergenceMonitor(TOLERANCE, TOLERANCE_DEG)
