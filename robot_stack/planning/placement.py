"""Ways to carry a held object, upright, from where it stands to a free spot on the tray."""

from collections.abc import Iterator
from itertools import islice, pairwise, product

import cv2
import numpy as np

from robot_stack.planning.grasps import Grasp
from robot_stack.planning.motion import MotionPlanner
from robot_stack.robot.transforms import UP, azimuth, heading, shifted, transformed, turned
from robot_stack.task.result import FetchFailedError

APPROACH = 0.07  # metres of the straight move to a pinch, and away from one
BESIDE, ABOVE = 0.02, 0.04  # metres between the carried object and what it passes
RIM_SAG = 0.03  # metres by which the far side of an object held at its rim may droop
SIDESTEP = 0.16  # metres, to get round a tall neighbour
EXTRA_LIFTS = (0.0, 0.08, 0.16, 0.24)  # metres, until the hand clears too
SET_DOWN_GAP = 0.002  # metres above the tray at which the fingers let go
TRAY_EDGE = 0.02  # metres kept clear of the tray's lip
TRAY_TURNS_DEG = (0, 45, -45, 90, -90, 22, -22, 68, -68)
MIRRORED = 0.07  # metres from the axis; a handle or a toe beyond has no twin
SPOTS_TRIED = 3

Stop = tuple[np.ndarray, float]  # where the object's middle is, and the radians by which it has turned


def outline_of(points: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """(n, 3) points round the footprint. What the top hides is taken to mirror what is seen."""
    body = points[np.linalg.norm(points[:, :2] - axis, axis=1) < MIRRORED, :2]
    flat = np.concatenate([points[:, :2], 2 * axis - body]).astype(np.float32)
    corners = cv2.convexHull(flat)[:, 0]
    edges = np.linspace(corners, np.roll(corners, 1, axis=0), 3, endpoint=False).reshape(-1, 2)
    return np.column_stack([edges, np.zeros(len(edges))])


def deliveries(
    motion: MotionPlanner, grasp: Grasp, outline: np.ndarray
) -> Iterator[tuple[list[np.ndarray], np.ndarray, np.ndarray]]:
    """Clear ways to carry the object: the tool's poses on the way, the pose to let go at, and the spot."""
    arm = motion.arm
    middle = (outline.min(axis=0) + outline.max(axis=0)) / 2
    places = list(islice(_tray_places(motion, grasp, outline, middle), SPOTS_TRIED))
    if not places:
        raise FetchFailedError("unreachable", "There is no room for it on the tray.")
    clearance = ABOVE + RIM_SAG * (grasp.style == "rim") - arm.table.z
    for stops in (stops for place in places for stops in _ways(motion, middle, place)):
        level = [shifted(turned(grasp.pose, angle, middle), place - middle) for place, angle in stops]
        legs = [_highest_beneath(motion, outline - middle, *leg) + clearance for leg in pairwise(stops)]
        lifts = np.maximum([legs[0], *legs], [*legs, legs[-1]])
        release = shifted(level[-1], (arm.tray.z - arm.table.z + SET_DOWN_GAP) * UP)
        for extra in EXTRA_LIFTS:
            carry = [shifted(pose, (lift + extra) * UP) for pose, lift in zip(level, lifts, strict=True)]
            if motion.hand_clears(carry, grasp.gap):
                yield carry, release, stops[-1][0]
                break


def _ways(motion: MotionPlanner, middle: np.ndarray, end: Stop) -> Iterator[list[Stop]]:
    """Straight; by way of the base, where nothing stands and a tall object can be carried low; and aside first."""
    near, (spot, turn) = motion.arm.table.near_edge, end
    yield [(middle, 0.0), end]
    for side in (0, 1, -1):
        aside = middle + side * SIDESTEP * heading(azimuth(middle) + np.radians(105))
        inwards = [(near * heading(azimuth(aside)), 0.0), (near * heading(azimuth(spot)), turn)]
        yield [(middle, 0.0), *[(aside, 0.0)] * abs(side), *inwards, end]


def _highest_beneath(motion: MotionPlanner, offsets: np.ndarray, start: Stop, end: Stop) -> float:
    """The height of the tallest thing that an outline, given about its middle, passes on one leg."""
    places, angles = np.linspace(start[0], end[0], 40), np.linspace(start[1], end[1], 40)
    swept = np.outer(np.exp(1j * angles), offsets[:, 0] + 1j * offsets[:, 1])
    points = np.stack([swept.real, swept.imag], axis=-1) + places[:, None, :2]
    return float(motion.heights.highest(points, BESIDE).max())


def _tray_places(motion: MotionPlanner, grasp: Grasp, outline: np.ndarray, middle: np.ndarray) -> Iterator[Stop]:
    """Free spots, each with the turn that the object makes on the way. The tray fills from a corner."""
    tray, radius = motion.arm.tray, np.linalg.norm(outline - middle, axis=1).max()
    shares = np.array(list(product(np.linspace(-0.5, 0.5, 9), repeat=2)))
    spots = np.column_stack([tray.centre + shares * tray.size, np.zeros(len(shares))])
    spots = spots[motion.heights.highest(spots, radius + 0.01) < tray.z + 0.015]
    spots = spots[np.argsort(np.linalg.norm(spots - middle, axis=1))]
    for extra in np.radians(TRAY_TURNS_DEG):
        for spot in spots:
            turn = azimuth(spot) - azimuth(middle) + extra
            displacement = shifted(turned(np.eye(4), turn, middle), spot - middle)
            release = shifted(displacement @ grasp.pose, (tray.z - motion.arm.table.z) * UP)
            fits = tray.holds(transformed(displacement, outline), -TRAY_EDGE).all()
            if fits and motion.hand_clears([shifted(release, APPROACH * UP), release], grasp.gap):
                yield spot, turn
                break
