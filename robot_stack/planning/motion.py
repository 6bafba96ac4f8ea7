"""Collision checking against the occupancy map, and routes of straight moves that pass it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from recognition.arrays import Points, Pose
from robot_stack.planning.gripper import hand_underside, hand_volume
from robot_stack.planning.occupancy import OccupancyMap
from robot_stack.robot.self_filter import Hull
from robot_stack.robot.supervisor import Supervisor
from robot_stack.robot.transforms import UP, azimuth, between, heading, shifted, swept, transformed, viewpoint

MARGIN = 0.012  # metres kept between the arm and anything seen, in passing
LOAD_MARGIN = 0.03  # the same for a load, which may sag or swing
STRIDE = 0.02  # metres between the poses checked along a move
DETOUR_LIFT = 0.15  # metres
HUB_HEIGHTS = (0.5, 0.35)  # metres above the table; the lower passes under a cupboard
HUB_ELEVATION_DEG = 85
RETREATS = (0.12, 0.06, 0.03)  # metres


class MotionPlanner:
    """Plans for one robot, on the map of what it has seen. Poses are the tool's, in the table frame."""

    def __init__(self, robot: Supervisor) -> None:
        self.robot, self.arm = robot, robot.arm
        self.occupancy = OccupancyMap(self.arm, robot.base_from_table)
        self._camera_from_tool = np.linalg.inv(self.arm.tool_from_camera)

    def tool_for(self, base_from_camera: Pose) -> Pose:
        """The tool's pose that puts the camera at a pose."""
        return base_from_camera @ self._camera_from_tool

    def own_points(self) -> Points:
        """Points of the gripper and of the arm's links, where they are now."""
        pose = self.robot.pose()
        parts = [transformed(pose, hand_volume(self.arm.gripper))]

        def collect(links: Points) -> bool:
            parts.append(links)
            return True

        self.robot.can_follow([pose], collect)
        return np.concatenate(parts)

    def hand_clears(self, path: Sequence[Pose], gap: float, margin: float = MARGIN) -> bool:
        """Whether the hand misses everything on straight moves from the first pose through the others."""
        underside = hand_underside(self.arm.gripper, gap)
        legs = (swept(between(start, end, STRIDE), underside) for start, end in pairwise(path))
        return all(self.occupancy.clears(points, margin) for points in legs) and self.clears_overhead(path)

    def load_clears(self, path: Sequence[Pose], load: Hull) -> bool:
        """The same for a load, given in the tool frame."""
        legs = (swept(between(start, end, STRIDE), load.points) for start, end in pairwise(path))
        return all(self.occupancy.clears(points, LOAD_MARGIN) for points in legs)

    def clears_overhead(self, path: Sequence[Pose], load: Points | None = None) -> bool:
        """Whether the hand, and a load given in the tool frame, miss what is overhead and the `keep_out` boxes."""
        if not self.occupancy.has_overhead:
            return True
        points = hand_volume(self.arm.gripper)
        if load is not None:
            points = np.concatenate([points, load])
        legs = (swept(between(start, end, STRIDE), points) for start, end in pairwise(path))
        return all(map(self.occupancy.clears_overhead, legs))

    def arm_follows(self, path: Sequence[Pose]) -> bool:
        """Whether the arm can go through these poses from where it is, with its links clear of everything."""
        return self.robot.can_follow(path, lambda points: self.occupancy.clears(points, MARGIN))

    def route(self, goal: Pose, then: Sequence[Pose] = ()) -> list[Pose] | None:
        """A clear way to `goal`, from which the arm could go on through the poses `then`."""
        start, gap = self.robot.pose(), self.robot.fingers().gap
        if not self.hand_clears([goal, goal], gap):
            return None
        for route in self._routes(start, goal):
            if self.hand_clears([start, *route], gap) and self.arm_follows([*route, *then]):
                return route
        return None

    def hub(self, facing: float, height: float = HUB_HEIGHTS[0]) -> Pose:
        """A pose near the base on a bearing, looking down, from which most others are a straight move away."""
        place = self.arm.table.near_edge * heading(facing) + (self.arm.table.z + height) * UP
        return self.tool_for(viewpoint(place, 0.0, HUB_ELEVATION_DEG, facing))

    def retreat(self) -> Pose | None:
        """A pose to draw back to, along the fingers or upwards, from among things that the hand may be touching."""
        pose = self.robot.pose()
        for distance in RETREATS:
            for away in (shifted(pose, -distance * pose[:3, 2]), shifted(pose, distance * UP)):
                if self.clears_overhead([pose, away]) and self.robot.can_follow([away], self.occupancy.clears_overhead):
                    return away
        return None

    def _routes(self, start: Pose, goal: Pose) -> Iterator[list[Pose]]:
        """Straight; over the top; by way of a hub near the base, which unwinds the wrist; and turning before moving."""
        yield [goal]
        top = max(start[2, 3], goal[2, 3], min(start[2, 3], goal[2, 3]) + DETOUR_LIFT)
        if not self.hand_clears([start, goal], self.arm.gripper.opening):
            yield [shifted(start, (top - start[2, 3]) * UP), shifted(goal, (top - goal[2, 3]) * UP), goal]
        facing = azimuth(start[:3, 3] + goal[:3, 3])
        for height in HUB_HEIGHTS if self.occupancy.has_overhead else HUB_HEIGHTS[:1]:
            yield [self.hub(facing, height), goal]
        yield [shifted(goal, start[:3, 3] - goal[:3, 3]), goal]
