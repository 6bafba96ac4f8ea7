"""Naming table segments: KPCA+SVM on Gabor or intensity features, with the segment's metric form beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from recognition.classifiers.kpca_svm import KernelModel
from recognition.features.crop import Crop
from recognition.features.gradients import pooled, unit
from recognition.features.intensity import normalised_intensity
from recognition.features.shape import form_features
from recognition.tabletop.plane import Plane
from recognition.tabletop.segments import Segment

METHODS = ("gabor", "intensity")
# Lengths at which each varies about as much as one form feature: within a class, prints differ more than forms.
GABOR_WEIGHT, INTENSITY_WEIGHT = 4.0, 0.7
BACKDROP = 128  # grey level put behind the object, so that the table's own texture counts for nothing


@dataclass(frozen=True, eq=False)
class SegmentModel:
    """One class or object on a table.

    Attributes:
        method: one of METHODS.
        machines: one for each lesson; a segment that any of them knows is accepted.
    """

    method: str
    machines: tuple[KernelModel, ...]

    def probability(self, rows: np.ndarray) -> np.ndarray:
        """(n,) of the rows that `segment_features` gives for this model's method."""
        if any(machine.landmarks.shape[1] != rows.shape[1] for machine in self.machines):
            raise ValueError("This object was taught by another version of robot-stack. Teach it again.")
        return np.max([machine.probability(rows) for machine in self.machines], axis=0)

    def to_arrays(self) -> dict[str, np.ndarray]:
        parts = enumerate(machine.to_arrays() for machine in self.machines)
        arrays = {f"{index}.{name}": array for index, part in parts for name, array in part.items()}
        return arrays | {"method": np.array(self.method), "machines": np.array(len(self.machines))}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        parts = (
            {name.partition(".")[2]: arrays[name] for name in arrays if name.startswith(f"{index}.")}
            for index in range(int(arrays["machines"]))
        )
        return cls(str(arrays["method"]), tuple(map(KernelModel.from_arrays, parts)))


def segment_features(
    segment: Segment, camera_matrix: np.ndarray, plane: Plane, methods: Sequence[str] = METHODS
) -> dict[str, np.ndarray]:
    """The segment's feature vector for each method."""
    form = np.concatenate(list(form_features(segment, camera_matrix, plane).values()))
    crop = Crop(np.where(segment.depth[..., None] > 0, segment.picture, np.uint8(BACKDROP)))
    return {method: np.r_[form, _look(crop, method)].astype(np.float32) for method in methods}


def probabilities(
    models: Mapping[str, SegmentModel], segments: Sequence[Segment], camera_matrix: np.ndarray, plane: Plane
) -> list[dict[str, float]]:
    """For each segment, the probability of each name. Low ones for all mean that it is none of these."""
    if not models or not segments:
        return [{} for _ in segments]
    methods = sorted({model.method for model in models.values()})
    features = [segment_features(segment, camera_matrix, plane, methods) for segment in segments]
    rows = {method: np.array([vectors[method] for vectors in features]) for method in methods}
    scores = np.array([model.probability(rows[model.method]) for model in models.values()])
    return [dict(zip(models, column.tolist(), strict=True)) for column in scores.T]


def _look(crop: Crop, method: str) -> np.ndarray:
    if method == "gabor":
        return GABOR_WEIGHT * unit(np.sqrt([pooled(band, 2) for band in crop.gabor_bands]))
    if method == "intensity":
        return INTENSITY_WEIGHT * unit(normalised_intensity(crop.square, (10, 10)))
    raise ValueError(f'Table segments have no method "{method}". Choose from: {", ".join(METHODS)}.')
