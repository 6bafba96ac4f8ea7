import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recognition.image.foreground import object_mask, reference_mask
from tests.recognition.prints import overlap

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


def cover():
    """A picture between lines of print, on a ground that is not plain."""
    sheet = cv2.resize(np.uint8([[[230, 220, 170]], [[150, 190, 220]]]), (300, 400))
    cv2.circle(sheet, (150, 200), 70, (170, 30, 30), cv2.FILLED)
    for line, y in (("THE RED MOON", 50), ("and other tales", 90), ("by A. N. Author", 340), ("Second edition", 375)):
        cv2.putText(sheet, line, (25, y), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (60, 70, 80), 2)
    return sheet


@pytest.mark.parametrize("trim", [0, 8, 19])
@pytest.mark.parametrize("turns", [0, 1])
def test_a_scanned_cover_is_all_object_whatever_its_proportions(trim, turns):
    assert reference_mask(np.ascontiguousarray(np.rot90(cover()[:, trim:], turns))).all()


@pytest.mark.parametrize("trim", [0, 8, 19])
def test_a_level_photo_of_a_cover_keeps_its_background_out_whatever_its_proportions(trim):
    photo, truth = mottled(), np.zeros((240, 320), bool)
    photo[40:200, 100:220], truth[40:200, 100:220] = cv2.resize(cover(), (120, 160), interpolation=cv2.INTER_AREA), True
    assert overlap(reference_mask(photo[:, trim:]), truth[:, trim:]) > 0.9


@settings(max_examples=12)
@given(st.integers(1, 60), st.integers(1, 60), st.integers(1, 256))
def test_any_picture_gives_a_mask_that_is_not_empty(height, width, levels):
    picture = np.random.default_rng(0).integers(0, levels, (height, width, 3), np.uint8)
    for mask in (object_mask(picture), reference_mask(picture)):
        assert mask.shape == (height, width) and mask.any()
