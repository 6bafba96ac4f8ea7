from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from recognition.features.shape import SHAPE_LENGTH, shape_descriptor
from recognition.tabletop import Tabletop, find_table, segment
from recognition.tabletop.classifier import METHODS, SegmentModel, classify_segments, segment_features
from recognition.tabletop.training import LabelledSegments, false_negatives, train_segments
from robot_stack.library.builtin import KINDS
from robot_stack.library.library import ObjectLibrary
from robot_stack.teaching.synthetic.table_scenes import ViewConditions, table_views
from simulation.generators import generate

CLEAR = ViewConditions(gap=(0.08, 0.12), distance=(0.5, 0.7), elevation_deg=(55, 70), sizes=((320, 240),))


def cloud(centre, objects, rng, first=0):
    """Four whole views of each of some objects, near a point of feature space."""
    rows = centre + np.repeat(rng.normal(0, 0.3, (objects, 6)), 4, axis=0) + rng.normal(0, 0.1, (4 * objects, 6))
    return LabelledSegments(rows.astype(np.float32), first + np.repeat(np.arange(objects), 4), np.ones(4 * objects))


def joined(*examples):
    return LabelledSegments(*map(np.concatenate, zip(*examples, strict=True)))


@cache
def built_in_models():
    return {kind: ObjectLibrary.builtin().recogniser(kind).segments for kind in KINDS}


def best_names(view):
    """Each segment, with its likeliest built-in name and that name's score."""
    table = Tabletop.from_frame(view.rgb, view.depth, view.camera_matrix)
    scores = classify_segments(built_in_models(), table)
    for index, each in enumerate(table.segments):
        score, name = max((scores[name][index], name) for name in KINDS)
        yield each, name, score


def test_with_black_colour_frames_objects_are_still_named_and_by_shape():
    named = []
    for view in table_views([generate(kind, 1_000_000) for kind in KINDS], 3, np.random.default_rng(0), CLEAR):
        named += [score for _, _, score in best_names(view._replace(rgb=0 * view.rgb))]
    assert sum(score.probability >= 0.5 for score in named) >= 8
    assert {score.method for score in named} == {"shape"}


@pytest.mark.parametrize(
    ("others", "method"), [([(1, 0)], "shape"), ([(0, 1)], "gabor"), ([(1, 0), (0, 1), (1, 1)], "shape+gabor")]
)
def test_a_score_is_named_for_the_cues_that_set_its_class_apart(others, method):
    """Each other class differs from the members in (shape, appearance)."""
    rng = np.random.default_rng(0)

    def samples(shape, appearance):
        rows = np.zeros((40, SHAPE_LENGTH + 3), np.float32)
        rows[:, :3] = rng.normal(2 * shape, 0.2, (40, 3))
        rows[:, -3:] = rng.normal(2 * appearance, 0.2, (40, 3))
        return LabelledSegments(rows, np.arange(40), np.ones(40))

    classifier, _ = train_segments(samples(0, 0), joined(*(samples(*other) for other in others)))
    model, member = SegmentModel("gabor", (classifier,)), np.zeros((1, SHAPE_LENGTH + 3), np.float32)
    (score,) = model.scores(member, blank=np.array([False]))
    assert (score.probability > 0.5, score.method) == (True, method)
    assert model.scores(member, blank=np.array([True]))[0].method == "shape"


def test_the_built_in_models_name_unseen_objects_and_refuse_odd_ones():
    kinds, rng, named = (*KINDS, "odd"), np.random.default_rng(0), []
    for seed in range(1_000_000, 1_000_006):
        for view in table_views([generate(kind, seed) for kind in kinds], 2, rng, CLEAR):
            for each, name, score in best_names(view):
                if not each.cut and not each.hidden:
                    named.append((kinds[view.shape_in(each.mask)[0]], name if score.probability >= 0.5 else "odd"))
    assert {truth for truth, _ in named} == set(kinds)
    assert all(name in (truth, "odd") for truth, name in named)
    assert np.mean([truth == name for truth, name in named]) > 0.9


def test_near_misses_of_unseen_seeds_seldom_get_a_name():
    best = []
    for first in range(1_000_000, 1_000_024, 6):
        decoys = [generate("odd", first + n, unusual=True) for n in range(6)]
        for view in table_views(decoys, 2, np.random.default_rng(first), CLEAR):
            best += [score.probability for _, _, score in best_names(view)]
    assert len(best) > 30
    assert np.mean(np.array(best) >= 0.5) < 0.05


def test_features_are_finite_even_for_a_single_pixel():
    (view,) = table_views([generate("can", 0)], 1, np.random.default_rng(0), CLEAR)
    plane = find_table(view.depth, view.camera_matrix)
    (whole,) = segment(view.rgb, view.depth, view.camera_matrix, plane)
    speck = replace(whole, depth=np.full((1, 1), 0.5, np.float32), picture=whole.picture[:1, :1])
    assert shape_descriptor(whole, view.camera_matrix, plane).shape == (SHAPE_LENGTH,)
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
    assert false_negatives(cloud(0, 10, rng), others, np.repeat(["cup", "box"], 10), "odd").tolist() == list(range(10))
