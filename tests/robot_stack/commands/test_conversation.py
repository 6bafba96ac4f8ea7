"""The dialogue round a fetch. The fetch itself is replaced, but for the last test."""

import json
import os
import subprocess
import sys
from pathlib import Path
from queue import SimpleQueue

import pytest

from robot_stack.commands import fetch_session
from robot_stack.commands.conversation import Person
from robot_stack.commands.output import Output
from robot_stack.errors import InputError
from robot_stack.language.vocabulary import Vocabulary
from robot_stack.speech.listener import Listener
from robot_stack.task.result import Result

ROOT = Path(__file__).parents[3]
VOCABULARY = Vocabulary(["cup", "can", "bottle"])
PATIENCE_S = 30


@pytest.fixture
def keyboard(monkeypatch):
    """The writing end of standard input."""
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "w", buffering=1) as keys:
        monkeypatch.setattr(sys, "stdin", stdin)
        yield keys


@pytest.fixture
def converse(monkeypatch):
    """Run a session, with `meanwhile(request, ask, stop)` in the middle of each fetch. Gives (object, outcome)s."""

    def run(meanwhile=lambda *_: None, **way):
        results = []

        def fetch(request, *_, ask, stop, **__):
            if not request.refusal:
                meanwhile(request, ask, stop)
            outcome = request.refusal or ("interrupted" if stop.is_set() else "delivered")
            results.append((request.known, outcome))
            return Result(request, outcome, method="shape", law="depth")

        monkeypatch.setattr(fetch_session, "fetch", fetch)
        monkeypatch.setattr(fetch_session, "resolve_law", lambda *_, **__: None)
        fetch_session.serve_requests(Person(Output(), VOCABULARY, **way), None, None, Output())
        return results

    return run


@pytest.mark.parametrize(
    ("script", "results"),
    [
        ("get a cup\nget a can\nstop\nget a bottle", ["cup delivered", "can interrupted", "bottle delivered"]),
        ("get a cup\ndon't get the can\n", ["cup delivered", "None not_understood"]),
        ("get a cop\nyes\nget a cop\nno\n", ["cup delivered", "cup not_understood"]),
        ("get a cop\nno, get a can\n", ["cup not_understood", "can delivered"]),
        ("get a cop\nquit\nget a can\n", ["cup not_understood"]),
        ("get a cop\n", ["cup not_understood"]),
    ],
)
def test_a_script_is_served_in_order(keyboard, converse, script, results):
    keyboard.write(script)
    keyboard.close()
    assert [f"{name} {outcome}" for name, outcome in converse()] == results


def test_a_stop_typed_during_a_fetch_passes_the_lines_that_wait(keyboard, converse):
    def meanwhile(request, ask, stop):
        if request.known == "cup":
            assert not stop.is_set()
            keyboard.write("stop\nquit\n")
            stop.wait(PATIENCE_S)

    keyboard.write("get a cup\nget a can\n")
    assert converse(meanwhile) == [("cup", "interrupted"), ("can", "delivered")]


def test_an_answer_arrives_during_a_fetch_and_is_no_stop(keyboard, converse, capsys):
    answers = []
    keyboard.write("get the cup\nnot the red one\nquit\n")
    assert converse(lambda request, ask, stop: answers.append(ask("Which one?"))) == [("cup", "delivered")]
    assert answers == ["not the red one"]
    assert "method: shape, law: depth" in capsys.readouterr().out


def test_a_spoken_stop_halts_the_arm_and_withdraws_what_waits(converse, monkeypatch):
    speech = SimpleQueue()
    monkeypatch.setattr(Listener, "listen", lambda *_: iter(speech.get, None))

    def meanwhile(request, ask, stop):
        if request.known == "cup":
            for said in ("Get a bottle.", "Stop!", "Get a can.", None):
                speech.put(said)
            stop.wait(PATIENCE_S)

    speech.put("Get a cup.")
    assert converse(meanwhile, mic=True) == [("cup", "interrupted"), ("can", "delivered")]


def test_a_microphone_that_fails_halts_the_arm_and_is_reported(converse, monkeypatch):
    moving, halted = SimpleQueue(), []

    def listen(*_):
        yield "Get a cup."
        moving.get()
        raise InputError("The microphone could not be read")

    def meanwhile(request, ask, stop):
        moving.put(True)
        halted.append(stop.wait(PATIENCE_S))

    monkeypatch.setattr(Listener, "listen", listen)
    with pytest.raises(InputError, match="microphone"):
        converse(meanwhile, mic=True)
    assert halted == [True]


def test_with_nobody_to_ask_a_guess_moves_nothing(keyboard, converse):
    keyboard.write("yes\n")
    assert converse(text="where is Ken?") == [("can", "not_understood")]


def test_stop_halts_the_simulated_arm_and_the_conversation_goes_on():
    line = [sys.executable, ROOT / "cli.py", "fetch", "--json"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(line, text=True, bufsize=1, **pipes) as robot:
        robot.stdin.write("find a cup\n")
        next(said for said in robot.stderr if said.startswith("look"))
        output, _ = robot.communicate("stop\nnice weather\n")
    stopped, later = map(json.loads, output.splitlines())
    assert (stopped["outcome"], stopped["truth"]["delivered"], later["outcome"]) == (
        "interrupted",
        [],
        "not_understood",
    )
