import os
import subprocess
import sys

import pytest

from recognition.features.dinov2 import GRAPH_FILE

# Stops at the library's import, so that it never runs with its telemetry on.
PROGRAM = """
import os, sys

def stop_at_import(event, arguments):
    if event == "import" and arguments[0].partition(".")[0] == sys.argv[1]:
        print(os.environ.get(sys.argv[2]), flush=True)
        os._exit(0)

sys.addaudithook(stop_at_import)

import numpy as np
from recognition.features.crop import Crop

Crop(np.zeros((28, 28, 3), np.uint8)).tokens
"""


@pytest.mark.parametrize(
    ("library", "switch"), [("onnxruntime", "ORT_DISABLE_TELEMETRY"), ("huggingface_hub", "HF_HUB_DISABLE_TELEMETRY")]
)
def test_telemetry_is_off_before_the_library_is_imported(library, switch, tmp_path):
    if library == "onnxruntime":  # as after the first use, when nothing is downloaded
        (tmp_path / "robot-stack").mkdir()
        (tmp_path / "robot-stack" / GRAPH_FILE).touch()
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    environment |= {"XDG_CACHE_HOME": str(tmp_path), "ROBOT_STACK_DINOV2": "", "HF_HUB_OFFLINE": "1"}
    line = [sys.executable, "-c", PROGRAM, library, switch]
    assert subprocess.run(line, env=environment, capture_output=True, text=True, check=True).stdout == "1\n"
