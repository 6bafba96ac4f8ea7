"""Features of shapes on a table, taken through the same segmentation that the robot uses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from recognition.tabletop import find_table, segment
from recognition.tabletop.classifier import segment_features
from recognition.tabletop.training import LabelledSegments
from robot_stack.parallel import run_jobs
from robot_stack.teaching.synthetic.table_scenes import ViewConditions, table_views
from simulation.shape import Shape

TABLE_SIZE = 6  # shapes seen together: they hide each other, and share the cost of a frame
PURE = 0.85  # of a segment that one shape fills; less, and it is several objects in one
TILT_DEG = 1.5  # scanned things seldom stand quite straight


class Samples(NamedTuple):
    """One row for each segment.

    Attributes:
        features: (n, d) for each method.
        shapes: (n,) index of the shape that fills most of the segment.
        seen: (n,) the share of that shape which the segment shows; 0 if it holds other things too.
    """

    features: dict[str, np.ndarray]
    shapes: np.ndarray
    seen: np.ndarray

    def examples(self, method: str) -> LabelledSegments:
        return LabelledSegments(self.features[method], self.shapes, self.seen)


@dataclass(frozen=True)
class _Table:
    shapes: list[Shape]
    indices: list[int]
    views: int
    methods: Sequence[str]
    conditions: ViewConditions
    seed: int


def varied(shape: Shape, spreads: tuple[float, float, float], rng: np.random.Generator) -> Shape:
    """Another of the same kind, a little askew. `spreads` are the most that its size, height and thickness change."""
    size, height, depth = 1 + rng.uniform(-1, 1, 3) * spreads
    tilt = Rotation.from_rotvec(np.radians(TILT_DEG) * rng.uniform(-1, 1, 3)).as_matrix()
    return replace(shape, vertices=(shape.vertices * size * [depth, 1, height]) @ tilt.T, parts=())


def sample_segments(shapes: Sequence[Shape], views: int, methods: Sequence[str], conditions: ViewConditions) -> Samples:
    """Deal the shapes out to tables, and take `views` frames of each table."""
    order = np.random.default_rng(0).permutation(len(shapes))
    dealt = np.array_split(order, -(-len(shapes) // TABLE_SIZE))
    tables = [
        _Table([shapes[i] for i in indices], indices.tolist(), views, methods, conditions, seed)
        for seed, indices in enumerate(dealt)
    ]
    rows = [row for found in run_jobs(_sample_table, tables) for row in found]
    features = {method: np.array([row[0][method] for row in rows]) for method in methods}
    return Samples(features, np.array([row[1] for row in rows], int), np.array([row[2] for row in rows]))


def _sample_table(table: _Table) -> list[tuple[dict[str, np.ndarray], int, float]]:
    rows = []
    for view in table_views(table.shapes, table.views, np.random.default_rng(table.seed), table.conditions):
        plane = find_table(view.depth, view.camera_matrix)
        if plane is None:
            continue
        for found in segment(view.rgb, view.depth, view.camera_matrix, plane):
            index, share = view.shape_in(found.mask)
            if index >= 0:
                seen = view.share_seen(table.shapes[index], index, found.mask) if share >= PURE else 0.0
                rows.append(
                    (segment_features(found, view.camera_matrix, plane, table.methods), table.indices[index], seen)
                )
    return rows
