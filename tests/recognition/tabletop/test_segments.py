from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from recognition.tabletop import find_table, segment
from recognition.tabletop.occupancy import fit_rim
from simulation.camera import look_at, pinhole
from simulation.furniture import tray
from simulation.generators import generate
from simulation.generators.primitives import oval, turn
from simulation.sensor import Noise
from simulation.studio import Studio, Table

CUP, CAN, BOWL, BOTTLE = (generate(kind, 1_000_001) for kind in ("cup", "can", "bowl", "bottle"))
WIDE_TABLE = Table()


def shot(placed, eye, target=(0, 0, 0.04), size=(320, 240), noise=0.0015, table=WIDE_TABLE):
    """The true view, the camera's pose, and what the segmentation makes of a noisy copy."""
    poses = np.tile(np.eye(4), (len(placed), 1, 1))
    for pose, (shape, x, y) in zip(poses, placed, strict=True):
        pose[:3, 3] = x, y, -shape.bounds[0, 2]
    camera_from_world = look_at(eye, target)
    with Studio(table) as studio:
        studio.show([shape for shape, _, _ in placed], poses)
        view = studio.render(camera_from_world, pinhole(*size), size)
    rgb, depth = Noise(depth=noise).apply(view.rgb, view.depth, np.random.default_rng(0))
    plane = find_table(depth, pinhole(*size))
    return view, camera_from_world, plane, segment(rgb, depth, pinhole(*size), plane)


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


def segment_of(segments, view, index):
    return max(segments, key=lambda found: overlap(found.mask, view.ids == index))


@settings(max_examples=15)
@given(
    st.sampled_from(["cup", "bowl", "can", "bottle", "box"]),
    st.integers(1_000_000, 2_000_000),
    st.floats(35, 90),
    st.floats(0, 6.3),
    st.sampled_from([(320, 240), (424, 240), (640, 480)]),
)
@example("cup", 2_000_000, 79, 1, (320, 240))  # its rim is too thin to enclose its floor
def test_a_lone_object_is_one_accurate_segment_from_any_side(kind, seed, elevation_deg, azimuth, size):
    shape, elevation = generate(kind, seed), np.radians(elevation_deg)
    middle = np.array([0, 0, shape.height / 2])
    toward = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
    view, camera_from_world, plane, segments = shot([(shape, 0, 0)], middle + 0.5 * toward, middle, size, noise=0.003)
    assert plane.normal @ camera_from_world[:3, 2] > np.cos(np.radians(0.5))
    (found,) = segments
    assert overlap(found.mask, view.mask) > 0.9
    assert found.height == pytest.approx(shape.height, abs=0.008)
    assert not found.cut
    assert not found.hidden


def test_the_position_is_the_middle_of_the_rim_whatever_the_handle_does():
    _, camera_from_world, _, (found,) = shot([(CUP, 0.05, 0)], (0.3, 0.1, 0.4))
    assert found.position == pytest.approx((camera_from_world @ [0.05, 0, CUP.height, 1])[:3], abs=0.005)


def test_the_table_seen_through_a_handle_is_not_the_cup():
    view, _, _, (found,) = shot([(CUP, 0, 0)], (0.3, 0, 0.25), size=(640, 480))
    assert (found.mask & ~view.mask).sum() < 0.01 * view.mask.sum()


def test_an_object_behind_another_is_apart_from_it_and_hidden():
    view, _, _, segments = shot([(BOTTLE, 0.06, 0), (BOWL, -0.1, 0.06)], (0.55, 0, 0.5))
    front, back = (segment_of(segments, view, index) for index in (0, 1))
    assert overlap(front.mask, view.ids == 0) > 0.95
    assert overlap(back.mask, view.ids == 1) > 0.85
    assert (front.hidden, back.hidden) == (False, True)


def test_two_cups_that_touch_are_two():
    radius = CUP.bounds[1, 0]
    view, _, _, segments = shot([(CUP, radius, 0), (CUP, -radius, 0)], (0.1, -0.3, 0.45))
    assert len(segments) == 2
    assert min(overlap(segment_of(segments, view, i).mask, view.ids == i) for i in (0, 1)) > 0.85


def test_a_thin_cup_seen_from_afar_is_not_cut_in_two():
    rim = turn([(0, 0), (0.04, 0), (0.04, 0.09), (0.0395, 0.09), (0.0395, 0.003), (0, 0.003)], oval(24))
    thin = replace(CUP, vertices=rim.moved((0, 0, -0.09)).vertices, faces=rim.faces, uv=rim.uv)
    for reach in np.linspace(0.3, 0.5, 5):
        view, _, _, (found,) = shot([(thin, 0, 0)], (reach, 0, 0.55))
        assert overlap(found.mask, view.mask) > 0.85


@given(st.floats(0.025, 0.1), st.floats(1.4, 2), st.integers(0, 1000))
def test_a_round_top_is_measured_despite_a_handle_and_an_oval_one_is_refused(radius, stretch, seed):
    rng = np.random.default_rng(seed)
    ring = radius * np.exp(1j * np.linspace(0, 2 * np.pi, 200)) + rng.normal(0, 0.0005, 200)
    handled = np.r_[ring, np.linspace(radius, radius + 0.025, 15)] + 0.3
    assert fit_rim(handled.real, handled.imag, np.full(215, 0.1)) == pytest.approx((0.3, 0, radius), abs=0.002)
    assert fit_rim(stretch * ring.real, ring.imag, np.full(200, 0.1)) is None


def test_an_object_at_the_border_is_cut():
    *_, (found,) = shot([(CAN, 0, 0.33)], (0.3, 0, 0.42))
    assert found.cut


def test_a_tray_is_no_object_but_what_stands_on_it_is():
    view, _, _, (found,) = shot([(tray((0.3, 0.3), 0.003), 0, 0), (CAN, 0, 0)], (0.3, 0.1, 0.5), noise=0.003)
    assert overlap(found.mask, view.ids == 1) > 0.85


def test_a_small_table_wins_over_the_floor_that_fills_the_view():
    small = Table(low=(-0.15, -0.18), high=(0.15, 0.18))
    view, _, plane, (found,) = shot([(CAN, 0, 0)], (0.3, 0, 0.55), table=small)
    assert (view.depth > 1).mean() > 0.6
    assert plane.offset == pytest.approx(0.55, abs=0.003)
    assert overlap(found.mask, view.mask) > 0.9


@pytest.mark.parametrize("unknown", [0, np.nan, np.inf, -1])
def test_missing_depth_is_no_table_and_no_object(unknown):
    depth = np.full((60, 80), unknown, np.float32)
    assert find_table(depth, pinhole(80, 60)) is None
    depth[:, :50] = 0.5
    plane = find_table(depth, pinhole(80, 60))
    assert plane.offset == pytest.approx(0.5)
    assert segment(np.zeros((60, 80, 3), np.uint8), depth, pinhole(80, 60), plane) == []


def test_millimetres_are_refused_with_the_conversion():
    with pytest.raises(ValueError, match="/ 1000"):
        find_table(np.full((60, 80), 500, np.uint16), pinhole(80, 60))
