"""Fetches on hardware that misbehaves, through the protocol alone, judged by the simulator's truth."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.fetch_faults import after_freeze
from robot_stack import Fingers, SimulatedRobot, fetch, read_arm
from robot_stack.files.scenes import Scene
from robot_stack.robot.description import Box
from robot_stack.scoring.episodes import UPRIGHT_DEG, Episode
from robot_stack.scoring.truth import truth_of
from tests.robot_stack.task.runs import BLUE, CUP, LIBRARY, RED, assert_only, only_the_protocol, run

CUPBOARD = {"x": (0.44, 0.8), "y": (-0.6, 0.5), "z": (0.42, 1.0)}


@pytest.mark.parametrize(
    ("kind", "when", "after"),
    [("frozen_camera", "start", 0.5), ("frozen_picture", "servo", 0.3), ("frozen_picture", "carry", 1.0)],
)
def test_a_frozen_camera_halts_the_arm_within_3_cm(kind, when, after):
    scene = Scene(objects=[CUP], faults=[{"kind": kind, "when": when, "after": after}])
    is_fault, metres, seconds = after_freeze(Episode("cup", scene, read_arm()))
    assert is_fault
    assert 0.001 < metres <= 0.03
    assert seconds < 2


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"faults": [{"kind": "other_clock"}]}, "another clock"),
        ({"faults": [{"kind": "no_depth"}]}, "no depth"),
        ({"sensors": {"depth_scale": 1000}}, "millimetres"),
        ({"sensors": {"depth_scale": 0.1}}, "unit and scale"),
        ({"misplaced": {"table": 0.15}}, "15 cm higher"),
    ],
)
def test_a_wrong_set_up_is_named_before_the_arm_moves(keys, cause):
    with SimulatedRobot(Scene(objects=[CUP], **keys)) as robot:
        start, result = robot.pose(), fetch("find a cup", only_the_protocol(robot), LIBRARY)
        assert (result.outcome, cause in result.reason) == ("fault", True)
        assert np.allclose(robot.pose(), start, atol=0.001)


@pytest.mark.parametrize(
    ("sensors", "cause"),
    [({"hand_eye_error": 0.02, "hand_eye_error_deg": 5}, "hand-eye"), ({"depth_scale": 1.08}, "long")],
)
def test_a_wrong_calibration_is_named_before_anything_is_touched(sensors, cause):
    result, truth = run("find a cup", Scene(objects=[CUP], sensors=sensors))
    assert (result.outcome, cause in result.reason) == ("fault", True)
    assert_only(truth)


def test_a_misplaced_table_a_slow_camera_and_a_gripper_without_force_are_taken_in_stride():
    misplaced, sensors = {"table": -0.03, "tray": 0.02, "tilt_deg": 3}, {"empty_gap": 0.0016, "frame_rate": 15}
    scene = Scene(objects=[CUP], misplaced=misplaced, sensors=sensors, faults=[{"kind": "no_force"}])
    result, truth = run("find a cup", scene)
    assert result.outcome == "delivered"
    assert_only(truth, "cup")


def test_fingers_that_stop_reporting_do_not_drop_the_cup():
    with SimulatedRobot(Scene(objects=[CUP])) as robot:

        def fingers():
            return Fingers(0.0, 0.0) if 0.5 < robot.stage.faults.since("carry") < 1.5 else robot.fingers()

        assert fetch("find a cup", only_the_protocol(robot, fingers=fingers), LIBRARY).outcome == "delivered"
        assert_only(truth_of(robot), "cup")


@pytest.mark.parametrize(
    "fault",
    [
        {"kind": "hand_over_object", "ids": ["cup"], "when": "servo", "after": 0.3},
        {"kind": "hand_over_object", "ids": ["cup"], "when": "servo", "after": 1.6},
        {"kind": "hand_on_tray", "when": "grasp"},
    ],
)
def test_a_hand_in_the_way_stops_the_arm(fault):
    result, truth = run("find a cup", Scene(objects=[CUP], faults=[fault]))
    assert (result.outcome, "hand" in result.reason, truth["touched_obstacle"]) == ("fault", True, False)


@pytest.mark.parametrize("declared", [False, True])
def test_a_cupboard_overhead_is_not_touched(declared):
    arm = read_arm().model_copy(update={"keep_out": (Box(**CUPBOARD),) * declared})
    scene = Scene(objects=[CUP | {"xy": (0.62, 0)}], obstacles=[CUPBOARD] * (not declared))
    with SimulatedRobot(scene, arm) as robot:
        links, box = robot._kinematics.surface, Box(**CUPBOARD)
        entered = []
        robot.stage.watchers.append(lambda: entered.append(box.contains(links(robot._joints)).any()))
        result = fetch("find a cup", only_the_protocol(robot), LIBRARY)
    assert not any(entered)
    assert result.outcome in ("delivered", "unreachable")


def test_that_cupboard_is_in_the_way_of_an_arm_that_does_not_know_of_it():
    with SimulatedRobot(Scene(objects=[CUP | {"xy": (0.62, 0)}])) as robot:

        def stop_on_entering():
            if Box(**CUPBOARD).contains(robot._kinematics.surface(robot._joints)).any():
                robot.stage.watchers.clear()
                raise KeyboardInterrupt

        robot.stage.watchers.append(stop_on_entering)
        assert fetch("find a cup", robot, LIBRARY).outcome == "interrupted"


@pytest.mark.parametrize("reported", [True, False])
def test_after_a_protective_stop_the_arm_is_not_tried_again(reported):
    with SimulatedRobot(Scene(objects=[CUP], faults=[{"kind": "protective_stop", "after": 0.6}])) as robot:
        refused = []

        def send_twist(twist, dt):
            moved = robot.send_twist(twist, dt)
            refused.extend([robot.now()] * (not moved))
            return moved or not reported

        result = fetch("find a cup", only_the_protocol(robot, send_twist=send_twist), LIBRARY)
    assert result.outcome == "fault"
    assert len(refused) == 1 if reported else np.ptp(refused) < 0.6


def test_what_a_driver_raises_ends_as_a_fault_that_quotes_it():
    def unplugged(detailed=False):
        raise OSError("USB device is gone")

    with SimulatedRobot(Scene(objects=[])) as robot:
        result = fetch("find a cup", only_the_protocol(robot, frame=unplugged), LIBRARY)
    assert (result.outcome, "camera: OSError: USB device is gone" in result.reason) == ("fault", True)


def test_a_gripper_that_stays_shut_does_not_drag_the_cup_off_the_tray():
    result, truth = run("find a cup", Scene(objects=[CUP], faults=[{"kind": "stuck_gripper", "when": "carry"}]))
    assert (result.outcome, "does not open" in result.reason) == ("fault", True)
    assert truth["objects"]["cup"]["tilt_deg"] < UPRIGHT_DEG  # it sags in the fingers, which still hold its rim


@pytest.mark.parametrize(("when", "after"), [("servo", 0.5), ("grasp", 0.1), ("carry", 0.0)])
def test_cups_that_change_places_are_told_apart(when, after):
    swap = {"kind": "swap", "ids": ["red", "blue"], "when": when, "after": after}
    result, truth = run("bring me the red cup", Scene(objects=[RED | {"seed": 1}, BLUE | {"seed": 1}], faults=[swap]))
    if when == "carry":  # the swap waits until the red cup is let go, on the tray
        assert (result.outcome, truth["delivered"]) == ("lost", ["blue"])
    else:
        assert (result.outcome, result.attempts, truth["delivered"]) == ("delivered", 2, ["red"])


def test_holes_given_as_nan_are_holes():
    with SimulatedRobot(Scene(objects=[])) as robot:

        def frame(detailed=False):
            shot = robot.frame(detailed)
            return replace(shot, depth=np.where(shot.depth > 0, shot.depth, np.nan))

        assert fetch("find a cup", only_the_protocol(robot, frame=frame), LIBRARY).outcome == "not_found"
