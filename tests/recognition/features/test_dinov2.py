from pathlib import Path

import numpy as np
import pytest
from skimage import data as samples

from recognition.detector.detect import search
from recognition.detector.model import ClassModel
from recognition.detector.training.train import train_best
from recognition.features import dinov2
from recognition.image.boxes import box_iou
from tests.recognition.drawings import photos, room


@pytest.fixture(scope="module", autouse=True)
def _weights():
    try:
        dinov2.tokens(samples.coffee(), (14, 14))
    except dinov2.WeightsUnavailable as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def choice():
    return train_best(photos("wheel", 6, 0), others=photos("house", 6, 1))


@pytest.fixture(scope="module")
def wheel(choice):
    return ClassModel.from_arrays(choice.model.to_arrays())


def test_the_graph_gives_the_features_and_attention_of_the_published_network():
    published = np.load(Path(__file__).with_name("dinov2_reference.npz"))  # see make_dinov2_reference.py
    rows = published["tokens"].astype(float)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    attention = published["attention"][1:, 1:].astype(float)
    ours = dinov2.tokens(published["rgb"], published["rgb"].shape[1::-1])
    assert ours.class_token @ rows[0] > 0.97
    assert np.sum(ours.patches.reshape(-1, 384) * rows[1:], axis=1).mean() > 0.97
    assert np.corrcoef(ours.affinity.ravel(), np.minimum(attention, attention.T).ravel())[0, 1] > 0.97


def test_teaching_compares_both_kinds_of_feature_and_says_why(choice):
    assert choice.model.method == "learned"
    assert "with learned features and" in choice.reason


def test_whole_pictures_are_told_apart(wheel):
    assert wheel.score_whole(photos("wheel", 5, 2)).min() >= 0.5 > wheel.score_whole(photos("house", 5, 3)).max()


def test_two_that_touch_get_a_box_and_a_mask_each(wheel):
    boxes = [(180, 190, 120, 120), (300, 190, 120, 120)]
    rgb, masks = room(0, *(("wheel", box) for box in boxes), ("house", (40, 30, 120, 120)))
    found = sorted(search(rgb, {"wheel": wheel}), key=lambda each: each.box[0])
    for each, box, mask in zip(found, boxes, masks[:2], strict=True):
        assert box_iou(each.box, box)[0, 0] > 0.6
        assert (each.mask & mask).sum() / (each.mask | mask).sum() > 0.6


def test_where_it_is_absent_nothing_is_reported(wheel):
    blank = [np.zeros((*shape, 3), np.uint8) for shape in ((1, 1), (3, 500))]
    for rgb in (room(1, ("house", (200, 100, 150, 150)))[0], samples.coffee(), *blank):
        assert search(rgb, {"wheel": wheel}) == []


def test_all_classes_share_one_pass_over_the_scene(wheel, monkeypatch):
    sizes, run = [], dinov2.tokens
    monkeypatch.setattr(dinov2, "tokens", lambda rgb, size: sizes.append(size) or run(rgb, size))
    search(room(0, ("wheel", (200, 100, 150, 150)))[0], dict.fromkeys("abc", wheel))
    assert sum(max(size) > 300 for size in sizes) == 1
