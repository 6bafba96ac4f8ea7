from dataclasses import replace

import numpy as np
import pytest

from robot_stack import SimulatedRobot
from robot_stack.files.scenes import Scene
from robot_stack.robot.faults import RobotFaultError
from robot_stack.robot.supervisor import Supervisor
from robot_stack.robot.transforms import point_cloud
from tests.robot_stack.task.runs import CUP, only_the_protocol

FORWARD = np.array([0.1, 0, 0.1, 0, 0, 0])
NOISELESS = {"depth_noise": 0, "depth_holes": 0, "colour_noise": 0}


@pytest.mark.parametrize("gap", [0.0, 0.03, 0.08])
def test_the_fingers_are_in_view_and_masked_out(gap):
    with SimulatedRobot(Scene(objects=[], sensors={"hand_eye_error": 0.005, "hand_eye_error_deg": 1})) as robot:
        robot.move_fingers(gap)
        assert np.count_nonzero(point_cloud(robot.frame(detailed=True))[:, 2] > 0.1) > 1000
        frame = Supervisor(robot).frame(detailed=True)
    assert point_cloud(frame)[:, 2].max() < 0.1
    assert frame.own.mean() < 0.15


def drive(supervisor, steps):
    for _ in range(steps):
        supervisor.frame()
        supervisor.send_twist(FORWARD, 1 / 30)


def test_a_noiseless_camera_at_rest_is_not_taken_for_frozen():
    with SimulatedRobot(Scene(objects=[CUP], sensors=NOISELESS)) as robot:
        still = robot.frame()

        def frame(detailed=False):
            return replace(still, time=robot.now())

        supervisor = Supervisor(only_the_protocol(robot, frame=frame))
        first, *_, last = (supervisor.frame_at_rest() for _ in range(4))
        drive(Supervisor(robot), 5)
    assert last.time - first.time < 0.1


@pytest.mark.parametrize("stale", [("rgb",), ("depth",), ("rgb", "depth")])
@pytest.mark.parametrize("buffers", [1, 3])
def test_either_image_repeated_under_fresh_stamps_is_a_fault(stale, buffers):
    with SimulatedRobot(Scene(table="chequered", objects=[CUP], sensors=NOISELESS)) as robot:
        shots = []

        def looping(detailed=False):
            shots.append(robot.frame())
            old = shots[(len(shots) - 1) % buffers]
            return replace(shots[-1], **{name: getattr(old, name) for name in stale})

        with pytest.raises(RobotFaultError, match="repeats a picture"):
            drive(Supervisor(only_the_protocol(robot, frame=looping)), buffers + 3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda frame: {"time": frame.time - 0.8}, "0.8 s old"),
        (lambda frame: {"depth": frame.depth[::2, ::2]}, "Align the depth"),
        (lambda frame: {"depth": (1000 * frame.depth).astype(np.uint16)}, "millimetres"),
        (lambda frame: {"rgb": frame.rgb / 255}, "uint8"),
        (lambda frame: {"base_from_camera": np.nan * frame.base_from_camera}, "not a number"),
    ],
)
def test_a_frame_that_breaks_the_protocol_is_named(change, cause):
    with SimulatedRobot(Scene(objects=[])) as robot:

        def frame(detailed=False):
            shot = robot.frame()
            return replace(shot, **change(shot))

        with pytest.raises(RobotFaultError, match=cause):
            Supervisor(only_the_protocol(robot, frame=frame)).frame()


def test_a_joint_limit_is_no_fault():
    with SimulatedRobot(Scene(objects=[])) as robot:
        supervisor = Supervisor(robot)
        assert not all(supervisor.send_twist(np.array([0, 0, 0, 0, 0, 2.0]), 1 / 30) for _ in range(200))
        assert robot.stage.world.arm.upper[-1] == pytest.approx(2.8973)  # the real Panda's, not pybullet's 2.9671
