import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from recognition.classifiers.calibration import fit_platt, logistic
from recognition.classifiers.kpca_svm import KernelModel, block_kernels, train


def rings(count, seed):
    """A blob within a ring, which no line separates."""
    rng = np.random.default_rng(seed)
    inner = np.arange(count) % 2 == 0
    directions = rng.normal(size=(count, 4))
    radii = np.where(inner, 1, 2.2) + rng.normal(0, 0.3, count)
    return directions / np.linalg.norm(directions, axis=1, keepdims=True) * radii[:, None], inner


ROWS, LABELS = rings(160, 0)
NEW_ROWS, NEW_LABELS = rings(400, 1)


def linear_svm(projections):
    train_rows, new_rows = (np.hstack([each.transform(rows) for each in projections]) for rows in (ROWS, NEW_ROWS))
    return SVC(kernel="linear", C=10, class_weight="balanced").fit(train_rows, LABELS).decision_function(new_rows)


def test_the_folded_model_is_scikit_learns_kpca_followed_by_its_svm():
    model = train(ROWS, LABELS, components=12).model
    expected = linear_svm([KernelPCA(12, kernel="rbf", gamma=float(model.gammas[0])).fit(ROWS)])
    np.testing.assert_allclose(model.margin(NEW_ROWS), expected, atol=0.02)


def test_the_papers_form_projects_on_a_subspace_of_each_side():
    model = train(ROWS, LABELS, components=8, per_side=True).model
    sides = [KernelPCA(8, kernel="rbf", gamma=float(model.gammas[0])).fit(ROWS[side]) for side in (LABELS, ~LABELS)]
    np.testing.assert_allclose(model.margin(NEW_ROWS), linear_svm(sides), atol=0.02)


def test_keeping_every_component_is_the_same_as_projecting_on_them_all():
    shortcut, projected = (train(ROWS, LABELS, components=count).model for count in (None, len(ROWS)))
    np.testing.assert_allclose(shortcut.margin(NEW_ROWS), projected.margin(NEW_ROWS), atol=0.02)
    assert np.mean((shortcut.probability(NEW_ROWS) >= 0.5) == NEW_LABELS) > 0.93


@given(st.integers(0, 1000), st.integers(1, 5), st.floats(0.01, 3))
def test_each_block_has_its_own_rbf_kernel(seed, cut, gamma):
    a, b = np.random.default_rng(seed).normal(size=(2, 7, 6)).astype(np.float32)
    kernels = block_kernels(a, b, np.array([0, cut, 6]), np.float32([gamma, 1]))
    expected = [rbf_kernel(a[:, :cut], b[:, :cut], gamma), rbf_kernel(a[:, cut:], b[:, cut:], 1)]
    np.testing.assert_allclose(kernels, expected, atol=1e-4)


def test_the_units_of_a_block_do_not_matter():
    units = np.array([1, 1, 1000, 1000])
    plain, scaled = (train(ROWS * factor, LABELS, blocks=[2, 2]).model for factor in (1, units))
    np.testing.assert_allclose(plain.margin(NEW_ROWS), scaled.margin(NEW_ROWS * units), atol=0.02)


def test_copies_in_one_group_cannot_flatter_the_estimate():
    noise = np.random.default_rng(0).normal(size=(80, 30)).repeat(2, axis=0)
    groups = np.arange(160) // 2
    labels = groups % 2 == 0
    grouped, leaky = (np.mean((train(noise, labels, each).held_out > 0) == labels) for each in (groups, None))
    assert grouped < 0.65 < 0.95 < leaky


def test_a_reduced_and_stored_model_decides_alike():
    full, reduced = (train(ROWS, LABELS, max_landmarks=count).model for count in (None, 20))
    stored = KernelModel.from_arrays(reduced.to_arrays())
    assert len(stored.landmarks) == 20 < len(full.landmarks)
    assert np.mean((stored.margin(NEW_ROWS) > 0) == (full.margin(NEW_ROWS) > 0)) > 0.96


def test_calibration_recovers_the_true_odds_however_rare_the_positives():
    rng = np.random.default_rng(0)
    positive = np.arange(20_000) < 2000
    slope, threshold = fit_platt(rng.normal(np.where(positive, 1.5, -0.5), 1), positive)
    assert (slope, threshold) == pytest.approx((2, 0.5), abs=0.1)  # two unit Gaussians, 2 apart


@given(st.floats(-1e6, 1e6))
def test_odds_and_their_inverse_give_probabilities_that_add_to_one(log_odds):
    assert logistic(log_odds) + logistic(-log_odds) == pytest.approx(1)


@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [(ROWS, LABELS[1:], "n labels"), (ROWS, np.ones(160), "two negative"), (ROWS * np.nan, LABELS, "not finite")],
)
def test_unusable_examples_are_refused(rows, labels, message):
    with pytest.raises(ValueError, match=message):
        train(rows, labels)
