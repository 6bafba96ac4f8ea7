"""The objects that the robot has seen, and how sure it is of what each one is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

import cv2
import numpy as np

from recognition.arrays import Points, Pose, Vector
from recognition.detection import ACCEPTED, Score
from recognition.finder import Finder
from recognition.tabletop import Plane, Segment, Tabletop, find_table, segment
from robot_stack.planning.pick import Target
from robot_stack.planning.surfaces import MAX_OFFSET
from robot_stack.robot.self_filter import FilteredFrame
from robot_stack.robot.transforms import point_cloud, shifted, transformed
from robot_stack.task.appearance import FEWEST_POINTS, Appearance
from robot_stack.task.grounding import Candidate, colours_of

PARTIAL_WEIGHT = 0.3  # of a view in which the object is cut by the border or hidden
CLOSE_WEIGHT = 2.0  # of a view from nearby
CLOSE = 0.5  # metres
FOOTPRINT_CELL = 0.02  # metres
SAME_OBJECT = 0.3  # share of the smaller footprint that two views of one object have in common
LEAST_RADIUS = 0.03  # metres within which an object is at a place, however thin it is
STRAY = 0.02  # metres beyond twice its radius, past which a point of its mask is not its own
MAX_POINTS = 6000  # of an object to pick up; more do not sharpen a grasp


@dataclass(frozen=True, eq=False)
class Observation:
    """One object in one frame, with the probability of each name."""

    frame: FilteredFrame
    segment: Segment
    labels: Mapping[str, Score]

    @cached_property
    def scores(self) -> dict[str, float]:
        return {name: score.probability for name, score in self.labels.items()}

    @cached_property
    def position(self) -> Vector:
        """The middle of its top, in the base frame."""
        return transformed(self.frame.base_from_camera, self.segment.position)

    @cached_property
    def points(self) -> Points:
        return transformed(self.frame.base_from_camera, self.segment.points)

    @cached_property
    def footprint(self) -> frozenset[complex]:
        cells = np.floor(self.points[:, :2] / FOOTPRINT_CELL)
        return frozenset(np.unique(cells[:, 0] + 1j * cells[:, 1]).tolist())

    @cached_property
    def radius(self) -> float:
        return float(np.percentile(np.linalg.norm((self.points - self.position)[:, :2], axis=1), 95))

    @cached_property
    def appearance(self) -> Appearance:
        return Appearance.of(self.frame, self.segment.mask)

    def differs_from(self, earlier: Observation, displacement: Pose | None = None) -> bool:
        """Whether this is visibly another object than one seen earlier, which has since made `displacement`.

        That one is tried where it should be and, if both are seen whole, slid to where this one stands.
        """
        displacement = np.eye(4) if displacement is None else displacement
        slid = shifted(displacement, (self.position - transformed(displacement, earlier.position)) * (1, 1, 0))
        poses = [displacement] if self.segment.cut or earlier.segment.cut else [displacement, slid]
        agreements = [earlier.appearance.moved(pose).compare(self.frame, 0.0) for pose in poses]
        verdicts = [each.looks_different for each in agreements if each.coloured >= FEWEST_POINTS]
        return bool(verdicts) and all(verdicts)

    def target(self, base_from_object: Pose) -> Target:
        """The object as the grasp planner takes it."""
        points = point_cloud(self.frame, self.segment.mask)
        points = points[np.linalg.norm((points - self.position)[:, :2], axis=1) < 2 * self.radius + STRAY]
        table_z = float(self.position[2] - self.segment.height)
        return Target(points[:: len(points) // MAX_POINTS + 1], base_from_object, table_z, self.frame)

    def stands_at(self, place: Vector) -> bool:
        return bool(np.linalg.norm((self.position - place)[:2]) < max(self.radius, LEAST_RADIUS))

    @property
    def whole(self) -> bool:
        return not (self.segment.cut or self.segment.hidden)

    @property
    def weight(self) -> float:
        close = np.linalg.norm(self.segment.position) < CLOSE
        return (1.0 if self.whole else PARTIAL_WEIGHT) * (CLOSE_WEIGHT if close else 1.0)

    def overlap(self, other: Observation) -> float:
        return len(self.footprint & other.footprint) / min(len(self.footprint), len(other.footprint))


@dataclass(eq=False)
class TrackedObject:
    """One object over several frames. `sides` are the headings along which the camera has been close to it."""

    observations: list[Observation]
    sides: list[float] = field(default_factory=list)

    @property
    def best(self) -> Observation:
        return max(reversed(self.observations), key=lambda observation: observation.weight)

    @property
    def position(self) -> Vector:
        return self.best.position

    def belief(self, name: str, specific: bool) -> float:
        """A class should show from every side. A specific object needs only one view of what sets it apart.

        A part cut off by the border looks like nothing, so such a view counts only if there is no other.
        """
        scores = [observation.scores[name] for observation in self.observations]
        if specific and max(scores) > ACCEPTED:
            return max(scores)
        telling = [observation for observation in self.observations if not observation.segment.cut] or self.observations
        return float(np.average([each.scores[name] for each in telling], weights=[each.weight for each in telling]))

    def method(self, name: str) -> str:
        """The method behind the score that counts most for a name."""
        return max(reversed(self.observations), key=lambda each: each.weight * each.scores[name]).labels[name].method

    def candidate(self, label: str) -> Candidate:
        best = self.best
        colours = colours_of(best.frame.rgb, best.segment.mask)
        return Candidate(label, tuple(self.position), colours, best.segment.height, 2 * best.radius)


def observe(frame: FilteredFrame, expected: Plane, finder: Finder, names: Sequence[str]) -> list[Observation]:
    """What stands on a surface. Its plane is fitted again near `expected`, so that a box's face is not taken for it."""
    plane = find_table(frame.depth, frame.camera_matrix, expected)
    if plane is None or abs(plane.offset - expected.offset) > MAX_OFFSET:
        return []
    return observe_on(frame, plane, finder, names)


def observe_on(frame: FilteredFrame, plane: Plane, finder: Finder, names: Sequence[str]) -> list[Observation]:
    """What stands on a plane. A segment that runs behind the fingers is cut, as it is at the image's border."""
    by_fingers = cv2.dilate(frame.own.view(np.uint8), None).view(bool)
    segments = [
        replace(each, cut=each.cut or bool(by_fingers[each.mask].any()))
        for each in segment(frame.rgb, frame.depth, frame.camera_matrix, plane)
    ]
    labels = finder.label(Tabletop(frame.rgb, frame.depth, frame.camera_matrix, plane, segments), names)
    return [Observation(frame, *pair) for pair in zip(segments, labels, strict=True)]


def match(tracks: Sequence[TrackedObject], observations: Sequence[Observation]) -> dict[Observation, TrackedObject]:
    """Pair observations with the tracks that stand in the same place, one to one."""
    matched: dict[Observation, TrackedObject] = {}
    pairs = sorted(product(observations, tracks), key=lambda pair: -len(pair[0].footprint & pair[1].best.footprint))
    for observation, track in pairs:
        if (
            observation.overlap(track.best) >= SAME_OBJECT
            and observation not in matched
            and track not in matched.values()
        ):
            matched[observation] = track
    return matched
