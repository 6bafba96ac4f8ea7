"""No dependency reports usage or keeps a device id, whatever the environment asks for."""

import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

# Asserted before onnxruntime is imported, so that even a failing test sends nothing.
IMPORT_ONNXRUNTIME = "import os; assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'; import onnxruntime"


@pytest.fixture
def run_in_empty_home(tmp_path):
    """Run a script with none of this process's environment, and give the files that it left."""

    def run(script, **environment):
        home = tmp_path / "home"
        home.mkdir()
        environment |= {"HOME": str(home), "TMPDIR": str(home)}
        subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[1], env=environment, check=True)
        return [path.relative_to(home) for path in home.rglob("*") if path.is_file()]

    return run


@pytest.fixture
def hub():
    """The address of a model hub on loopback that has nothing, and the (path, user agent) of each request to it."""
    requests = []

    class EmptyHub(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers["User-Agent"]))
            self.send_error(404)

        do_HEAD = do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), EmptyHub) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


@pytest.mark.parametrize("environment", [{}, {"ORT_DISABLE_TELEMETRY": "0"}])
def test_onnxruntime_keeps_no_device_id_and_queues_no_events(run_in_empty_home, environment):
    assert not run_in_empty_home(f"import robot_stack; {IMPORT_ONNXRUNTIME}", **environment)


def test_nor_does_it_in_worker_processes(run_in_empty_home):
    script = f"from robot_stack.parallel import run_jobs; list(run_jobs(exec, [{IMPORT_ONNXRUNTIME!r}] * 2, jobs=2))"
    assert not run_in_empty_home(script)


def test_a_download_asks_for_its_file_and_reports_nothing_else(run_in_empty_home, hub):
    address, requests = hub
    script = (
        "import contextlib, robot_stack, huggingface_hub\n"
        "with contextlib.suppress(OSError): huggingface_hub.hf_hub_download('some/model', 'weights')"
    )
    run_in_empty_home(script, HF_ENDPOINT=address, AI_AGENT="some-editor")
    assert {path for path, _ in requests} == {"/some/model/resolve/main/weights"}
    assert not [agent for _, agent in requests if "agent/" in agent]
