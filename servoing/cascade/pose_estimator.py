"""Cascaded pose regression: the object's pose from one view, coarse to fine.

Each stage computes pose-indexed features, in the frame of the current estimate, and regresses that frame's residual.
Lengths are in the measurement's unit: metres for a point cloud, object radii for an image.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from servoing.arrays import Pose, Vector
from servoing.cascade.cloud_features import ObjectCloud
from servoing.cascade.image_features import ObjectImage
from servoing.cascade.kernel_model import ReducedSetSvm
from servoing.poses import ROUND, frame_at, nearest_equivalent, turned, unit, yaw_towards
from servoing.storage import Arrays, add_prefix, strip_prefix

type Measurement = ObjectCloud | ObjectImage
type Harmonics = NDArray[
    np.integer
]  # (k,) rising: 1 if members have a front, 2 for half-turn symmetry, 4 for a quarter

FINE_PASSES = 2  # without a prior
MIN_AMPLITUDE = 0.4  # of a yaw harmonic that is believed
PRIOR_GATE = 0.06  # radians of tilt, and shift per distance, by which a prior may prove wrong
SAME_YAW = np.radians(12)  # within this, the prior's yaw is the better start, being refined already
MAX_ORIGIN_CODE = 3  # bounds a regressor's extrapolation
_YAWS = np.radians(np.arange(-180, 180))


class PoseEstimate(NamedTuple):
    """What one view says of an object.

    Attributes:
        symmetry_deg: the symmetry that it seems to have from here.
        yaw_confidence: how plainly its yaw shows, from 0 to about 1.
        novelty: above 0 if it is unlike the category.
    """

    camera_from_object: Pose
    symmetry_deg: int
    yaw_confidence: float
    novelty: float


class PoseRegression(NamedTuple):
    """A `PoseEstimate` with the last stage's features in place of the novelty, which is classified from them."""

    camera_from_object: Pose
    symmetry_deg: int
    yaw_confidence: float
    features: Vector


@dataclass(frozen=True, eq=False)
class PoseRegressors:
    """The four stages. Each gives the object's up vector (3 values) and origin (3) in the frame of its features.

    Attributes:
        coarse: works in a frame that points at the camera.
        upright: works in a frame that stands about upright on the object and faces the camera.
        yaw: the same, from a closer estimate; it adds (cos, sin) of each of `harmonics` times the object's yaw, or
            zeros where the shape cannot show that harmonic.
        fine: works in about the object's own frame, and adds the yaw that is left.
    """

    coarse: ReducedSetSvm
    upright: ReducedSetSvm
    yaw: ReducedSetSvm
    fine: ReducedSetSvm
    harmonics: Harmonics

    def regress(self, measurement: Measurement, prior: Pose | None = None) -> PoseRegression:
        """Run the four stages, or the last two from a prior pose. A prior that proves wrong is dropped."""
        start = self._first_stages(measurement) if prior is None else prior
        pose, coefficients, _ = _refine(measurement, self.yaw, facing_camera(start))
        if prior is not None and not _agrees(pose, prior):
            return self.regress(measurement)
        yaw, symmetry_deg, confidence = _decode_yaw(coefficients, self.harmonics)
        pose = turned(facing_camera(pose), yaw)
        if prior is not None:
            pose = _warm_start(measurement, pose, nearest_equivalent(prior, pose, symmetry_deg))
        for _ in range(FINE_PASSES if prior is None else 1):
            pose, (yaw,), features = _refine(measurement, self.fine, pose)
            pose = facing_camera(pose) if symmetry_deg == ROUND else turned(pose, yaw)
        return PoseRegression(pose, symmetry_deg, confidence, features)

    def _first_stages(self, measurement: Measurement) -> Pose:
        pose, _, _ = _refine(measurement, self.coarse, measurement.initial_frame())
        pose, _, _ = _refine(measurement, self.upright, facing_camera(pose))
        return pose


