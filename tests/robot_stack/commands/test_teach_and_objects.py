import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from robot_stack import InputError
from robot_stack.commands.app import app
from simulation.textures import label

MARKUP = "[bold]<i>tea & co"


def run(*arguments):
    """The JSON records of a command that succeeds."""
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(autouse=True)
def _brief_estimates(monkeypatch):
    monkeypatch.setattr("recognition.sift.trial.TRIALS", 1)  # nine tenths of a lesson's time


@pytest.fixture
def shelf(tmp_path):
    """Three objects, of which two look alike."""
    for name, seed, size in [(MARKUP, 1, 200), ("twin", 1, 220), ("rice", 3, 200)]:
        (tmp_path / "shelf" / name).mkdir(parents=True)
        photo = Image.fromarray(label(np.random.default_rng(seed), (230, 220, 200))).resize((size, size))
        photo.save(tmp_path / "shelf" / name / "front.PNG")
    return tmp_path / "shelf"


def test_each_teaches_every_subfolder_and_lists_the_confused_pairs(shelf, tmp_path):
    (shelf / "empty").mkdir()
    records = run("teach", "--each", shelf, "--specific", "--report", tmp_path / "report")
    confused = {record["name"]: [other["name"] for other in record["confused_with"]] for record in records}
    assert confused == {MARKUP: ["twin"], "twin": [MARKUP], "rice": []}
    assert all(Path(record["pictures"][0]).is_file() for record in records)
    page = (tmp_path / "report/index.html").read_text("utf-8")
    assert page.count("<img") == 3
    assert "[bold]&lt;i&gt;tea &amp; co" in page
    assert "<i>" not in page


def test_an_object_is_listed_shown_exported_forgotten_and_imported(shelf, tmp_path, command):
    (taught,) = run("teach", MARKUP, "--specific", "--photos", shelf / MARKUP, "--kind-of", "box", "--alias", "chai")
    assert (taught["method"], taught["servo"], taught["photos"]) == ("sift", "box", 1)
    assert MARKUP in command("objects", "list").stdout
    (shown,) = run("objects", "show", "chai", "--report", tmp_path)
    assert "borrowed from" in Path(shown["report"]).read_text("utf-8")
    run("objects", "export", MARKUP, "--out", tmp_path / "tea.zip")
    with pytest.raises(InputError, match="exists"):
        run("objects", "export", "--out", tmp_path / "tea.zip")
    with pytest.raises(InputError, match="only an alias"):
        run("objects", "forget", "chai")
    run("objects", "forget", MARKUP)
    assert [record["name"] for record in run("objects", "list")] == ["bottle", "bowl", "box", "can", "cup"]
    run("objects", "import", tmp_path / "tea.zip")
    assert run("find", "chai", shelf / "twin")[0]["detections"][0]["label"] == MARKUP


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["teach"], "NAME or --each"),
        (["teach", "tea", "--photos", "nowhere"], "nowhere does not exist"),
        (["objects", "show", "cupp"], "Known: bottle"),
        (["objects", "forget", "cup"], "built in"),
        (["objects", "import", __file__], "not a whole archive"),
    ],
)
def test_bad_input_says_what_is_wrong(arguments, message):
    with pytest.raises(InputError, match=message):
        run(*arguments)
