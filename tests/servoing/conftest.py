import pytest

from robot_stack import Library
from robot_stack.scoring.servo_results import generated_subjects
from robot_stack.scoring.servo_runs import Flight, RunConditions


@pytest.fixture(scope="session")
def model():
    return Library.builtin().servo_model("cup")


@pytest.fixture(scope="session")
def cups():
    """Unseen, with handles."""
    return [cup for cup in generated_subjects("cup", 5, 360) if cup.symmetry_deg]


@pytest.fixture(scope="session")
def flight(cups):
    with Flight(cups[0], RunConditions()) as flight:
        yield flight
