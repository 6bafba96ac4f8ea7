from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_stack.files.scenes import Scene
from robot_stack.robot.description import PANDA, read_arm
from robot_stack.robot.transforms import shifted
from robot_stack.simulated.robot import SimulatedRobot
from simulation.kinematics import Kinematics, difference, displaced

XARM = Path(__file__).parents[2] / "configs/arms/xarm6.yaml"


@pytest.fixture(params=[PANDA, XARM], ids=["panda", "xarm6"])
def robot(request):
    with SimulatedRobot(Scene(objects=[]), read_arm(request.param)) as robot:
        yield robot


def test_the_jacobian_matches_finite_differences(robot):
    kinematics = Kinematics(robot.stage.model)
    joints = kinematics.home + np.random.default_rng(0).uniform(-0.4, 0.4, len(kinematics.home))
    steps = 1e-3 * np.eye(len(joints))
    columns = [difference(kinematics.pose(joints - step), kinematics.pose(joints + step)) / 2e-3 for step in steps]
    assert np.allclose(kinematics.jacobian(joints), np.transpose(columns), atol=1e-3)


@given(st.lists(st.floats(-1.5, 1.5), min_size=6, max_size=6))
def test_difference_undoes_displaced(motion):
    start = displaced(np.eye(4), np.array([0.1, 0.2, 0.3, 0.4, -0.5, 0.6]))
    assert np.allclose(difference(start, displaced(start, np.array(motion))), motion, atol=1e-4)


def test_a_twist_moves_the_camera_in_its_own_frame(robot):
    before = robot.frame().base_from_camera
    robot.send_twist(np.array([0.03, -0.02, 0.05, 0.05, 0.1, -0.2]), 0.2)
    motion = difference(np.eye(4), np.linalg.inv(before) @ robot.frame().base_from_camera)
    assert np.allclose(motion / 0.2, [0.03, -0.02, 0.05, 0.05, 0.1, -0.2], atol=0.005)


def test_a_move_keeps_to_the_speed_and_the_joints_limits(robot):
    arm, track = robot.stage.world.arm, []
    robot.stage.watchers.append(lambda: track.append((robot.now(), robot.pose()[:3, 3], arm.read_joints())))
    far = shifted(robot.pose(), [1.0, 0, 0])
    assert not robot.can_follow([far], lambda _: True)
    assert not robot.move(far, 0.2)
    times, places, joints = map(np.array, zip(*track, strict=True))
    assert 0.15 < (np.linalg.norm(np.diff(places, axis=0), axis=1) / np.diff(times)).max() < 0.21
    assert np.all((joints > arm.lower) & (joints < arm.upper))


def test_a_path_is_refused_if_the_links_would_not_be_clear(robot):
    lower = shifted(robot.pose(), [0.15, 0, -0.2])
    assert robot.can_follow([lower], lambda points: points[:, 2].min() > 0.1)
    assert not robot.can_follow([lower], lambda points: points[:, 2].min() > lower[2, 3] + 0.25)


def test_the_urdf_s_numbers_reach_pybullet_whole():
    with SimulatedRobot(Scene(objects=[])) as robot:
        arm = robot.stage.world.arm
        assert [arm.client.getDynamicsInfo(arm.body, finger)[9] for finger in arm.fingers] == [30_000, 30_000]


def test_the_fingers_report_their_gap(robot):
    robot.move_fingers(0.03)
    assert robot.fingers().gap == pytest.approx(0.03, abs=0.001)
    robot.move_fingers(0)
    assert robot.fingers().gap < 0.0005
