import json

import pytest

from benchmarks.setup_check import FAULTS
from robot_stack import SimulatedRobot, read_arm
from robot_stack.checking.check import check
from robot_stack.files.scenes import Scene

TWO = [{"generate": "cup"}, {"generate": "box"}]


def test_a_sound_robot_is_fit_and_a_faulty_one_is_told_why(command, tmp_path):
    (tmp_path / "sound.yaml").write_text("objects: [{generate: box}]\nmisplaced: {table: 0.03}")
    done = command("check", "--scene", tmp_path / "sound.yaml", "--json")
    findings = {finding["topic"]: finding for finding in map(json.loads, done.stdout.splitlines())}
    assert (done.returncode, len(findings)) == (0, 12)
    assert findings["table"]["status"] == "note"
    assert "z = 0.000 m (declared: -0.030)" in findings["table"]["text"]
    (tmp_path / "faulty.yaml").write_text("objects: []\nsensors: {depth_scale: 1000}")
    done = command("check", "--scene", tmp_path / "faulty.yaml")
    assert (done.returncode, "millimetres" in done.stdout) == (1, True)


@pytest.mark.parametrize("case", [case for case in FAULTS if case not in ("400 ms of delay", "Hand-eye error of 5°")])
def test_each_fault_is_named(case):
    keys, words = FAULTS[case]
    with SimulatedRobot(Scene(objects=TWO, **keys)) as robot:
        assert any(words in finding.text for finding in check(robot) if finding.status == "fault")


def test_a_table_out_of_reach_is_named():
    arm = read_arm()
    arm = arm.model_copy(update={"table": arm.table.model_copy(update={"x": (0.4, 1.3)})})
    with SimulatedRobot(Scene(objects=[]), arm) as robot:
        assert any("reach" in finding.text for finding in check(robot) if finding.status == "fault")
