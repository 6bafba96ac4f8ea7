from dataclasses import replace

import numpy as np

from recognition.tabletop import find_table, segment
from recognition.tabletop.classifier import METHODS, SegmentModel, probabilities, segment_features
from recognition.tabletop.training import LabelledSegments, lookalikes, train_segments
from robot_stack.library.builtin import KINDS
from robot_stack.library.library import Library
from robot_stack.teaching.synthetic.table_scenes import ViewConditions, table_views
from simulation.generators import generate

CLEAR = ViewConditions(gap=(0.08, 0.12), distance=(0.5, 0.7), elevation_deg=(55, 70), sizes=((320, 240),))


def cloud(centre, objects, rng, first=0):
    """Four whole views of each of some objects, near a point of feature space."""
    rows = centre + np.repeat(rng.normal(0, 0.3, (objects, 6)), 4, axis=0) + rng.normal(0, 0.1, (4 * objects, 6))
    return LabelledSegments(rows.astype(np.float32), first + np.repeat(np.arange(objects), 4), np.ones(4 * objects))


def joined(*examples):
    return LabelledSegments(*map(np.concatenate, zip(*examples, strict=True)))


def test_the_built_in_models_name_unseen_objects_and_refuse_odd_ones():
    models = {kind: Library.builtin().recogniser(kind).segments for kind in KINDS}
    kinds, rng, named = (*KINDS, "odd"), np.random.default_rng(0), []
    for seed in range(1_000_000, 1_000_006):
        for view in table_views([generate(kind, seed) for kind in kinds], 2, rng, CLEAR):
            plane = find_table(view.depth, view.camera_matrix)
            found = segment(view.rgb, view.depth, view.camera_matrix, plane)
            whole = [each for each in found if not each.cut and not each.hidden]
            for each, scores in zip(whole, probabilities(models, whole, view.camera_matrix, plane), strict=True):
                best = max(scores, key=scores.get)
                named.append((kinds[view.shape_in(each.mask)[0]], best if scores[best] >= 0.5 else "odd"))
    assert {truth for truth, _ in named} == set(kinds)
    assert all(name in (truth, "odd") for truth, name in named)
    assert np.mean([truth == name for truth, name in named]) > 0.9


def test_near_misses_of_unseen_seeds_seldom_get_a_name():
    models = {kind: Library.builtin().recogniser(kind).segments for kind in KINDS}
    best = []
    for first in range(1_000_000, 1_000_024, 6):
        decoys = [generate("odd", first + n, unusual=True) for n in range(6)]
        for view in table_views(decoys, 2, np.random.default_rng(first), CLEAR):
            plane = find_table(view.depth, view.camera_matrix)
            found = segment(view.rgb, view.depth, view.camera_matrix, plane)
            best += [max(scores.values()) for scores in probabilities(models, found, view.camera_matrix, plane)]
    assert len(best) > 30
    assert np.mean(np.array(best) >= 0.5) < 0.05


def test_features_are_finite_even_for_a_single_pixel():
    (view,) = table_views([generate("can", 0)], 1, np.random.default_rng(0), CLEAR)
    plane = find_table(view.depth, view.camera_matrix)
    (whole,) = segment(view.rgb, view.depth, view.camera_matrix, plane)
    speck = replace(whole, depth=np.full((1, 1), 0.5, np.float32), picture=whole.picture[:1, :1])
    for method in METHODS:
        usual, odd = (segment_features(each, view.camera_matrix, plane)[method] for each in (whole, speck))
        assert usual.shape == odd.shape
        assert np.isfinite(odd).all()


def test_a_stored_model_accepts_members_and_refuses_what_it_has_never_seen():
    rng = np.random.default_rng(0)
    machine, estimate = train_segments(cloud(0, 20, rng), joined(cloud(2, 20, rng), cloud(-2, 20, rng, first=20)))
    model = SegmentModel.from_arrays(SegmentModel("gabor", (machine,)).to_arrays())
    member, stranger, unheard_of = model.probability(np.array([[0] * 6, [2] * 6, [9, -9] * 3]))
    assert member > 0.9
    assert max(stranger, unheard_of) < 0.1
    assert estimate.error < 0.05


def test_a_kind_that_the_members_belong_to_is_no_negative():
    rng = np.random.default_rng(0)
    others = joined(cloud(0, 10, rng), cloud(3, 10, rng, first=10))
    assert lookalikes(cloud(0, 10, rng), others, np.repeat(["cup", "box"], 10), "odd").tolist() == list(range(10))
