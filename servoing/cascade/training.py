"""Training a cascade from a pose bank.

A stage learns from the true pose perturbed by about the error of the stage before it, so each view serves many times.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from servoing.arrays import Matrix, Pose, Vector
from servoing.augmentation import augment_view
from servoing.cascade.cloud_features import ObjectCloud
from servoing.cascade.image_features import ObjectImage
from servoing.cascade.kernel_model import ReducedSetSvm
from servoing.cascade.kernel_training import fit_classifier, fit_regression
from servoing.cascade.pose_estimator import Cascade, Harmonics, Measurement, PoseRegressors, facing_camera
from servoing.pose_bank import Example
from servoing.poses import ROUND, displaced, frame_at, nearest_equivalent, rescaled, turned, unit, yaw_towards

# The largest standard deviations of each stage's perturbation: tilt and yaw in degrees, and shift in radii.
PERTURBATIONS = {"upright": (14, 0, 0.2), "yaw": (5, 0, 0.08), "fine": (3.5, 12, 0.05)}
USUAL_ROLL = 0.2  # standard deviation in radians of the camera's roll, for the coarse stage
ANY_ROLL_SHARE = 0.15  # of its samples, which are rolled by any angle instead
CLEAN_SHARE, NEAR_CLEAN_SHARE = 0.35, 0.75  # of the views that get noise only: from all around, and from near a goal
DESIRED = (0.012, 6.0)  # metres and degrees from the goal within which the goal classifier learns to accept a view
UNDESIRED = (0.022, 10.0)  # and beyond which it learns to refuse it
NOVELTY_THRESHOLD = 0.35  # the classifier's output above which an object is refused: stopping for a member costs more
# A view shows the yaw if this share of its points lies that far outside the waist and above the table.
MIN_PROTRUDING_SHARE = 0.005
PROTRUSION = 1.12  # waists
TABLE_CLEARANCE = 0.006  # metres


class TrainingSample(NamedTuple):
    """An augmented view with its labels. The pose and the object's radius are in the measurement's unit of length."""

    measurement: Measurement
    pose: Pose
    symmetry_deg: int
    radius: float
    units_per_metre: float


def train_cascade(
    bank: Sequence[Example],
    near: Sequence[Example],
    negatives: Sequence[Example],
    *,
    use_depth: bool,
    samples: int,
    rng: np.random.Generator,
) -> Cascade:
    """Fit the four regressors and the two classifiers.

    Args:
        bank: views from all around.
        near: more views from about the goals, for the last stage without depth, which needs many.
        negatives: views of objects that are not of the category.
        use_depth: train on point clouds, or else on images.
        samples: for each stage; views are reused, augmented differently, to make them up.
    """
    members = _draw_samples(bank, samples, use_depth, rng)
    others = _draw_samples(negatives, min(2 * len(negatives), samples // 2), use_depth, rng)
    close = []
    if not use_depth:
        close = _draw_samples(near, min(2 * len(near), 2 * samples), use_depth, rng, NEAR_CLEAN_SHARE)
    harmonics = np.array(sorted({360 // sample.symmetry_deg for sample in members if sample.symmetry_deg}), int)
    regressors = PoseRegressors(
        coarse=_fit_stage("coarse", members, harmonics, rng),
        upright=_fit_stage("upright", members, harmonics, rng),
        yaw=_fit_stage("yaw", members, harmonics, rng),
        fine=_fit_stage("fine", members + close, harmonics, rng),
        harmonics=harmonics,
    )
    goal_classifier = _fit_goal_classifier(members[: samples // 3] + close[: samples // 6], regressors.fine, rng)
    novelty_classifier = _fit_novelty_classifier(members[: 2 * len(others)], others, regressors, rng)
    return Cascade(regressors, goal_classifier, novelty_classifier)


def _draw_samples(
    bank: Sequence[Example], count: int, use_depth: bool, rng: np.random.Generator, clean_share: float = CLEAN_SHARE
) -> list[TrainingSample]:
    """`count` samples, less those in which augmentation leaves nothing to see."""
    samples = []
    for index in np.resize(rng.permutation(len(bank)), count).tolist():
        example = bank[index]
        view = augment_view(example, rng, clean_share)
        if view is None or (cloud := ObjectCloud.from_view(view)) is None:
            continue
        radius = example.instance.radius
        measurement = cloud if use_depth else ObjectImage.from_view(view)
        units_per_metre = 1.0 if use_depth else 1 / radius
        symmetry_deg = example.instance.symmetry_deg if _shows_yaw(cloud, example) else ROUND
        pose = rescaled(example.camera_from_object, units_per_metre)
        pose = nearest_equivalent(pose, facing_camera(pose), symmetry_deg)
        samples.append(TrainingSample(measurement, pose, symmetry_deg, radius * units_per_metre, units_per_metre))
    if not samples:
        raise ValueError("The objects cannot be seen from the goal. Check their size, and the goal's distance.")
    return samples


def _shows_yaw(cloud: ObjectCloud, example: Example) -> bool:
    """False if, say, the handle is hidden. Such a view is labelled round: a guess would chase a missing handle."""
    pose, instance = example.camera_from_object, example.instance
    x, y, z = pose[:3, :3].T @ (cloud.points - pose[:3, 3:])
    protrudes = np.hypot(x, y) > PROTRUSION * instance.waist
    is_above_table = z > TABLE_CLEARANCE - instance.height
    return bool(np.mean(protrudes & is_above_table) > MIN_PROTRUDING_SHARE)


def _fit_stage(
    stage: str, samples: Sequence[TrainingSample], harmonics: Harmonics, rng: np.random.Generator
) -> ReducedSetSvm:
    features, targets = [], []
    for sample in samples:
        frame = _perturbed_frame(stage, sample, rng)
        described, spread = sample.measurement.features(frame)
        up = sample.pose[:3, 2] @ frame[:3, :3]
        origin = sample.measurement.encode_origin(frame, spread, sample.pose[:3, 3])
        features.append(described)
        targets.append(np.concatenate([up, origin, _yaw_targets(stage, sample, frame, harmonics)]))
    return fit_regression(np.array(features), np.array(targets), rng)


def _yaw_targets(stage: str, sample: TrainingSample, frame: Pose, harmonics: Harmonics) -> Vector:
    """What a stage learns besides the up vector and the origin; see `PoseRegressors`."""
    is_round = sample.symmetry_deg == ROUND
    if stage == "yaw":
        is_shown = 0 if is_round else harmonics * sample.symmetry_deg % 360 == 0
        yaw = yaw_towards(facing_camera(sample.pose), sample.pose)
        return (np.exp(1j * harmonics * yaw) * is_shown).view(float)
    if stage == "fine":
        return np.array([0.0 if is_round else yaw_towards(frame, sample.pose)])
    return np.zeros(0)


def _perturbed_frame(stage: str, sample: TrainingSample, rng: np.random.Generator) -> Pose:
    if stage == "coarse":
        roll = rng.uniform(-np.pi, np.pi) if rng.random() < ANY_ROLL_SHARE else rng.normal(0, USUAL_ROLL)
        return turned(sample.measurement.initial_frame(), roll)
    tilt_deg, yaw_deg, shift = np.array(PERTURBATIONS[stage]) * rng.uniform(0.15, 1)
    tilt = np.radians(rng.normal(0, tilt_deg, 3))
    frame = displaced(sample.pose, tilt, rng.normal(0, shift * sample.radius, 3))
    if stage != "fine" or sample.symmetry_deg == ROUND:
        return facing_camera(frame)
    at_true_yaw = frame_at(frame[:3, 3], frame[:3, 2], sample.pose[:3, 0])
    return turned(at_true_yaw, np.radians(rng.normal(0, yaw_deg)))


def _fit_goal_classifier(
    samples: Sequence[TrainingSample], fine: ReducedSetSvm, rng: np.random.Generator
) -> ReducedSetSvm:
    """Each view is described once from a goal that it meets and once from one that it misses."""
    features = []
    for sample in samples:
        met = rng.random(2) * np.array(DESIRED)
        missed = rng.random(2) * np.array(UNDESIRED) * rng.choice([1, 1, 4, 8])
        exceeded = int(rng.integers(2))  # the translation's bound, or the rotation's
        missed[exceeded] = UNDESIRED[exceeded] * (1 + min(rng.exponential(1.2), 6))
        for metres, degrees in (met, missed):
            features.append(sample.measurement.features(_goal_at(sample, metres, degrees, rng))[0])
    described: Matrix = np.array(features)
    # The fine stage's projection has no use for the first feature, the log of the spread, but distance shows in it.
    size_axis = np.zeros((len(fine.mean), 1), np.float32)
    size_axis[0] = 0.2 / described[::2, 0].std()
    labels = np.tile([-1, 1], len(samples))
    return fit_classifier(described, labels, rng, np.hstack([fine.projection, size_axis]))


def _goal_at(sample: TrainingSample, metres: float, degrees: float, rng: np.random.Generator) -> Pose:
    """A goal that far from the sample's pose, in random directions that the shape can show."""
    axis = rng.normal(size=3)
    if sample.symmetry_deg == ROUND:
        up = sample.pose[:3, 2]
        axis -= (axis @ up) * up
    shift = unit(rng.normal(size=3)) * metres * sample.units_per_metre
    return displaced(sample.pose, unit(axis) * np.radians(degrees), shift)


def _fit_novelty_classifier(
    members: Sequence[TrainingSample],
    others: Sequence[TrainingSample],
    regressors: PoseRegressors,
    rng: np.random.Generator,
) -> ReducedSetSvm:
    features = np.array([regressors.regress(sample.measurement).features for sample in (*members, *others)])
    classifier = fit_classifier(features, np.repeat([-1, 1], [len(members), len(others)]), rng)
    classifier.weights[-1] -= NOVELTY_THRESHOLD  # into the bias
    return classifier
