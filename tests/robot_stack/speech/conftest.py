import pytest

from robot_stack.speech.listener import Listener
from robot_stack.speech.models import model_is_here


@pytest.fixture(scope="session")
def listener():
    if not model_is_here():
        pytest.skip("needs the speech model; `robot-stack understand --audio FILE` downloads it")
    return Listener()
