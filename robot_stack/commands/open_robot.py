"""The robot that the command line names: a simulated arm from a file, or the user's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from robot_stack.errors import InputError
from robot_stack.files.scenes import Scene, read_scene
from robot_stack.plugins import load_factory
from robot_stack.robot.description import read_arm
from robot_stack.robot.protocol import Robot


@contextmanager
def open_robot(
    spec: str | None, scene_file: Path | None, seed: int | None, filmed: bool = False, gui: bool = False
) -> Iterator[Robot]:
    """`spec` is an arm file, MODULE:FACTORY, or None for the Panda. A robot that has `close` is closed after use."""
    if spec and is_factory(spec):
        if scene_file or gui or seed is not None:
            raise InputError("--scene, --seed and --gui set up the simulator, so they do not go with your own robot.")
        robot = _checked(load_factory(spec)(), spec)
    else:
        scene = read_scene(scene_file) if scene_file else Scene()
        arm = read_arm(spec) if spec else read_arm()
        from robot_stack.simulated.robot import SimulatedRobot

        robot = SimulatedRobot(
            scene if seed is None else scene.model_copy(update={"seed": seed}), arm, filmed=filmed, gui=gui
        )
    try:
        yield robot
    finally:
        getattr(robot, "close", lambda: None)()


def is_factory(spec: str) -> bool:
    """Whether `--robot` names a user's own code, and not an arm file."""
    return ":" in spec and not spec.lower().endswith((".yaml", ".yml")) and not Path(spec).exists()


def _checked(robot: Robot, spec: str) -> Robot:
    if missing := [name for name in vars(Robot) if not name.startswith("_") and not hasattr(robot, name)]:
        raise InputError(f'What "{spec}" returns is no Robot: it lacks {", ".join(missing)}. See docs/arms.md.')
    return robot
