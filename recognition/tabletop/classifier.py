"""Classifying table segments: KPCA+SVM on a 3-D shape descriptor joined to Gabor or intensity features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from recognition.arrays import CameraMatrix, Flags, Matrix, Vector, under_prefix, with_prefix
from recognition.classifiers.kpca_svm import KernelModel, block_kernels
from recognition.detection import ACCEPTED, Score
from recognition.features.crop import Crop
from recognition.features.gradients import pooled, unit
from recognition.features.intensity import normalised_intensity
from recognition.features.shape import SHAPE_LENGTH, shape_descriptor
from recognition.tabletop.plane import Plane
from recognition.tabletop.segments import Segment, Tabletop

METHODS = ("gabor", "intensity")
# Norms at which each varies about as much as one block of the shape descriptor: within a class, prints differ more.
GABOR_WEIGHT, INTENSITY_WEIGHT = 4.0, 0.7
GABOR_CELLS, INTENSITY_SIZE = 2, (10, 10)  # pooling cells a side, and pixels
BACKDROP = 128  # grey level put behind the object, so that the table's own texture counts for nothing
BLANK = 3.0  # grey levels of standard deviation: an image that varies less shows only sensor noise
REFERENCE_SAMPLES = 64  # support vectors over which a cue that is left out is averaged


@dataclass(frozen=True, eq=False)
class SegmentModel:
    """One class or object on a table.

    Attributes:
        method: Its appearance features, one of METHODS.
        classifiers: One for each training set; a segment that any of them accepts is accepted.
    """

    method: str
    classifiers: tuple[KernelModel, ...]

    def probability(self, rows: Matrix) -> Vector:
        """(n,) of the (n, d) rows that `segment_features` gives for this model's method."""
        if any(classifier.landmarks.shape[1] != rows.shape[1] for classifier in self.classifiers):
            raise ValueError("This object was taught by another version of robot-stack. Teach it again.")
        return np.max([classifier.probability(rows) for classifier in self.classifiers], axis=0)

    def scores(self, rows: Matrix, blank: Flags) -> list[Score]:
        """Each row's probability, named for the cue that reaches the same verdict alone, or for both if neither does.

        Shape is tried first. Where the colour image is `blank`, the appearance features hold only the silhouette,
        which comes from depth too.
        """
        probabilities = self.probability(rows)
        accepted = probabilities >= ACCEPTED
        by_shape, by_appearance = self._single_cue_probabilities(rows) >= ACCEPTED
        methods = np.select(
            [blank | (by_shape == accepted), by_appearance == accepted], ["shape", self.method], f"shape+{self.method}"
        )
        return [Score(*pair) for pair in zip(probabilities.tolist(), methods.tolist(), strict=True)]

    def _single_cue_probabilities(self, rows: Matrix) -> Matrix:
        """(2, n) from shape alone and from appearance alone, with the other cue marginalised out.

        The RBF kernel is the product of one for each cue, so a cue is marginalised by taking its kernel's mean.
        """
        probabilities = []
        for classifier, mean_kernels in zip(self.classifiers, self._mean_kernels, strict=True):
            kernels = _cue_kernels(classifier, rows) * mean_kernels[::-1, None]
            probabilities.append(classifier.calibrate(kernels @ classifier.weights[0] + classifier.bias))
        return np.max(probabilities, axis=0)

    @cached_property
    def _mean_kernels(self) -> list[Matrix]:
        """For each classifier, (2, m) each cue's mean kernel between a training sample and each support vector."""
        means = []
        for classifier in self.classifiers:
            stride = max(1, len(classifier.landmarks) // REFERENCE_SAMPLES)
            means.append(_cue_kernels(classifier, classifier.landmarks[::stride]).mean(axis=1))
        return means

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The stored form. Its keys are part of the library's format."""
        arrays: dict[str, np.ndarray] = {}
        for index, classifier in enumerate(self.classifiers):
            arrays |= with_prefix(str(index), classifier.to_arrays())
        return arrays | {"method": np.array(self.method), "machines": np.array(len(self.classifiers))}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """The inverse of `to_arrays`."""
        parts = (under_prefix(str(index), arrays) for index in range(int(arrays["machines"])))
        return cls(str(arrays["method"]), tuple(map(KernelModel.from_arrays, parts)))


def segment_features(
    segment: Segment, camera_matrix: CameraMatrix, plane: Plane, methods: Sequence[str] = METHODS
) -> dict[str, Vector]:
    """The segment's feature vector for each method: `SHAPE_LENGTH` values of shape, then the appearance."""
    shape = shape_descriptor(segment, camera_matrix, plane)
    crop = Crop(np.where(segment.depth[..., None] > 0, segment.picture, np.uint8(BACKDROP)))
    return {method: np.r_[shape, _appearance(crop, method)].astype(np.float32) for method in methods}


def classify_segments(models: Mapping[str, SegmentModel], table: Tabletop) -> dict[str, list[Score]]:
    """For each name, the score of each of the table's segments. A segment may be none of them."""
    if not models or not table.segments:
        return {name: [] for name in models}
    methods = sorted({model.method for model in models.values()})
    features = [segment_features(segment, table.camera_matrix, table.plane, methods) for segment in table.segments]
    rows = {method: np.array([vectors[method] for vectors in features]) for method in methods}
    blank = np.array([_is_blank(segment) for segment in table.segments])
    return {name: model.scores(rows[model.method], blank) for name, model in models.items()}


def _appearance(crop: Crop, method: str) -> Vector:
    if method == "gabor":
        return GABOR_WEIGHT * unit(np.sqrt([pooled(band, GABOR_CELLS) for band in crop.gabor_bands]))
    if method == "intensity":
        return INTENSITY_WEIGHT * unit(normalised_intensity(crop.square, INTENSITY_SIZE))
    raise ValueError(f'Table segments have no method "{method}". Choose from: {", ".join(METHODS)}.')


def _is_blank(segment: Segment) -> bool:
    _, deviations = cv2.meanStdDev(segment.picture, mask=(segment.depth > 0).view(np.uint8))
    return bool(deviations.max() < BLANK)


def _cue_kernels(classifier: KernelModel, rows: Matrix) -> Matrix:
    """(2, n, m) the shape's and the appearance's factor of the kernel between each row and each support vector."""
    edges = np.array([0, SHAPE_LENGTH, rows.shape[1]])
    return block_kernels(rows, classifier.landmarks, edges, np.repeat(classifier.gammas, 2))
