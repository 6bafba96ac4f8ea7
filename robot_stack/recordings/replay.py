"""Recognition, tracking and the servo over recorded frames: what the robot would have commanded."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from recognition.detection import Detection, box_of
from robot_stack.library.library import Library
from robot_stack.recordings.frames import RecordedFrame
from servoing.control import Step

log = logging.getLogger(__name__)

# A search costs many times what tracking does, so one frame in this many is searched.
SEARCH_EVERY = 5
# Frames for which a hidden object is waited for, before any object of its name will do.
PATIENCE = 10
DEFAULT_DT_S = 1 / 30


@dataclass(frozen=True, eq=False)
class Moment:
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
        return self.step.reason if self.step else "tracked" if self.seen else "not_seen"


def replay(name: str, frames: Iterable[RecordedFrame], library: Library, law: Any = "cascade") -> Iterator[Moment]:
    """Find the object, follow it, and ask the servo for a twist at each of `read_recording`'s frames."""
    controller = library.controller(name, law) if library.servo_source(name) else None
    if controller is None:
        log.warning('"%s" has no servo, so it is only tracked. Lend it one with: robot-stack teach --kind-of.', name)
    names = library.vocabulary().fitting(library.entry(name).name)
    found, tracker, unseen, start_s, last_s = None, None, PATIENCE, None, 0.0
    for index, frame in enumerate(frames):
        assert frame.camera is not None
        view = frame.rgb, frame.depth, frame.camera.matrix
        mask = tracker.update(*view) if tracker else np.zeros(0, bool)
        is_due = not mask.any() and unseen >= PATIENCE and (unseen - PATIENCE) % SEARCH_EVERY == 0
        if is_due and (detections := library.find(frame.rgb, names, frame.depth, frame.camera.matrix)):
            found = detections[0]
            mask, tracker = found.mask, library.tracker(found, *view)
            if controller:
                controller.reset()
        seen = replace(found, mask=mask, box=box_of(mask), position=None) if found and mask.any() else None
        unseen = 0 if seen else unseen + 1
        start_s = frame.time_s if start_s is None else start_s
        time_s = frame.time_s - start_s
        dt, last_s = time_s - last_s if time_s > last_s else DEFAULT_DT_S, time_s
        step = (
            controller.step(frame.rgb, mask, frame.camera.matrix, frame.depth, dt=dt) if controller and seen else None
        )
        yield Moment(index, time_s, frame, seen, step)
