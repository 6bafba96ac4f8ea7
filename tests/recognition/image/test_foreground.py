import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recognition.image.foreground import object_mask, reference_mask
from tests.recognition.prints import overlap, printed

DISC = cv2.circle(np.zeros((240, 320), np.uint8), (170, 115), 70, 1, cv2.FILLED) > 0


def disc_on(background):
    return np.where(DISC[..., None], np.uint8([200, 40, 30]), background)


def mottled():
    coarse = np.random.default_rng(0).integers(60, 160, (24, 32, 3), np.uint8) // np.uint8([2, 1, 1])
    return cv2.resize(coarse, (320, 240))


@pytest.mark.parametrize("find", [object_mask, reference_mask])
@pytest.mark.parametrize("background", [np.uint8(255), mottled()], ids=["plain", "mottled"])
def test_the_object_is_cut_from_its_surroundings(find, background):
    assert overlap(find(disc_on(background)), DISC) > 0.9


def test_a_black_frame_is_not_taken_for_the_backdrop():
    framed = np.pad(disc_on(mottled()), ((10, 10), (10, 10), (0, 0)))
    assert overlap(object_mask(framed)[10:-10, 10:-10], DISC) > 0.9


def test_a_cropped_cover_is_all_object():
    assert reference_mask(np.hstack([mottled()[:200, :83], printed(1)])).all()


@settings(max_examples=12)
@given(st.integers(1, 60), st.integers(1, 60), st.integers(1, 256))
def test_any_picture_gives_a_mask_that_is_not_empty(height, width, levels):
    picture = np.random.default_rng(0).integers(0, levels, (height, width, 3), np.uint8)
    for mask in (object_mask(picture), reference_mask(picture)):
        assert mask.shape == (height, width) and mask.any()
