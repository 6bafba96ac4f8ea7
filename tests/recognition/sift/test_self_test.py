from collections import defaultdict

import numpy as np

from recognition.sift import self_test
from recognition.sift.model import SiftModel
from robot_stack.library.summary import summary_facts
from tests.recognition.prints import printed


def estimate(pictures):
    masks = [np.ones(picture.shape[:2], bool) for picture in pictures]
    model = SiftModel.learn(pictures, masks, tilted=False)
    return self_test.estimate(model, pictures, masks, (), np.random.default_rng(0))


def test_one_photo_gives_no_estimate_and_the_summary_says_what_would():
    assert estimate([printed(1)]) is None
    facts = summary_facts(defaultdict(str, method="sift", estimate=None))
    assert facts["Estimate"].startswith("unknown: that takes 8 photos")


def test_held_out_pictures_are_found_only_if_others_show_the_same_side():
    assert 0 < estimate([printed(1)] * 8).miss_rate < 0.2
    assert estimate([printed(side) for side in range(8)]).miss_rate > 0.8
