import numpy as np
import pytest

from recognition.detector.detect import search
from recognition.detector.model import ClassModel
from recognition.detector.training.fit import TrainingConfig, train_whole
from recognition.detector.training.negatives import Negatives
from recognition.detector.training.samples import TrainingImage
from recognition.detector.training.train import train_class
from recognition.image.boxes import box_iou
from tests.recognition.drawings import photos, room

SMALL, LARGE, BESIDE = (40, 250, 60, 60), (270, 40, 170, 170), (60, 50, 120, 120)


@pytest.fixture(scope="module")
def wheel():
    trained = train_class(photos("wheel", 10, 0), others=photos("house", 6, 1))
    return ClassModel.from_arrays(trained.to_arrays())


def test_whole_pictures_of_new_members_are_accepted_and_others_are_not(wheel):
    assert wheel.score_whole(photos("wheel", 10, 2)).min() >= 0.5
    assert wheel.score_whole(photos("house", 10, 3) + [room(seed)[0] for seed in range(5)]).max() < 0.5
    assert (wheel.estimate.photos, wheel.estimate.error) == (10, pytest.approx(0, abs=0.05))


def test_every_instance_is_found_at_its_scale_with_its_mask(wheel):
    rgb, (small, large, _) = room(0, ("wheel", SMALL), ("wheel", LARGE), ("house", BESIDE))
    found = sorted(search(rgb, {"wheel": wheel}), key=lambda each: each.box[2])
    for each, box, mask in zip(found, (SMALL, LARGE), (small, large), strict=True):
        assert box_iou(each.box, box)[0, 0] > 0.7
        assert (each.mask & mask).sum() / (each.mask | mask).sum() > 0.8


def test_where_it_is_absent_nothing_is_reported(wheel):
    assert [found for seed in range(5) for found in search(room(seed, ("house", LARGE))[0], {"wheel": wheel})] == []


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (500, 3), (40, 40)])
def test_a_blank_picture_of_any_shape_holds_nothing(wheel, shape):
    assert search(np.zeros((*shape, 3), np.uint8), {"wheel": wheel}) == []


@pytest.mark.parametrize(("method", "blocks"), [("gabor", 4), ("intensity", 1)])
def test_the_papers_preset_keeps_to_its_features_and_threshold(method, blocks):
    shown, given, new, other = (
        [TrainingImage(rgb) for rgb in photos(kind, 20, seed)] for seed, kind in enumerate(["wheel", "house"] * 2)
    )
    classifier = train_whole(shown, Negatives(given), TrainingConfig(method, "paper"), np.random.default_rng(0))
    assert np.diff(classifier.svm.edges).tolist() == [140 * 120] * blocks
    assert (classifier.svm.threshold, len(classifier.svm.landmarks)) == (0, 40)
    assert np.mean((classifier([photo.whole for photo in new + other]) >= 0.5) == (np.arange(40) < 20)) > 0.85


def test_photos_with_nothing_in_common_get_a_poor_estimate():
    photos = [TrainingImage(room(seed)[0][:100, :100]) for seed in range(6)]
    assert train_whole(photos, Negatives(), TrainingConfig(), np.random.default_rng(0)).estimate.error > 0.1


@pytest.mark.parametrize(
    ("pictures", "options", "message"),
    [
        ([], {}, "at least one photo"),
        ([np.zeros((9, 9))], {}, "uint8 RGB"),
        (photos("wheel", 1, 0), {"method": "hog"}, "gabor, intensity"),
        (photos("wheel", 1, 0), {"method": "learned", "preset": "paper"}, "no learned features"),
    ],
)
def test_bad_training_input_says_what_is_wrong(pictures, options, message):
    with pytest.raises(ValueError, match=message):
        train_class(pictures, **options)
