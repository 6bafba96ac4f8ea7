import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from recognition.categoriser.bayes import GaussianBayes
from recognition.categoriser.classifier import Categoriser, categorise, measure_all
from recognition.categoriser.measurements import measure
from recognition.categoriser.routing import route
from robot_stack.teaching.categoriser import generated_classes
from tests.recognition.prints import printed

DISC = cv2.circle(np.zeros((200, 200), np.uint8), (100, 100), 90, 1, cv2.FILLED) > 0


def spots(seed, dark, light):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(200, 200)), (0, 0), 2.5)
    return np.repeat(np.where(noise > 0, light, dark).astype(np.uint8)[..., None], 3, axis=2)


def plain(level):
    return np.full((200, 200, 3), level, np.uint8)


def patch_of_print(seed):
    picture = plain(200)
    picture[60:140] = printed(seed)[60:140]
    return picture


CLASSES = {
    1: [plain(level) for level in (60, 120, 200)],
    2: [patch_of_print(seed) for seed in range(3)],
    3: [spots(seed, 30, 220) for seed in range(3)],
    4: [spots(seed, 90, 160) for seed in range(3)],
}


@pytest.mark.parametrize("category", CLASSES)
def test_each_category_is_recognised(category):
    assert categorise(CLASSES[category], [DISC] * 3).category == category


def test_a_class_with_plain_and_textured_members_is_category_2():
    assert categorise([*CLASSES[1], *CLASSES[3]], [DISC] * 6).category == 2


def test_counts_do_not_depend_on_the_size_or_the_background():
    def count(background, scale):
        picture = cv2.resize(
            np.where(DISC[..., None], printed(1), background), None, fx=scale, fy=scale, interpolation=0
        )
        mask = cv2.resize(DISC.astype(np.uint8), None, fx=scale, fy=scale, interpolation=0) > 0
        return len(measure(picture, mask).keypoints)

    assert count(plain(255), 1) == count(spots(0, 0, 255), 1)
    assert count(plain(255), 5) == pytest.approx(count(plain(255), 1), rel=0.15)


def test_the_eight_cases_go_to_the_papers_methods():
    routes = {
        route(c, specific, textured) for c in range(1, 5) for specific in (False, True) for textured in (False, True)
    }
    assert dict(routes) == {2: "sift", 5: "sift", 7: "sift", 6: "intensity"} | dict.fromkeys((1, 3, 4, 8), "gabor")
    assert [route(category, False).case for category in (1, 2, 3, 4)] == [1, 4, 6, 8]
    assert [route(category, True).case for category in (1, 2, 3, 4)] == [1, 2, 5, 7]
    assert route(2, True, textured=False).case == 3


@given(st.integers(0, 1000), st.integers(1, 3))
def test_the_discriminant_is_the_log_ratio_of_the_densities(seed, size):
    rng = np.random.default_rng(seed)
    bayes = GaussianBayes.fit(rng.normal(0, 1, (30, size)), rng.normal(2, 3, (30, size)))
    x = rng.normal(0, 3, (5, size))
    no, yes = (
        multivariate_normal(*gaussian).logpdf(x) for gaussian in zip(bayes.means, bayes.covariances, strict=True)
    )
    np.testing.assert_allclose(bayes.discriminant(x), yes - no, atol=1e-8)


def test_the_wider_gaussian_does_not_win_again_on_the_far_side():
    bayes = GaussianBayes(np.array([[5.0], [20.0]]), np.array([[[0.1]], [[100.0]]]))
    assert bayes.discriminant(np.zeros((1, 1))) > 0
    assert bayes.probability(np.zeros((1, 1))) < 0.5


def test_a_refit_follows_its_labels_and_keeps_what_it_has_no_examples_for(tmp_path):
    wide, narrow = (measure_all(CLASSES[category], [DISC] * 3) for category in (3, 4))
    built_in = Categoriser.load()
    swapped = Categoriser.fit([(4, wide), (3, narrow)], built_in)
    assert swapped.textured is built_in.textured
    (tmp_path / "own.json").write_text(swapped.to_json())
    assert Categoriser.load(tmp_path / "own.json").categorise(wide).category == 4
    with pytest.raises(ValueError, match="Too few examples"):
        Categoriser.fit([(3, wide)], built_in)


@pytest.mark.parametrize("text", ["", "[]", '{"textured": {"means": [1]}}'])
def test_damaged_parameters_are_named(tmp_path, text):
    (tmp_path / "own.json").write_text(text)
    with pytest.raises(ValueError, match=r"own\.json does not hold"):
        Categoriser.load(tmp_path / "own.json")


def test_new_generated_classes_mostly_get_their_known_category():
    categoriser = Categoriser.load()
    assert sum(categoriser.categorise(seen).category == known for known, seen in generated_classes(2, 3_000_000)) >= 6
