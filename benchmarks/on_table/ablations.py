"""Classifiers of table segments that are trained on only a part of the feature vector."""

from functools import lru_cache

import numpy as np

from benchmarks.on_table.trials import Labeller
from recognition.arrays import Matrix
from recognition.features.shape import SHAPE_LENGTH
from recognition.tabletop import Tabletop
from recognition.tabletop.classifier import segment_features
from recognition.tabletop.training import LabelledSegments, train_segments
from robot_stack.library.builtin import KINDS
from robot_stack.teaching.recognisers import builtin_samples

SHARE = 0.25  # of the built-in models' training shapes
METHOD = "gabor"
COLUMNS = {
    "Shape and appearance": slice(None),
    "Shape only": slice(SHAPE_LENGTH),
    "Appearance only": slice(SHAPE_LENGTH, None),
}


def train_ablations() -> dict[str, Labeller]:
    """A labeller of the built-in kinds for each entry of COLUMNS, all trained on the same segments."""
    samples, kinds = builtin_samples(SHARE)
    return {title: _train(samples.labelled(METHOD), kinds, columns) for title, columns in COLUMNS.items()}


def _train(segments: LabelledSegments, kinds: np.ndarray, columns: slice) -> Labeller:
    segments = segments._replace(rows=segments.rows[:, columns])
    models = [train_segments(segments.where(kinds == kind), segments.where(kinds != kind))[0] for kind in KINDS]

    def label(table: Tabletop) -> list[dict[str, float]]:
        probabilities = np.array([model.probability(_features(table)[:, columns]) for model in models])
        return [dict(zip(KINDS, own, strict=True)) for own in probabilities.T]

    return label


@lru_cache(maxsize=1)
def _features(table: Tabletop) -> Matrix:
    """Kept, as the labellers are given each frame in turn."""
    return np.array(
        [segment_features(each, table.camera_matrix, table.plane, [METHOD])[METHOD] for each in table.segments]
    )
