"""A Robot of your own. Run it with: robot-stack fetch "find a cup" --robot examples.own_robot:make

Each method below hands its work to `self.driver`, which here is the simulator. Replace those calls with your arm's
and camera's, and the arm file with your own.
"""

from collections.abc import Callable, Sequence

import numpy as np

from robot_stack import Fingers, Frame, read_arm
from robot_stack.simulated.robot import SimulatedRobot


class MyRobot:
    def __init__(self) -> None:
        self.arm = read_arm()  # read_arm("my_arm.yaml"); it moves at 0.05 m/s until the file says otherwise
        self.driver = SimulatedRobot()

    def now(self) -> float:
        return self.driver.now()  # time.monotonic(), if your frames are stamped with it

    def frame(self, detailed: bool = False) -> Frame:
        shot = self.driver.frame(detailed)
        # The pose must be the one at capture: tool pose at shot.time @ self.arm.tool_from_camera.
        return Frame(shot.rgb, shot.depth, shot.camera_matrix, shot.time, shot.joints, shot.base_from_camera)

    def pose(self) -> np.ndarray:
        return self.driver.pose()

    def can_follow(self, path: Sequence[np.ndarray], is_clear: Callable[[np.ndarray], bool]) -> bool:
        return self.driver.can_follow(path, is_clear)  # your planner's Cartesian path check

    def move(self, base_from_tool: np.ndarray, speed: float) -> bool:
        return self.driver.move(base_from_tool, speed)

    def send_twist(self, twist: np.ndarray, dt: float) -> bool:
        return self.driver.send_twist(twist, dt)  # robot_stack.base_twist gives it for a Cartesian controller

    def move_fingers(self, gap: float) -> None:
        self.driver.move_fingers(gap)

    def fingers(self) -> Fingers:
        return self.driver.fingers()

    def stop(self) -> None:
        self.driver.stop()


def make() -> MyRobot:
    return MyRobot()
