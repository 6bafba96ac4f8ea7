import json
import re
from pathlib import Path

import pytest

from robot_stack.speech import EXAMPLE_CLIP
from robot_stack.speech.models import model_is_here

ROOT = Path(__file__).parents[3]


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_demo_delivers_a_cup_and_writes_a_page_that_needs_nothing_else(command, tmp_path):
    done = command("demo", "--json", cwd=tmp_path)
    [result] = lines(done)
    assert (done.returncode, result["outcome"], result["truth"]["delivered"]) == (0, "delivered", ["cup"])
    page = (tmp_path / "out/demo/fetch.html").read_text()
    assert "find a cup" in page.lower()
    assert "KPCA+SVM" in page
    assert {source[:5] for source in re.findall(r'src="([^"]*)', page)} == {"data:"}


@pytest.mark.skipif(not model_is_here(), reason="needs the speech model")
def test_the_spoken_clip_does_the_same_as_the_text(command):
    [spoken], [typed] = (lines(command("fetch", *way, "--json")) for way in (["--audio", EXAMPLE_CLIP], ["find a cup"]))
    assert spoken | {"text": ""} == typed | {"text": ""}
    assert spoken["outcome"] == "delivered"


def test_a_conversation_keeps_its_world(command, tmp_path):
    said = "nice weather\nbring me the cup\nthe red one\n\nget the red cup\nbring me the cup\nquit\nfind a can\n"
    scene = ROOT / "configs/scenes/kitchen.yaml"
    done = command("fetch", "--scene", scene, "--json", "--rerun", tmp_path / "run.rrd", stdin=said)
    results = lines(done)
    assert [result["outcome"] for result in results] == ["not_understood", "delivered", "not_found", "delivered"]
    assert results[1]["truth"]["delivered"] == ["red cup"]
    assert results[3]["truth"]["delivered"] == ["red cup", "blue cup"]
    assert done.stderr.count("Which one") == 1
    assert (tmp_path / "run.rrd").stat().st_size > 100_000


def test_a_robot_of_ones_own_starts_slowly(command):
    [result] = lines(command("fetch", "find a cup", "--robot", "examples.own_robot:make", "--json", cwd=ROOT))
    assert (result["outcome"], result["truth"]) == ("delivered", None)
    assert sum(result["seconds"].values()) > 40


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["find a <b>unicorn</b>"], 1, "unknown_object"),
        (["don't bring the cup"], 1, "not_understood"),
        ([""], 2, "empty"),
        (["--audio", "missing.wav"], 2, "missing.wav"),
        (["find a cup", "--scene", "missing.yaml"], 2, "missing.yaml"),
        (["find a cup", "--scene", "broken.yaml"], 2, "bottle"),
        (["find a cup", "--mic"], 2, "one way"),
        (["find a cup", "--law", "magic"], 2, "cascade"),
        (["find a cup", "--robot", "nowhere:make"], 2, "nowhere"),
        (["find a cup", "--robot", "builtins:dict"], 2, "send_twist"),
    ],
)
def test_what_cannot_be_done_gets_a_message_and_a_status(command, tmp_path, arguments, status, message):
    (tmp_path / "broken.yaml").write_text("objects:\n  - {generate: botle}\n")
    done = command("fetch", *arguments, cwd=tmp_path)
    assert done.returncode == status
    assert message in done.stdout + done.stderr


def test_a_fault_ends_the_conversation(command, tmp_path):
    (tmp_path / "scene.yaml").write_text("objects: []\nfaults: [{kind: protective_stop}]")
    done = command("fetch", "--scene", tmp_path / "scene.yaml", "--json", stdin="find a cup\nfind a can\n")
    assert (done.returncode, [result["outcome"] for result in lines(done)]) == (1, ["fault"])
