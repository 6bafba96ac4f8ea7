"""Training samples: features of shapes on a table, taken through the same segmentation that the robot uses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from recognition.arrays import Indices, Matrix, Vector
from recognition.tabletop import Tabletop
from recognition.tabletop.classifier import segment_features
from recognition.tabletop.training import LabelledSegments
from robot_stack.parallel import run_jobs
from robot_stack.teaching.synthetic.table_scenes import ViewConditions, table_views
from simulation.shape import Shape

TABLE_SIZE = 6  # shapes seen together: they occlude each other, and share the cost of a frame
PURE = 0.85  # of a segment that one shape fills; less, and it is several objects in one
TILT_DEG = 1.5  # scanned things seldom stand quite straight


class SegmentSamples(NamedTuple):
    """One row for each segment.

    Attributes:
        features: (n, d) for each method.
        shapes: (n,) index of the shape that fills most of the segment.
        seen: (n,) the share of that shape which the segment shows; 0 if it holds other things too.
    """

    features: dict[str, Matrix]
    shapes: Indices
    seen: Vector

    def labelled(self, method: str) -> LabelledSegments:
        """The rows of one method."""
        return LabelledSegments(self.features[method], self.shapes, self.seen)


class _Sample(NamedTuple):
    features: dict[str, Vector]
    shape: int
    seen: float


@dataclass(frozen=True)
class _TableJob:
    shapes: list[Shape]
    indices: list[int]
    views: int
    methods: Sequence[str]
    conditions: ViewConditions
    seed: int


def jitter_shape(shape: Shape, spreads: tuple[float, float, float], rng: np.random.Generator) -> Shape:
    """Data augmentation: a copy, a little askew. `spreads` are the shares by which size, height and depth vary."""
    size, height, depth = 1 + rng.uniform(-1, 1, 3) * spreads
    tilt = Rotation.from_rotvec(np.radians(TILT_DEG) * rng.uniform(-1, 1, 3)).as_matrix()
    return replace(shape, vertices=(shape.vertices * size * [depth, 1, height]) @ tilt.T, parts=())


def sample_segments(
    shapes: Sequence[Shape], views: int, methods: Sequence[str], conditions: ViewConditions
) -> SegmentSamples:
    """Deal the shapes out to tables, and take `views` frames of each table."""
    order = np.random.default_rng(0).permutation(len(shapes))
    dealt = np.array_split(order, ceil(len(shapes) / TABLE_SIZE))
    tables = [
        _TableJob([shapes[i] for i in indices.tolist()], indices.tolist(), views, methods, conditions, seed)
        for seed, indices in enumerate(dealt)
    ]
    samples = [sample for found in run_jobs(_sample_table, tables) for sample in found]
    return SegmentSamples(
        features={method: np.array([sample.features[method] for sample in samples]) for method in methods},
        shapes=np.array([sample.shape for sample in samples], int),
        seen=np.array([sample.seen for sample in samples]),
    )


def _sample_table(job: _TableJob) -> list[_Sample]:
    samples = []
    for view in table_views(job.shapes, job.views, np.random.default_rng(job.seed), job.conditions):
        table = Tabletop.from_frame(view.rgb, view.depth, view.camera_matrix)
        if table is None:
            continue
        for segment in table.segments:
            index, share = view.shape_in(segment.mask)
            if index < 0:
                continue
            seen = view.share_seen(job.shapes[index], index, segment.mask) if share >= PURE else 0.0
            features = segment_features(segment, table.camera_matrix, table.plane, job.methods)
            samples.append(_Sample(features, job.indices[index], seen))
    return samples
