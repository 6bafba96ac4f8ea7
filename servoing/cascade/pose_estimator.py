"""The chain of machines that finds an object's pose in one view.

Each stage describes the view in the frame that the last one left, and predicts what is still wrong with that frame.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from servoing.arrays import Arrays, nested, within
from servoing.cascade.cloud_features import Cloud
from servoing.cascade.image_features import Picture
from servoing.cascade.kernel_model import ReducedSetSvm
from servoing.poses import ROUND, frame_at, nearest_twin, turn_towards, turned, unit

Sight = Cloud | Picture

STAGES = ("coarse", "upright", "heading", "fine")
MACHINES = (*STAGES, "judge", "stranger")
FINE_PASSES = 2
SEEN = 0.4  # strength at which a heading's harmonic is believed
GOOD_GUESS = 0.06  # radians of tilt, and shift per distance, by which a guess may prove wrong
SAME_HEADING = np.radians(12)  # within this, the guess's heading is the better start, being refined already
_TURNS = np.radians(np.arange(-180, 180))


class PoseEstimate(NamedTuple):
    """An object's pose and the symmetry that it seems to have.

    `clarity` is how plainly its turn shows, up to about 1, and `strangeness` is above 0 if it is unlike the category.
    """

    camera_from_object: np.ndarray
    symmetry_deg: int
    clarity: float
    strangeness: float


@dataclass(frozen=True, eq=False)
class Cascade:
    """The machines for one kind of sight.

    Every stage gives the object's up vector (3 values) and origin (3) in the frame that it looked from.

    Attributes:
        coarse: looks from the camera.
        upright: looks from a frame that stands about upright on the object and faces the camera.
        heading: the same, from closer; it adds (cos, sin) of each of `harmonics` times the object's turn, or zeros
            where the shape cannot show that harmonic.
        fine: looks from about the object's own frame, and adds the turn that is left.
        judge: the paper's classifier of desired (negative) against other views, looking from the goal.
        stranger: positive for objects of other kinds.
        harmonics: 1 if members have a front, 2 if some look alike after half a turn, 4 after a quarter.
    """

    coarse: ReducedSetSvm
    upright: ReducedSetSvm
    heading: ReducedSetSvm
    fine: ReducedSetSvm
    judge: ReducedSetSvm
    stranger: ReducedSetSvm
    harmonics: np.ndarray

    def estimate(self, sight: Sight, guess: np.ndarray | None = None) -> PoseEstimate:
        """A good `guess` at the pose saves more than half of the work; a poor one is noticed and dropped."""
        machines = self.coarse, self.upright, self.heading, self.fine
        pose, symmetry_deg, clarity, features = locate(sight, machines, self.harmonics, guess)
        return PoseEstimate(pose, symmetry_deg, clarity, float(self.stranger(features)[0]))

    def score(self, sight: Sight, goal: np.ndarray) -> float:
        """At most 0 if the object is where the goal says."""
        return float(self.judge(sight.describe(goal)[0])[0])

    def to_arrays(self) -> Arrays:
        arrays = {"harmonics": self.harmonics}
        for name in MACHINES:
            arrays |= nested(name, getattr(self, name).to_arrays())
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Cascade:
        machines = {name: ReducedSetSvm.from_arrays(within(name, arrays)) for name in MACHINES}
        return cls(**machines, harmonics=arrays["harmonics"])


def locate(
    sight: Sight, machines: tuple[ReducedSetSvm, ...], harmonics: np.ndarray, guess: np.ndarray | None = None
) -> tuple[np.ndarray, int, float, np.ndarray]:
    """Run the four stages, or the last two from a guess. Gives an `PoseEstimate`, with the last features at its end."""
    coarse, upright, heading, fine = machines
    start = guess
    if start is None:
        start = _correct(sight, upright, facing(_correct(sight, coarse, sight.first_frame())[0]))[0]
    pose, waves, _ = _correct(sight, heading, facing(start))
    if guess is not None and not _agree(pose, guess):
        return locate(sight, machines, harmonics)
    turn, symmetry_deg, clarity = _heading(waves, harmonics)
    pose = turned(facing(pose), turn)
    if guess is not None:
        twin = nearest_twin(guess, pose, symmetry_deg)
        if abs(turn := turn_towards(pose, twin)) < SAME_HEADING:
            # An image shows less than points do, so there the fine stage needs many frames to settle.
            pose = twin if isinstance(sight, Picture) else turned(pose, turn)
    for _ in range(FINE_PASSES if guess is None else 1):
        pose, (turn,), features = _correct(sight, fine, pose)
        pose = facing(pose) if symmetry_deg == ROUND else turned(pose, turn)
    return pose, symmetry_deg, clarity, features


def facing(pose: np.ndarray) -> np.ndarray:
    """The pose turned so that +X points to the camera or, when that is overhead, down the image."""
    return frame_at(pose[:3, 3], pose[:3, 2], np.array([0, 0.25, 0]) - unit(pose[:3, 3]))


def _correct(sight: Sight, machine: ReducedSetSvm, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    features, spread = sight.describe(frame)
    outputs = machine(features).astype(float)
    origin = sight.decode(frame, spread, np.clip(outputs[3:6], -3, 3))
    return frame_at(origin, frame[:3, :3] @ outputs[:3], frame[:3, 0]), outputs[6:], features


def _agree(pose: np.ndarray, guess: np.ndarray) -> bool:
    shift = np.linalg.norm(pose[:3, 3] - guess[:3, 3]) / np.linalg.norm(pose[:3, 3])
    return bool(pose[:3, 2] @ guess[:3, 2] > np.cos(GOOD_GUESS) and shift < GOOD_GUESS)


@cache
def _phases(harmonics: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The turns that the lowest harmonic can tell apart, and each harmonic's conjugate phase at each."""
    turns = _TURNS[np.abs(_TURNS) <= np.pi / harmonics[0]]
    return turns, np.exp(-1j * np.outer(turns, harmonics))


def _heading(outputs: np.ndarray, harmonics: np.ndarray) -> tuple[float, int, float]:
    """The turn that agrees best with the harmonics, and the symmetry and strength of the lowest one that shows."""
    waves = outputs[::2] + 1j * outputs[1::2]
    for index, harmonic in enumerate(harmonics):
        if abs(waves[index]) > SEEN:
            turns, phases = _phases(tuple(harmonics[index:].tolist()))
            agreement = (phases @ waves[index:]).real
            return float(turns[agreement.argmax()]), 360 // int(harmonic), float(abs(waves[index]))
    return 0.0, ROUND, 0.0
