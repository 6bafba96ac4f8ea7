import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from servoing.histograms import soft_bins
from servoing.interaction import damped_twist, image_interaction, pixel_flow, point_interaction
from servoing.paper.glyphs import soft_glyph
from servoing.pog import BINS, glyph_image, glyph_picture, pog, segmented
from servoing.poses import moved, pose_of


@pytest.mark.parametrize("orientation", range(BINS))
def test_a_cell_keeps_the_bin_of_its_edge_and_draws_a_stroke_along_it(orientation):
    y, x = np.indices((48, 48)) - 23.5
    across = x * np.cos(orientation * np.pi / BINS) + y * np.sin(orientation * np.pi / BINS)
    features = pog(np.clip(across / 3, 0, 1).astype(np.float32))
    assert features.bins[1, 1] == orientation
    stroke = glyph_image(features)[16:32, 16:32]
    assert stroke.max() > 0.7
    assert np.abs(across[16:32, 16:32][stroke > 0]).max() < 1.3


def test_a_blank_image_of_any_size_has_no_strokes():
    picture = glyph_picture(np.full((37, 50, 3), 90, np.uint8), np.ones((37, 50), bool))
    assert picture.shape == (37, 50)
    assert not picture.any()


@given(arrays(np.float32, 7, elements=st.floats(-1, 1, width=32)))
def test_soft_bins_keep_each_values_weight_and_place(values):
    shares = soft_bins(values, -1, 1, 5)
    np.testing.assert_allclose(shares.sum(axis=0), 1, atol=1e-5)
    np.testing.assert_allclose(np.linspace(-1, 1, 5) @ shares, values, atol=1e-3)


@given(st.floats(-0.2, 0.2), st.floats(-0.2, 0.2), st.floats(0.2, 2))
def test_a_points_interaction_matches_finite_differences(x, y, z):
    def projected(twist):
        point = moved(pose_of(np.eye(3), [x, y, z]), twist, 1e-6)[:3, 3]
        return point[:2] / point[2]

    numeric = np.transpose([(projected(twist) - projected(-twist)) / 2e-6 for twist in np.eye(6)])
    np.testing.assert_allclose(point_interaction(np.array(x / z), np.array(y / z), z), numeric, atol=1e-5)


def agreement(predicted, measured):
    """Cosine and ratio of lengths."""
    lengths = np.linalg.norm(predicted), np.linalg.norm(measured)
    return predicted @ measured.ravel() / np.prod(lengths), lengths[0] / lengths[1]


@pytest.mark.parametrize("axis", range(6))
def test_the_interaction_matrix_predicts_a_warped_glyph(axis, model, flight):
    view, depth, twist = flight.view(model.goal), 0.3, np.eye(6)[axis]
    glyph = cv2.GaussianBlur(glyph_image(pog(segmented(view.rgb, view.mask))), (0, 0), 6)

    def warped(dt):
        plane = moved(pose_of(np.eye(3), [0, 0, depth]), twist, dt)[:3, [0, 1, 3]] / [1, 1, depth]
        return cv2.warpPerspective(glyph, view.camera_matrix @ plane @ np.linalg.inv(view.camera_matrix), (320, 240))

    dt = 0.002 if axis < 2 else 0.005
    predicted = image_interaction(glyph, pixel_flow(glyph.shape, view.camera_matrix, depth)) @ twist
    assert agreement(predicted, (warped(dt) - warped(-dt)) / (2 * dt)) == pytest.approx((1, 1), abs=0.05)


@pytest.mark.parametrize("kind", [0, 1], ids=["plans", "image"])
@pytest.mark.parametrize(("axis", "dt"), list(enumerate([0.005, 0.005, 0.01, 0.017, 0.017, 0.1])))
def test_the_interaction_matrix_predicts_rendered_motion(kind, axis, dt, model, flight):
    canvas, twist = model.paper[0][kind].canvas, np.eye(6)[axis]
    before, now, after = (soft_glyph(canvas.pog(flight.view(moved(model.goal, twist, t)))) for t in (-dt, 0, dt))
    cosine, ratio = agreement(image_interaction(now, canvas.flow) @ twist, (after - before) / (2 * dt))
    assert cosine > 0.7
    assert 0.5 < ratio < 1.5


def test_without_damping_the_twist_is_least_squares():
    rng = np.random.default_rng(0)
    interaction, error = rng.normal(size=(40, 6)), rng.normal(size=40)
    np.testing.assert_allclose(damped_twist(interaction, error, 0), -np.linalg.lstsq(interaction, error)[0], atol=1e-8)
    assert (
        np.linalg.norm(damped_twist(interaction, error, 100)) < np.linalg.norm(damped_twist(interaction, error, 0)) / 10
    )
