"""Find, servo to and fetch objects that the robot has never seen.

Each name is imported when it is first used, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from recognition.detection import Detection
    from robot_stack.errors import InputError
    from robot_stack.files.cameras import read_camera
    from robot_stack.files.images import read_depth, read_picture
    from robot_stack.files.meshes.read import read_mesh
    from robot_stack.files.scenes import read_scene
    from robot_stack.library.library import Library
    from robot_stack.robot.description import read_arm
    from robot_stack.robot.protocol import Fingers, Frame, Robot
    from robot_stack.robot.twists import base_twist, tool_twist
    from robot_stack.simulated.robot import SimulatedRobot
    from robot_stack.task.fetch import fetch
    from robot_stack.task.result import Result
    from robot_stack.task.watching import Watcher
    from servoing.control import Controller, Step

__all__ = [
    "Controller",
    "Detection",
    "Fingers",
    "Frame",
    "InputError",
    "Library",
    "Result",
    "Robot",
    "SimulatedRobot",
    "Step",
    "Watcher",
    "base_twist",
    "fetch",
    "read_arm",
    "read_camera",
    "read_depth",
    "read_mesh",
    "read_picture",
    "read_scene",
    "tool_twist",
]

_HOMES = {
    "Controller": "servoing.control",
    "Detection": "recognition.detection",
    "Fingers": "robot_stack.robot.protocol",
    "Frame": "robot_stack.robot.protocol",
    "InputError": "robot_stack.errors",
    "Library": "robot_stack.library.library",
    "Result": "robot_stack.task.result",
    "Robot": "robot_stack.robot.protocol",
    "SimulatedRobot": "robot_stack.simulated.robot",
    "Step": "servoing.control",
    "Watcher": "robot_stack.task.watching",
    "base_twist": "robot_stack.robot.twists",
    "fetch": "robot_stack.task.fetch",
    "read_arm": "robot_stack.robot.description",
    "read_camera": "robot_stack.files.cameras",
    "read_depth": "robot_stack.files.images",
    "read_mesh": "robot_stack.files.meshes.read",
    "read_picture": "robot_stack.files.images",
    "read_scene": "robot_stack.files.scenes",
    "tool_twist": "robot_stack.robot.twists",
}

if not TYPE_CHECKING:  # hidden from type checkers, which would otherwise accept any misspelt name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
