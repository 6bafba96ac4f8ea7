from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from benchmarks.fetching.baselines import fetch_with_scaled_twists
from robot_stack import fetch
from robot_stack.files.scenes import Scene, read_scene
from robot_stack.robot.description import read_arm
from robot_stack.scoring.truth import truth_of
from robot_stack.simulated.robot import SimulatedRobot
from robot_stack.task.watching import Watcher
from servoing.paper import controller as paper_controller
from tests.robot_stack.task.runs import BLUE, CONFIGS, CUP, LIBRARY, RED, assert_only, only_the_protocol, run


@pytest.mark.parametrize("kind", ["cup", "bottle", "can", "bowl", "box"])
def test_each_category_is_fetched_through_the_protocol_alone(kind):
    result, truth = run(f"find a {kind}", Scene(seed=11))
    assert (result.outcome, result.brought, result.law) == ("delivered", [kind], "cascade")
    assert_only(truth, kind)


def test_a_seed_repeats_a_run():
    assert run("find a cup", Scene(seed=2, objects=[CUP])) == run("find a cup", Scene(seed=2, objects=[CUP]))


def test_without_a_cup_nothing_is_touched():
    result, truth = run("find a cup", Scene(objects=[{"generate": kind} for kind in ("can", "bowl", "odd", "box")]))
    assert result.outcome == "not_found"
    assert_only(truth)


@pytest.mark.parametrize("factor", [0, -1])
def test_the_servo_does_the_work(factor):
    with SimulatedRobot(Scene(objects=[CUP])) as robot:
        result = fetch_with_scaled_twists(factor, "find a cup", robot, LIBRARY, "cascade")
        assert (result.outcome, result.attempts) == ("fault", 1)
        assert "does not move as it is told" in result.reason
        assert_only(truth_of(robot))


@pytest.mark.parametrize(
    ("item", "outcome"),
    [({"generate": "can", "scale": 1.5, "seed": 3}, "too_wide"), ({"generate": "can", "xy": (1.0, 0)}, "unreachable")],
)
def test_what_cannot_be_taken_is_left_alone(item, outcome):
    result, truth = run("find a can", Scene(objects=[item]))
    assert result.outcome == outcome
    assert_only(truth)


def test_it_follows_a_pushed_cup_with_poor_sensors():
    result, truth = run("find a cup", read_scene(CONFIGS / "scenes/rough.yaml"))
    assert (result.outcome, result.attempts) == ("delivered", 1)
    assert_only(truth, "cup")


def test_a_second_arm_needs_only_its_file():
    result, truth = run("find a cup", Scene(seed=11), read_arm(CONFIGS / "arms/xarm6.yaml"))
    assert result.outcome == "delivered"
    assert_only(truth, "cup")


def test_a_camera_that_cannot_see_near_is_kept_back():
    arm = read_arm()
    arm = arm.model_copy(update={"camera": arm.camera.model_copy(update={"nearest_depth": 0.3})})
    result, truth = run("find a cup", Scene(objects=[CUP]), arm)
    assert (result.outcome, result.law) == ("delivered", "depth")
    assert_only(truth, "cup")


@pytest.mark.parametrize("law", ["linear", "kernel", "exemplar"])
def test_the_papers_laws_deliver_an_unseen_cup(law):
    result, truth = run("find a cup", Scene(objects=[CUP]), law=law)
    assert (result.outcome, result.law) == ("delivered", law)
    assert_only(truth, "cup")


@pytest.mark.parametrize(
    ("command", "delivered"),
    [("bring me the blue cup", ["blue"]), ("get the cup on the left", ["red"]), ("two cups please", ["red", "blue"])],
)
def test_colour_side_and_count_are_honoured(command, delivered):
    result, truth = run(command, Scene(objects=[RED, BLUE]))
    assert result.outcome == "delivered"
    assert_only(truth, *delivered)


def test_the_cup_among_two_is_asked_about_or_ambiguous():
    scene, questions = Scene(objects=[RED, BLUE]), []
    result, truth = run("bring me the cup", scene)
    assert result.outcome == "ambiguous"
    assert_only(truth)
    result, truth = run("bring me the cup", scene, ask=lambda question: questions.append(question) or "the blue one")
    assert "red cup" in questions[0]
    assert_only(truth, "blue")


def test_a_missed_grasp_is_noticed_and_tried_again():
    with SimulatedRobot(Scene(objects=[CUP])) as robot:
        closings = []

        def fumble(gap):
            closings.extend([gap] * int(gap == 0))
            robot.move_fingers(0.06 if gap == 0 and len(closings) == 1 else gap)

        result = fetch("find a cup", only_the_protocol(robot, move_fingers=fumble), LIBRARY)
        assert (result.outcome, result.attempts) == ("delivered", 2)
        assert_only(truth_of(robot), "cup")


def test_what_slips_out_is_never_reported_as_delivered():
    result, truth = run("find a can", Scene(objects=[{"generate": "can", "mass": 20}]))
    assert result.outcome == "dropped"
    assert not truth["delivered"]


def test_an_object_that_is_lost_from_sight_is_looked_for_again():
    with SimulatedRobot(Scene(objects=[CUP])) as robot:
        quick_frames = []

        def blinded(detailed=False):
            frame = robot.frame(detailed)
            quick_frames.extend([frame.time] * (not detailed and robot.stage.faults.since("servo") >= 0))
            if not detailed and 5 < len(quick_frames) < 25:
                frame.depth[20:200, 80:240] = 0
            return frame

        result = fetch("find a cup", only_the_protocol(robot, frame=blinded), LIBRARY)
        assert (result.outcome, result.attempts) == ("delivered", 2)


def test_ctrl_c_stops_the_arm():
    class Impatient(Watcher):
        def servoed(self, frame, mask, label, step):
            if np.linalg.norm(step.twist[:3]) > 0.1:
                raise KeyboardInterrupt

    with SimulatedRobot(Scene(objects=[CUP])) as robot:
        assert fetch("find a cup", robot, LIBRARY, watcher=Impatient()).outcome == "interrupted"
        stopped = robot.pose()
        robot.stage.world.step(120)
        assert np.allclose(robot.pose(), stopped, atol=0.003)


def test_a_stop_from_another_thread_halts_the_arm_in_mid_move():
    with SimulatedRobot(Scene(objects=[CUP])) as robot:
        stop, places, since_stop = Event(), [robot.pose()[:3, 3]], []

        def stop_at_speed():
            places.append(robot.pose()[:3, 3])
            if stop.is_set() or np.linalg.norm(places[-1] - places[-2]) > 0.4 / 60:
                stop.set()
                since_stop.append(places[-1])

        robot.stage.watchers.append(stop_at_speed)
        assert fetch("find a cup", robot, LIBRARY, stop=stop).outcome == "interrupted"
        assert np.linalg.norm(since_stop[-1] - since_stop[0]) < 0.025


def test_with_black_colour_frames_the_method_is_shape():
    with SimulatedRobot(Scene(objects=[CUP])) as robot:

        def black(detailed=False):
            frame = robot.frame(detailed)
            return replace(frame, rgb=0 * frame.rgb)

        result = fetch("find a cup", only_the_protocol(robot, frame=black), LIBRARY)
    assert (result.outcome, result.method) == ("delivered", "shape")


def test_when_the_linear_law_is_spoiled_the_cascade_is_named(monkeypatch):
    right = paper_controller.damped_twist
    monkeypatch.setattr(paper_controller, "damped_twist", lambda *arguments: -right(*arguments))
    result, _ = run("find a cup", Scene(objects=[CUP]), law="linear")
    assert (result.outcome, result.law) == ("delivered", "cascade")
