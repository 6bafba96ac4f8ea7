import numpy as np

from recognition.sift.change_detection import NETWORKS, change_log_odds
from robot_stack.teaching import sift_changes
from robot_stack.teaching.sift_changes import LabelledPair, fit, labelled_pairs


def test_the_stored_ensemble_learns_a_rule_on_unscaled_features():
    rng = np.random.default_rng(0)
    features = rng.normal(50, 20, (201, 100, 8)).astype(np.float32)
    changed = features[..., 0] > 70
    pairs = [
        LabelledPair(True, cells[~truth], truth[~truth]) if number % 2 else LabelledPair(False, cells, truth)
        for number, (cells, truth) in enumerate(zip(features[1:], changed[1:], strict=True))
    ]
    assert np.mean((change_log_odds(fit(pairs), features[0]) > 0) == changed[0]) > 0.9


def test_the_shipped_networks_find_the_changes_in_a_new_range(monkeypatch):
    monkeypatch.setattr(sift_changes, "SCENES", 3)
    pairs = labelled_pairs(3_000_000)
    assert {(pair.is_same, bool(pair.changed.any())) for pair in pairs} == {(True, False), (False, True)}
    with np.load(NETWORKS) as networks:
        log_odds = change_log_odds(networks, np.concatenate([pair.features for pair in pairs]))
    changed = np.concatenate([pair.changed for pair in pairs])
    assert np.median(log_odds[changed]) > np.quantile(log_odds[~changed], 0.8)