@dataclass(frozen=True, eq=False)
class Cascade:
    """The regressors and classifiers for one kind of measurement.

    Attributes:
        goal_classifier: the paper's desired (negative) against other views, on features in the goal's frame.
        novelty_classifier: positive for objects of other kinds.
    """

    regressors: PoseRegressors
    goal_classifier: ReducedSetSvm
    novelty_classifier: ReducedSetSvm

    def estimate(self, measurement: Measurement, prior: Pose | None = None) -> PoseEstimate:
        """The object's pose. A good `prior` saves more than half of the work."""
        pose, symmetry_deg, confidence, features = self.regressors.regress(measurement, prior)
        return PoseEstimate(pose, symmetry_deg, confidence, float(self.novelty_classifier(features)[0]))

    def goal_score(self, measurement: Measurement, goal: Pose) -> float:
        """At most 0 if the object is where the goal says."""
        features, _ = measurement.features(goal)
        return float(self.goal_classifier(features)[0])

    def to_arrays(self) -> Arrays:
        """The cascade as it is stored."""
        models = {
            "coarse": self.regressors.coarse,
            "upright": self.regressors.upright,
            "heading": self.regressors.yaw,
            "fine": self.regressors.fine,
            "judge": self.goal_classifier,
            "stranger": self.novelty_classifier,
        }
        arrays: Arrays = {"harmonics": self.regressors.harmonics}
        for key, model in models.items():
            arrays |= add_prefix(key, model.to_arrays())
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Cascade:
        """The inverse of `to_arrays`."""

        def read(key: str) -> ReducedSetSvm:
            return ReducedSetSvm.from_arrays(strip_prefix(key, arrays))

        regressors = PoseRegressors(read("coarse"), read("upright"), read("heading"), read("fine"), arrays["harmonics"])
        return cls(regressors, goal_classifier=read("judge"), novelty_classifier=read("stranger"))


def facing_camera(pose: Pose) -> Pose:
    """The pose yawed so that +X points to the camera or, when that is overhead, down the image."""
    slightly_down = np.array([0, 0.25, 0])
    return frame_at(pose[:3, 3], pose[:3, 2], slightly_down - unit(pose[:3, 3]))


def _refine(measurement: Measurement, regressor: ReducedSetSvm, frame: Pose) -> tuple[Pose, Vector, Vector]:
    """One stage: the corrected frame, the regressor's further outputs, and the features that it read."""
    features, spread = measurement.features(frame)
    outputs = regressor(features).astype(float)
    up = frame[:3, :3] @ outputs[:3]
    origin = measurement.decode_origin(frame, spread, np.clip(outputs[3:6], -MAX_ORIGIN_CODE, MAX_ORIGIN_CODE))
    return frame_at(origin, up, frame[:3, 0]), outputs[6:], features


def _agrees(pose: Pose, prior: Pose) -> bool:
    relative_shift = np.linalg.norm(pose[:3, 3] - prior[:3, 3]) / np.linalg.norm(pose[:3, 3])
    tilt_cosine = pose[:3, 2] @ prior[:3, 2]
    return bool(tilt_cosine > np.cos(PRIOR_GATE) and relative_shift < PRIOR_GATE)


def _warm_start(measurement: Measurement, pose: Pose, prior: Pose) -> Pose:
    """Where the fine stage starts: from as much of the prior as helps, if the two agree on the yaw."""
    yaw = yaw_towards(pose, prior)
    if abs(yaw) >= SAME_YAW:
        return pose
    if isinstance(measurement, ObjectImage):
        return prior  # an image shows less than a point cloud, so the fine stage needs many frames to converge
    return turned(pose, yaw)


@cache
def _phases(harmonics: tuple[int, ...]) -> tuple[Vector, NDArray[np.complexfloating]]:
    """The yaws that the lowest harmonic can tell apart, and each harmonic's conjugate phase at each."""
    yaws = _YAWS[np.abs(_YAWS) <= np.pi / harmonics[0]]
    return yaws, np.exp(-1j * np.outer(yaws, harmonics))


def _decode_yaw(outputs: Vector, harmonics: Harmonics) -> tuple[float, int, float]:
    """The yaw that agrees best with the harmonics, and the symmetry and amplitude of the lowest one that shows."""
    coefficients = outputs[::2] + 1j * outputs[1::2]
    for index, harmonic in enumerate(harmonics):
        amplitude = float(abs(coefficients[index]))
        if amplitude > MIN_AMPLITUDE:
            yaws, phases = _phases(tuple(harmonics[index:].tolist()))
            agreement = (phases @ coefficients[index:]).real
            return float(yaws[agreement.argmax()]), 360 // int(harmonic), amplitude
    return 0.0, ROUND, 0.0
