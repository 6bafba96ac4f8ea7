"""What a fetch tells whoever watches it."""

from collections.abc import Sequence

import numpy as np

from robot_stack.robot.protocol import Frame
from robot_stack.task.world_model import Observation
from servoing.control import Step


class Watcher:
    """Override what you want to hear of. No watcher changes what the robot does."""

    def stage(self, name: str, message: str) -> None:
        """A stage begins: look, align, grasp, deliver or check."""

    def looked(self, frame: Frame, observations: Sequence[Observation]) -> None:
        """The objects in a frame were segmented and labelled."""

    def servoed(self, frame: Frame, mask: np.ndarray, label: str, step: Step) -> None:
        """The controller took one step."""


class Watchers(Watcher):
    """Several watchers as one."""

    def __init__(self, watchers: Sequence[Watcher]) -> None:
        self._watchers = watchers

    def stage(self, name: str, message: str) -> None:
        for watcher in self._watchers:
            watcher.stage(name, message)

    def looked(self, frame: Frame, observations: Sequence[Observation]) -> None:
        for watcher in self._watchers:
            watcher.looked(frame, observations)

    def servoed(self, frame: Frame, mask: np.ndarray, label: str, step: Step) -> None:
        for watcher in self._watchers:
            watcher.servoed(frame, mask, label, step)
