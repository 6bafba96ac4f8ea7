"""Arm files: the hand, the camera on it, the table and tray before it, and how to simulate it."""

from functools import cached_property
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from scipy.spatial.transform import Rotation

from robot_stack.files.config import read_yaml

PANDA = Path(__file__).with_name("panda.yaml")
CAUTIOUS_SPEED = 0.05  # m/s of a real arm, until its file states another
MAX_BOXES = 100

Place = Annotated[float, Field(ge=-3, le=3)]  # metres; the bounds catch millimetres
Speed = Annotated[float, Field(ge=0.005, le=2)]
Length = Annotated[float, Field(gt=0, le=1)]


def _ascending(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] >= pair[1]:
        raise ValueError("give the lower number first")
    return pair


Span = Annotated[tuple[Place, Place], AfterValidator(_ascending)]


class Settings(BaseModel):
    """Part of a file that users type."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


class Offset(Settings):
    """A pose as in URDF: turns about the fixed x, y and z axes, then a shift."""

    xyz: tuple[Place, Place, Place]
    rpy_deg: tuple[float, float, float] = (0, 0, 0)

    @property
    def matrix(self) -> np.ndarray:
        pose = np.eye(4)
        pose[:3, :3] = Rotation.from_euler("xyz", self.rpy_deg, degrees=True).as_matrix()
        pose[:3, 3] = self.xyz
        return pose


class WristCamera(Offset):
    """The hand-eye transform, `tool_from_camera`, and the least depth in metres that the camera measures."""

    nearest_depth: Length


class Area(Settings):
    """A level rectangle in the base frame, in metres."""

    x: Span
    y: Span

    @property
    def centre(self) -> np.ndarray:
        return np.mean([self.x, self.y], axis=1)

    @property
    def size(self) -> np.ndarray:
        return np.ptp([self.x, self.y], axis=1)

    @property
    def near_edge(self) -> float:
        """About how far from the base it begins."""
        return float(np.linalg.norm(self.centre) - self.size.min() / 2)

    def holds(self, points: np.ndarray, margin: float = 0.0) -> np.ndarray:
        """Which of (..., 2 or more) points lie over the area, grown by `margin`."""
        return (np.abs(points[..., :2] - self.centre) <= self.size / 2 + margin).all(axis=-1)


class Surface(Area):
    """A table or a tray, at about the height `z`."""

    z: Place


class Box(Area):
    """An axis-aligned box."""

    z: Span

    @property
    def low(self) -> np.ndarray:
        return np.array([self.x[0], self.y[0], self.z[0]])

    @property
    def high(self) -> np.ndarray:
        return np.array([self.x[1], self.y[1], self.z[1]])

    def contains(self, points: np.ndarray, margin: float = 0.0) -> np.ndarray:
        """Which of (..., 3) points lie in the box, grown by `margin` metres."""
        return ((points >= self.low - margin) & (points <= self.high + margin)).all(axis=-1)


class Gripper(Settings):
    """A parallel gripper's sizes in metres, and the boxes of the tool frame that hold its body."""

    opening: Length
    finger_width: Length
    finger_thickness: Length
    finger_length: Length
    body: Annotated[tuple[Box, ...], Field(min_length=1, max_length=20)]


class Simulation(Settings):
    """How pybullet is to load and drive the arm."""

    urdf: str
    speed: Speed = 0.5
    home_deg: Annotated[dict[str, float], Field(min_length=6)]
    tool_link: str
    tool: Offset
    finger_joints: Annotated[dict[str, float], Field(min_length=1)]
    finger_closed: float
    finger_open: float
    grip_force: Annotated[float, Field(gt=0)]


class Arm(Settings):
    """docs/arms.md explains each key."""

    name: str
    speed: Speed = CAUTIOUS_SPEED
    camera: WristCamera
    gripper: Gripper
    table: Surface
    tray: Surface
    keep_out: Annotated[tuple[Box, ...], Field(max_length=MAX_BOXES)] = ()
    simulation: Simulation | None = None

    @cached_property
    def tool_from_camera(self) -> np.ndarray:
        return self.camera.matrix


def read_arm(path: Path | str = PANDA) -> Arm:
    """Read an arm file; a URDF beside it is found from anywhere."""
    arm = read_yaml(Path(path), Arm)
    if arm.simulation and (urdf := Path(path).parent / arm.simulation.urdf).is_file():
        simulation = arm.simulation.model_copy(update={"urdf": str(urdf.resolve())})
        return arm.model_copy(update={"simulation": simulation})
    return arm
