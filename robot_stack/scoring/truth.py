"""What really became of each object, read from the simulator once a run is over."""

from typing import TypedDict

import numpy as np

from robot_stack.simulated.robot import SimulatedRobot

AT_REST = 0.01  # m/s
ON_THE_FLOOR = 0.01  # metres between the tray's floor and an object that lies on it


class Fate(TypedDict):
    moved: float
    tilt_deg: float


class Truth(TypedDict):
    delivered: list[str]
    objects: dict[str, Fate]
    touched_obstacle: bool


def truth_of(robot: SimulatedRobot) -> Truth:
    """The ids that came to rest on the tray, and how far each object has moved and tilted, in metres and degrees."""
    stage, tray = robot.stage, robot.stage.arm.tray
    stage.settle()
    truth = Truth(delivered=[], objects={}, touched_obstacle=stage.touched_obstacle)
    for index, (name, body) in enumerate(zip(stage.scene.ids, stage.bodies, strict=True)):
        start, pose = stage.start[index], stage.world.pose(index)
        truth["objects"][name] = Fate(
            moved=round(float(np.linalg.norm(pose[:3, 3] - start[:3, 3])), 4),
            tilt_deg=round(float(np.degrees(np.arccos(np.clip(pose[2, :3] @ start[2, :3], -1, 1)))), 1),
        )
        points = body.shape.vertices @ pose[:3, :3].T + pose[:3, 3]
        on_tray = tray.holds(points.mean(axis=0)) and abs(points[:, 2].min() - tray.z) < ON_THE_FLOOR
        at_rest = stage.world.speed(index) < AT_REST and not stage.world.touches_arm(index)
        if on_tray and at_rest and not tray.holds(start[:3, 3]):
            truth["delivered"].append(name)
    return truth
