import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from servoing.control import Limits
from servoing.poses import checked_pose, displaced, goal_ring, moved, orbit_pose, pose_error, turned
from servoing.symmetry import category_symmetry, symmetry_of
from simulation.camera import look_at

GOAL = orbit_pose(0.3, 62)
twists = arrays(float, 6, elements=st.floats(-5, 5))


@given(st.floats(-80, 80), st.floats(-180, 180))
def test_an_orbit_pose_is_an_upright_camera_that_looks_at_the_origin(elevation_deg, azimuth_deg):
    up, round_ = np.radians([elevation_deg, azimuth_deg])
    eye = 0.4 * np.array([np.cos(up) * np.cos(round_), np.cos(up) * np.sin(round_), np.sin(up)])
    np.testing.assert_allclose(orbit_pose(0.4, elevation_deg, azimuth_deg), look_at(eye, [0, 0, 0]), atol=1e-9)


@pytest.mark.parametrize(("symmetry_deg", "left_deg"), [(0, 0), (90, 20), (180, 70), (360, 110)])
def test_the_error_leaves_out_turns_that_the_shape_cannot_show(symmetry_deg, left_deg):
    error = pose_error(displaced(turned(GOAL, np.radians(110)), [0, 0, 0], [0.03, 0, 0.04]), GOAL, symmetry_deg)
    assert error[:2] == pytest.approx((0.05, left_deg), abs=1e-5)


def test_a_tilt_counts_even_for_a_round_object():
    error = pose_error(orbit_pose(0.3, 52, azimuth_deg=77), GOAL, 0)
    assert error == pytest.approx((0, 10, 0.6 * np.sin(np.radians(5))))


def test_the_ring_goes_all_the_way_round():
    np.testing.assert_allclose(goal_ring(GOAL, 90), [orbit_pose(0.3, 62, a) for a in (0, 90, 180, 270)], atol=1e-9)


def test_a_twist_is_the_cameras_own():
    assert moved(GOAL, np.array([0, 0, 0.1, 0, 0, 0]), 1)[:3, 3] == pytest.approx([0, 0, 0.2])
    assert moved(GOAL, np.array([0, 0, 0, 0, 0.1, 0]), 1)[0, 3] == pytest.approx(-0.3 * np.sin(0.1))


@pytest.mark.parametrize("pose", [np.eye(3), 2 * GOAL, GOAL * np.nan, np.diag([1, 1, -1, 1]), np.eye(4)])
def test_a_goal_must_be_a_pose_that_sees_the_object(pose):
    with pytest.raises(ValueError, match="goal"):
        checked_pose(pose)


@given(st.lists(twists, min_size=1, max_size=30))
def test_limits_bound_speed_and_acceleration(wishes):
    limits, last = Limits(), np.zeros(6)
    for wanted in wishes:
        twist = limits.next_twist(last, wanted, 0.1)
        assert (np.linalg.norm(twist.reshape(2, 3), axis=1) <= np.add([limits.speed, limits.turn_rate], 1e-9)).all()
        assert (np.linalg.norm((twist - last).reshape(2, 3), axis=1) <= [0.15 + 1e-9, 0.6 + 1e-9]).all()
        last = twist


def prism(outline):
    return np.array([(x, y, z) for x, y in outline for z in (0, -0.1)])


def test_symmetry_is_read_from_the_shape():
    circle = [(0.04 * np.cos(angle), 0.04 * np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 24)]
    square = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) * 0.04
    shapes = circle, square, square * [1, 2], [*circle, (0, 0.07)]
    assert [symmetry_of(prism(outline)) for outline in shapes] == [0, 90, 180, 360]
    assert (category_symmetry([0] * 9 + [360]), category_symmetry([0] * 6 + [180] * 4)) == (0, 180)
