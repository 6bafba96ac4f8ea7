"""Antipodal grasps from above. The servo gives the object's axis and yaw; its point cloud each width and height."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from recognition.arrays import Points, Pose, Vector
from robot_stack.planning.gripper import hand_underside
from robot_stack.planning.height_field import HeightField
from robot_stack.robot.description import Gripper
from robot_stack.robot.transforms import UP, azimuth, heading, transformed

RING_STEP_DEG = 10
RIM_DEPTH = 0.018  # metres of wall between the fingers
RIM_WIDTH = 0.034  # metres; a wider wall, or a wall with a handle, is no rim
THIN_RIM = 0.012  # metres; a wider one may take in a handle's root, and slip
RIM_ROOM = 0.028  # metres that the fingers open beyond a rim
MAX_LEAN_DEG = 30  # with which the hand follows a flared wall; more, and the palm meets the table
BODY_DEPTHS = (0.034, 0.018)  # metres below the top; the deeper hold is firmer
BODY_STRIP = 0.025  # metres either side of the fingers' line that count towards a body's width
BODY_ROOM = 0.04  # metres that the fingers open beyond a body, if they can
SQUARELY = 0.006  # metres by which a grasp may be wider than the narrowest; more, and it sits askew
TIGHTEST = 0.003  # metres by which a body must be narrower than the open hand; widths are measured to about 2 mm
TABLE_GAP = 0.005  # metres between the fingertips and the table
TILTS_DEG = (0, 20, -20)  # about the fingers' line, to lean away from a tall neighbour
CROWDED_TILTS_DEG = (38, -38, 55, -55)  # the same, where nothing else has room
OBLONG = 1.5  # length over width of a top that can be held at its ends
END_INSET = 0.02  # metres from such an end
MIN_POINTS = 12
TOP_BANDS = (0.02, 0.05)  # metres below the top, whose middles are tried as axes
UPRIGHT_WALL_DEG = 12  # a wall that flares less is gripped from straight above
PALM_GAP = 0.008  # metres between the palm and the object's top
GRAZE = 0.01  # metres of a body's width that the open fingers may graze
RIM_SIDE_MARGIN, VERTICAL_CLEARANCE = 0.004, 0.002  # metres between the open hand and the object
# Penalties, in radians of wrist turn that it is worth to avoid each. A rim is the surest hold.
HALF_LEAN_PENALTY, BODY_PENALTY, SHALLOW_PENALTY, TILT_PENALTY = 1.0, 3.0, 2.0, 6.0


@dataclass(frozen=True, eq=False)
class Grasp:
    """`pose` is `base_from_tool`; `width` is what the fingers will hold, and `gap` how far they open for it."""

    style: Literal["rim", "body"]
    pose: Pose
    width: float
    gap: float
    penalty: float  # in radians of wrist turn that it is worth to avoid this grasp


class GraspSampler:
    """The ways to hold one object, given its points in the base frame."""

    def __init__(self, points: Points, gripper: Gripper, table_z: float) -> None:
        self._points, self._gripper, self._table_z = points, gripper, table_z
        self._own = HeightField.of(points, table_z)
        self.narrowest: float = np.inf  # metres; of the bodies tried so far

    def about(self, base_from_object: Pose) -> list[Grasp]:
        """A ring of grasps about the object's axis, each of which fits the object itself."""
        axis, ring = _axis_and_ring(base_from_object)
        rims = [grasp for outwards in ring[::2] for grasp in self._at_rim(axis, outwards)]
        return self._fitting([*rims, *self._bodies(axis, ring, TILTS_DEG)])

    def awkward(self, base_from_object: Pose) -> list[Grasp]:
        """For a crowded body: grasps from the side, lengthwise and at its ends, where the palm may have room."""
        axis, ring = _axis_and_ring(base_from_object)
        grasps = self._bodies(axis, ring, CROWDED_TILTS_DEG)
        top = self._points[self._points[:, 2] > np.percentile(self._points[:, 2], 99) - BODY_DEPTHS[-1], :2]
        middle, sides, turn_deg = cv2.minAreaRect(top.astype(np.float32))
        centre, along = np.array([*middle, 0]), heading(np.radians(turn_deg + 90 * np.argmax(sides)))
        grasps += self._bodies(centre, [along, -along], TILTS_DEG + CROWDED_TILTS_DEG)
        if max(sides) > OBLONG * min(sides) and max(sides) > 3 * END_INSET:
            for end in (along, -along):
                grasps += self._bodies(centre + (max(sides) / 2 - END_INSET) * end, ring, TILTS_DEG + CROWDED_TILTS_DEG)
        return self._fitting(grasps)

    def other_axes(self, base_from_object: Pose) -> Iterator[Pose]:
        """For a shape with no hold on its axis, such as a shoe: the same ring about its highest part."""
        heights = self._points[:, 2]
        for band in TOP_BANDS:
            top = self._points[heights > np.percentile(heights, 99) - band]
            moved = base_from_object.copy()
            moved[:3, 3] = (top.min(axis=0) + top.max(axis=0)) / 2
            yield moved

    def _bodies(self, axis: Vector, ring: list[Vector], tilts_deg: Sequence[float]) -> list[Grasp]:
        half = ring[: len(ring) // 2]
        return [grasp for depth in BODY_DEPTHS for grasp in self._across(axis, half, depth, tilts_deg)]

    def _fitting(self, grasps: list[Grasp]) -> list[Grasp]:
        return [twin for grasp in grasps for twin in _twins(grasp) if self._fits(twin)]

    def _strip(self, axis: Vector, along: Vector, half_width: float) -> tuple[Vector, Vector]:
        """Offset along the line, and height, of the points beside a line through the axis."""
        offsets = self._points - axis
        beside = offsets[np.abs(offsets @ (along[1], -along[0], 0)) < half_width]
        return beside @ along, beside[:, 2]

    def _at_rim(self, axis: Vector, outwards: Vector) -> Iterator[Grasp]:
        radii, heights = self._strip(axis, outwards, self._gripper.finger_width / 2)
        radii, heights = radii[radii > 0], heights[radii > 0]
        if len(radii) < MIN_POINTS:
            return
        top = np.percentile(heights, 98)
        wall = heights > top - RIM_DEPTH
        inner, outer = np.percentile(radii[wall], [2, 98]).tolist()
        if outer - inner > RIM_WIDTH or inner < RIM_ROOM / 2 or top - RIM_DEPTH < self._table_z + TABLE_GAP:
            return
        lower = wall & (heights < top - RIM_DEPTH / 2)
        flare = np.median(radii[wall & ~lower]) - np.median(radii[lower]) if lower.sum() > 3 else 0.0
        lean = np.clip(np.arctan2(flare, RIM_DEPTH / 2), 0, np.radians(MAX_LEAN_DEG))
        middle = axis + (inner + outer) / 2 * outwards + (top - RIM_DEPTH / 2) * UP
        flared = lean > np.radians(UPRIGHT_WALL_DEG)
        leans = [(lean, 0.0), (lean / 2, HALF_LEAN_PENALTY)] if flared else [(0.0, 0.0)]
        for angle, penalty in leans:
            closing = np.cos(angle) * outwards - np.sin(angle) * UP
            approach = -np.cos(angle) * UP - np.sin(angle) * outwards
            pose = _tool_pose(middle + RIM_DEPTH / 2 * approach, closing, approach)
            gap = min(outer - inner + RIM_ROOM, self._gripper.opening)
            yield Grasp("rim", pose, outer - inner, gap, penalty + max((outer - inner) / THIN_RIM - 1, 0))

    def _across(self, axis: Vector, ring: list[Vector], depth: float, tilts_deg: Sequence[float]) -> Iterator[Grasp]:
        near_axis = self._points[np.linalg.norm((self._points - axis)[:, :2], axis=1) < self._gripper.opening]
        if len(near_axis) < MIN_POINTS:
            return
        top = np.percentile(near_axis[:, 2], 99)
        tips = max(top - min(depth, self._gripper.finger_length - PALM_GAP), self._table_z + TABLE_GAP)
        spans = []
        for closing in ring:
            offsets, heights = self._strip(axis, closing, BODY_STRIP)
            if np.count_nonzero(heights > tips) >= MIN_POINTS:
                near, far = np.percentile(offsets[heights > tips], [0.3, 99.7]).tolist()
                spans.append((closing, near, far))
        narrowest = min((far - near for _, near, far in spans), default=np.inf)
        self.narrowest = min(self.narrowest, narrowest)
        for closing, near, far in spans:
            width = far - near
            if width > min(narrowest + SQUARELY, self._gripper.opening - TIGHTEST):
                continue
            for tilt in np.radians(tilts_deg):
                approach = Rotation.from_rotvec(tilt * closing).apply(-UP)
                lift = abs(np.sin(tilt)) * self._gripper.finger_width / 2
                pose = _tool_pose(axis + (near + far) / 2 * closing + (tips + lift) * UP, closing, approach)
                penalty = BODY_PENALTY + TILT_PENALTY * abs(tilt) + (width - narrowest) / SQUARELY
                if depth < BODY_DEPTHS[0]:
                    penalty += SHALLOW_PENALTY
                yield Grasp("body", pose, width, min(width + BODY_ROOM, self._gripper.opening), penalty)

    def _fits(self, grasp: Grasp) -> bool:
        """The hand, open, meets neither the table nor the object. Its fingers may graze what they are to hold."""
        graze, margin = (0.0, RIM_SIDE_MARGIN) if grasp.style == "rim" else (GRAZE, 0.0)
        points = transformed(grasp.pose, hand_underside(self._gripper, grasp.gap + graze))
        surface_z = self._own.highest(points, within=margin)
        return bool(np.all(points[:, 2] > surface_z + VERTICAL_CLEARANCE))


def _axis_and_ring(base_from_object: Pose) -> tuple[Vector, list[Vector]]:
    """The foot of the object's axis, and level directions all round it."""
    turns = azimuth(base_from_object[:3, 0]) + np.radians(np.arange(0, 360, RING_STEP_DEG))
    return base_from_object[:3, 3] * (1, 1, 0), [heading(turn) for turn in turns]


def _tool_pose(tips: Vector, closing: Vector, approach: Vector) -> Pose:
    pose = np.eye(4)
    pose[:3] = np.column_stack([np.cross(closing, approach), closing, approach, tips])
    return pose


def _twins(grasp: Grasp) -> tuple[Grasp, Grasp]:
    """The same grasp with the fingers swapped, which puts the camera on the other side."""
    return grasp, Grasp(grasp.style, grasp.pose * (-1, -1, 1, 1), grasp.width, grasp.gap, grasp.penalty)
