"""A fetch as it happened: pictures from outside and from the wrist, and each step of the servo."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from recognition.detection import ACCEPTED, Detection, box_of
from robot_stack.reports.detections import annotated
from robot_stack.robot.protocol import Frame, Robot
from robot_stack.task.watching import Watcher
from robot_stack.task.world_model import Observation
from servoing.control import Step
from servoing.pog import glyph_picture

FPS = 8
HEIGHT = 360  # pixels; the outside view is as high as the wrist view and its glyphs together
OUTSIDE_SIZE = (480, HEIGHT)
WRIST_SIZE = (240, HEIGHT // 2)
STALE = 0.4  # seconds after which the wrist view is dimmed, as the robot is no longer looking through it


@dataclass(frozen=True, eq=False)
class ServoSample:
    time: float
    step: Step


class Film(Watcher):
    """`outside(size)` draws the scene from outside, where there is a simulator; call `tick` as its time passes."""

    def __init__(self, robot: Robot, outside: Callable[[tuple[int, int]], np.ndarray] | None = None) -> None:
        self._now, self._outside = robot.now, outside
        self.start = self._due = self._seen_at = robot.now()
        self.frames: list[np.ndarray] = []
        self.looks: list[tuple[float, np.ndarray]] = []
        self.samples: list[ServoSample] = []
        self.stages: list[tuple[float, str]] = []
        self._sure: dict[str, float] = {}  # each name's best score in the last look
        self._wrist = np.zeros((HEIGHT, WRIST_SIZE[0], 3), np.uint8)

    def stage(self, name: str, message: str) -> None:
        self.stages.append((self._now() - self.start, message))

    def looked(self, frame: Frame, observations: Sequence[Observation]) -> None:
        best = [
            (observation.segment, *max(observation.scores.items(), key=lambda item: item[1]))
            for observation in observations
        ]
        found = [Detection(name, score, seen.box, seen.mask, "") for seen, name, score in best if score >= ACCEPTED]
        self._sure = {
            name: max(each.scores[name] for each in observations)
            for observation in observations[:1]
            for name in observation.scores
        }
        picture = np.asarray(annotated(frame.rgb, found))
        self.looks.append((self._now() - self.start, picture))
        self._show(picture, frame.rgb, np.any([np.zeros_like(frame.depth, bool), *(d.mask for d in found)], axis=0))

    def servoed(self, frame: Frame, mask: np.ndarray, label: str, step: Step) -> None:
        self.samples.append(ServoSample(self._now() - self.start, step))
        if self._now() + 0.04 >= self._due:
            found = [Detection(label, self._sure[label], box_of(mask), mask, "")] if mask.any() else []
            self._show(np.asarray(annotated(frame.rgb, found)), frame.rgb, mask)

    def tick(self) -> None:
        if self._now() >= self._due:
            self._due = self._now() + 1 / FPS - 1e-3
            wrist = self._wrist if self._now() - self._seen_at < STALE else self._wrist - self._wrist // 4
            self.frames.append(np.hstack([self._outside(OUTSIDE_SIZE), wrist]) if self._outside else wrist)

    def _show(self, picture: np.ndarray, rgb: np.ndarray, mask: np.ndarray) -> None:
        halves = picture, cv2.cvtColor(glyph_picture(rgb, mask, cell=rgb.shape[1] // 40), cv2.COLOR_GRAY2RGB)
        seen, glyphs = (cv2.resize(half, WRIST_SIZE, interpolation=cv2.INTER_AREA) for half in halves)
        self._wrist = np.vstack([seen, cv2.normalize(glyphs, None, 0, 255, cv2.NORM_MINMAX)])
        self._seen_at = self._now()
        self.tick()
