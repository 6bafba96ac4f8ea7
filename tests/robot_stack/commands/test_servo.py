import csv
import json
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from robot_stack import Library, fetch
from robot_stack.errors import InputError
from robot_stack.files.goals import read_goal
from robot_stack.files.scenes import Scene
from robot_stack.laws import resolve_law
from robot_stack.scoring.truth import truth_of
from robot_stack.simulated.robot import SimulatedRobot

ROOT = Path(__file__).parents[3]
OWN = "examples.own_law:MeanGlyphLaw"


def test_laws_run_on_the_same_starts_and_are_reported(command, tmp_path):
    laws = ["--law", "cascade", "--law", OWN]
    done = command(
        "servo", "mug", *laws, "--starts", "basin", "--episodes", 1, "--report", tmp_path, "--json", cwd=ROOT
    )
    cascade, own = map(json.loads, done.stdout.splitlines())
    assert (cascade["name"], cascade["arrived"], own["law"]) == ("cup", 1, OWN)
    assert (cascade["finished_by"], own["finished_by"]) == ({"cascade": 1}, {"own": 1})
    assert cascade["mean"]["translation"] < 0.005
    assert own["mean"]["translation"] < 0.025
    with (tmp_path / "steps.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == cascade["median_steps"] + own["median_steps"]
    (start,) = {row["translation_error"] for row in rows if row["step"] == "0"}
    assert 0.04 <= float(start) <= 0.06
    assert (tmp_path / "servo.html").read_text().count("<img") == 6


def test_a_handover_is_reported_under_the_law_that_finished(command, tmp_path):
    """Without depth the paper's laws stall, and the cascade takes back."""
    done = command("servo", "cup", "--law", "linear", "--handover", "--no-depth", "--episodes", 1, "--report", tmp_path)
    assert re.search(r"Finished by +cascade 1\n", done.stdout)
    assert "finished by cascade" in (tmp_path / "servo.html").read_text()
    with (tmp_path / "steps.csv").open() as file:
        drivers = [row["driven_by"] for row in csv.DictReader(file)]
    assert ("linear" in drivers, drivers[-1]) == (True, "cascade")


def test_an_unknown_law_is_refused_with_the_known_ones(command):
    done = command("servo", "cup", "--law", "kernal")
    assert done.returncode == 2
    assert "cascade, linear, kernel, exemplar" in done.stderr


def test_an_own_law_is_checked():
    model = Library.builtin().servo_model("cup")
    with pytest.raises(InputError, match="needs reset"):
        resolve_law(lambda model: object(), model)
    law = SimpleNamespace(reset=lambda goal: None, step=lambda *frame, dt: SimpleNamespace(twist=[np.nan] * 6))
    with pytest.raises(InputError, match="six finite numbers"):
        resolve_law(law, model).step(None, None, None)


def test_measured_motion_reaches_an_own_law_that_takes_it_and_spares_one_that_does_not():
    model, motions = Library.builtin().servo_model("cup"), []
    plain = {"reset": lambda goal: None, "step": lambda *frame, dt: None}
    resolve_law(SimpleNamespace(**plain), model).moved(np.eye(4))
    resolve_law(SimpleNamespace(**plain, moved=motions.append), model).moved(np.eye(4))
    np.testing.assert_array_equal(motions, [np.eye(4)])


def test_a_law_of_the_paper_delivers_an_unseen_cup():
    with SimulatedRobot(Scene(seed=4, objects=[{"id": "cup", "generate": "cup"}])) as robot:
        law = resolve_law("exemplar", Library.builtin().servo_model("cup"), handover=True)
        result = fetch("find a cup", robot, Library.builtin(), law=law)
        assert (result.outcome, truth_of(robot)["delivered"]) == ("delivered", ["cup"])
    assert law.handed_over


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("distance: 300", "metres"),
        ("elevation: 40", "elevation"),
        ("camera_from_object: [[1, 0, 0, 0]]", "4x4"),
        ("distance: 0.3\ncamera_from_object: [[1,0,0,0], [0,1,0,0], [0,0,1,0.3], [0,0,0,1]]", "not both"),
    ],
)
def test_a_wrong_goal_file_is_explained(text, message, tmp_path):
    (tmp_path / "goal.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_goal(tmp_path / "goal.yaml")
