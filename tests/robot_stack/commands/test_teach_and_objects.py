import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from robot_stack import InputError, Library
from robot_stack.commands.app import app
from simulation.camera import look_at, pinhole
from simulation.generators import generate
from simulation.studio import Studio
from simulation.textures import label

MARKUP = "[bold]<i>tea & co"


def run(*arguments):
    """The JSON records of a command that succeeds."""
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(autouse=True)
def _brief_estimates(monkeypatch):
    monkeypatch.setattr("recognition.sift.self_test.TRIALS", 1)  # nine tenths of the training time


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


def test_photos_of_cups_keep_the_cups_servo(tmp_path):
    with Studio() as studio:
        for seed in range(8):
            studio.show([generate("cup", seed)])
            view = studio.render(look_at((0.3, 0, 0.12), (0, 0, -0.04)), pinhole(128, 128, 35), (128, 128))
            Image.fromarray(view.rgb).save(tmp_path / f"{seed}.png")
    (taught,) = run("teach", "cup", "--photos", tmp_path, "--features", "classical")
    assert (taught["servo"], taught["photos"], taught["origin"]) == ("cup", 8, "built in, with additions")
    assert Library.builtin().entry("cup").parts.items() < Library().entry("cup").parts.items()


def test_the_goal_and_the_cluster_reach_the_servos_training(monkeypatch):
    asked = []

    def teach_servo(shapes, goal, **options):
        asked.append((np.linalg.norm(goal[:3, 3]), options["kind"], options["scheduler"]))
        return Library.builtin().servo_model("bowl")

    monkeypatch.setattr("robot_stack.teaching.servo.teach_servo", teach_servo)
    run("teach", "cup", "--goal", Path(__file__).parents[3] / "configs/goals/side.yaml", "--scheduler", "my cluster")
    assert asked == [(pytest.approx(0.35), "cup", "my cluster")]
    assert Library().entry("cup").parts["servo"].is_relative_to(Library().store.folder)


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
