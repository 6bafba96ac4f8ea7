"""Find, servo to and fetch objects that the robot has never seen.

Each name is imported when it is first used, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from recognition.detection import Detection
    from robot_stack.errors import InputError
    from robot_stack.files.cameras import read_camera
    from robot_stack.files.meshes import read_mesh
    from robot_stack.files.pictures import read_depth, read_picture
    from robot_stack.library.library import Library
    from robot_stack.robot import Frame, Robot
    from robot_stack.task.fetch import fetch
    from robot_stack.twists import base_twist, tool_twist
    from servoing.control import Controller, Step

__all__ = [
    "Controller",
    "Detection",
    "Frame",
    "InputError",
    "Library",
    "Robot",
    "Step",
    "base_twist",
    "fetch",
    "read_camera",
    "read_depth",
    "read_mesh",
    "read_picture",
    "tool_twist",
]

_HOMES = {
    "Controller": "servoing.control",
    "Detection": "recognition.detection",
    "Frame": "robot_stack.robot",
    "InputError": "robot_stack.errors",
    "Library": "robot_stack.library.library",
    "Robot": "robot_stack.robot",
    "Step": "servoing.control",
    "base_twist": "robot_stack.twists",
    "fetch": "robot_stack.task.fetch",
    "read_camera": "robot_stack.files.cameras",
    "read_depth": "robot_stack.files.pictures",
    "read_mesh": "robot_stack.files.meshes",
    "read_picture": "robot_stack.files.pictures",
    "tool_twist": "robot_stack.twists",
}

if not TYPE_CHECKING:  # hidden from type checkers, which would otherwise accept any misspelt name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
