"""The self-filter: which points and pixels are the robot's own gripper, or the load in it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from recognition.arrays import Depth, Floats, Mask, Matrix, Points, Pose
from robot_stack.robot.description import Arm, Box, Gripper
from robot_stack.robot.protocol import Frame
from robot_stack.robot.transforms import UP, heading, pixel_points, transformed

OWN_MARGIN = 0.02  # metres round the gripper; covers a hand-eye error of 1 cm and 4°, and the depth noise
NEAR_HAND = 0.06  # metres
FEWEST_PIXELS = 10  # of the coarse grid, that show something
UNDESCRIBED = (
    "The camera sees something right by the hand that the arm file does not describe. The hand-eye transform or the "
    "gripper's size is wrong, or a cable hangs in view."
)
GRID_COLUMNS = 80  # of the pixels that are tested
RAY_SAMPLES = 24  # points tested along a line of sight
OBJECT_MARGIN = 0.016  # metres round an object's hull within which a point is its own
HULL_SIDES = 12
NOWHERE = 1e3  # metres


@dataclass(frozen=True, eq=False)
class Hull:
    """A convex bound on an object: a twelve-sided prism.

    Attributes:
        planes: (14, 4) outward normals and offsets; inside, `normal @ point + offset <= 0`.
        points: on the object's own outline, to check its clearance with.
    """

    planes: Matrix
    points: Points

    @classmethod
    def around(cls, points: Points) -> Hull:
        """The upright prism that holds the points, with four of its sides on their least rectangle."""
        yaw = np.radians(cv2.minAreaRect(points[:, :2].astype(np.float32))[2])
        sides = yaw + np.linspace(0, 2 * np.pi, HULL_SIDES, endpoint=False)
        normals = np.array([*map(heading, sides), UP, -UP])
        return cls(np.column_stack([normals, -(points @ normals.T).max(axis=0)]), points)

    def moved(self, new_from_old: Pose) -> Hull:
        return Hull(self.planes @ np.linalg.inv(new_from_old), transformed(new_from_old, self.points))

    def contains(self, points: Floats, margin: float = 0.0) -> np.ndarray:
        """Which of (..., 3) points lie within it."""
        return (points @ self.planes[:, :3].T + self.planes[:, 3]).max(axis=-1) <= margin


@dataclass(frozen=True, eq=False)
class FilteredFrame(Frame):
    """A frame whose `depth` is 0 where it shows the robot itself.

    Attributes:
        raw_depth: (h, w) as the camera measured it.
        own: (h, w) the pixels that were blanked.
    """

    raw_depth: np.ndarray
    own: Mask

    @cached_property
    def coarse_depth(self) -> np.ndarray:
        """`depth` on the pixels of `pixel_grid`, with lone holes and spikes filtered out."""
        rows, columns = pixel_grid(self)
        return cv2.medianBlur(self.depth[rows, columns], 3)


def pixel_grid(frame: Frame) -> tuple[np.ndarray, np.ndarray]:
    """The (h, 1) rows and (1, w) columns of a coarse grid over a frame, its border included."""
    height, width = frame.depth.shape
    rows = np.linspace(0, height - 1, GRID_COLUMNS * height // width)
    columns = np.linspace(0, width - 1, GRID_COLUMNS)
    return np.rint(rows).astype(int)[:, None], np.rint(columns).astype(int)[None]


def nearest_around(depth: Depth, size: int) -> Depth:
    """The least depth measured in a window of about `size` pixels round each pixel; `NOWHERE` if there is none."""
    return cv2.erode(np.where(depth > 0, depth, np.float32(NOWHERE)), np.ones((size | 1, size | 1), np.uint8))


def hand_boxes(gripper: Gripper) -> tuple[Box, ...]:
    """The gripper's body, and all the space that its fingers can take, in the tool frame."""
    x, y = gripper.finger_width / 2, gripper.opening / 2 + gripper.finger_thickness
    return (*gripper.body, Box(x=(-x, x), y=(-y, y), z=(-gripper.finger_length, 0)))


class SelfFilter:
    """Knows the space that the robot takes.

    Attributes:
        load: what the hand holds, in the tool frame.
        load_sway: metres by which the load may shift or sag in the fingers.
        target: what it is about to take or has just let go, in the base frame. That is no obstacle either.
    """

    def __init__(self, arm: Arm) -> None:
        self._boxes = [(box.low, box.high) for box in hand_boxes(arm.gripper)]
        self._tool_from_camera = arm.tool_from_camera
        self.load: Hull | None = None
        self.load_sway = 0.0
        self.target: Hull | None = None

    def in_hand(self, points: Floats, margin: float) -> np.ndarray:
        """Which of (..., 3) points of the tool frame lie within `margin` metres of the gripper."""
        inside = np.zeros(points.shape[:-1], bool)
        for low, high in self._boxes:
            inside |= ((points > low - margin) & (points < high + margin)).all(axis=-1)
        return inside

    def touches(self, points: Floats, margin: float) -> np.ndarray:
        """The same, for the gripper or its load."""
        inside = self.in_hand(points, margin)
        return inside if self.load is None else inside | self.load.contains(points, margin)

    def apply(self, frame: Frame) -> FilteredFrame:
        """The frame without the gripper, its load and its target, nor the flying pixels round their edges."""
        rows, columns = pixel_grid(frame)
        # Each cell is judged by its nearest pixel, as a sliver of a finger may fall between the grid's.
        depths = nearest_around(frame.depth, frame.depth.shape[1] // GRID_COLUMNS)[rows, columns]
        points = pixel_points(frame, columns, rows, depths)
        own = self._is_own(frame, points, OWN_MARGIN, OBJECT_MARGIN + self.load_sway, OBJECT_MARGIN)
        own = cv2.resize(
            cv2.dilate(own.view(np.uint8), None), frame.depth.shape[::-1], interpolation=cv2.INTER_NEAREST
        ).view(bool)
        return FilteredFrame(**vars(frame) | {"depth": frame.depth * ~own}, raw_depth=frame.depth, own=own)

    def sees_undescribed(self, frame: FilteredFrame, margin: float) -> bool:
        """Whether the frame shows something near the gripper, and more than `margin` metres outside its boxes."""
        rows, columns = pixel_grid(frame)
        depths = frame.raw_depth[rows, columns]
        points = pixel_points(frame, columns, rows, depths)[depths > 0]
        points = transformed(self._tool_from_camera @ np.linalg.inv(frame.base_from_camera), points)
        return bool(np.count_nonzero(self.in_hand(points, NEAR_HAND) & ~self.in_hand(points, margin)) > FEWEST_PIXELS)

    def hides(self, frame: Frame, points: Points) -> np.ndarray:
        """Which points of the base frame lie behind the gripper, its load or its target, as the frame sees them."""
        sight_lines = np.linspace(points, frame.base_from_camera[:3, 3], RAY_SAMPLES, endpoint=False)
        return self._is_own(frame, sight_lines, 0.0, 0.0, 0.0).any(axis=0)

    def _is_own(self, frame: Frame, points: Floats, hand: float, load: float, target: float) -> np.ndarray:
        """Which points of the base frame lie within these margins of each."""
        in_tool = transformed(self._tool_from_camera @ np.linalg.inv(frame.base_from_camera), points)
        own = self.in_hand(in_tool, hand)
        if self.load is not None:
            own |= self.load.contains(in_tool, load)
        if self.target is not None:
            own |= self.target.contains(points, target)
        return own
