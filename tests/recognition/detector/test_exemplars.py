import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recognition.detector.detect import judge_whole, search
from recognition.detector.model import ClassModel
from recognition.detector.training.train import train_best
from recognition.features.silhouette import measure_body

CREAM = (235, 225, 200)


def mug(height=110, foot=40, handle=1, colour=CREAM, band=None, tilt_deg=0, scale=1.0):
    """A side view on blue, and the mask with the handle's gap filled. Its rim is 90 px wide."""
    rgb, mask = np.full((240, 240, 3), (40, 60, 130), np.uint8), np.zeros((240, 240), np.uint8)
    top, bottom = 120 - height // 2, 120 + height // 2
    if handle:
        cv2.ellipse(rgb, (120 + 45 * handle, 118), (30, 36), 0, 0, 360, colour, 8)
        cv2.ellipse(mask, (120 + 45 * handle, 118), (34, 40), 0, 0, 360, 1, cv2.FILLED)
    body = np.int32([(75, top), (165, top), (120 + foot, bottom), (120 - foot, bottom)])
    cv2.fillConvexPoly(rgb, body, colour)
    cv2.fillConvexPoly(mask, body, 1)
    if band:
        rgb[top + 10 : top + 50, 79:162] = band
    turn = cv2.getRotationMatrix2D((120, 120), tilt_deg, scale)
    rgb, mask = (cv2.warpAffine(image, turn, (240, 240), borderMode=cv2.BORDER_REPLICATE) for image in (rgb, mask))
    return rgb, mask > 0


PHOTOS = [mug(handle=1)[0], mug(handle=0, scale=1.2)[0], mug(height=130, handle=-1, scale=0.7)[0]]


@pytest.fixture(scope="module")
def mine():
    return {"mine": ClassModel.from_arrays(train_best(PHOTOS, features="classical", specific=True).model.to_arrays())}


@settings(max_examples=15)
@given(st.sampled_from([-1, 0, 1]), st.floats(-10, 10), st.floats(0.7, 1.2))
def test_the_profile_is_the_bodys_wherever_the_handle_is(handle, tilt_deg, scale):
    profile = measure_body(*mug(handle=handle, tilt_deg=tilt_deg, scale=scale)).profile
    np.testing.assert_allclose(profile[2:-2], np.linspace(90, 80, 32)[2:-2] / 110, atol=0.04)


@settings(max_examples=25)
@given(st.integers(1, 40), st.integers(1, 40), st.floats(0, 1))
def test_any_mask_has_a_finite_body(height, width, density):
    rng = np.random.default_rng(0)
    mask = rng.random((height, width)) < density
    mask[0, 0] = True
    body = measure_body(rng.integers(256, size=(height, width, 3), dtype=np.uint8), mask)
    assert body.profile.min() > 0 and np.isfinite(body.colours).all()


def test_it_is_found_in_its_own_photos_and_between_them(mine):
    for rgb in (*PHOTOS, mug(height=120, handle=-1, scale=0.9)[0]):
        assert len(search(rgb, mine)) == 1
        assert judge_whole(rgb, mine)["mine"] >= 0.5


@pytest.mark.parametrize(
    "other",
    [{"height": 96}, {"height": 150}, {"foot": 28}, {"colour": (200, 235, 150)}, {"band": (200, 90, 40)}],
    ids=["lower", "taller", "more tapered", "another colour", "banded"],
)
def test_another_of_its_kind_is_refused(mine, other):
    rgb, _ = mug(**other)
    assert search(rgb, mine) == []
    assert mine["mine"].score_boxes(rgb, [(75, 60, 125, 120)])[0] < 0.5


def test_the_estimate_counts_a_view_unlike_the_others_as_a_miss(mine):
    assert mine["mine"].estimate.miss_rate == pytest.approx(1 / 3)
