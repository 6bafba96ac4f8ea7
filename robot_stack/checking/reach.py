"""Which parts of the table and the tray the hand can get to."""

from itertools import product

import numpy as np

from recognition.arrays import Pose, Vector
from robot_stack.planning.motion import MotionPlanner
from robot_stack.robot.description import Surface
from robot_stack.robot.transforms import UP, azimuth, heading, shifted

PLACES = (-0.35, 0.0, 0.35)  # shares of an area's size from its middle, along x and along y
GRASP_HEIGHT = 0.08  # metres
ABOVE = 0.2  # metres, from which the hand comes down
TURNS_DEG = (0, 45, -45, 90, -90)


def reachable_share(planner: MotionPlanner, area: Surface) -> float:
    """Of nine places on an area, those to which the hand can come straight down. What stands there is ignored."""
    places = (area.centre + area.size * shares for shares in product(PLACES, repeat=2))
    return float(np.mean([_reaches(planner, np.array([*place, area.z + GRASP_HEIGHT])) for place in places]))


def _reaches(planner: MotionPlanner, place: Vector) -> bool:
    hubs = [planner.hub(facing) for facing in np.linspace(azimuth(planner.robot.pose()[:3, 3]), azimuth(place), 3)]
    for turn in np.radians(TURNS_DEG):
        grasp = _pointing_down(place, azimuth(hubs[-1][:3, 0]) + turn)
        path = [*hubs, shifted(grasp, ABOVE * UP), grasp]
        if planner.clears_overhead([grasp, grasp]) and planner.robot.can_follow(
            path, planner.occupancy.clears_overhead
        ):
            return True
    return False


def _pointing_down(place: Vector, yaw: float) -> Pose:
    pose = np.eye(4)
    pose[:3] = np.column_stack([heading(yaw), heading(yaw - np.pi / 2), -UP, place])
    return pose
