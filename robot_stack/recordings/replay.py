"""Recognition, tracking and the servo over recorded frames: what the robot would have commanded."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from recognition.arrays import CameraMatrix, Depth, Rgb
from recognition.detection import Detection, box_of
from robot_stack.library.library import ObjectLibrary
from robot_stack.recordings.frames import RecordedFrame
from servoing.control import Step

log = logging.getLogger(__name__)

# A search costs many times what tracking does, so one frame in this many is searched.
SEARCH_EVERY = 5
# Frames for which a hidden object is waited for, before any object of its name will do.
MAX_LOST_FRAMES = 10
DEFAULT_DT_S = 1 / 30


@dataclass(frozen=True, eq=False)
class ReplayedFrame:
    """What was made of one frame.

    Attributes:
        index: the frame's number, from 0.
        time_s: seconds since the first frame.
        frame: the frame, as it was worked on.
        seen: the object with its mask in this frame, and the score that it was found with.
        step: the servo's answer; None while the object is not seen, or if it has no servo.
    """

    index: int
    time_s: float
    frame: RecordedFrame
    seen: Detection | None
    step: Step | None

    @property
    def state(self) -> str:
        """`not_seen`, `tracked` for an object without a servo, or the servo's reason."""
        if self.step:
            return self.step.reason
        return "tracked" if self.seen else "not_seen"


def replay(
    name: str, frames: Iterable[RecordedFrame], library: ObjectLibrary, law: Any = "cascade"
) -> Iterator[ReplayedFrame]:
    """Find the object, follow it, and ask the servo for a twist at each of `read_recording`'s frames."""
    controller = library.controller(name, law) if library.servo_source(name) else None
    if controller is None:
        log.warning('"%s" has no servo, so it is only tracked. Lend it one with: robot-stack teach --kind-of.', name)
    names = library.vocabulary().fitting(library.entry(name).name)
    follower = _Follower(library, names)
    start_s, last_s = None, 0.0
    for index, frame in enumerate(frames):
        assert frame.camera is not None
        start_s = frame.time_s if start_s is None else start_s
        time_s = frame.time_s - start_s
        dt = time_s - last_s if time_s > last_s else DEFAULT_DT_S
        last_s = time_s

        seen, is_new = follower.update(frame.rgb, frame.depth, frame.camera.matrix)
        step = None
        if controller and seen:
            if is_new:
                controller.reset()
            step = controller.step(frame.rgb, seen.mask, frame.camera.matrix, frame.depth, dt=dt)
        yield ReplayedFrame(index, time_s, frame, seen, step)


class _Follower:
    """Detects an object of one of these names, tracks it, and detects again once it is lost."""

    def __init__(self, library: ObjectLibrary, names: Sequence[str]) -> None:
        self._library, self._names = library, names
        self._found: Detection | None = None
        self._tracker: Any = None
        self._lost_frames = MAX_LOST_FRAMES

    def update(self, rgb: Rgb, depth: Depth | None, camera_matrix: CameraMatrix) -> tuple[Detection | None, bool]:
        """The object in this frame, if it is seen, and whether it has just been detected."""
        if self._found and (mask := self._tracker.update(rgb, depth, camera_matrix)).any():
            self._lost_frames = 0
            return replace(self._found, mask=mask, box=box_of(mask), position=None), False
        overdue = self._lost_frames - MAX_LOST_FRAMES
        is_search_due = overdue >= 0 and overdue % SEARCH_EVERY == 0
        if is_search_due and (detections := self._library.find(rgb, self._names, depth, camera_matrix)):
            self._found, self._lost_frames = detections[0], 0
            self._tracker = self._library.tracker(self._found, rgb, depth, camera_matrix)
            return replace(self._found, box=box_of(self._found.mask), position=None), True
        self._lost_frames += 1
        return None, False
