import json
import subprocess
import sys

import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st

from robot_stack.commands.understand import understand
from robot_stack.errors import InputError
from robot_stack.speech import EXAMPLE_CLIP
from robot_stack.speech.models import model_is_here


def test_lines_give_one_result_each_in_order(command, tmp_path):
    lines = "Bring me two red cans\r\n\r\nnice weather\r\nwhere is the [bold]stapler\r\n"
    (tmp_path / "lines.txt").write_bytes(lines.encode("utf-8-sig"))
    done = command("understand", "--lines", tmp_path / "lines.txt", "--objects", "cup, can", "--json")
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 0
    assert [(r["intent"], r["object"], r["known"]) for r in results] == [
        ("fetch", "red cans", "can"),
        ("other", None, None),
        ("find", "bold stapler", None),
    ]


@given(st.binary() | st.text().map(str.encode))
def test_any_file_of_lines_is_read_or_refused(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "lines.txt"
    path.write_bytes(content)
    with pytest.raises((InputError, typer.Exit)):  # no text names this object
        understand(lines=path, objects="never said 1234")


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["grab a mug"], 0, "fetch any cup"),
        (["don't grab a mug"], 1, "will not bring"),
        ([""], 2, "empty"),
        ([], 2, "Give a command"),
        (["--audio", "absent.wav"], 2, "absent.wav does not exist"),
    ],
)
def test_exit_status_and_message(command, arguments, status, said):
    done = command("understand", *arguments)
    assert done.returncode == status and said in done.stdout + done.stderr


@pytest.mark.skipif(not model_is_here(), reason="needs the speech model")
def test_the_clip_gives_what_its_text_does(command):
    done = command("understand", "Find a cup.", "--audio", EXAMPLE_CLIP, "--json")
    typed, heard = done.stdout.lower().splitlines()
    assert typed == heard


def test_typed_text_loads_nothing_heavy():
    script = (
        "import sys; from robot_stack.commands.understand import understand; understand('find a cup');"
        "sys.exit(bool({'numpy', 'av', 'faster_whisper'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False, capture_output=True).returncode == 0
