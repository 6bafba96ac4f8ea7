import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("ROBOT_STACK_DATA")
    if not folder:
        pytest.skip("needs the third-party data in ROBOT_STACK_DATA")
    return Path(folder)


@pytest.fixture(autouse=True)
def _own_library(tmp_path, monkeypatch):
    monkeypatch.setenv("ROBOT_STACK_LIBRARY", str(tmp_path / "library"))


@pytest.fixture
def command():
    """Run `robot-stack ARGUMENTS` in a process of its own, as a user would; no run may end in a traceback."""

    def run(*arguments, stdin="", cwd=None):
        line = [sys.executable, str(Path(__file__).parents[1] / "cli.py"), *map(str, arguments)]
        done = subprocess.run(line, input=stdin, capture_output=True, text=True, cwd=cwd, check=False)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
