"""Switched control: the cascade from afar, and one of the paper's laws within its basin of convergence."""

from dataclasses import replace

from servoing.arrays import CameraMatrix, Depth, Mask, Pose, Rgb
from servoing.cascade.controller import CascadeController
from servoing.control import ARRIVED, MOVING, Step
from servoing.paper.controller import PaperController
from servoing.poses import is_within

HAND_OVER_WITHIN = (0.03, 10.0)  # metres and degrees from the goal
TAKE_BACK_BEYOND = (0.05, 20.0)
MAX_HANDOVERS = 2  # in a run; after that the cascade finishes
MAX_MOVING_SECONDS = 4.0  # of the paper's law without arriving; it usually needs under 2


class HandoverController(PaperController):
    """The cascade brings the camera into the law's basin, and supervises while the law finishes.

    It takes back if the object is pushed away, or the law strays, stalls or hunts. `Step.law` names the one that
    computed each step, and `handed_over` is true if that was the paper's law.
    """

    def reset(self, goal: Pose | None = None) -> None:
        """As `PaperController.reset`."""
        super().reset(goal)
        self._supervisor = CascadeController(self.model, self.limits)
        self._supervisor.reset(self.goal)
        self.handed_over = False
        self._handovers_left = MAX_HANDOVERS
        self._moving_seconds = 0.0

    def step(
        self, rgb: Rgb, mask: Mask, camera_matrix: CameraMatrix, depth: Depth | None = None, dt: float = 1 / 30
    ) -> Step:
        """As `Law.step`. The pose is the cascade's estimate, whichever law drives."""
        supervised = self._supervisor.step(rgb, mask, camera_matrix, depth, dt)
        self.seen_symmetry_deg = self._supervisor.seen_symmetry_deg
        self._switch(supervised.camera_from_object)
        if self.handed_over:
            step = super().step(rgb, mask, camera_matrix, depth, dt)
            self._moving_seconds = 0.0 if step.done else self._moving_seconds + dt
            if step.reason in (MOVING, ARRIVED) and self._moving_seconds < MAX_MOVING_SECONDS:
                self._supervisor.override_twist(step.twist)
                return replace(step, camera_from_object=supervised.camera_from_object)
            self.handed_over = False
            self._handovers_left = 0
        self._halt()
        self._moving_seconds = 0.0
        self._twist = supervised.twist.copy()  # the law takes over at the camera's speed
        return supervised

    def moved(self, current_from_previous: Pose) -> None:
        """As `CascadeController.moved`."""
        self._supervisor.moved(current_from_previous)

    def _switch(self, pose: Pose | None) -> None:
        if pose is None:
            self.handed_over = False
        elif self.handed_over:
            self.handed_over = is_within(pose, self.goal, *TAKE_BACK_BEYOND)
        elif self._handovers_left and not self._supervisor.is_seeking_yaw:
            self.handed_over = is_within(pose, self.goal, *HAND_OVER_WITHIN)
            if self.handed_over:
                self._handovers_left -= 1
