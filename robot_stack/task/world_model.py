"""The objects that the robot has seen, and how sure it is of what each one is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np

from recognition.detection import Score
from recognition.finder import Finder
from recognition.tabletop import Plane, Segment, Tabletop, find_table, segment
from robot_stack.robot.description import Arm
from robot_stack.robot.protocol import Frame
from robot_stack.robot.transforms import transformed
from robot_stack.task.grounding import Candidate, colours_of

PARTIAL_WEIGHT = 0.3  # of a view in which the object is cut by the border or hidden
CLOSE_WEIGHT = 2.0  # of a view from nearby
CLOSE = 0.5  # metres
FOOTPRINT_CELL = 0.02  # metres
SAME_OBJECT = 0.3  # share of the smaller footprint that two views of one object have in common
OFF_TABLE = 0.08  # metres from the table's height, past which a plane is the floor or a shelf


@dataclass(frozen=True, eq=False)
class Observation:
    """One object in one frame, with the probability of each name."""

    frame: Frame
    segment: Segment
    labels: Mapping[str, Score]

    @cached_property
    def scores(self) -> dict[str, float]:
        return {name: score.probability for name, score in self.labels.items()}

    @cached_property
    def position(self) -> np.ndarray:
        """The middle of its top, in the base frame."""
        return transformed(self.frame.base_from_camera, self.segment.position)

    @cached_property
    def points(self) -> np.ndarray:
        return transformed(self.frame.base_from_camera, self.segment.points)

    @cached_property
    def footprint(self) -> frozenset[complex]:
        cells = np.floor(self.points[:, :2] / FOOTPRINT_CELL)
        return frozenset(np.unique(cells[:, 0] + 1j * cells[:, 1]).tolist())

    @cached_property
    def radius(self) -> float:
        return float(np.percentile(np.linalg.norm((self.points - self.position)[:, :2], axis=1), 95))

    def stands_at(self, place: np.ndarray) -> bool:
        return bool(np.linalg.norm((self.position - place)[:2]) < max(self.radius, 0.03))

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
    def position(self) -> np.ndarray:
        return self.best.position

    def belief(self, name: str, specific: bool) -> float:
        """A class should show from every side. A specific object needs only one view of what sets it apart.

        A part cut off by the border looks like nothing, so such a view counts only if there is no other.
        """
        scores = [observation.scores[name] for observation in self.observations]
        if specific and max(scores) > 0.5:
            return max(scores)
        telling = [observation for observation in self.observations if not observation.segment.cut] or self.observations
        return float(np.average([each.scores[name] for each in telling], weights=[each.weight for each in telling]))

    def candidate(self, label: str) -> Candidate:
        best = self.best
        colours = colours_of(best.frame.rgb, best.segment.mask)
        return Candidate(label, tuple(self.position), colours, best.segment.height, 2 * best.radius)


def table_in(frame: Frame, arm: Arm) -> Plane:
    """Where the arm's pose puts the table, so that the face of a box close by is not taken for it."""
    return Plane(frame.base_from_camera[2, :3], float(frame.base_from_camera[2, 3] - arm.table.z))


def observe(frame: Frame, arm: Arm, finder: Finder, names: Sequence[str]) -> list[Observation]:
    """What stands on the table in a frame."""
    expected = table_in(frame, arm)
    plane = find_table(frame.depth, frame.camera_matrix, expected)
    if plane is None or abs(plane.offset - expected.offset) > OFF_TABLE:
        return []
    segments = segment(frame.rgb, frame.depth, frame.camera_matrix, plane)
    scores = finder.label(Tabletop(frame.rgb, frame.depth, frame.camera_matrix, plane, segments), names)
    return [Observation(frame, *pair) for pair in zip(segments, scores, strict=True)]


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
