"""Goal files: where the camera should end, relative to the object."""

from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from recognition.arrays import Pose
from robot_stack.files.config import read_yaml
from servoing.poses import GOAL_DISTANCE, GOAL_ELEVATION_DEG, checked_pose, orbit_pose

MIN_DISTANCE, MAX_DISTANCE = 0.05, 3.0  # metres from the camera to the object's origin


class GoalFile(BaseModel):
    """Either a camera that looks at the object's origin, or any `camera_from_object`."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    distance: float = GOAL_DISTANCE
    elevation_deg: float = Field(GOAL_ELEVATION_DEG, ge=-90, le=90)
    azimuth_deg: float = 0
    roll_deg: float = 0
    camera_from_object: list[tuple[float, float, float, float]] | None = None

    @model_validator(mode="after")
    def _describes_one_pose(self) -> Self:
        if self.camera_from_object is not None and len(self.model_fields_set) > 1:
            raise ValueError("give either camera_from_object or the distance and angles, not both")
        distance = self.distance if self.camera_from_object is None else np.linalg.norm(self.pose()[:3, 3])
        if not MIN_DISTANCE <= distance <= MAX_DISTANCE:
            raise ValueError(f"the distance is in metres, from {MIN_DISTANCE} to {MAX_DISTANCE}, not {distance:g}")
        return self

    def pose(self) -> Pose:
        """(4, 4) `camera_from_object`."""
        if self.camera_from_object is not None:
            return checked_pose(self.camera_from_object)
        return orbit_pose(self.distance, self.elevation_deg, self.azimuth_deg, self.roll_deg)


def read_goal(path: Path) -> Pose:
    """The file's (4, 4) `camera_from_object`, in metres."""
    return read_yaml(path, GoalFile).pose()
