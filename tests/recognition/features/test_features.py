import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage.filters import gabor

from recognition.features.crop import FEATURES, LEARNED, Crop, feature_rows
from recognition.features.gabor import gabor_energy, gabor_maps
from recognition.features.intensity import normalised_intensity
from recognition.image.boxes import box_iou, non_maximum_suppression, pad_box
from tests.recognition.drawings import photos

CLASSICAL = [name for name in FEATURES if name not in LEARNED]
BOXES = st.tuples(st.integers(0, 30), st.integers(0, 30), st.integers(1, 30), st.integers(1, 30))


def grating(angle_deg, wavelength):
    y, x = np.mgrid[:120, :140]
    along = x * np.cos(np.radians(angle_deg)) + y * np.sin(np.radians(angle_deg))
    return np.uint8(128 + 100 * np.cos(2 * np.pi * along / wavelength))


def in_colour(grey):
    return np.dstack([grey] * 3)


@pytest.mark.parametrize("wavelength", [4.0, 7.0])
def test_gabor_energy_is_that_of_scikit_images_filter(wavelength):
    grey = np.random.default_rng(0).normal(size=(40, 50))
    expected = [np.hypot(*gabor(grey, 1 / wavelength, turn * np.pi / 4, n_stds=5)) for turn in range(4)]
    np.testing.assert_allclose(gabor_energy(grey, wavelength, 4), expected, atol=0.03 * np.max(expected))


@pytest.mark.parametrize("wavelength", [5, 14])
@pytest.mark.parametrize("turn", range(4))
def test_each_map_shows_its_own_orientation_at_any_scale(turn, wavelength):
    left, right = grating(45 * turn, wavelength), grating(45 * turn + 90, wavelength)
    maps = gabor_maps(in_colour(np.hstack([left[:, :70], right[:, 70:]])))
    assert maps.shape == (4, 120, 140)
    assert maps[turn, 30:90, 20:50].mean() > 5 * maps[turn, 30:90, 90:120].mean()


@given(st.floats(0.3, 1), st.integers(0, 25))
def test_intensity_does_not_depend_on_the_light(gain, offset):
    picture = in_colour(grating(30, 20))
    dimmed = normalised_intensity(np.uint8(picture * gain + offset))
    assert dimmed.shape == (120, 140)
    np.testing.assert_allclose(dimmed, normalised_intensity(picture), atol=0.05)


@settings(max_examples=12)
@given(st.integers(1, 300), st.integers(1, 300), st.sampled_from([1, 256]))
def test_any_picture_gives_finite_features_of_one_length(height, width, levels):
    picture = np.random.default_rng(0).integers(levels, size=(height, width, 3), dtype=np.uint8)
    rows = feature_rows([Crop(picture), Crop(in_colour(grating(0, 9)))], CLASSICAL)
    assert np.isfinite(rows).all()


@pytest.mark.parametrize("name", ["gabor", "texture", "outline", "shading", "parts"])
def test_members_of_a_class_lie_nearest_to_each_other(name):
    rows = feature_rows([Crop(rgb) for rgb in photos("wheel", 5, 0) + photos("house", 5, 1)], [name])
    distances = np.linalg.norm(rows[:, None] - rows, axis=2) + np.diag([np.inf] * 10)
    np.testing.assert_array_equal(distances.argmin(axis=1) < 5, np.arange(10) < 5)


@given(BOXES, BOXES)
def test_overlap_is_that_of_the_boxes_pixels(a, b):
    masks = np.zeros((2, 60, 60), bool)
    for mask, (x, y, width, height) in zip(masks, (a, b), strict=True):
        mask[y : y + height, x : x + width] = True
    assert box_iou(a, b)[0, 0] == pytest.approx(masks.all(axis=0).sum() / masks.any(axis=0).sum())


@given(BOXES, st.floats(-0.4, 2))
def test_a_grown_box_stays_in_the_picture_and_is_never_empty(box, margin):
    x, y, width, height = pad_box(box, margin, (20, 25))
    assert 0 <= x < x + width <= 25
    assert 0 <= y < y + height <= 20


def test_of_overlapping_boxes_the_strongest_is_kept():
    assert non_maximum_suppression([(0, 0, 10, 10), (1, 0, 10, 10), (30, 0, 10, 10)], [0.5, 0.9, -3], 0.5) == [1, 2]


def test_the_spectrum_tells_stripes_apart_by_their_pitch_and_not_by_their_place():
    def stripes(pitch, shift):
        row = 127 + 100 * np.sin(2 * np.pi * (np.arange(128) + shift) / pitch)
        return Crop(np.broadcast_to(row[None, :, None], (128, 128, 3)).astype(np.uint8)).blocks(["spectrum"])[0]

    assert stripes(8, 0) @ stripes(8, 3) > 0.95
    assert stripes(8, 0) @ stripes(4, 0) < 0.6
