import numpy as np
import pytest

from recognition.finder import Finder
from recognition.recogniser import Recogniser
from robot_stack.teaching import recognisers
from robot_stack.teaching.synthetic.table_scenes import ViewConditions, arrange, table_views
from simulation.generators import generate
from simulation.generators.primitives import oval, turn
from simulation.shape import Shape

CLEAR = ViewConditions(gap=(0.08, 0.12), distance=(0.5, 0.6), elevation_deg=(55, 65), sizes=((320, 240),))


def hourglass(radius, height):
    solid = turn([(0, -height), (radius, -height), (radius / 4, -height / 2), (radius, 0), (0, 0)], oval(16))
    return Shape(solid.vertices, solid.faces, solid.uv, np.array([[[200, 60, 40]]], np.uint8))


def test_a_class_taught_from_meshes_is_found_among_other_things(monkeypatch):
    for name, size in (("MEMBERS", 18), ("NEGATIVES", 42), ("PORTRAITS", 9)):
        monkeypatch.setattr(recognisers, name, size)
    lesson = recognisers.teach_from_shapes([hourglass(0.04, 0.15), hourglass(0.05, 0.16), hourglass(0.04, 0.18)])
    finder = Finder({"hourglass": Recogniser.from_arrays(lesson.recogniser.to_arrays())})
    shapes = [hourglass(0.045, 0.165), *(generate(kind, 1_000_000) for kind in ("cup", "bottle", "box"))]
    (view,) = table_views(shapes, 1, np.random.default_rng(1), CLEAR)
    (found,) = finder.find(view.rgb, ["hourglass"], view.depth, view.camera_matrix)
    assert view.shape_in(found.mask)[0] == 0


def test_teaching_needs_a_mesh():
    with pytest.raises(ValueError, match="at least one mesh"):
        recognisers.teach_from_shapes([])


@pytest.mark.parametrize("seed", range(4))
def test_arranged_shapes_stand_on_the_table_and_keep_their_gap(seed):
    shapes = [generate(kind, seed) for kind in ("cup", "box", "odd", "bowl", "bottle")]
    poses = arrange(shapes, (0.03, 0.03), np.random.default_rng(seed))
    points = [shape.vertices @ pose[:3, :3].T + pose[:3, 3] for shape, pose in zip(shapes, poses, strict=True)]
    for index, own in enumerate(points):
        others = np.vstack(points[:index] + points[index + 1 :])
        assert own[:, 2].min() == pytest.approx(0)
        assert np.linalg.norm(own[:, None, :2] - others[:, :2], axis=2).min() >= 0.03
