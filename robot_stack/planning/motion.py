"""Getting about without hitting anything, in bounded time."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from robot_stack.planning.gripper import hand_points
from robot_stack.planning.occupancy import HeightMap
from robot_stack.robot.protocol import Frame, Robot
from robot_stack.robot.transforms import UP, azimuth, between, heading, shifted, viewpoint
from robot_stack.task.result import FetchFailedError

MARGIN = 0.012  # metres kept between the arm and anything seen, in passing
STRIDE = 0.02  # metres between the poses checked along a move
DETOUR_LIFT = 0.15  # metres
HUB_HEIGHT = 0.5  # metres above the table
TRAVEL_LIMIT = 60.0  # metres at full speed; the time for that bounds one object's fetch...
WAIT_LIMIT = 60.0  # ...with these seconds for looking and servoing


class MotionPlanner:
    """Moves a robot, and keeps the map of what it has seen."""

    def __init__(self, robot: Robot) -> None:
        self.robot, self.arm = robot, robot.arm
        self.heights = HeightMap.around(self.arm)
        self._camera_from_tool = np.linalg.inv(self.arm.tool_from_camera)
        self._lag = 0.0
        self.restart_clock()

    def restart_clock(self) -> None:
        self._deadline = self.robot.now() + TRAVEL_LIMIT / self.arm.speed + WAIT_LIMIT

    def check_clock(self) -> None:
        if self.robot.now() > self._deadline:
            raise FetchFailedError("timeout", "I ran out of time.", final=True)

    def tool_for(self, base_from_camera: np.ndarray) -> np.ndarray:
        return base_from_camera @ self._camera_from_tool

    def look(self) -> Frame:
        """A detailed frame, captured after the arm came to rest, and entered in the map."""
        stopped = self.robot.now()
        while True:
            self.check_clock()
            if self._lag:
                self.robot.send_twist(np.zeros(6), self._lag)
            frame = self.robot.frame(detailed=True)
            if frame.time >= stopped - 1e-6:
                self.heights.update(frame)
                return frame
            self._lag = max(0.02, self.robot.now() - frame.time)

    def hand_clears(self, path: Sequence[np.ndarray], gap: float, margin: float = MARGIN) -> bool:
        """Whether the hand misses everything on straight moves from the first pose through the others."""
        points = hand_points(self.arm.gripper, gap)
        for start, end in pairwise(path):
            poses = between(start, end, STRIDE)
            if not self.heights.clears(points @ poses[:, :3, :3].transpose(0, 2, 1) + poses[:, None, :3, 3], margin):
                return False
        return True

    def arm_follows(self, path: Sequence[np.ndarray]) -> bool:
        return self.robot.can_follow(path, lambda points: self.heights.clears(points, MARGIN))

    def route(self, goal: np.ndarray, then: Sequence[np.ndarray] = ()) -> list[np.ndarray] | None:
        """A clear way for the tool to `goal`, from which the arm could go on through the poses `then`."""
        start, gap = self.robot.pose(), self.robot.fingers().gap
        if not self.hand_clears([goal, goal], gap):
            return None
        for route in self._routes(start, goal):
            if self.hand_clears([start, *route], gap) and self.arm_follows([*route, *then]):
                return route
        return None

    def go(self, goal: np.ndarray, then: Sequence[np.ndarray] = ()) -> bool:
        """Take the route to `goal`, if there is one. Returns whether the tool got there."""
        self.check_clock()
        route = self.route(goal, then)
        return route is not None and all(self.robot.move(pose, self.arm.speed) for pose in route)

    def follow(self, route: Sequence[np.ndarray], speed_share: float = 1.0) -> None:
        for pose in route:
            self.check_clock()
            if not self.robot.move(pose, speed_share * self.arm.speed):
                raise FetchFailedError("unreachable", "The arm had to stop short.")

    def back_off(self) -> None:
        """Draw the hand back, as far as the arm allows."""
        pose = self.robot.pose()
        for distance in (0.12, 0.06, 0.03):
            for away in (shifted(pose, -distance * pose[:3, 2]), shifted(pose, distance * UP)):
                if self.robot.can_follow([away], lambda _: True):
                    self.robot.move(away, self.arm.speed / 2)
                    return

    def _routes(self, start: np.ndarray, goal: np.ndarray) -> Iterator[list[np.ndarray]]:
        """Straight; over the top; and by way of a hub near the base, which also unwinds the wrist."""
        yield [goal]
        top = max(start[2, 3], goal[2, 3], min(start[2, 3], goal[2, 3]) + DETOUR_LIFT)
        if not self.hand_clears([start, goal], self.arm.gripper.opening):
            yield [shifted(start, (top - start[2, 3]) * UP), shifted(goal, (top - goal[2, 3]) * UP), goal]
        facing = azimuth(start[:3, 3] + goal[:3, 3])
        hub = self.arm.table.near_edge * heading(facing) + (self.arm.table.z + HUB_HEIGHT) * UP
        yield [self.tool_for(viewpoint(hub, 0.0, 85, facing)), goal]
