"""Find a cup and servo to it, in a loop of your own around your own camera.

    python examples/servo_loop.py

Replace `FlyingCamera` with a class that has the same three members. On an arm, `robot_stack.base_twist`
turns the camera's twist into one for the arm's controller, and `controller.moved` takes the motion that the arm
measured between two frames.
"""

import numpy as np

from robot_stack import Library
from servoing.poses import moved
from simulation.camera import look_at, pinhole
from simulation.generators import generate
from simulation.studio import Studio, Table

DT = 1 / 30  # seconds between frames
MAX_STEPS = 300


class FlyingCamera:
    """A simulated RGB-D camera over a cup that no model has seen."""

    def __init__(self) -> None:
        cup = generate("cup", seed=2_000_001)
        self.world_from_cup = np.eye(4)
        self.world_from_cup[2, 3] = cup.height
        self.camera_from_world = look_at(eye=(0.25, 0.15, 0.45), target=(0.02, 0, 0.05))
        self.matrix = pinhole(320, 240)
        self._studio = Studio(Table())
        self._studio.show([cup], [self.world_from_cup])

    def grab(self) -> tuple[np.ndarray, np.ndarray]:
        """RGB uint8, and depth in float metres."""
        view = self._studio.render(self.camera_from_world, self.matrix, (320, 240))
        return view.rgb, view.depth

    def move(self, twist: np.ndarray, dt: float) -> None:
        """Follow (vx, vy, vz, wx, wy, wz), in the camera's own frame."""
        self.camera_from_world = moved(self.camera_from_world, twist, dt)


def servo_to(name: str, camera: FlyingCamera, library: Library) -> str:
    """Move the camera to the object's goal pose. Returns "arrived", or why not."""
    rgb, depth = camera.grab()
    found = library.find(rgb, [name], depth=depth, camera_matrix=camera.matrix)
    if not found:
        return "not_found"
    tracker = library.tracker(found[0], rgb, depth, camera.matrix)
    controller = library.controller(name)
    controller.reset()
    try:
        for _ in range(MAX_STEPS):
            rgb, depth = camera.grab()
            mask = tracker.update(rgb, depth, camera.matrix)
            step = controller.step(rgb, mask, camera.matrix, depth, dt=DT)
            if step.reason != "moving":
                return step.reason
            camera.move(step.twist, DT)
        return "timeout"
    finally:
        camera.move(np.zeros(6), DT)  # whatever ends the loop, a real arm must be told to stop


if __name__ == "__main__":
    print(servo_to("cup", FlyingCamera(), Library()))
