import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_stack.planning.grasps import GraspSampler
from robot_stack.robot.description import read_arm
from robot_stack.robot.transforms import shifted, transformed, turned

GRIPPER = read_arm().gripper
PLACE = np.array([0.5, 0.1, 0.1])


def box_top(width, length):
    x, y = np.meshgrid(np.linspace(-width / 2, width / 2, 50), np.linspace(-length / 2, length / 2, 90))
    return np.column_stack([x.ravel(), y.ravel(), np.zeros(x.size)])


def tube(radius):
    angle, z = (values.ravel() for values in np.meshgrid(np.linspace(0, 2 * np.pi, 200), np.linspace(-0.08, 0, 40)))
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), z])


@given(st.floats(0.02, 0.074), st.floats(0, 6.28))
def test_a_box_is_grasped_across_its_narrow_side(width, yaw):
    pose = turned(shifted(np.eye(4), PLACE), yaw, PLACE)
    grasps = GraspSampler(transformed(pose, box_top(width, 0.15)), GRIPPER, 0.0).about(pose)
    best = min(grasps, key=lambda grasp: grasp.penalty)
    assert (best.style, best.width) == ("body", pytest.approx(width, abs=0.001))
    assert abs(best.pose[:3, 1] @ pose[:3, 0]) > 0.99
    assert np.allclose(best.pose[:2, 3], PLACE[:2], atol=0.001)
    assert np.linalg.det(best.pose[:3, :3]) == pytest.approx(1)


def test_a_wide_box_has_no_grasp_but_a_wide_cup_has_its_rim():
    pose = shifted(np.eye(4), PLACE)
    sampler = GraspSampler(box_top(0.09, 0.1) + PLACE, GRIPPER, 0.0)
    assert not sampler.about(pose)
    assert sampler.narrowest == pytest.approx(0.09, abs=0.001)
    grasps = GraspSampler(tube(0.05) + PLACE, GRIPPER, 0.0).about(pose)
    assert {grasp.style for grasp in grasps} == {"rim"}
    assert np.allclose([np.linalg.norm((grasp.pose[:3, 3] - PLACE)[:2]) for grasp in grasps], 0.05, atol=0.002)
