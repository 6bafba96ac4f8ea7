from math import log

import numpy as np
import pytest

from recognition.classifiers.calibration import logistic
from recognition.sift.model import SiftModel
from recognition.sift.search import SiftSearch
from recognition.sift.verification import Agreement
from robot_stack.teaching.sift_weights import WRONG_COST, LabelledHypothesis, fit, label_hypotheses
from robot_stack.teaching.synthetic.book_covers import cover
from robot_stack.teaching.synthetic.snapshots import lay_out, photograph


def test_the_fit_recovers_known_weights_and_leans_against_a_wrong_object():
    rng = np.random.default_rng(0)
    values = rng.uniform(0.05, 1, (20_000, 6))
    true = rng.random(len(values)) < logistic(6 * values[:, 1] + 2 * np.log(values[:, 0]) - 1)
    weights = fit(
        LabelledHypothesis(support, Agreement(pattern, 0.3, 0.9, 0, *rest, growth), label)
        for (support, pattern, *rest, growth), label in zip(values, true, strict=True)
    )
    expected = dict.fromkeys(weights, 0) | {"support": 2, "pattern": 6, "bias": -1 - log(WRONG_COST)}
    assert weights == pytest.approx(expected, abs=0.3)


def test_a_hypothesis_is_labelled_by_what_lies_under_it():
    rng = np.random.default_rng(3_000_000)
    sheet = cover(3_000_000, rng)
    rgb, ids = lay_out([sheet], rng)
    search = SiftSearch({"0": SiftModel.learn([sheet], [np.ones(sheet.shape[:2], bool)])})
    best = max(search.hypotheses(photograph(rgb, rng), ["0"]), key=lambda each: each.match_score)
    assert best.match_score > 0.9
    assert [each.true for each in label_hypotheses([best, best], ids)] == [True]
    assert [each.true for each in label_hypotheses([best], np.where(ids == 0, 1, ids))] == [False]
