"""What the tests of whole fetches share."""

from pathlib import Path

from robot_stack import Library, Robot, fetch
from robot_stack.scoring.truth import truth_of
from robot_stack.simulated.robot import SimulatedRobot

CONFIGS = Path(__file__).parents[3] / "configs"
LIBRARY = Library.builtin()
PROTOCOL = [name for name in vars(Robot) if not name.startswith("_")]
CUP = {"id": "cup", "generate": "cup"}
RED = {"id": "red", "generate": "cup", "colour": (200, 30, 30), "xy": (0.5, 0.15)}
BLUE = {"id": "blue", "generate": "cup", "colour": (30, 60, 200), "xy": (0.5, -0.15)}


def only_the_protocol(robot, **replacements):
    members = {name: getattr(robot, name) for name in PROTOCOL} | replacements
    return type("Bare", (), {"__slots__": (), **{name: staticmethod(member) for name, member in members.items()}})()


def run(command, scene, arm=None, **options):
    with SimulatedRobot(scene, arm) as robot:
        return fetch(command, only_the_protocol(robot), LIBRARY, **options), truth_of(robot)


def assert_only(truth, *delivered):
    """Those objects stand upright on the tray, and the rest are where they were."""
    assert sorted(truth["delivered"]) == sorted(delivered)
    for name, fate in truth["objects"].items():
        assert fate["tilt_deg"] < 10
        assert name in delivered or fate["moved"] < 0.005
